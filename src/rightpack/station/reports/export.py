"""What a search found, as CSV. Open the file with newline="", and as utf-8-sig so that Excel knows its encoding."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from typing import TextIO

from rightpack.station.reports.pack_records import PackRecord
from rightpack.station.reports.records import ENTRY_COLUMNS, FoundCheck, entry_fields
from rightpack.station.reports.summaries import sequel_text
from rightpack.store.record.audit import AuditEntry

# Where the list separator is a semicolon, a spreadsheet ignores the quotation marks and starts a cell after each.
_BEFORE_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[^\S\t\r\n]*"*[=+\-@\uff1d\uff0b\uff0d\uff20])|^(?=[\t\r\n])')


def write_entries(entries: Iterable[AuditEntry], file: TextIO) -> int:
    """Writes a row for each entry, and returns their number."""
    return write_rows(ENTRY_COLUMNS, (entry_fields(entry).values() for entry in entries), file)


def write_packs(packs: Iterable[PackRecord], file: TextIO) -> int:
    """Writes a row for each pack, and returns their number."""
    return write_rows([field.name for field in fields(PackRecord)], (asdict(pack).values() for pack in packs), file)


def write_checks(checks: Iterable[FoundCheck], file: TextIO) -> int:
    """Writes a row for each check, and returns their number."""
    rows = (asdict(check) | {"sequel_of": check.sequel_of and sequel_text(check.sequel_of)} for check in checks)
    return write_rows([field.name for field in fields(FoundCheck)], (row.values() for row in rows), file)


def write_rows(columns: Sequence[str], rows: Iterable[Iterable[object]], file: TextIO) -> int:
    writer, written = csv.writer(file, quoting=csv.QUOTE_ALL), 0
    writer.writerow(columns)
    for row in rows:
        writer.writerow(map(_cell, row))
        written += 1
    return written


def _cell(value: object) -> str:
    """The value as a cell's text, with an apostrophe before what a spreadsheet would otherwise run as a formula."""
    text = "|".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
    return _BEFORE_FORMULA.sub("'", text)
