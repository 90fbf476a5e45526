"""A file as grids of cells, before anything is known about its header."""

import csv
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from rightpack.domain.errors import InputError
from rightpack.tabular.rows import Cell, Spoilt

MAX_UNPACKED_MB = 200
MAX_COLUMNS = 256
_LAST_EXCEL_ROW = 1_048_576
_EXCEL_DIGITS = 15
_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"

warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")  # of styles that it does not keep


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    cells: Sequence[Cell]
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class Grid:
    lines: Iterator[Line]
    sheet: str | None = None  # None for text
    hidden: bool = False


def grids(data: bytes, name: str) -> Iterator[Grid]:
    """Each sheet of a workbook, or a text split at each of the usual separators."""
    if data.startswith(b"PK\x03\x04"):
        yield from _sheets(data, name)
        return
    if data.startswith(_OLD_EXCEL_SIGNATURE):
        raise InputError(f"{name} is an old or password-protected Excel file: save it as xlsx or as CSV UTF-8")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name} is not UTF-8 text (line {line}): save it as CSV UTF-8 or as xlsx") from None
    lines = list(io.StringIO(text, newline=None))
    for separator in ",;\t":
        yield Grid(_split(lines, separator))


def _split(lines: Sequence[str], separator: str) -> Iterator[Line]:
    start = 0
    for number in count(1):
        if start >= len(lines):
            return
        # Space after a closing quotation mark is harmless, but the strict reader refuses it.
        rest = (lines[index].rstrip(" \n") + "\n" for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield Line(number, next(reader))
            start += reader.line_num
        except csv.Error:  # go on at the next line, or a stray quotation mark would swallow the good rows after it
            yield Line(number, (), "a quotation mark is not closed, or has text after it")
            start += 1


def _sheets(data: bytes, name: str) -> Iterator[Grid]:
    import openpyxl

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_MB * 1_000_000:
            raise InputError(f"{name} is too large: the limit is {MAX_UNPACKED_MB} MB once unpacked")
        workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [Grid(iter(list(_lines(sheet))), sheet.title, sheet.sheet_state != "visible") for sheet in workbook]
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, OSError, SyntaxError, TypeError, ValueError):
        raise InputError(f"{name} is damaged or is not an xlsx workbook: save it as xlsx or as CSV UTF-8") from None
    yield from sheets


def _lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs state a wrong size
    for number, row in zip(range(1, _LAST_EXCEL_ROW + 1), sheet.iter_rows(), strict=False):
        cells = [_shown(cell) for cell in row[:MAX_COLUMNS]]
        if any(cells):
            yield Line(number, cells)


def _shown(cell: Any) -> Cell:
    """The text that the person saw in the cell."""
    value = cell.value
    if value is not None and cell.font and cell.font.strike:
        return Spoilt("is struck through: delete the row, or take the line off its text")
    if value is None or isinstance(value, str | bool):
        return "" if value is None else str(value)
    if not isinstance(value, int | float):
        return Spoilt(f"was turned into a date or time ({value}): format the column as text and type it again")
    if abs(value) >= 10**_EXCEL_DIGITS:
        return Spoilt("has more digits than a spreadsheet keeps: format the column as text and type it again")
    if value != int(value):
        return str(value)
    return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
