"""What a recall list says outside its rows: in comments, in text boxes, and on sheets without a header.

Such text is never taken for a list of lots. It becomes a faulty row, which holds its product for a pharmacist.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from rightpack.orders.lot_lists import shape
from rightpack.tabular import Row, Table

_MORE_LOTS = "it may name more lots"
_ABOUT_LOTS = re.compile(
    r"\b(?:lots?|batch(?:es)?|chargen?|ch\.-b)\b[^\d.]{0,12}\S*\d"
    r"|\b(?:all|alle|every|any) (?:\w+ )?(?:lot|batch|charge)",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_NUMBER = 5  # that is taken for a lot by its shape. A shorter one may be a year.
_LONGEST_QUOTE = 2000


class RecallAsides:
    """`names_a_product` says whether the catalogue has a product that a row seems to name."""

    def __init__(self, tables: Sequence[Table], columns: Sequence[str], names_a_product: Callable[[Row], bool]) -> None:
        self._book, self._columns, self._names_a_product = tables[0], columns, names_a_product
        self._listed = {(table.sheet, row.number): row for table in tables for row in table.rows}
        lots = (word for row in self._listed.values() for word in _WORD.findall(row.as_written("lot")))
        self._shapes = {shape(lot) for lot in lots if len(lot) >= _SHORTEST_NUMBER or not lot.isdigit()}

    def read(self) -> tuple[list[tuple[str, Row]], list[str]]:
        """Each row with its place, and the places whose text gave no row and yet may matter.

        Text that tells of lots and names no product is about every product of the list.
        """
        rows, lines, for_all, doubtful = list[tuple[str, Row]](), [], [], []
        for remark in self._book.remarks:
            row, place = self._listed.get((remark.sheet, remark.row or 0)), f"the {remark.kind}"
            if row and (re.search(r"\d", remark.text) or self._tells_of_lots(remark.text)):
                rows.append((f"the comment in row {row.number}", self._about(row, remark.text)))
            elif remark.text:
                lines.append((place, [remark.text], True))
            elif remark.sheet is None:
                for_all.append(f"unknown (see {place})")
        for name, sheet in self._book.other_sheets.items():
            lines += [
                (f"sheet {name}", cells, len(cells) > 1 and bool(re.search(r"\d", "".join(cells)))) for cells in sheet
            ]
        for place, cells, may_matter in lines:
            if named := list(self._naming_products(cells)):
                rows += [(place, row) for row in named]
            elif self._tells_of_lots(text := ", ".join(cells)):
                for_all.append(text)
            elif may_matter:
                doubtful.append(place)
        if text := "; ".join(dict.fromkeys(for_all)):
            products = {tuple(map(row.as_written, self._columns)): row for row in self._listed.values()}
            rows += [("the text beside the list", self._about(row, text)) for row in products.values()]
        return rows, list(dict.fromkeys(doubtful))

    def _naming_products(self, cells: Sequence[str]) -> Iterator[Row]:
        text = ", ".join(cells)
        by_code = [
            row
            for cell in (cells if len(cells) > 1 else ())
            for row in [_faulty({"code": cell}, ", ".join(each for each in cells if each != cell))]
            if self._names_a_product(row)
        ]
        in_words = _faulty({"description": text[:_LONGEST_QUOTE]}, text)
        yield from by_code or [in_words] * (self._tells_of_lots(text) and self._names_a_product(in_words))

    def _tells_of_lots(self, text: str) -> bool:
        words = (word for word in _WORD.findall(text) if not word.isalpha())
        return bool(_ABOUT_LOTS.search(text)) or not self._shapes.isdisjoint(map(shape, words))

    def _about(self, row: Row, text: str) -> Row:
        return _faulty({column: row.as_written(column) for column in (*self._columns, "reason")}, text)


def _faulty(cells: dict[str, str], lots: str) -> Row:
    quoted = lots if len(lots) <= _LONGEST_QUOTE else f"{lots[:_LONGEST_QUOTE]} etc."
    return Row(0, {**cells, "lot": quoted}, _MORE_LOTS)
