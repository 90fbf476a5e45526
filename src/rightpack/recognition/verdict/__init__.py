"""Every rule and threshold that a verdict rests on."""
