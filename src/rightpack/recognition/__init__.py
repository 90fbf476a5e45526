"""From a picture to verdicts: locate, shortlist, align, compare, decide."""
