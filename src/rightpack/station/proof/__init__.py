"""Proof for an inspector: a site's own right and wrong packs are run past its rig, and the result is written up."""
