"""The looks of an xls workbook. It is a stream of records ([MS-XLS]) inside a compound file ([MS-CFB])."""

import re
import struct
from collections.abc import Iterator, Sequence

from rightpack.tabular.looks import Aside, Looks, Reach, format_words, padded_numbers, struck_text

XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"

_LAST_SECTOR = 0xFFFFFFFA  # higher numbers end a chain
_SMALL_STREAM_BYTES, _SMALL_SECTOR_BYTES, _ENTRY_BYTES = 4096, 64, 128
_BOF, _FILE_PASS, _FONT, _FORMAT, _ROW, _MUL_RK, _NOTE, _OBJ = 0x809, 0x2F, 0x31, 0x41E, 0x208, 0xBD, 0x1C, 0x5D
_HEADER, _FOOTER = 0x14, 0x15
_CELLS = (0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E, _MUL_RK)
_STRIKE_OUT, _ZERO_HEIGHT = 0x08, 0x20
_TEXT_BOX = b"\x15\x00\x12\x00\x06\x00"  # how an Obj record of that type begins


def xls_looks(data: bytes, name: str) -> Looks:
    """Looks are not followed to the cell: a workbook that has a struck font or a padding format is refused."""
    looks, reach, hidden_rows = Looks(), Reach(name), set[int]()
    for kind, body in _records(_workbook_stream(data)):
        if kind in _CELLS:
            row, column = struct.unpack_from("<HH", body)
            reach.fill(row, column + (len(body) - 12) // 6 if kind == _MUL_RK else column)
            if row in hidden_rows:
                looks.asides.add(Aside.HIDDEN_ROWS)
        elif kind == _BOF:
            reach.next_sheet()
            hidden_rows.clear()
        elif kind == _FILE_PASS:  # the rest is encrypted, and the library says so
            break
        elif kind == _ROW and body[12] & _ZERO_HEIGHT:
            hidden_rows.add(int.from_bytes(body[:2], "little"))
        elif kind == _FONT and body[2] & _STRIKE_OUT:
            raise struck_text(name)
        elif kind == _FORMAT:
            if re.fullmatch("00+", code := _text(body[2:])):
                raise padded_numbers(name)
            looks.captions.append(format_words(code))
        elif kind in (_HEADER, _FOOTER):
            looks.captions.append(re.sub("&.", " ", _text(body)))
        elif kind == _NOTE:
            looks.asides.add(Aside.COMMENTS)
        elif kind == _OBJ and body.startswith(_TEXT_BOX):
            looks.asides.add(Aside.TEXT_BOXES)
    return looks


def _text(field: bytes) -> str:
    """It follows its length, and a byte that says whether each character has one byte or two."""
    return field[3:].decode("utf_16_le" if field[2:3] == b"\x01" else "latin_1", "replace")


def _records(stream: bytes) -> Iterator[tuple[int, bytes]]:
    start = 0
    while start + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, start)
        start += 4 + length
        yield kind, stream[start - length : start]


def _workbook_stream(data: bytes) -> bytes:
    """Empty if there is none, as in an xlsx file with a password."""
    shift, directory, small_table, more_tables = struct.unpack_from("<H16xI8xI4xI", data, 30)
    if shift not in (9, 12):
        raise ValueError("no sector size")
    sectors, table_sectors = _cut(data, 1 << shift)[1:], _numbers(data[76:512])
    while more_tables <= _LAST_SECTOR and len(table_sectors) < len(sectors):
        *more, more_tables = _numbers(sectors[more_tables])
        table_sectors += more
    table = _numbers(b"".join(sectors[each] for each in dict.fromkeys(table_sectors) if each <= _LAST_SECTOR))
    entries = _cut(_chain(sectors, table, directory), _ENTRY_BYTES)
    by_name = {entry[:64].decode("utf_16_le", "replace").partition("\0")[0]: entry for entry in reversed(entries)}
    if not (entry := by_name.get("Workbook") or by_name.get("Book")):
        return b""
    first, length = struct.unpack_from("<II", entry, 116)
    if length < _SMALL_STREAM_BYTES:
        small_sectors = _chain(sectors, table, struct.unpack_from("<I", entries[0], 116)[0])
        sectors, table = _cut(small_sectors, _SMALL_SECTOR_BYTES), _numbers(_chain(sectors, table, small_table))
    return _chain(sectors, table, first)[:length]


def _chain(sectors: Sequence[bytes], table: Sequence[int], number: int) -> bytes:
    parts: dict[int, bytes] = {}
    while number <= _LAST_SECTOR:
        if number in parts:
            raise ValueError("the sectors form a loop")
        parts[number], number = sectors[number], table[number]
    return b"".join(parts.values())


def _cut(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]


def _numbers(data: bytes) -> list[int]:
    return [number for (number,) in struct.iter_unpack("<I", data)]
