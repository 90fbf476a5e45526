"""An xls workbook: a stream of records ([MS-XLS]) inside a compound file."""

import io
import struct
from collections.abc import Iterator
from typing import Any

import olefile
import xlrd

from rightpack.tabular.cell_formats import (
    PLAIN,
    CellFormat,
    cell_format,
    number_format_words,
    page_header_words,
    shown,
    spreadsheet_error,
)
from rightpack.tabular.rows import STRUCK, Cell
from rightpack.tabular.sheets import Aside, MergedRange, PasswordProtectedError, Remark, SizeGuard, Workbook, Worksheet

_FILE_PASS, _HEADER, _FOOTER, _NOTE, _OBJ = 0x2F, 0x14, 0x15, 0x1C, 0x5D
_TEXT_BOX = b"\x15\x00\x12\x00\x06\x00"  # how an Obj record of that type begins


def read_xls(data: bytes, guard: SizeGuard) -> Workbook:
    stream = _workbook_stream(data)
    book = _surroundings(stream)
    opened = xlrd.open_workbook(
        file_contents=stream, logfile=io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
    )
    codes = {number: each.format_str or "" for number, each in opened.format_map.items()}
    formats = {
        number: cell_format(bool(opened.font_list[style.font_index].struck_out), codes.get(style.format_key, ""))
        for number, style in enumerate(opened.xf_list)
    }
    book.captions += map(number_format_words, codes.values())
    for number in range(opened.nsheets):
        guard.next_sheet()
        book.sheets.append(_sheet(opened.sheet_by_index(number), formats, book, guard))
        opened.unload_sheet(number)
    return book


def _sheet(source: Any, formats: dict[int, CellFormat], book: Workbook, guard: SizeGuard) -> Worksheet:
    sheet = Worksheet(source.name, bool(source.visibility))
    for row in range(source.nrows):
        for column, value in enumerate(source.row_values(row)):
            if value != "":
                guard.fill(row, column)
                sheet.put(row, column, _cell(source, row, column, formats))
        if row in sheet.rows and row in source.rowinfo_map and source.rowinfo_map[row].hidden:
            book.asides.add(Aside.HIDDEN_ROWS)
    notes = source.cell_note_map.values()
    book.remarks += (Remark(Aside.COMMENTS, note.text, sheet.name, note.rowx + 1) for note in notes)
    sheet.spread([MergedRange(range(*each[:2]), range(*each[2:])) for each in source.merged_cells])
    return sheet


def _cell(source: Any, row: int, column: int, formats: dict[int, CellFormat]) -> Cell:
    cell = source.cell(row, column)
    if any(source.book.font_list[font].struck_out for _, font in source.rich_text_runlist_map.get((row, column), ())):
        return STRUCK
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return spreadsheet_error(xlrd.error_text_from_code.get(cell.value, ""))
    value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
    if cell.ctype == xlrd.XL_CELL_DATE:
        value = xlrd.xldate_as_datetime(min(max(value, 0), 2_000_000), source.book.datemode)
    return shown(value, formats.get(cell.xf_index, PLAIN))


def _workbook_stream(data: bytes) -> bytes:
    """The compound file's stream of records. xlrd could unpack it too, but never ends if the sectors form a loop."""
    shift, small_shift, table_sectors, small_table_sectors = struct.unpack_from("<HH10xI16xI", data, 30)
    if shift not in (9, 12) or small_shift != 6 or max(table_sectors, small_table_sectors) << shift > len(data):
        raise ValueError("the header's sizes are impossible")
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        if file.exists("EncryptedPackage"):
            raise PasswordProtectedError
        name = "Workbook" if file.exists("Workbook") else "Book"
        if not 0 < file.get_size(name) <= len(data) or file.root.size > len(data):
            raise ValueError("a stream is longer than the file")
        return bytes(file.openstream(name).read())


def _surroundings(stream: bytes) -> Workbook:
    """The page headers, comments and text boxes, which xlrd passes over."""
    book = Workbook()
    for kind, body in _records(stream):
        if kind == _FILE_PASS:
            raise PasswordProtectedError
        if kind in (_HEADER, _FOOTER):  # a length, whether a character has two bytes, and the text
            text = body[3:].decode("utf_16_le" if body[2:3] == b"\x01" else "latin_1", "replace")
            book.captions.append(page_header_words(text))
        elif kind == _NOTE:
            book.asides.add(Aside.COMMENTS)
        elif kind == _OBJ and body.startswith(_TEXT_BOX):
            book.asides.add(Aside.TEXT_BOXES)
    return book


def _records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    start = 0
    while start + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, start)
        start += 4 + length
        yield kind, stream[start - length : start]
