"""Test sets, their figures, and the benchmark."""
