"""Importing orders and recalls."""

from rightpack.station.orders.orders import Orders

__all__ = ["Orders"]
