"""Rounds the reader, which PP-OCR publishes, to 8 bits."""
