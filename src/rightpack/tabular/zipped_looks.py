"""The looks of an xlsx or ods workbook. Both are XML in a zip archive."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from rightpack.domain.errors import InputError
from rightpack.tabular.looks import PLAIN, Aside, Look, Looks, Place, Reach, format_words, padded_numbers, struck_text

ZIP_SIGNATURE = b"PK\x03\x04"
MAX_UNPACKED_MB = 200
_LARGEST_INDEX_MB = 20
_OFF, _ON = ("0", "false"), ("1", "true")
_XLSX_STRUCK_WORDS = re.compile(rb'<(\w+:)?strike(?! val="(0|false)")[ />]')
_XLSX_ASIDES = {
    Aside.COMMENTS: (re.compile(r"xl/.*comment.*\.xml", re.IGNORECASE), re.compile(rb"<(\w+:)?(threadedC|c)omment ")),
    Aside.TEXT_BOXES: (re.compile(r"xl/drawings/.*\.xml"), re.compile(rb"<(\w+:)?t>[^<]")),
}
_XLSX_CAPTIONS = {f"{page}{end}" for page in ("odd", "even", "first") for end in ("Header", "Footer")}
_ODS_STRUCK = re.compile(rb'text-line-through-style="(?!none)')
_ODS_PADDED = re.compile(rb'<number:number [^<>]*min-integer-digits="([2-9]|\d\d)')
_ODS_CAPTION = re.compile(rb"<number:text>([^<]*)")
_ODS_TEXT_BOXES = ("draw:text-box", "draw:custom-shape")


def zipped_looks(data: bytes, name: str) -> Looks:
    archive = ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MB * 1_000_000:
        raise InputError(f"{name} is too large: the limit is {MAX_UNPACKED_MB} MB once unpacked")
    return _ods_looks(archive, name) if "content.xml" in archive.namelist() else _xlsx_looks(archive, name)


def _ods_looks(archive: ZipFile, name: str) -> Looks:
    """Looks are not followed to the cell: a workbook that has a struck font or a padding format is refused."""
    walk = _OdsWalk(name)
    _parse(archive, "content.xml", walk.start)
    content, styles = archive.read("content.xml"), _part(archive, "styles.xml")
    if _ODS_STRUCK.search(content):
        raise struck_text(name)
    if _ODS_PADDED.search(content) or _ODS_PADDED.search(styles):
        raise padded_numbers(name)
    words = (*_ODS_CAPTION.findall(content), *_ODS_CAPTION.findall(styles), *re.findall(rb"<text:p>([^<]*)", styles))
    return replace(walk.looks, captions=[each.decode(errors="replace") for each in words])


class _OdsWalk:
    def __init__(self, name: str) -> None:
        self.looks, self._reach = Looks(), Reach(name)
        self._row = self._column = -1
        self._is_hidden = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._reach.next_sheet()
            self._row = -1
        elif tag == "table:table-row":
            self._row, self._column = self._row + max(int(attributes.get("table:number-rows-repeated", 1)), 1), -1
            self._is_hidden = attributes.get("table:visibility", "visible") != "visible"
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._column += max(int(attributes.get("table:number-columns-repeated", 1)), 1)
            if any(name.startswith("office:") for name in attributes):
                self._reach.fill(self._row, self._column)
                if self._is_hidden:
                    self.looks.asides.add(Aside.HIDDEN_ROWS)
        elif tag == "office:annotation":
            self.looks.asides.add(Aside.COMMENTS)
        elif tag in _ODS_TEXT_BOXES:
            self.looks.asides.add(Aside.TEXT_BOXES)


def _xlsx_looks(archive: ZipFile, name: str) -> Looks:
    if _XLSX_STRUCK_WORDS.search(_part(archive, "xl/sharedStrings.xml")):
        raise struck_text(name)
    styles = _tree(archive, "xl/styles.xml")
    formats = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    walk = _XlsxWalk(name, _xlsx_styles(styles, formats))
    targets = {each.get("Id"): each.get("Target", "") for each in _tree(archive, "xl/_rels/workbook.xml.rels")}
    for sheet in _tree(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        target = targets[{key.rpartition("}")[2]: value for key, value in sheet.items()}["id"]]
        walk.next_sheet(sheet.attrib["name"])
        _parse(archive, "xl/" + target.removeprefix("/").removeprefix("xl/"), walk.start, walk.text)
    for aside, (parts, sign) in _XLSX_ASIDES.items():
        if any(sign.search(archive.read(part)) for part in filter(parts.fullmatch, archive.namelist())):
            walk.looks.asides.add(aside)
    walk.looks.captions += map(format_words, formats.values())
    return walk.looks


class _XlsxWalk:
    def __init__(self, name: str, styles: dict[str, Look]) -> None:
        self.looks, self._reach, self._styles = Looks(), Reach(name), styles
        self._cells: dict[Place, Look] = {}
        self._row = self._column = -1
        self._is_hidden = False
        self._tag, self._cell = "", dict[str, str]()

    def next_sheet(self, name: str) -> None:
        self._reach.next_sheet()
        self._row, self._cells = -1, self.looks.cells[name]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._tag = tag = tag.rpartition(":")[2]
        if tag == "c":
            self._cell = attributes
            if address := attributes.get("r"):
                letters = address.rstrip("0123456789")
                self._row, self._column = int(address[len(letters) :]) - 1, -1
                for letter in letters[:4].upper():
                    self._column = (self._column + 1) * 26 + ord(letter) - ord("A")
            else:
                self._column += 1
        elif tag in ("v", "is", "f"):
            self._reach.fill(self._row, self._column)
            look = self._styles.get(self._cell.get("s", "0"), PLAIN)
            if tag == "f" and self._cell.get("t") != "str":  # which a formula has whose result is text, or empty
                look = replace(look, uncalculated=True)
            if look is not PLAIN:
                self._cells.setdefault((self._row, self._column), look)
            if self._is_hidden:
                self.looks.asides.add(Aside.HIDDEN_ROWS)
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            self._is_hidden = attributes.get("hidden") in _ON
        elif tag == "strike" and attributes.get("val") not in _OFF:
            self._cells[self._row, self._column] = Look(struck=True)

    def text(self, text: str) -> None:
        if self._tag in _XLSX_CAPTIONS:
            self.looks.captions.append(re.sub(r"&(K\w{6}|\d+|.)", " ", text))


def _xlsx_styles(styles: ElementTree.Element, formats: dict[str | None, str]) -> dict[str, Look]:
    """Those that are not plain, by their number."""
    struck_fonts = {
        str(number)
        for number, font in enumerate(styles.iterfind("{*}fonts/{*}font"))
        if any(strike.get("val") not in _OFF for strike in font.iterfind("{*}strike"))
    }
    digits = {number: len(code) for number, code in formats.items() if re.fullmatch("0{2,40}", code)}
    looks = (
        Look(style.get("fontId") in struck_fonts, digits.get(style.get("numFmtId"), 0))
        for style in styles.iterfind("{*}cellXfs/{*}xf")
    )
    return {str(number): look for number, look in enumerate(looks) if look != PLAIN}


def _parse(
    archive: ZipFile,
    part: str,
    on_start: Callable[[str, dict[str, str]], None],
    on_text: Callable[[str], None] | None = None,
) -> None:
    parser = expat.ParserCreate()
    parser.buffer_text, parser.StartElementHandler, parser.CharacterDataHandler = True, on_start, on_text
    with archive.open(part) as file:
        parser.ParseFile(file)


def _part(archive: ZipFile, part: str) -> bytes:
    return archive.read(part) if part in archive.namelist() else b""


def _tree(archive: ZipFile, part: str) -> ElementTree.Element:
    if len(text := _part(archive, part)) > _LARGEST_INDEX_MB * 1_000_000:
        raise ValueError(part)
    return ElementTree.fromstring(text or b"<missing/>")
