"""Use cases: enrol, identify, check an order, watch a camera."""
