"""Recall lists: a product and a lot on each row."""

import re
from dataclasses import dataclass

from rightpack.domain.errors import InputError
from rightpack.exchange.lists.pick_list import PRODUCT_COLUMNS, row_identifiers
from rightpack.exchange.lists.unread import rows_above_header
from rightpack.orders.lines import agreed_products
from rightpack.orders.lot_lists import lots_in, shape
from rightpack.orders.products import Products
from rightpack.orders.recalls import ALL_LOTS
from rightpack.tabular import Aside, Row, header_key, load_table

_COLUMNS = {
    **PRODUCT_COLUMNS,
    "lot": ("lots", "lot no", "lot number", "batch", "batches", "batch no", "batch number"),
    "reason": ("note", "comment"),
}
_ABOUT_LOTS = re.compile(r"(?!.*(size|exp|date|qty|quantity)).*(lot|batch|charge).*|to|until|through|bis|last|end")


@dataclass(frozen=True, slots=True)
class Notice:
    product_id: str
    name: str
    lot: str
    reason: str


@dataclass(frozen=True, slots=True)
class RecallList:
    notices: list[Notice]
    refused: list[str]  # the cause for each row or sheet
    unread_columns: list[str]


def read_recall_list(data: bytes, name: str, products: Products, exact: bool = False) -> RecallList:
    table = load_table(data, name, _COLUMNS, (tuple(PRODUCT_COLUMNS), "lot"))
    if not table.rows:
        raise InputError(f"{name} has no rows under its header")
    notices, refused = [], []
    for row in table.rows:
        try:
            lots = lots_in(row.text("lot"), exact)
            _refuse_stray_lots(row, lots, exact)
            for product_id in agreed_products(row_identifiers(row), products):
                notices += [Notice(product_id, products.name(product_id), lot, row.text("reason")) for lot in lots]
        except InputError as error:
            refused.append(f"row {row.number}: {error}")
    for sheet, rows in table.other_sheets.items():
        if any(len(cells) > 1 and re.search("[0-9]", "".join(cells)) for cells in rows):
            refused.append(f"sheet {sheet}: it was not read, and may hold more lots")
    for number in rows_above_header(table, PRODUCT_COLUMNS, "lot", r"\*|[^/.-]*\d[^/.-]*"):
        refused.append(f"row {number}: it looks like a recall, and stands above the header")
    for aside in table.asides:
        if aside is not Aside.HIDDEN_ROWS:  # those are barred with the others
            refused.append(f"the {aside}: they were not read, and may hold more lots")
    return RecallList(notices, refused, list(dict.fromkeys(header for row in table.rows for header in row.unread)))


def _refuse_stray_lots(row: Row, lots: list[str], exact: bool) -> None:
    """The end of a range may have a column of its own, and a list without quotation marks spills into the next."""
    shapes = set() if exact else {shape(lot) for lot in lots if lot != ALL_LOTS}
    for header, text in {**row.unread, "reason": row.text("reason")}.items():
        if text and (_ABOUT_LOTS.fullmatch(header_key(header)) or shape(text) in shapes):
            raise InputError(f"the column {header[:40]!r} may hold more lots ({text[:40]}): list them all under lot")
