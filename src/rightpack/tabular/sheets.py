"""A workbook's sheets as a person sees them, whichever kind of file they came from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum

from rightpack.domain.errors import InputError
from rightpack.tabular.grids import MAX_ROWS, MOST_ROWS_ABOVE_HEADER, GridRow
from rightpack.tabular.rows import Cell, MergedText, Spoilt

MAX_CELLS = 5_000_000

_UNDER_A_MERGE = Spoilt("is hidden under a merged cell: unmerge the cells")


class Aside(StrEnum):
    """A way in which a person sees more, or less, than the cells' values."""

    COMMENTS = "cell comments"
    TEXT_BOXES = "text boxes"
    HIDDEN_ROWS = "hidden rows"


@dataclass(frozen=True, slots=True)
class Remark:
    """A comment or a text box."""

    kind: Aside
    text: str  # empty if it cannot be read
    sheet: str | None = None
    row: int | None = None  # of a comment, as a spreadsheet shows it


class PasswordProtectedError(Exception):
    """The workbook is encrypted."""


@dataclass(frozen=True, slots=True)
class MergedRange:
    rows: range  # counted from 0, as the columns are
    columns: range


class SizeGuard:
    """Is told of each filled cell, and refuses the workbook as soon as they reach too far."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._filled_rows = self._height = self._width = self._earlier_cells = 0

    def next_sheet(self) -> None:
        self._earlier_cells += self._height * self._width
        self._filled_rows = self._height = self._width = 0

    def fill(self, row: int, column: int) -> None:
        if row < self._height and column < self._width:
            return
        self._filled_rows += row >= self._height
        self._height, self._width = max(self._height, row + 1), max(self._width, column + 1)
        self.allow_rows(self._filled_rows)
        if self._earlier_cells + self._height * self._width > MAX_CELLS:
            raise InputError(
                f"{self._name} is too large: it reaches to row {self._height:,} and column {self._width:,}, "
                f"and the limit is {MAX_CELLS:,} cells"
            )

    def allow_rows(self, filled_rows: int) -> None:
        if filled_rows > MAX_ROWS + MOST_ROWS_ABOVE_HEADER + 1:
            raise InputError(f"{self._name} is too long: the limit is {MAX_ROWS:,} rows")


@dataclass(slots=True)
class Worksheet:
    name: str
    hidden: bool
    rows: dict[int, list[Cell]] = field(default_factory=dict)  # those with a filled cell, counted from 0

    def put(self, row: int, column: int, cell: Cell) -> None:
        cells = self.rows.setdefault(row, [])
        cells += [""] * (column + 1 - len(cells))
        cells[column] = cell

    def spread(self, ranges: list[MergedRange]) -> None:
        """Gives a merged cell's value to each row that it spans. The file holds it in the first row only."""
        height, width = max(self.rows, default=-1) + 1, max(map(len, self.rows.values()), default=0)
        spans = [
            (each.rows[: max(height - each.rows.start, 0)], each.columns[: max(width - each.columns.start, 0)])
            for each in ranges
        ]
        if sum(len(rows) * len(columns) for rows, columns in spans) > height * width:
            raise ValueError("merged cells overlap")
        values = [(rows, columns, self._uncover(rows, columns)) for rows, columns in spans if rows and columns]
        # A row with nothing of its own is only the lower part of a tall line.
        self.rows = {row: cells for row, cells in self.rows.items() if any(cells)}
        for rows, columns, value in values:
            for row in rows[1:]:
                if row in self.rows and not self._cell(row, columns.start):
                    self.put(row, columns.start, MergedText(value) if isinstance(value, str) else value)

    def lines(self) -> Iterator[GridRow]:
        return (GridRow(row + 1, cells) for row, cells in sorted(self.rows.items()))

    def _uncover(self, rows: range, columns: range) -> Cell:
        """The value that a merged cell shows. What it covers is emptied, or spoilt if it says something else."""
        shown = self._cell(rows.start, columns.start)
        for row in filter(self.rows.__contains__, rows):
            for column in columns[row == rows.start :]:
                if covered := self._cell(row, column):
                    self.rows[row][column] = "" if covered == shown else _UNDER_A_MERGE
        return shown

    def _cell(self, row: int, column: int) -> Cell:
        cells = self.rows.get(row, [])
        return cells[column] if column < len(cells) else ""


@dataclass(slots=True)
class Workbook:
    sheets: list[Worksheet] = field(default_factory=list)
    asides: set[Aside] = field(default_factory=set)
    captions: list[str] = field(default_factory=list)  # page headers and footers, and the words in number formats
    remarks: list[Remark] = field(default_factory=list)
