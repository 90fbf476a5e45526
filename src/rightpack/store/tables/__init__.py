"""The tables, a module for each subject. Importing a module adds its tables to `columns.metadata`."""

from rightpack.store.tables import accounts, catalogue, intake, orders, record, rigs

__all__ = ["accounts", "catalogue", "intake", "orders", "record", "rigs"]
