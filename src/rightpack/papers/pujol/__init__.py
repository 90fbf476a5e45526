"""Pujol et al., "Real time pharmaceutical product recognition using color and shape indexing"."""
