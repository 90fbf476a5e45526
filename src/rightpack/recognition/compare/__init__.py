"""Measures how a pack differs from a reference that is laid on it. Decides nothing."""
