"""Finds the few references that a pack resembles."""
