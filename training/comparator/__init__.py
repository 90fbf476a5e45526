"""Trains the network that compares two aligned views of a pack."""
