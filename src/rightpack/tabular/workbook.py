"""The sheets of an xlsx, xls or ods workbook."""

import io
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from rightpack.domain.errors import InputError
from rightpack.tabular.grids import Grid, Line
from rightpack.tabular.looks import PLAIN, Look, Looks, Place
from rightpack.tabular.rows import UNCALCULATED, Cell, Spoilt
from rightpack.tabular.xls_looks import XLS_SIGNATURE, xls_looks
from rightpack.tabular.zipped_looks import ZIP_SIGNATURE, zipped_looks

SIGNATURES = (ZIP_SIGNATURE, XLS_SIGNATURE)
_EXCEL_DIGITS = 15
_ARCHIVE_ERRORS = (BadZipFile, zlib.error, EOFError, RuntimeError, struct.error, OSError)
_CONTENT_ERRORS = (CalamineError, ExpatError, SyntaxError, LookupError, ValueError)


def workbook_grids(data: bytes, name: str) -> tuple[list[Grid], Looks]:
    try:
        looks = xls_looks(data, name) if data.startswith(XLS_SIGNATURE) else zipped_looks(data, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = [
            Grid(
                _lines(book.get_sheet_by_name(sheet.name, load_merged_cells=False), looks.cells[sheet.name]),
                sheet.name,
                sheet.visible != SheetVisibleEnum.Visible,
            )
            for sheet in book.sheets_metadata
        ]
    except PasswordError:
        raise InputError(f"{name} is protected by a password: save it without one") from None
    except BaseException as error:
        # Some damage makes the library's Rust code panic. That is no Exception, and its class cannot be imported.
        if not isinstance(error, _ARCHIVE_ERRORS + _CONTENT_ERRORS) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"{name} is damaged, or is no xlsx, xls or ods workbook") from None
    return grids, looks


def _lines(sheet: CalamineSheet, looks: Mapping[Place, Look]) -> Iterator[Line]:
    rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # The library takes a formula without a result for an empty cell, and may end the sheet before it.
    widths = {row: at + 1 for (row, at), look in sorted(looks.items()) if look.uncalculated}
    for row, values in enumerate([*rows, *[()] * (max(widths, default=0) + 1 - len(rows))]):
        if values.count("") < len(values) or row in widths:
            padded = (value for value, _ in zip_longest(values, range(widths.get(row, 0)), fillvalue=""))
            yield Line(row + 1, [_shown(value, looks.get((row, at), PLAIN)) for at, value in enumerate(padded)])


def _shown(value: object, look: Look) -> Cell:
    """The text that the person saw in the cell."""
    if value == "":
        return UNCALCULATED if look.uncalculated else ""
    if look.struck:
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
