"""What is asked for: orders and their versions, products, quantities and recalls."""
