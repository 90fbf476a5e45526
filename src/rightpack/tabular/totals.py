"""Rows of totals. They are no lines of a list, but they show whether it has lost any."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rightpack.domain.errors import InputError
from rightpack.tabular.rows import UNCALCULATED, UNREADABLE, Row

_QUANTITY = "quantity"
_COUNTED = "quantity|qty|items?|packs?|units|lines?|rows?|products?|menge"
_LABEL = re.compile(
    r"(?:(?P<group>.+) )??(?:grand |sub[- ]?)?(?:totals?|totale|totaal|sum|suma|somme|(?:gesamt|zwischen)?summe|gesamt"
    rf"|合計|小計)(?: (?:{_COUNTED}))? ?:?(?: \(?(?P<figure>\d{{1,9}})(?: (?:{_COUNTED}))?\)?)?"
)
_FIGURE = re.compile(rf"[-$€£¥ ]*\d[\d.,' ]*[$€£¥]?(?:eur|usd|gbp|chf|{_COUNTED})?")
_LONGEST_LABEL = 120


@dataclass(slots=True)
class _Run:
    """Rows that follow each other."""

    length: int = 0
    sums: Counter[str] = field(default_factory=Counter)

    def add(self, row: Row) -> None:
        self.length += 1
        self.sums.update({column: _number(row, column) or 0 for column in row.cells})

    def gives(self, column: str | None, figure: int | None) -> bool:
        """Under another column than the quantity, a figure may count the rows."""
        return figure == self.sums[column or _QUANTITY] or (column != _QUANTITY and figure == self.length)


def without_totals(rows: Iterable[Row], name: str) -> Iterator[Row]:
    """The rows but for totals, each of which must be the sum of all rows above it, or of those since the last total."""
    kept: list[Row] = []
    whole = _Run()
    for row in rows:
        figures = _figures(row, kept[-1]) if kept else None
        if figures is None:
            kept.append(row)
            yield row
            continue
        part = _Run()
        for each in kept[whole.length :]:
            part.add(each)
        whole = _Run(len(kept), whole.sums + part.sums)
        for column, figure in figures.items():
            if not (whole.gives(column, figure) or (part.length and part.gives(column, figure))):
                run, summed = part if part.length else whole, column or _QUANTITY
                found = f"add up to {run.sums[summed]}" if run.sums[summed] else f"are {run.length}"
                said = row.cells[column] if column else figure
                raise InputError(
                    f"{name}, row {row.number}: its total is {said}, but the rows above it {found}. "
                    "A row may be missing or wrong"
                )


def _figures(row: Row, above: Row) -> dict[str | None, int | None] | None:
    """By column, the figures that can be checked, with the label's own under None. None if it is no row of totals."""
    if row.fault or not all(isinstance(cell, str) or cell is UNCALCULATED for cell in row.cells.values()):
        return None
    figures: dict[str | None, int | None] = {}
    is_labelled = False
    for column, cell in (*row.cells.items(), *((None, text) for text in row.unread.values())):
        text = _folded(cell)
        if not text or cell in (UNCALCULATED, UNREADABLE) or (column == "order_id" and cell == above.cells[column]):
            continue
        if len(text) > _LONGEST_LABEL:
            return None
        label = _LABEL.fullmatch(text)
        if label and (not label["group"] or label["group"] == _folded(above.cells.get("order_id", ""))):
            is_labelled = True
            if label["figure"]:
                figures[None] = int(label["figure"])
        elif not _FIGURE.fullmatch(text):
            return None
        elif column:
            figures[column] = _number(row, column)
    return figures if is_labelled else None


def _number(row: Row, column: str) -> int | None:
    try:
        return row.whole_number(column)
    except InputError:
        return None


def _folded(cell: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(cell)).casefold().split())
