"""Saitoh, "Pharmaceutical blister pack recognition using local features"."""
