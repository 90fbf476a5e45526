"""From a picture to verdicts: locate, shortlist, inspect, decide."""
