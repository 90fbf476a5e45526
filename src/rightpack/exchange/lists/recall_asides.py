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
        self._quiet_sheets = set(self._book.other_sheets)

    def rows(self) -> Iterator[tuple[str, Row]]:
        """Each row with its place. Text that names no product is about every product of the list."""
        lines, for_all = [], []
        for remark in self._book.remarks:
            row = self._listed.get((remark.sheet, remark.row or 0))
            if row and (re.search(r"\d", remark.text) or self._tells_of_lots(remark.text)):
                yield f"the comment in row {row.number}", self._about(row, remark.text)
            elif not row and remark.text:
                lines.append((f"the {remark.kind}", "", [remark.text]))
            elif remark.sheet is None:
                for_all.append(f"unknown (see the {remark.kind})")
        lines += [(f"sheet {name}", name, cells) for name, rows in self._book.other_sheets.items() for cells in rows]
        for place, sheet, cells in lines:
            named = list(self._naming_products(cells))
            yield from ((place, row) for row in named)
            is_for_all = not named and self._tells_of_lots(text := ", ".join(cells))
            for_all += [text] if is_for_all else []
            if named or is_for_all:
                self._quiet_sheets.discard(sheet)
        if for_all:
            text = "; ".join(dict.fromkeys(for_all))
            products = {tuple(map(row.as_written, self._columns)): row for row in self._listed.values()}
            yield from (("the text beside the list", self._about(row, text)) for row in products.values())

    def not_understood(self) -> list[str]:
        """After `rows`, the sheets that have a table with numbers, and gave no row."""
        return [
            f"sheet {name}: no product or lot was recognised on it"
            for name, rows in self._book.other_sheets.items()
            if name in self._quiet_sheets and any(len(cells) > 1 and re.search(r"\d", "".join(cells)) for cells in rows)
        ]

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
