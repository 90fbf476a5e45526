"""What a cell's format adds to its value: a line through it cancels it, and a number format may make 7 into 007."""

import re
from dataclasses import dataclass

from rightpack.tabular.rows import STRUCK, Cell, Spoilt

_EXCEL_DIGITS = 15
_TYPE_AGAIN = "format the column as text and type it again"
_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')


@dataclass(frozen=True, slots=True)
class CellFormat:
    struck: bool = False
    digits: int = 0  # to which a whole number is filled with zeros
    scientific: bool = False  # as a spreadsheet shows what it took for a power of ten, such as the lot 24E03


PLAIN = CellFormat()


def cell_format(struck: bool, number_format: str) -> CellFormat:
    digits = len(number_format) if re.fullmatch("0{2,40}", number_format) else 0
    return CellFormat(struck, digits, bool(re.search("[0#.]E[-+]", _LITERALS.sub("", number_format), re.IGNORECASE)))


def shown(value: object, formatted: CellFormat) -> Cell:
    """The text that a person sees in a filled cell, or why it cannot be trusted."""
    if formatted.struck:
        return STRUCK
    if isinstance(value, str | bool):
        return str(value)
    if not isinstance(value, int | float):
        return Spoilt(f"was turned into a date or time ({value}): {_TYPE_AGAIN}")
    if not abs(value) < 10**_EXCEL_DIGITS:
        return Spoilt(f"has more digits than a spreadsheet keeps: {_TYPE_AGAIN}")
    if formatted.scientific:
        return Spoilt(f"was turned into the number {value:.2E}: {_TYPE_AGAIN}")
    return str(int(value)).zfill(formatted.digits) if value == int(value) else str(value)


def spreadsheet_error(code: object) -> Spoilt:
    return Spoilt(f"holds the spreadsheet error {code}")


def number_format_words(code: str) -> str:
    r"""What a number format shows beside the number, as `0 "tablets"` and `0\ \m\l` do."""
    return code.replace("\\", "").replace('"', " ").replace("0", " ")


def page_header_words(code: str) -> str:
    """A page's header or footer, without its codes for place, font and colour."""
    return re.sub(r"&(K\w{6}|\d+|.)", " ", code)
