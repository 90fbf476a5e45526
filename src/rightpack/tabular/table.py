"""Finding a list's header, and naming the cells under it."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from rightpack.domain.errors import InputError
from rightpack.files import read_file
from rightpack.tabular.grids import MAX_ROWS, MOST_ROWS_ABOVE_HEADER, CellGrid, GridRow
from rightpack.tabular.rows import STRUCK, UNREADABLE, Cell, Row
from rightpack.tabular.sheets import Aside, Remark, Workbook
from rightpack.tabular.text import text_grids
from rightpack.tabular.totals import without_totals
from rightpack.tabular.workbook import is_workbook, read_workbook

MAX_FILE_MB = 50

Columns = Mapping[str, Sequence[str]]
"""Each column's name, and the other headers that mean the same."""

Required = Sequence[str | tuple[str, ...]]
"""The columns that a list must have. Of a tuple, one is enough."""

Matches = Mapping[str, Mapping[str, str]]
"""For each `layout_of` a header: the column that a user chose for each `header_key`, or "" for none."""


@dataclass(frozen=True, slots=True)
class Table:
    rows: list[Row]
    headers: list[tuple[str, str | None]]  # each as it is written, and the column that it was read as
    above_header: list[Row]
    other_sheets: dict[str, list[list[str]]]  # the filled cells of each row
    captions: list[str]  # what is written around the list: its titles, its sheet's name, and `Workbook.captions`
    asides: list[Aside]
    sheet: str | None
    remarks: list[Remark]  # of the whole workbook. One without text or sheet stands for those that cannot be read.

    @property
    def ignored(self) -> list[str]:
        return [header for header, column in self.headers if column is None]


@dataclass(frozen=True, slots=True)
class _Header:
    grid: CellGrid
    line: GridRow
    positions: Mapping[str, Sequence[int]]
    missing: Sequence[str]
    above: Sequence[GridRow]


def read_table(path: Path, columns: Columns, required: Required) -> list[Row]:
    return parse_table(read_file(path, MAX_FILE_MB), str(path), columns, required)


def parse_table(data: bytes, name: str, columns: Columns, required: Required) -> list[Row]:
    return load_table(data, name, columns, required).rows


def load_table(data: bytes, name: str, columns: Columns, required: Required, matches: Matches | None = None) -> Table:
    """The rows under the header, but for empty ones and totals. A header's case and punctuation do not matter."""
    every, book = _grids(data, name)
    sheets = {grid.sheet: list(grid.lines) for grid in every if grid.sheet}
    visible = (
        replace(grid, lines=iter(sheets[grid.sheet])) if grid.sheet else grid for grid in every if not grid.hidden
    )
    found = (_find_header(grid, columns, required, matches or {}) for grid in visible)
    header = _choose(list(filter(None, found)), name)
    return _table(header, {sheet: lines for sheet, lines in sheets.items() if sheet != header.grid.sheet}, book, name)


def load_tables(data: bytes, name: str, columns: Columns, required: Required) -> list[Table]:
    """The list on each sheet that has one, hidden or not. The first one's `other_sheets` are those that have none."""
    if not is_workbook(data):
        return [load_table(data, name, columns, required)]
    every, book = _grids(data, name)
    sheets = {grid.sheet or "": list(grid.lines) for grid in every}
    grids = (replace(grid, lines=iter(sheets[grid.sheet or ""])) for grid in every)
    found = list(filter(None, (_find_header(grid, columns, required, {}) for grid in grids)))
    headers = [_choose([each], name) for each in found if not each.missing] or [_choose(found, name)]
    listed = {header.grid.sheet for header in headers}
    others = {sheet: lines for sheet, lines in sheets.items() if sheet not in listed}
    return [_table(header, others if header is headers[0] else {}, book, name) for header in headers]


