"""Orders, the steps of their checks, and recalls."""
