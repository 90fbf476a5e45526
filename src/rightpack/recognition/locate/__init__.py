"""Finds the packs in a picture."""
