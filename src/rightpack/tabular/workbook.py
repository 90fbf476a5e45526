"""The sheets of an xlsx, xls or ods workbook."""

import io
from collections.abc import Iterator, Mapping, Sequence

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from rightpack.domain.errors import InputError
from rightpack.tabular.grids import Grid, Line
from rightpack.tabular.looks import PLAIN, Look, Place, cell_looks
from rightpack.tabular.rows import Cell, Spoilt

_EXCEL_DIGITS = 15


def workbook_grids(data: bytes, name: str) -> list[Grid]:
    try:
        looks = cell_looks(data, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [
            Grid(
                _lines(book.get_sheet_by_name(sheet.name, load_merged_cells=False), looks.get(sheet.name, {})),
                sheet.name,
                sheet.visible != SheetVisibleEnum.Visible,
            )
            for sheet in book.sheets_metadata
        ]
    except PasswordError:
        raise InputError(f"{name} is protected by a password: save it without one") from None
    except (CalamineError, OSError, ValueError):
        raise InputError(f"{name} is damaged, or is no xlsx, xls or ods workbook") from None


def _lines(sheet: CalamineSheet, looks: Mapping[Place, Look]) -> Iterator[Line]:
    rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row, values in enumerate(rows):
        if values.count("") < len(values):
            yield Line(row + 1, [_shown(value, looks.get((row, at), PLAIN)) for at, value in enumerate(values)])


def _shown(value: object, look: Look) -> Cell:
    """The text that the person saw in the cell."""
    if value != "" and look.struck:
        return Spoilt("is struck through: delete the row, or take the line off its text")
    if isinstance(value, CellError):
        return Spoilt(f"holds the spreadsheet error {value.value}")
    if isinstance(value, str | bool):
        return str(value)
    if not isinstance(value, int | float):
        return Spoilt(f"was turned into a date or time ({value}): format the column as text and type it again")
    if not abs(value) < 10**_EXCEL_DIGITS:
        return Spoilt("has more digits than a spreadsheet keeps: format the column as text and type it again")
    return str(int(value)).zfill(look.digits) if value == int(value) else str(value)
