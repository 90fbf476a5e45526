"""Orders that arrive by themselves, and results that leave by themselves."""
