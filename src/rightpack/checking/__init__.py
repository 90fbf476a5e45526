"""Checking packs against an order: its steps, their rules, a pack's hazards, and the gate."""
