"""Lists in text files and workbooks, as people save them."""

from rightpack.tabular.rows import Row
from rightpack.tabular.sheets import Aside
from rightpack.tabular.table import (
    Table,
    header_key,
    layout_of,
    likely_header,
    load_table,
    load_tables,
    parse_table,
    read_table,
)
from rightpack.tabular.workbook import is_workbook

__all__ = [
    "Aside",
    "Row",
    "Table",
    "header_key",
    "is_workbook",
    "layout_of",
    "likely_header",
    "load_table",
    "load_tables",
    "parse_table",
    "read_table",
]
