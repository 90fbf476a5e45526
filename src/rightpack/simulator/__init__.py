"""Invented packs for the demo and the tests."""
