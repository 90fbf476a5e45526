"""Signs that a file is only a piece of one. JSON, XML and workbooks show it themselves, but lists and HL7 do not."""

from rightpack.domain.errors import InputError
from rightpack.exchange.lists.pick_list import COLUMNS
from rightpack.exchange.read import Format, format_of
from rightpack.tabular import is_workbook, likely_header


def ends_within_a_line(data: bytes) -> bool:
    """Whether a text file's last line lacks its end. Its last quantity may then be the 1 of a 12."""
    is_text = format_of(data) in (Format.LIST, Format.HL7) and not is_workbook(data)
    return is_text and bool(data) and not data.rstrip(b"\0 \t").endswith((b"\n", b"\r", b"\x1c", b"\x1a"))


def lacks_a_beginning(data: bytes) -> bool:
    """Whether it is a list with no header, as is what a writer adds to a file that was moved away meanwhile."""
    if format_of(data) is not Format.LIST or is_workbook(data):
        return False
    try:
        return sum(column is not None for _, column in likely_header(data, "", COLUMNS, {})) < 2
    except InputError:
        return False
