"""Pick lists and delivery notes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

from rightpack.codes.gs1 import sscc_in
from rightpack.domain.errors import InputError
from rightpack.exchange.lists.unread import (
    descriptions,
    maybe_personal,
    refuse_halting_words,
    rows_above_header,
    unread_cells,
    unread_surroundings,
)
from rightpack.exchange.notes import halting_word
from rightpack.orders.import_rules import HOW_TO_IGNORE, ImportRules, UnreadPart
from rightpack.orders.model import Direction, Identifier, Naming, OrderFormat, Request, RequestedOrder, VersionStamp
from rightpack.orders.quantities import stated_amount
from rightpack.orders.recalls import valid_lot
from rightpack.orders.revise import MOST_LINES, TOO_MANY_LINES
from rightpack.tabular import Row, header_key, load_table
from rightpack.tabular.grids import MAX_ROWS, MOST_ROWS_ABOVE_HEADER
from rightpack.tabular.table import every_grid

PRODUCT_COLUMNS = {
    "product_id": (
        "product no",
        "product number",
        "item no",
        "item number",
        "item id",
        "article no",
        "sku",
        "item code",
        "artikelnummer",
        "artikel nr",
    ),
    "gtin": ("ean", "ean13", "upc", "jan"),
    "code": ("codes", "barcode", "product code", "pzn", "ndc"),
}
COLUMNS = {
    **PRODUCT_COLUMNS,
    "quantity": ("qty", "quantity ordered", "ordered", "order quantity", "order qty", "menge", "anzahl"),
    "unit": ("units", "uom", "unit of measure", "order unit", "quantity unit", "qty unit", "einheit"),
    "pack_size": ("units per pack",),
    "order_id": ("order", "order no", "order nr", "order number", "delivery no", "delivery number", "delivery note"),
    "status": ("order status",),
    "version": ("revision", "order version"),
    "direction": (),
    "lot": ("lot no", "lot number", "batch", "batch no", "batch number"),
    "expiry": ("expiry date", "exp"),
    "sscc": (),
    "repeats": ("refills",),
}
_NAMINGS = {"product_id": Naming.PRODUCT_ID, "gtin": Naming.GTIN, "code": Naming.CODE}
_NUMBER_IN_TITLE = re.compile(r"\b(?:order|delivery)(?: ?(?:number|note|no|nr|id)\b)?[ .:#]+([\w/-]+)", re.IGNORECASE)
_LIKE_A_NUMBER = re.compile(r"(?=.*\d)[\w/.-]{3,}")
ACTIVE_STATUSES = ("", "active", "open", "new", "released")
_CANCELLED = ("cancelled", "canceled")
_STOPPED = re.compile(
    r"cancell?ed|(on[ -])?hold|held|closed|completed?|done|picked|shipped|delivered|draft|pending|void|stopped|inactive"
)
_EXPIRY = UnreadPart("expiry", "the column 'expiry'")
_PARTS_NAMED = 50


def read_pick_list(data: bytes, name: str, rules: ImportRules) -> list[RequestedOrder]:
    table = load_table(data, name, COLUMNS, (tuple(PRODUCT_COLUMNS), "quantity"))
    around = unread_surroundings(table, name, rules)
    if above := rows_above_header(table, PRODUCT_COLUMNS, "quantity", r"\d{1,6}([.,]\d+)?"):
        raise InputError(f"{name}, row {above[0]}: it looks like a line of the order, and stands above the header")
    if not table.rows:
        raise InputError(f"{name} has no rows under its header")
    return orders_in_rows(table.rows, name, rules, around)


def orders_in_rows(
    rows: Iterable[Row], name: str, rules: ImportRules, around: Sequence[UnreadPart] = (), row_word: str = "row"
) -> list[RequestedOrder]:
    """The orders that the rows make.

    A bad row refuses its own order. A row whose order is in doubt refuses the file: any order might lack it.
    """
    orders: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        try:
            orders[_order_id(row)][f"{row_word} {row.number}"] = row
        except InputError as error:
            raise InputError(f"{name}, {row_word} {row.number}: {error}") from None
    if "" in orders and len(orders) > 1:
        raise InputError(f"{name}, {next(iter(orders['']))}: order_id is empty, and other {row_word}s have one")
    return [_order(number or None, by_place, around, rules) for number, by_place in orders.items()]


def numbers_in_list(data: bytes, name: str) -> set[str]:
    """All that stands under a heading for order numbers, or after such words in a title, as far as it can be read."""
    headings, numbers = set(map(header_key, ("order_id", *COLUMNS["order_id"]))), set[str]()
    with suppress(InputError):
        for grid in every_grid(data, name):
            places, has_halting_title = set[int](), False
            for line in islice(grid.lines, MAX_ROWS):
                cells = [str(cell).strip()[:200] for cell in line.cells]
                for cell in (cells[at] for at in places if at < len(cells)):
                    numbers.update([cell.removesuffix(".0"), *(_words_of(cell) if _says_halt(cell) else ())])
                if not places and line.number <= MOST_ROWS_ABOVE_HEADER:
                    numbers.update(_NUMBER_IN_TITLE.findall(" ".join(cells)))
                    filled = list(filter(None, cells))
                    has_halting_title |= (is_halting := _says_halt(" ".join(filled)))
                    if is_halting or (has_halting_title and len(filled) == 1):  # as in a note: "10482 is cancelled"
                        numbers.update(filter(_LIKE_A_NUMBER.fullmatch, _words_of(" ".join(filled))))
                    places = {at for at, cell in enumerate(cells) if header_key(cell) in headings}
    return numbers - {""}


def row_identifiers(row: Row) -> tuple[Identifier, ...]:
    return tuple(Identifier(naming, text) for column, naming in _NAMINGS.items() if (text := row.text(column)))


def _order_id(row: Row) -> str:
    """The row's order number without a final ".0", which a program adds if it takes the column for numbers."""
    if _says_halt(text := row.text("order_id")):  # a line under the list, or a remark after the number
        raise InputError(f"it says {halting_word(text)} in place of an order number: give that as the rows' status")
    return re.sub(r"^([0-9]+)\.0$", r"\1", text)


