"""Finding a list's header, and naming the cells under it."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from rightpack.domain.errors import InputError
from rightpack.files import read_file
from rightpack.tabular.grids import Grid, Line, grids
from rightpack.tabular.rows import Cell, Row

MAX_FILE_MB = 50
MAX_ROWS = 250_000
_MOST_ROWS_ABOVE_HEADER = 50

Columns = Mapping[str, Sequence[str]]
"""Each column's name, and the other headers that mean the same."""

Required = Sequence[str | tuple[str, ...]]
"""The columns that a list must have. Of a tuple, one is enough."""


@dataclass(frozen=True, slots=True)
class _Header:
    grid: Grid
    line: Line
    positions: Mapping[str, Sequence[int]]
    missing: Sequence[str]


def read_table(path: Path, columns: Columns, required: Required) -> list[Row]:
    return parse_table(read_file(path, MAX_FILE_MB), str(path), columns, required)


def parse_table(data: bytes, name: str, columns: Columns, required: Required) -> list[Row]:
    """The rows under the header, empty ones left out. Case, spaces and punctuation in a header do not matter."""
    if len(data) > MAX_FILE_MB * 1_000_000:
        raise InputError(f"{name} is too large: the limit is {MAX_FILE_MB} MB")
    if not data.strip():
        raise InputError(f"{name} is empty")
    header = _choose([header for grid in grids(data, name) if (header := _find_header(grid, columns, required))], name)
    rows = list(islice(_rows(header), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise InputError(f"{name} is too long: the limit is {MAX_ROWS:,} rows")
    return rows


def _find_header(grid: Grid, columns: Columns, required: Required) -> _Header | None:
    """The first line with all required columns, which leaves the grid's lines just below it; else the nearest miss."""
    needs = [(need,) if isinstance(need, str) else need for need in required]
    nearest = None
    for line in islice(grid.lines, _MOST_ROWS_ABOVE_HEADER + 1):
        positions = _positions(line, columns)
        header = _Header(grid, line, positions, [" or ".join(need) for need in needs if not positions.keys() & need])
        if not header.missing:
            return header
        if nearest is None or len(positions) > len(nearest.positions):
            nearest = header
    return nearest


def _positions(line: Line, columns: Columns) -> dict[str, list[int]]:
    """A column's own name wins over another header for it."""
    keys = [_key(cell) for cell in line.cells]
    found = {}
    for column, others in columns.items():
        accepted = {_key(column)} if _key(column) in keys else {_key(other) for other in others}
        if positions := [position for position, key in enumerate(keys) if key in accepted]:
            found[column] = positions
    return found


def _key(header: Cell) -> str:
    text = unicodedata.normalize("NFKC", header).casefold() if isinstance(header, str) else ""
    return "".join(filter(str.isalnum, text))


def _choose(headers: Sequence[_Header], name: str) -> _Header:
    if not headers:
        raise InputError(f"{name} is empty")
    header = min(headers, key=lambda header: (len(header.missing), -len(header.positions)))
    if header.missing:
        where = f"row {header.line.number} has no column" if header.positions else "no row is a header with a column"
        raise InputError(f"{name}: {where} called {', nor '.join(header.missing)}")
    sheets = [other.grid.sheet for other in headers if other.grid.sheet and not other.missing]
    if len(sheets) > 1:
        raise InputError(f"{name} has a list on several sheets ({', '.join(sheets)}): keep one, or join them")
    for column, positions in header.positions.items():
        if len(positions) > 1:
            raise InputError(f"{name}: row {header.line.number} has {len(positions)} columns for {column}: keep one")
    return header


def _rows(header: _Header) -> Iterator[Row]:
    width = len(header.line.cells)
    for line in header.grid.lines:
        if not (line.fault or _any_filled(line.cells)) or line.cells == header.line.cells:
            continue
        fault = line.fault
        if header.grid.sheet is None and _any_filled(line.cells[width:]):
            fault = "it has more cells than the header: put quotation marks around text that holds the separator"
        cells = {column: line.cells[at] if at < len(line.cells) else "" for column, (at,) in header.positions.items()}
        yield Row(line.number, cells, fault)


def _any_filled(cells: Sequence[Cell]) -> bool:
    return any(not isinstance(cell, str) or cell.strip() for cell in cells)
