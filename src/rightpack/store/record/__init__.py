"""The record: a chain of entries that says who did what, and the photos that they name."""
