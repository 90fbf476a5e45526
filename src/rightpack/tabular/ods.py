"""An ods workbook. python-calamine gives its values, but no formats, and holds each sheet's whole rectangle."""

import io
import re
from collections.abc import Sequence
from xml.parsers import expat
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from rightpack.domain.errors import InputError
from rightpack.tabular.cell_formats import PLAIN, shown, spreadsheet_error
from rightpack.tabular.sheets import Aside, MergedRange, PasswordProtectedError, Remark, SizeGuard, Workbook, Worksheet

# Formats are not followed to the cell, so one that could change a value refuses the workbook.
_CHANGING_FORMATS = {
    rb'<number:number [^<>]*min-integer-digits="([2-9]|\d\d)': "shows leading zeros that its numbers do not hold",
    rb"<number:scientific-number": "has text that was turned into a number, such as 2.40E+04",
}
_STRUCK = re.compile(rb'text-line-through-style="(?!none)')
_TEXT_BOXES = ("draw:text-box", "draw:custom-shape")


def read_ods(data: bytes, archive: ZipFile, name: str, guard: SizeGuard) -> Workbook:
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise PasswordProtectedError
    content = archive.read("content.xml")
    styles = archive.read("styles.xml") if "styles.xml" in archive.namelist() else b""
    layout = _Layout(guard)
    parser = expat.ParserCreate()
    parser.StartElementHandler = layout.start
    parser.EndElementHandler, parser.CharacterDataHandler = layout.end, layout.text
    parser.Parse(content, True)
    if _STRUCK.search(content):
        raise InputError(f"{name} has text that is struck through: delete it, or take the line off it")
    for sign, cause in _CHANGING_FORMATS.items():
        if re.search(sign, content) or re.search(sign, styles):
            raise InputError(f"{name} {cause}: save it as xlsx")
    words = [*re.findall(rb"<number:text>([^<]*)", content), *re.findall(rb"<(?:number:text|text:p)>([^<]*)", styles)]
    book = Workbook([], layout.asides, [each.decode(errors="replace") for each in words], layout.remarks)
    opened = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for listed in opened.sheets_metadata:
        sheet = Worksheet(listed.name, listed.visible != SheetVisibleEnum.Visible)
        source = opened.get_sheet_by_name(listed.name, load_merged_cells=False)
        rows: Sequence[Sequence[object]] = source.to_python(skip_empty_area=False, preserve_errors=True)
        for row, values in enumerate(rows):
            for column, value in enumerate(values):
                if isinstance(value, CellError):
                    sheet.put(row, column, spreadsheet_error(value.value))
                elif value != "":
                    sheet.put(row, column, shown(value, PLAIN))
        sheet.spread(layout.merged.get(listed.name, []))
        book.sheets.append(sheet)
    return book


class _Layout:
    """Walks the sheets before they are loaded, for their size, merged cells and asides."""

    def __init__(self, guard: SizeGuard) -> None:
        self.asides: set[Aside] = set()
        self.merged: dict[str, list[MergedRange]] = {}  # by sheet
        self._guard, self._sheet = guard, ""
        self._row = self._column = -1
        self._is_hidden = self._is_in_paragraph = False
        self.remarks: list[Remark] = []
        self._words: list[str] | None = None  # of the comment or text box that is being read

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        def number(of: str) -> int:
            return max(int(attributes.get(f"table:number-{of}", 1)), 1)

        if tag == "table:table":
            self._guard.next_sheet()
            self._row, self._sheet = -1, attributes.get("table:name", "")
        elif tag == "table:table-row":
            self._row, self._column = self._row + number("rows-repeated"), -1
            self._is_hidden = attributes.get("table:visibility", "visible") != "visible"
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._column += number("columns-repeated")
            height, width = number("rows-spanned"), number("columns-spanned")
            if height * width > 1:
                span = MergedRange(range(self._row, self._row + height), range(self._column, self._column + width))
                self.merged.setdefault(self._sheet, []).append(span)
            if any(name.startswith("office:") for name in attributes):
                self._guard.fill(self._row, self._column)
                if self._is_hidden:
                    self.asides.add(Aside.HIDDEN_ROWS)
        elif tag == "office:annotation":
            self.asides.add(Aside.COMMENTS)
            self._words = []
        elif tag in _TEXT_BOXES:
            self.asides.add(Aside.TEXT_BOXES)
            self._words = []
        elif tag.startswith("text:") and self._words is not None:
            self._is_in_paragraph = True  # and no longer in a comment's author or date
            self._words += [] if tag == "text:span" else [" "]

    def text(self, text: str) -> None:
        if self._is_in_paragraph and self._words is not None:
            self._words.append(text)

    def end(self, tag: str) -> None:
        if self._words is not None and tag in ("office:annotation", *_TEXT_BOXES):
            kind, row = (Aside.TEXT_BOXES, None) if tag in _TEXT_BOXES else (Aside.COMMENTS, self._row + 1)
            self.remarks.append(Remark(kind, "".join(self._words).strip(), self._sheet, row))
            self._words, self._is_in_paragraph = None, False
