"""Lays a reference on a picture."""