def _table(header: _Header, others: Mapping[str, Sequence[GridRow]], book: Workbook, name: str) -> Table:
    rows = list(islice(_rows(header, header.grid.lines), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise InputError(f"{name} is too long: the limit is {MAX_ROWS:,} rows")
    unread = book.asides - {Aside.HIDDEN_ROWS, *(each.kind for each in book.remarks)}
    return Table(
        list(without_totals(rows, name)),
        _named(header.line, header.positions),
        list(_rows(header, header.above)),
        {sheet: list(map(_filled, lines)) for sheet, lines in others.items()},
        [*(" ".join(_filled(line)) for line in header.above), header.grid.sheet or "", *book.captions],
        sorted(book.asides),
        header.grid.sheet,
        [*book.remarks, *(Remark(kind, "") for kind in sorted(unread))],
    )


def likely_header(data: bytes, name: str, columns: Columns, matches: Matches) -> list[tuple[str, str | None]]:
    """For a user to match, as `Table.headers`: the line that names most columns, or else the first full one."""
    visible = (grid for grid in _grids(data, name)[0] if not grid.hidden)
    lines = [line for grid in visible for line in islice(grid.lines, MOST_ROWS_ABOVE_HEADER + 1)]
    named = [_named(line, _positions(line, columns, matches)) for line in lines]
    widest = max(map(len, named), default=0)
    full = [headers for headers in named if len(headers) >= 0.8 * widest]
    return max(full, key=lambda headers: sum(column is not None for _, column in headers), default=[])


def every_grid(data: bytes, name: str) -> list[CellGrid]:
    """Each sheet, or each way to divide a text into cells, whether or not it has a header."""
    return _grids(data, name)[0]


def header_key(header: Cell) -> str:
    text = unicodedata.normalize("NFKC", header).casefold() if isinstance(header, str) else ""
    return "".join(filter(str.isalnum, text))


def layout_of(headers: Iterable[Cell]) -> str:
    """Tells one program's exports from another's, in which the same header may mean something else."""
    return hashlib.sha256(" ".join(sorted(set(map(header_key, headers)) - {""})).encode()).hexdigest()


def _grids(data: bytes, name: str) -> tuple[list[CellGrid], Workbook]:
    if len(data) > MAX_FILE_MB * 1_000_000:
        raise InputError(f"{name} is too large: the limit is {MAX_FILE_MB} MB")
    if not data.strip():
        raise InputError(f"{name} is empty")
    if not is_workbook(data):
        return text_grids(data, name), Workbook()
    book = read_workbook(data, name)
    return [CellGrid(sheet.lines(), sheet.name, sheet.hidden) for sheet in book.sheets], book


def _named(line: GridRow, positions: Mapping[str, Sequence[int]]) -> list[tuple[str, str | None]]:
    columns = {at: column for column, places in positions.items() for at in places}
    return [(str(cell).strip(), columns.get(at)) for at, cell in enumerate(line.cells) if header_key(cell)]


def _find_header(grid: CellGrid, columns: Columns, required: Required, matches: Matches) -> _Header | None:
    """The first line with all required columns, which leaves the grid's lines just below it; else the nearest miss."""
    needs = [(need,) if isinstance(need, str) else need for need in required]
    nearest, above = None, list[GridRow]()
    for line in islice(grid.lines, MOST_ROWS_ABOVE_HEADER + 1):
        positions = _positions(line, columns, matches)
        missing = [" or ".join(need) for need in needs if not positions.keys() & need]
        header = _Header(grid, line, positions, missing, tuple(above))
        above.append(line)
        if not header.missing:
            return header
        if nearest is None or len(positions) > len(nearest.positions):
            nearest = header
    return nearest


def _positions(line: GridRow, columns: Columns, matches: Matches) -> dict[str, list[int]]:
    """The places of each column in the line. A user's match wins over its own name, and that over its other headers."""
    keys = [header_key(cell) for cell in line.cells]
    chosen = matches.get(layout_of(line.cells), {})
    unchosen = set(keys) - chosen.keys()
    found = {}
    for column, others in columns.items():
        accepted = {key for key, meant in chosen.items() if meant == column}
        accepted = accepted or unchosen & {header_key(column)} or unchosen.intersection(map(header_key, others))
        if positions := [position for position, key in enumerate(keys) if key in accepted]:
            found[column] = positions
    return found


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


def _rows(header: _Header, lines: Iterable[GridRow]) -> Iterator[Row]:
    width = len(header.line.cells)
    read = {at for (at,) in header.positions.values()}
    for line in lines:
        if not (line.fault or _any_filled(line.cells)) or line.cells == header.line.cells:
            continue
        fault = line.fault
        if header.grid.sheet is None and _any_filled(line.cells[width:]):
            fault = "it has more cells than the header: put quotation marks around text that holds the separator"
        cells = {column: line.cells[at] if at < len(line.cells) else "" for column, (at,) in header.positions.items()}
        unread: dict[str, str] = {}
        for at, text in enumerate(map(_text, line.cells)):
            if text and at not in read:
                title = (_text(header.line.cells[at]) if at < width else "") or f"column {at + 1}"
                unread[title] = f"{unread.get(title, '')} {text}".strip()
        yield Row(line.number, cells, fault, unread, any(cell is STRUCK for cell in line.cells))


def _text(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else UNREADABLE


def _filled(line: GridRow) -> list[str]:
    return list(filter(None, map(_text, line.cells)))


def _any_filled(cells: Sequence[Cell]) -> bool:
    return any(not isinstance(cell, str) or cell.strip() for cell in cells)
