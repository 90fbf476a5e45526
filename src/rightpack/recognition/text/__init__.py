"""Reads print, and knows what its words and numbers mean."""
