"""Reading, warping and drawing pictures."""
