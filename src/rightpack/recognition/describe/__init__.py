"""Turns pixels into what an index can look up."""
