"""Commands that measure accuracy and speed."""
