"""Recall lists: a product and its lots on each row, as codes or in a regulator's own words."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from rightpack.domain.errors import InputError
from rightpack.exchange.lists.pick_list import PRODUCT_COLUMNS, row_identifiers
from rightpack.exchange.lists.recall_asides import RecallAsides
from rightpack.exchange.lists.unread import rows_above_header
from rightpack.orders.lines import agreed_products
from rightpack.orders.lot_lists import is_one_lot, lots_in, shape
from rightpack.orders.product_proposals import ProductProposals
from rightpack.orders.products import Products
from rightpack.orders.recalls import ALL_LOTS
from rightpack.tabular import Row, header_key, load_tables

_WORDS_FOR_A_PRODUCT = ("product description", "description", "product name", "name", "product", "medicine")
_NAMING_COLUMNS = (*PRODUCT_COLUMNS, *_WORDS_FOR_A_PRODUCT)
_COLUMNS = {
    **PRODUCT_COLUMNS,
    **dict.fromkeys(_WORDS_FOR_A_PRODUCT, ()),
    "lot": (
        *("lots", "lot no", "lot number", "lot numbers", "affected lots", "code info", "code information"),
        *("batch", "batches", "batch no", "batch number", "batch numbers", "charge", "chargen"),
    ),
    "reason": ("note", "comment", "reason for recall"),
}
_ABOUT_LOTS = re.compile(r"(?!.*(size|exp|date|qty|quantity)).*(lot|batch|charge|codeinfo).*")
_RANGE_END = re.compile(r"(lot|batch|charge)?(to|until|through|bis|last|end)(lot|batch|charge)?")
_ABOVE_HEADER = "it looks like a recall, and stands above the header"
_LONGEST_QUOTE = 200


@dataclass(frozen=True, slots=True)
class RecallNotice:
    product_id: str
    name: str
    lot: str
    reason: str


@dataclass(frozen=True, slots=True)
class RefusedRow:
    cause: str
    holds: tuple[RecallNotice, ...] = ()  # the products that it seems to name, each with its words for the lots


@dataclass(frozen=True, slots=True)
class RowReading:
    """What one row comes to with one catalogue."""

    row: Row
    notices: tuple[RecallNotice, ...]
    refusal: RefusedRow | None = None

    @property
    def product_ids(self) -> tuple[str, ...]:
        return tuple(sorted({each.product_id for each in (self.refusal.holds if self.refusal else self.notices)}))


@dataclass(frozen=True, slots=True)
class RecallList:
    notices: list[RecallNotice]
    refused: list[RefusedRow]  # also a sheet or a comment
    unread_columns: list[str]
    rows: list[tuple[RowReading, set[str]]] = field(default_factory=list)  # each with its keys


def read_recall_list(data: bytes, name: str, products: Products, exact: bool = False) -> RecallList:
    """The list on each sheet, and whatever around it may name more lots."""
    tables = load_tables(data, name, _COLUMNS, (_NAMING_COLUMNS, "lot"))
    if not any(table.rows for table in tables):
        raise InputError(f"{name} has no rows under its header")
    reader, readings = RecallRowReader(products), []
    for table in tables:
        sheet = f"sheet {table.sheet}, " if len(tables) > 1 else ""
        above = rows_above_header(table, PRODUCT_COLUMNS, "lot", r"\*|[^/.-]*\d[^/.-]*")
        rows = (*table.rows, *(replace(row, fault=_ABOVE_HEADER) for row in table.above_header if row.number in above))
        readings += [reader.read(row, exact, f"{sheet}row {row.number}") for row in rows]
    asides, doubtful = RecallAsides(tables, _NAMING_COLUMNS, lambda row: bool(reader.holds(row))).read()
    readings += [reader.read(row, exact, place) for place, row in asides]
    refused = [each.refusal for each in readings if each.refusal]
    refused += (RefusedRow(f"{place}: no product or lot was recognised in some of that text") for place in doubtful)
    return RecallList(
        [notice for each in readings for notice in each.notices],
        refused,
        list(dict.fromkeys(header for table in tables for row in table.rows for header in row.unread)),
        [(each, reader.keys(each.row)) for each in readings],
    )


def _notices(row: Row, products: Products, exact: bool) -> list[RecallNotice]:
    if not (identifiers := row_identifiers(row)) and _description(row):
        raise InputError("it names its product in words")
    lots = lots_in(row.text("lot"), exact)
    for header, text in _stray_lots(row, [] if exact else lots):
        raise InputError(f"the column {header[:40]!r} may hold more lots ({text[:40]}): list them all under lot")
    product_ids = agreed_products(identifiers, products)
    return [RecallNotice(each, products.name(each), lot, row.text("reason")) for each in product_ids for lot in lots]


def _stray_lots(row: Row, lots: list[str]) -> list[tuple[str, str]]:
    """The header and text of other cells that may hold lots.

    The end of a range may have a column of its own, and a list without quotation marks spills into the next.
    """
    shapes = {shape(lot) for lot in lots if lot != ALL_LOTS}
    return [
        (header, text)
        for header, text in {"reason": row.as_written("reason"), **row.unread}.items()
        for key in [header_key(header)]
        if text and (_ABOUT_LOTS.fullmatch(key) or _RANGE_END.fullmatch(key) or shape(text) in shapes)
    ]


def _description(row: Row) -> str:
    return " ".join(filter(None, map(row.as_written, _WORDS_FOR_A_PRODUCT)))


class RecallRowReader:
    def __init__(self, products: Products) -> None:
        self._products = products

    @cached_property
    def _proposals(self) -> ProductProposals:
        return ProductProposals(self._products.references)

    def read(self, row: Row, exact: bool, place: str = "") -> RowReading:
        try:
            return RowReading(row, tuple(_notices(row, self._products, exact)))
        except InputError as error:
            holds = self.holds(row)
            is_in_words = not holds and not any(map(row.as_written, PRODUCT_COLUMNS)) and _description(row)
            cause = "the catalogue has no product that it names" if is_in_words else error
            return RowReading(row, (), RefusedRow(f"{place}: {cause}", holds))

    def keys(self, row: Row) -> set[str]:
        """Those by which the row is found for a product that is enrolled later."""
        written, codes = " ; ".join(map(row.as_written, PRODUCT_COLUMNS)), []
        for column in PRODUCT_COLUMNS:
            with suppress(InputError):
                codes.append(Row(row.number, {column: row.as_written(column)}).text(column))
        description = f"{_description(row)} ; {written}"
        return self._proposals.keys_of_notice(filter(None, codes), description, _words_for_lots(row))

    def holds(self, row: Row) -> tuple[RecallNotice, ...]:
        """The products that a refused row seems to name, each with its words for the lots."""
        lots, description = _words_for_lots(row), _description(row)
        codes = " ; ".join(map(row.as_written, PRODUCT_COLUMNS))
        product_ids = self._identified(row) or self._proposals.named_in(f"{description} ; {codes}", lots)
        quote = f"The notice is about: {description[:_LONGEST_QUOTE]}" if description else ""
        reason = " ".join(filter(None, (row.as_written("reason")[:_LONGEST_QUOTE], quote)))
        return tuple(RecallNotice(each, self._products.name(each), lots, reason) for each in product_ids)

    def _identified(self, row: Row) -> list[str]:
        """The products of each of its ids and codes, even if they disagree."""
        product_ids = set()
        for column in PRODUCT_COLUMNS:
            with suppress(InputError):
                alone = Row(row.number, {column: row.as_written(column)})
                product_ids.update(agreed_products(row_identifiers(alone), self._products))
        return sorted(product_ids)


def _words_for_lots(row: Row) -> str:
    """What the row says of its lots, worded so that it never has the form of one lot, which marks a settled recall."""
    text = row.as_written("lot")
    if not text or re.search(r"\d[.,]\d+E[-+]\d|\dE\+\d", text, re.IGNORECASE):
        return f"unknown ({row.spoilage('lot') or text or 'no lot is given'})"
    for header, more in _stray_lots(row, re.split("[,;| ]+", text)):
        text += f" to {more}" if _RANGE_END.fullmatch(header_key(header)) else f", {more}"
    return f"Lot {text}" if is_one_lot(text) else text
