"""Test sets, their figures, and the benchmark against other methods."""
