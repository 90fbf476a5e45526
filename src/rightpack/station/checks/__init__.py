"""Checking packs against an order, step by recorded step."""

from rightpack.station.checks.checks import Checks

__all__ = ["Checks"]
