"""Pick lists in CSV and xlsx files."""

from collections import defaultdict
from decimal import Decimal

from rightpack.domain.errors import InputError
from rightpack.orders.import_rules import ImportRules
from rightpack.orders.model import Identifier, Naming, Request, RequestedOrder, Source
from rightpack.orders.quantities import whole_quantity
from rightpack.orders.unread import descriptions, refuse_unread_cells, refuse_unread_surroundings
from rightpack.tabular import Row, load_table

PRODUCT_COLUMNS = {
    "product_id": ("product no", "product number", "item no", "item number", "item id", "article no", "sku"),
    "gtin": ("ean", "ean13", "upc", "jan"),
    "code": ("codes", "barcode", "product code", "pzn", "ndc"),
}
_COLUMNS = {
    **PRODUCT_COLUMNS,
    "quantity": ("qty", "quantity ordered", "ordered", "order quantity", "order qty"),
    "unit": ("units", "uom", "unit of measure", "order unit", "quantity unit", "qty unit"),
    "order_id": ("order", "order no", "order nr", "order number"),
    "status": ("order status",),
    "direction": (),
    "lot": (),
}
_NAMINGS = {"product_id": Naming.PRODUCT_ID, "gtin": Naming.GTIN, "code": Naming.CODE}
_ACTIVE = ("", "active", "open", "new", "released")
_CANCELLED = ("cancelled", "canceled")


def read_pick_list(data: bytes, name: str, rules: ImportRules) -> list[RequestedOrder]:
    """A bad row refuses its own order. A row whose order is in doubt refuses the file: any order might lack it."""
    table = load_table(data, name, _COLUMNS, (tuple(PRODUCT_COLUMNS), "quantity"))
    refuse_unread_surroundings(table, name, rules)
    orders = defaultdict(list)
    for row in table.rows:
        try:
            orders[row.text("order_id")].append(row)
        except InputError as error:
            raise InputError(f"{name}, row {row.number}: {error}") from None
    if not orders:
        raise InputError(f"{name} has no rows under its header")
    if "" in orders and len(orders) > 1:
        raise InputError(f"{name}, row {orders[''][0].number}: order_id is empty, and other rows have one")
    return [RequestedOrder(number or None, Source.PICK_LIST, _requests(rows, rules)) for number, rows in orders.items()]


def row_identifiers(row: Row) -> tuple[Identifier, ...]:
    return tuple(Identifier(naming, text) for column, naming in _NAMINGS.items() if (text := row.text(column)))


def _requests(rows: list[Row], rules: ImportRules) -> tuple[Request, ...]:
    requests = tuple(_request(row, rules) for row in rows)
    return tuple(request for request in requests if not request.cancelled) or requests[:1]


def _request(row: Row, rules: ImportRules) -> Request:
    place = f"row {row.number}"
    try:
        if (status := row.text("status").casefold()) not in _ACTIVE:
            cause = f"its status is {status}, not active"
            return Request(place, refusal=cause, stops=True, cancelled=status in _CANCELLED)
        if row.text("direction").casefold() not in ("", "out"):
            raise InputError("its direction is not out, and only what goes out can be checked")
        if row.text("lot") and not rules.ignores("lot"):
            raise InputError("it asks for one lot, and a check cannot hold packs to that")
        refuse_unread_cells(row, rules)
        identifiers = row_identifiers(row)
        if (quantity := row.whole_number("quantity")) is None:
            raise InputError("the quantity is missing")
        amount = whole_quantity(Decimal(quantity))
        return Request(place, "", identifiers, amount, row.text("unit"), descriptions=descriptions(row))
    except InputError as error:
        return Request(place, refusal=str(error))
