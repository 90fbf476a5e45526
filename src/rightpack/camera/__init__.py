"""Frames from cameras, and the packs that move through them."""
