"""What must be known of a workbook before its values are read.

A line through a row cancels it, a number format may make 7 into the id 007, and a comment may say "only half", but the
library gives values only. It also holds each sheet's whole rectangle in memory, however few cells are filled.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum

from rightpack.domain.errors import InputError
from rightpack.tabular.grids import MAX_ROWS, MOST_ROWS_ABOVE_HEADER

MAX_CELLS = 5_000_000

Place = tuple[int, int]
"""Row and column, counted from 0."""


@dataclass(frozen=True, slots=True)
class Look:
    struck: bool = False
    digits: int = 0  # to which a whole number is filled with zeros
    uncalculated: bool = False  # a formula that was saved without its result


PLAIN = Look()


class Aside(StrEnum):
    """A way in which a person sees more, or less, than the cells' values."""

    COMMENTS = "cell comments"
    TEXT_BOXES = "text boxes"
    HIDDEN_ROWS = "hidden rows"


@dataclass(slots=True)
class Looks:
    cells: defaultdict[str, dict[Place, Look]] = field(default_factory=lambda: defaultdict(dict))  # by sheet
    asides: set[Aside] = field(default_factory=set)
    captions: list[str] = field(default_factory=list)  # page headers and footers, and the words in number formats


class Reach:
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
        if self._filled_rows > MAX_ROWS + MOST_ROWS_ABOVE_HEADER + 1:
            raise InputError(f"{self._name} is too long: the limit is {MAX_ROWS:,} rows")
        if self._earlier_cells + self._height * self._width > MAX_CELLS:
            raise InputError(
                f"{self._name} is too large: it reaches to row {self._height:,} and column {self._width:,}, "
                f"and the limit is {MAX_CELLS:,} cells"
            )


def struck_text(name: str) -> InputError:
    return InputError(f"{name} has text that is struck through: delete it, or take the line off it")


def padded_numbers(name: str) -> InputError:
    return InputError(f"{name} shows leading zeros that its numbers do not hold: save it as xlsx or CSV")


def format_words(code: str) -> str:
    r"""What a number format shows beside the number, as `0 "tablets"` and `0\ \m\l` do."""
    return code.replace("\\", "").replace('"', " ").replace("0", " ")
