"""CSV and other text with separators."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import count

from charset_normalizer import from_bytes

from rightpack.domain.errors import InputError
from rightpack.tabular.grids import MAX_ROWS, CellGrid, GridRow

# The first that fits wins. A short list has too few accents for a guess, which would read some UTF-8 as Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# How another code page looks in Windows-1252: a run of accents and signs, or a sign that no Western word has.
_MARK = r"[^\x00-\xa0\xab\xae\xbb\u2013\u2014\u2018-\u201e\u2026\u2122]"
_GARBLED = re.compile(
    rf"(?={_MARK})(?:{_MARK}{{4}}|(?<![A-Za-z]|{_MARK}){_MARK}{{2,3}}(?![A-Za-z]|{_MARK})"
    r"|[\xa6\xaf\xb8\u0192\u02c6\u02dc]|(?<=[A-Za-z])[\xa3\xa5\xb3\xb9\xbe\xbf][^\W\d])"
)
# Czech and Turkish letters become Western ones, but in places or in company where no Western language has them.
_MISPLACED = re.compile(
    r"[\xec\xf9][a-z]|[\xe1\xed\xfd][a-z]{0,20}[\xe8\xec\xf8\xf9]|[\xe8\xec\xf8\xf9][a-z]{0,20}[\xe1\xed\xfd]"
    r"|\bp\xf8[ei]|\b\xe8[aeiou]"
)
_ICELANDIC_OR_TURKISH, _ICELANDIC = re.compile(r"[\xf0\xfd\xfe]"), re.compile(r"[\xe1\xe6\xed\xf3\xfa]|\xfe\xfd\xf0")
_MOST_LINES = 1_100_000  # a spreadsheet may write all of its empty rows
_LONGEST_LINE = 100_000
_MOST_LINES_IN_A_ROW = 1000
_MOST_BROKEN_ROWS = 100


def text_grids(data: bytes, name: str) -> list[CellGrid]:
    """The text, split at each of the usual separators."""
    fitting = from_bytes(data, threshold=0.5, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    decoded = min(fitting, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if decoded is None or (decoded.encoding == "cp1252" and _is_another_code_page(str(decoded))):
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252: save it as CSV UTF-8 or as xlsx")
    text = str(decoded)
    if max(text.count("\n"), text.count("\r")) > _MOST_LINES:
        raise InputError(f"{name} is too long: the limit is {MAX_ROWS:,} rows")
    lines = list(io.StringIO(text, newline=None))
    # Without quotation marks each line is a row. Twice the limit leaves room for titles and repeated headers.
    if '"' not in text and sum(bool(line.strip(",;\t \n")) for line in lines) > 2 * MAX_ROWS:
        raise InputError(f"{name} is too long: the limit is {MAX_ROWS:,} rows")
    if any(len(line) > _LONGEST_LINE for line in lines):
        raise InputError(f"{name} has a line of more than {_LONGEST_LINE:,} characters")
    return [CellGrid(_split(lines, separator, name)) for separator in ",;\t"]


def _is_another_code_page(text: str) -> bool:
    lower = text.lower()
    is_turkish = _ICELANDIC_OR_TURKISH.search(lower) and not _ICELANDIC.search(lower)
    return bool(is_turkish or _GARBLED.search(text) or _MISPLACED.search(lower))


def _split(lines: Sequence[str], separator: str, name: str) -> Iterator[GridRow]:
    start, broken = 0, []
    for number in count(1):
        if start >= len(lines):
            return
        # Space after a closing quotation mark is harmless, but the strict reader refuses it.
        end = min(start + _MOST_LINES_IN_A_ROW, len(lines))
        rest = (lines[index].rstrip(" \n") + "\n" for index in range(start, end))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield GridRow(number, next(reader))
            start += reader.line_num
        except csv.Error:  # go on at the next line, or a stray quotation mark would swallow the good rows after it
            broken.append(number)
            if len(broken) > _MOST_BROKEN_ROWS:
                raise InputError(
                    f"{name}: over {_MOST_BROKEN_ROWS} rows have a stray quotation mark, the first in row {broken[0]}"
                ) from None
            yield GridRow(number, (), "a quotation mark is not closed, or has text after it")
            start += 1
