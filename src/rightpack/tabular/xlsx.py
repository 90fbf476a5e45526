"""An xlsx workbook.

openpyxl reads the rows and the strings. Its `load_workbook` is not used: that makes an object for each cell of a merged
range, however large, and gives up on styles and filters that Excel accepts.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from openpyxl.cell.rich_text import CellRichText
from openpyxl.reader.strings import read_rich_text
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, HEADER_TAG, MERGE_TAG, ROW_TAG, WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import SHEET_MAIN_NS

from rightpack.tabular.cell_formats import (
    PLAIN,
    CellFormat,
    cell_format,
    number_format_words,
    page_header_words,
    shown,
    spreadsheet_error,
)
from rightpack.tabular.rows import STRUCK, UNCALCULATED, Cell
from rightpack.tabular.sheets import Aside, MergedRange, Remark, SizeGuard, Workbook, Worksheet

_STRICT_NS = b"http://purl.oclc.org/ooxml/spreadsheetml/main"  # "Strict Open XML" differs only by this name
_LARGEST_TREE_MB = 20  # of what is held as elements at one time: an index, or one row
_OFF, _ON = ("0", "false"), ("1", "true")
_ASIDES = {
    Aside.COMMENTS: (re.compile(r"xl/.*comment.*\.xml", re.IGNORECASE), re.compile(rb"<(\w+:)?(threadedC|c)omment ")),
    Aside.TEXT_BOXES: (re.compile(r"xl/drawings/.*\.xml"), re.compile(rb"<(\w+:)?t>[^<]")),
}


@dataclass(frozen=True, slots=True)
class _Styles:
    formats: dict[int, CellFormat]  # by the style's number
    dates: set[int]
    captions: list[str]


def read_xlsx(archive: ZipFile, guard: SizeGuard) -> Workbook:
    links = list(_tree(archive, "xl/_rels/workbook.xml.rels"))
    by_id = {each.get("Id"): "xl/" + each.attrib["Target"].removeprefix("/").removeprefix("xl/") for each in links}
    by_type = {each.get("Type", "").rpartition("/")[2]: by_id[each.get("Id")] for each in links}
    sheets = {}
    for listed in _tree(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
        part = by_id[{key.rpartition("}")[2]: value for key, value in listed.items()}["id"]]
        sheets[part] = Worksheet(listed.attrib["name"], listed.get("state", "visible") != "visible")
        guard.allow_rows(sum(map(_part(archive, part).count, (b"</v></c></row>", b"</is></c></row>"))))
    if not sheets:
        raise ValueError("no sheet")
    styles = _styles(_tree(archive, by_type.get("styles", "xl/styles.xml")))
    strings: list[Any] = read_rich_text(
        io.BytesIO(_part(archive, by_type.get("sharedStrings", "xl/sharedStrings.xml")))
    )
    book = Workbook(list(sheets.values()), captions=styles.captions)
    for part, sheet in sheets.items():
        guard.next_sheet()
        parser = WorkSheetParser(part, strings, data_only=True, date_formats=styles.dates, rich_text=True)
        _read_sheet(_part(archive, part, required=True), parser, styles, sheet, book, guard)
        book.remarks += _remarks(archive, part, sheet.name)
    for aside, (parts, sign) in _ASIDES.items():
        if any(sign.search(archive.read(part)) for part in filter(parts.fullmatch, archive.namelist())):
            book.asides.add(aside)
    return book


def _remarks(archive: ZipFile, part: str, sheet: str) -> Iterator[Remark]:
    folder, name = posixpath.split(part)
    for link in _tree(archive, f"{folder}/_rels/{name}.rels"):
        kind = link.get("Type", "").rpartition("/")[2]
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
        if kind == "comments":  # a threaded comment has a copy among these
            for comment in _tree(archive, target).iterfind(".//{*}comment"):
                row = re.search(r"\d{1,7}", comment.get("ref", ""))
                yield Remark(Aside.COMMENTS, _joined_runs(comment), sheet, int(row[0]) if row else None)
        elif kind == "drawing":
            for box in _tree(archive, target).iterfind(".//{*}txBody"):
                if text := " ".join(map(_joined_runs, box.iterfind("{*}p"))).strip():
                    yield Remark(Aside.TEXT_BOXES, text, sheet)


def _joined_runs(element: ElementTree.Element) -> str:
    return "".join(run.text or "" for run in element.iterfind(".//{*}t"))


def _read_sheet(xml: bytes, parser: Any, styles: _Styles, sheet: Worksheet, book: Workbook, guard: SizeGuard) -> None:
    row_ends = (0, *(found.end() for found in re.finditer(b"row>", xml)), len(xml))
    if any(end - start > _LARGEST_TREE_MB * 1_000_000 for start, end in pairwise(row_ends)):
        raise ValueError("a row without end")
    merged = []
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag == ROW_TAG:
            for source, parsed in zip(element, parser.parse_row(element)[1], strict=True):
                if cell := _cell(source, parsed, styles):
                    guard.fill(parsed["row"] - 1, parsed["column"] - 1)
                    sheet.put(parsed["row"] - 1, parsed["column"] - 1, cell)
                    if element.get("hidden") in _ON:
                        book.asides.add(Aside.HIDDEN_ROWS)
            element.clear()
            parser.row_dimensions.clear()
        elif element.tag == MERGE_TAG:
            for left, top, right, bottom in (CellRange(each.attrib["ref"]).bounds for each in element):
                merged.append(MergedRange(range(top - 1, bottom), range(left - 1, right)))
        elif element.tag == HEADER_TAG:
            book.captions += map(page_header_words, element.itertext())
    sheet.spread(merged)


def _cell(source: ElementTree.Element, parsed: dict[str, Any], styles: _Styles) -> Cell:
    value = parsed["value"]
    if isinstance(value, CellRichText):
        if any(not isinstance(run, str) and run.font.strike for run in value):
            return STRUCK
        value = str(value)
    if value in (None, ""):
        # A formula whose result is empty text has the type "str".
        return UNCALCULATED if source.find(FORMULA_TAG) is not None and source.get("t") != "str" else ""
    if parsed["data_type"] == "e":
        return spreadsheet_error(value)
    is_escaped = isinstance(value, str) and "_x" in value
    return shown(unescape(value) if is_escaped else value, styles.formats.get(parsed["style_id"], PLAIN))


def _styles(tree: ElementTree.Element) -> _Styles:
    own = {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in tree.iterfind("{*}numFmts/{*}numFmt")}
    # The formats 27 to 36 and 50 to 58 are East Asian dates, which a file uses without declaring them.
    codes = {**dict.fromkeys((*range(27, 37), *range(50, 59)), "yyyy"), **BUILTIN_FORMATS, **own}
    struck_fonts = {
        number
        for number, font in enumerate(tree.iterfind("{*}fonts/{*}font"))
        if any(strike.get("val") not in _OFF for strike in font.iterfind("{*}strike"))
    }
    styles = _Styles({}, set(), list(map(number_format_words, own.values())))
    for number, style in enumerate(tree.iterfind("{*}cellXfs/{*}xf")):
        code = codes.get(int(style.get("numFmtId", 0)), "")
        styles.formats[number] = cell_format(int(style.get("fontId", 0)) in struck_fonts, code)
        if is_date_format(code):
            styles.dates.add(number)
    return styles


def _part(archive: ZipFile, part: str, required: bool = False) -> bytes:
    stored = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    if part.lower() not in stored and not required:
        return b"<missing/>"
    return archive.read(stored[part.lower()]).replace(_STRICT_NS, SHEET_MAIN_NS.encode(), 1)


def _tree(archive: ZipFile, part: str) -> ElementTree.Element:
    if len(text := _part(archive, part)) > _LARGEST_TREE_MB * 1_000_000:
        raise ValueError(part)
    return ElementTree.fromstring(text)
