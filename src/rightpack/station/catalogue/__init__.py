"""Enrolling products and looking after them."""
