"""Lists in CSV and xlsx files, as people save them."""

from rightpack.tabular.rows import Row
from rightpack.tabular.table import parse_table, read_table

__all__ = ["Row", "parse_table", "read_table"]
