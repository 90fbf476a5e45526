"""A file as grids of cells, before anything is known about its header."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rightpack.tabular.rows import Cell

MAX_ROWS = 250_000
MOST_ROWS_ABOVE_HEADER = 50


@dataclass(frozen=True, slots=True)
class GridRow:
    number: int
    cells: Sequence[Cell]
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class CellGrid:
    lines: Iterator[GridRow]
    sheet: str | None = None  # None for text
    hidden: bool = False
