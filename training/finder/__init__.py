"""Trains the finder, which outlines every item in a picture."""
