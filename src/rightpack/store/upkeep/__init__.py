"""Verifying, pruning, copying and restoring a store."""
