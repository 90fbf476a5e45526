"""Trains the learned parts that ship with rightpack. Needs the `training` dependency group."""
