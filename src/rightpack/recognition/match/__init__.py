"""Finds each pack in a picture, with the references that fit it best. Proves nothing."""