def _says_halt(text: str) -> bool:
    """Whether it has a word that stops an order. A part of a number, as in HOLD-12, is no such word."""
    return bool(halting_word(" ".join(word for word in text.split() if not any(map(str.isdigit, word)))))


def _words_of(text: str) -> list[str]:
    return [word.strip(".,;:!#*()") for word in text.split()]


def _order(
    number: str | None, rows: dict[str, Row], around: Sequence[UnreadPart], rules: ImportRules
) -> RequestedOrder:
    """The order that these rows ask for. Their keys are their places, such as "row 3"."""
    try:
        if len(rows) > MOST_LINES and sum(not is_cancelled(row) for row in rows.values()) > MOST_LINES:
            return RequestedOrder(number, OrderFormat.PICK_LIST, (Request(next(iter(rows))),), fault=TOO_MANY_LINES)
        direction = _direction(rows.values())
    except InputError as error:
        return RequestedOrder(number, OrderFormat.PICK_LIST, (Request(next(iter(rows)), refusal=str(error)),))
    requests = [_request(row, place, rules) for place, row in rows.items()]
    wanted = [request for request in requests if not request.cancelled] or requests[:1]
    if active := {request.place: rows[request.place] for request in wanted if not request.stops}:
        wanted[:0] = _refusal_of_unread(active, around, direction, rules)
    return RequestedOrder(number, OrderFormat.PICK_LIST, tuple(wanted), direction=direction)


def is_cancelled(row: Row) -> bool:
    return "status" in row.cells and row.as_written("status").casefold() in _CANCELLED


def _refusal_of_unread(
    rows: dict[str, Row], around: Sequence[UnreadPart], direction: Direction, rules: ImportRules
) -> list[Request]:
    """One refusal that names all that was not read, so that a pharmacist can settle it at once. Or none."""
    parts, first = {part.name: part for part in around}, None
    # A note's expiry only describes its packs, and each pack's own is checked. On an order it might be a demand.
    asks_expiry = direction is Direction.OUT and not rules.ignores("expiry")
    for place, row in rows.items():
        expiry = [_EXPIRY] if asks_expiry and (row.as_written("expiry") or row.spoilage("expiry")) else []
        for part in (*unread_cells(row, place, rules), *expiry):
            parts.setdefault(part.name, part)
            first = first or place
    if not parts:
        return []
    named = [part.what for part in parts.values()]
    more = f" and {len(named) - _PARTS_NAMED:,} more" if len(named) > _PARTS_NAMED else ""
    verb = "are" if len(named) > 1 or named[0].endswith("s") else "is"
    cause = f"{', '.join(named[:_PARTS_NAMED])}{more} {verb} not read, and could change the order: {HOW_TO_IGNORE}"
    return [Request(first or "the file", refusal=cause, unread=tuple(parts.values()))]


def _direction(rows: Iterable[Row]) -> Direction:
    said = {header_key(text) or text or Direction.OUT.value: text for text in (row.text("direction") for row in rows)}
    if strange := said.keys() - set(Direction):
        raise InputError(f"the direction {said[min(strange)][:40]!r} is neither out nor in")
    if len(said) > 1:
        raise InputError("its rows differ in their direction: write in on every row of a delivery")
    return Direction(min(said))


def _request(row: Row, place: str, rules: ImportRules) -> Request:
    try:
        if (status := row.text("status").casefold()) not in ACTIVE_STATUSES:
            is_known = _STOPPED.fullmatch(status)  # other text may be a name in a row that has slipped
            cause = f"its status is {status}, not active" if is_known else "its status is not active"
            return Request(place, refusal=cause, stops=True, cancelled=status in _CANCELLED)
        if row.has_struck_text:
            raise InputError("it has text that is struck through: delete the row, or take the line off its text")
        refuse_halting_words(row, rules)
        if row.shares_with_row_above("quantity"):
            raise InputError("its quantity is merged with the row above, and may be for each row or for all together")
        if (value := row.decimal("quantity")) is None:
            raise InputError("the quantity is missing")
        quantity, unit = stated_amount(value, row.text("unit"))
        return Request(
            place,
            identifiers=row_identifiers(row),
            quantity=quantity,
            unit=unit,
            pack_size=None if rules.ignores("pack size") else row.whole_number("pack_size"),
            descriptions=descriptions(row),
            maybe_personal=maybe_personal(row),
            lot=valid_lot(row.text("lot")) if not rules.ignores("lot") and row.text("lot") else None,
            repeats=row.whole_number("repeats"),
            sscc=_sscc(row.text("sscc")),
            stamp=VersionStamp(None if rules.ignores("version") else row.whole_number("version")),
        )
    except InputError as error:
        return Request(place, refusal=str(error))


def _sscc(text: str) -> str | None:
    if text and not sscc_in(text):
        raise InputError(f"{text[:40]!r} is not an SSCC, which has 18 digits and ends in a check digit")
    return sscc_in(text)
