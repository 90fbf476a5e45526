"""Products and their references."""
