"""Compares a pack with one reference, line by line."""
