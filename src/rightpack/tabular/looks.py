"""What must be known of a workbook before its values are read.

A line through a row cancels it, and a number format may make 7 into the id 007, but the library gives values only.
It also holds each sheet's whole rectangle in memory, however few cells are filled.
"""

import io
import re
import zlib
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from rightpack.domain.errors import InputError
from rightpack.tabular.grids import MAX_ROWS, MOST_ROWS_ABOVE_HEADER

ZIP_SIGNATURE, XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_UNPACKED_MB = 200
MAX_CELLS = 5_000_000
_LARGEST_INDEX_MB = 20
_OFF = ("0", "false")
_XLSX_STRUCK_WORDS = re.compile(rb'<(\w+:)?strike(?! val="(0|false)")[ />]')
_ODS_STRUCK = re.compile(rb'text-line-through-style="(?!none)')
_ODS_PADDED = re.compile(rb'<number:number [^>]*min-integer-digits="([2-9]|\d\d)')
# The records Font, with the bit fStrikeOut, and Format, with only zeros ([MS-XLS] 2.4.122 and 2.4.126).
_XLS_FONT = re.compile(rb"\x31\x00[\x10-\x50]\x00..(.)\x00..(?:\x90\x01|\xbc\x02)", re.DOTALL)
_XLS_PADDED = re.compile(
    rb"\x1e\x04.\x00..(?:\x02\x00[\x00\x01](?:0\x00?){2}|[\x03-\x14]\x00[\x00\x01](?:0\x00?){3})", re.DOTALL
)

Place = tuple[int, int]
"""Row and column, counted from 0."""


@dataclass(frozen=True, slots=True)
class Look:
    struck: bool = False
    digits: int = 0  # to which a whole number is filled with zeros


PLAIN = Look()


def cell_looks(data: bytes, name: str) -> dict[str, dict[Place, Look]]:
    """By sheet, the cells that are not plain. Only xlsx is followed to the cell: the others are refused for any."""
    if data.startswith(XLS_SIGNATURE):
        is_struck = any(flags[0] & 0x08 for flags in _XLS_FONT.findall(data))
        _refuse_looks(name, is_struck, bool(_XLS_PADDED.search(data)))
        return {}
    try:
        archive = ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MB * 1_000_000:
            raise InputError(f"{name} is too large: the limit is {MAX_UNPACKED_MB} MB once unpacked")
        if "content.xml" not in archive.namelist():
            return _xlsx_looks(archive, name)
        _walk(archive, "content.xml", _OdsWalk(name))
        content, styles = archive.read("content.xml"), _part(archive, "styles.xml")
        _refuse_looks(name, bool(_ODS_STRUCK.search(content)), any(map(_ODS_PADDED.search, (content, styles))))
        return {}
    except (BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, SyntaxError, expat.ExpatError) as error:
        raise ValueError from error


def _refuse_looks(name: str, is_struck: bool, is_padded: bool = False) -> None:
    if is_struck:
        raise InputError(f"{name} has text that is struck through: delete it, or take the line off it")
    if is_padded:
        raise InputError(f"{name} shows leading zeros that its numbers do not hold: save it as xlsx or CSV")


class _Walk:
    """Follows the elements of a sheet, and stops as soon as the filled cells reach too far."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.row = self.column = -1
        self.filled_rows = self.height = self.width = self.earlier_cells = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        raise NotImplementedError

    def next_sheet(self) -> None:
        self.earlier_cells += self.height * self.width
        self.row, self.filled_rows, self.height, self.width = -1, 0, 0, 0

    def fill(self) -> None:
        if self.row < self.height and self.column < self.width:
            return
        self.filled_rows += self.row >= self.height
        self.height, self.width = max(self.height, self.row + 1), max(self.width, self.column + 1)
        if self.filled_rows > MAX_ROWS + MOST_ROWS_ABOVE_HEADER + 1:
            raise InputError(f"{self.name} is too long: the limit is {MAX_ROWS:,} rows")
        if self.earlier_cells + self.height * self.width > MAX_CELLS:
            raise InputError(
                f"{self.name} is too large: it reaches to row {self.height:,} and column {self.width:,}, "
                f"and the limit is {MAX_CELLS:,} cells"
            )


class _OdsWalk(_Walk):
    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.next_sheet()
        elif tag == "table:table-row":
            self.row, self.column = self.row + max(int(attributes.get("table:number-rows-repeated", 1)), 1), -1
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.column += max(int(attributes.get("table:number-columns-repeated", 1)), 1)
            if any(name.startswith("office:") for name in attributes):
                self.fill()


class _XlsxWalk(_Walk):
    def __init__(self, name: str, styles: dict[str, Look]) -> None:
        super().__init__(name)
        self.styles, self.style = styles, "0"
        self.looks: dict[Place, Look] = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self.style = attributes.get("s", "0")
            if address := attributes.get("r"):
                letters = address.rstrip("0123456789")
                self.row, self.column = int(address[len(letters) :]) - 1, -1
                for letter in letters[:4].upper():
                    self.column = (self.column + 1) * 26 + ord(letter) - ord("A")
            else:
                self.column += 1
        elif tag in ("v", "is"):
            self.fill()
            if self.style in self.styles:
                self.looks[self.row, self.column] = self.styles[self.style]
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 2)) - 1, -1
        elif tag == "strike" and attributes.get("val") not in _OFF:
            self.looks[self.row, self.column] = Look(struck=True)


def _xlsx_looks(archive: ZipFile, name: str) -> dict[str, dict[Place, Look]]:
    _refuse_looks(name, bool(_XLSX_STRUCK_WORDS.search(_part(archive, "xl/sharedStrings.xml"))))
    targets = {each.get("Id"): each.get("Target", "") for each in _tree(archive, "xl/_rels/workbook.xml.rels")}
    walk = _XlsxWalk(name, _xlsx_styles(archive))
    looks: dict[str, dict[Place, Look]] = {}
    for sheet in _tree(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        target = targets[{key.rpartition("}")[2]: value for key, value in sheet.items()}["id"]]
        walk.next_sheet()
        walk.looks = looks[sheet.attrib["name"]] = {}
        _walk(archive, "xl/" + target.removeprefix("/").removeprefix("xl/"), walk)
    return looks


def _xlsx_styles(archive: ZipFile) -> dict[str, Look]:
    """Those that are not plain, by their number."""
    styles = _tree(archive, "xl/styles.xml")
    struck_fonts = {
        str(number)
        for number, font in enumerate(styles.iterfind("{*}fonts/{*}font"))
        if any(strike.get("val") not in _OFF for strike in font.iterfind("{*}strike"))
    }
    formats = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    digits = {number: len(code) for number, code in formats.items() if re.fullmatch("0{2,40}", code)}
    looks = (
        Look(style.get("fontId") in struck_fonts, digits.get(style.get("numFmtId"), 0))
        for style in styles.iterfind("{*}cellXfs/{*}xf")
    )
    return {str(number): look for number, look in enumerate(looks) if look != PLAIN}


def _walk(archive: ZipFile, part: str, walk: _Walk) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = walk.start
    with archive.open(part) as file:
        parser.ParseFile(file)


def _part(archive: ZipFile, part: str) -> bytes:
    return archive.read(part) if part in archive.namelist() else b""


def _tree(archive: ZipFile, part: str) -> ElementTree.Element:
    if len(text := _part(archive, part)) > _LARGEST_INDEX_MB * 1_000_000:
        raise ValueError(part)
    return ElementTree.fromstring(text or b"<missing/>")
