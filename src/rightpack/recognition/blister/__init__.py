"""Counts the tablets of a blister sheet, or of a piece that was cut from one."""
