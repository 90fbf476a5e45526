"""A belt's reject gate: pairing the light barrier's packs with the camera's, and answering the controller."""
