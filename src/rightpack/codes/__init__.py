"""Barcodes and what they say."""
