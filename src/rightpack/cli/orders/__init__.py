"""Commands about orders, their checks and recalls."""
