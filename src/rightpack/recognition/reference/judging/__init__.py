"""Whether a photo's print is that of the product that a name describes."""
