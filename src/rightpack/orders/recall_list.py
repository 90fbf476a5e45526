"""Recall lists in CSV and xlsx files: a product and a lot on each row."""

import re
from dataclasses import dataclass

from rightpack.domain.errors import InputError
from rightpack.orders.lines import find_products
from rightpack.orders.pick_list import PRODUCT_COLUMNS, row_identifiers
from rightpack.orders.products import Products
from rightpack.orders.recalls import ALL_LOTS
from rightpack.tabular import parse_table

_COLUMNS = {
    **PRODUCT_COLUMNS,
    "lot": ("lots", "lot no", "lot number", "batch", "batches", "batch no", "batch number"),
    "reason": ("note", "comment"),
}
_EVERY_LOT = ("*", "all", "all lots", "all batches")
# One lot and nothing else. "A100 to A120" taken as one lot would bar none of them.
_LOT = re.compile(r"[\w./+-]{1,40}")
_RANGE = re.compile(r"(\w)(\w+)(?:-|/|\.\.+)\1(\w+)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T].*)?")


@dataclass(frozen=True, slots=True)
class Notice:
    product_id: str
    lot: str
    reason: str


def read_recall_list(data: bytes, name: str, products: Products) -> tuple[list[Notice], list[str]]:
    """The good rows, and the cause for each bad one."""
    notices, refused = [], []
    rows = parse_table(data, name, _COLUMNS, (tuple(PRODUCT_COLUMNS), "lot"))
    if not rows:
        raise InputError(f"{name} has no rows under its header")
    for row in rows:
        try:
            lots, product_ids = _lots(row.text("lot")), find_products(row_identifiers(row), products)
            notices += [Notice(product_id, lot, row.text("reason")) for product_id in product_ids for lot in lots]
        except InputError as error:
            refused.append(f"row {row.number}: {error}")
    return notices, refused


def _lots(text: str) -> list[str]:
    if text.casefold() in _EVERY_LOT:
        return [ALL_LOTS]
    lots = [lot.strip() for lot in re.split(r"[,;|\n]", text) if lot.strip()]
    if not lots:
        raise InputError("the lot is missing: write * to recall every lot")
    if _DATE.fullmatch(text):
        raise InputError(f"the lot {text} looks like a date that a spreadsheet made: format the column as text")
    if not all(_LOT.fullmatch(lot) and any(map(str.isalnum, lot)) for lot in lots):
        raise InputError(f"{text!r} is not a lot: write each lot in full and without spaces, with commas between")
    for lot in lots:
        if (ends := _RANGE.fullmatch(lot)) and len(ends[2]) == len(ends[3]):
            raise InputError(f"{lot} may be several lots: list each, or write one lot without its punctuation")
    return lots
