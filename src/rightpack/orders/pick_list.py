"""Pick lists in CSV and xlsx files."""

from collections import defaultdict
from decimal import Decimal

from rightpack.domain.errors import InputError
from rightpack.orders.model import Identifier, Naming, Request, RequestedOrder, Source
from rightpack.orders.quantities import whole_quantity
from rightpack.tabular import Row, parse_table

PRODUCT_COLUMNS = {
    "product_id": ("product no", "product number", "item no", "item number", "item id", "article no", "sku"),
    "gtin": ("ean", "ean13", "upc", "jan"),
    "code": ("codes", "barcode", "product code", "pzn", "ndc"),
}
_COLUMNS = {
    **PRODUCT_COLUMNS,
    "quantity": ("qty", "quantity ordered", "ordered"),
    "unit": ("units", "uom", "unit of measure"),
    "order_id": ("order", "order no", "order nr", "order number"),
    "status": ("order status",),
}
_NAMINGS = {"product_id": Naming.PRODUCT_ID, "gtin": Naming.GTIN, "code": Naming.CODE}
_ACTIVE = ("", "active", "open", "new", "released")
_CANCELLED = ("cancelled", "canceled")


def read_pick_list(data: bytes, name: str) -> list[RequestedOrder]:
    """A bad row refuses its own order. A row whose order is in doubt refuses the file: any order might lack it."""
    orders = defaultdict(list)
    for row in parse_table(data, name, _COLUMNS, (tuple(PRODUCT_COLUMNS), "quantity")):
        try:
            orders[row.text("order_id")].append(row)
        except InputError as error:
            raise InputError(f"{name}, row {row.number}: {error}") from None
    if not orders:
        raise InputError(f"{name} has no rows under its header")
    if "" in orders and len(orders) > 1:
        raise InputError(f"{name}, row {orders[''][0].number}: order_id is empty, and other rows have one")
    return [RequestedOrder(number or None, Source.PICK_LIST, _requests(rows)) for number, rows in orders.items()]


def row_identifiers(row: Row) -> tuple[Identifier, ...]:
    return tuple(Identifier(naming, text) for column, naming in _NAMINGS.items() if (text := row.text(column)))


def _requests(rows: list[Row]) -> tuple[Request, ...]:
    requests = tuple(map(_request, rows))
    return tuple(request for request in requests if not request.cancelled) or requests[:1]


def _request(row: Row) -> Request:
    place = f"row {row.number}"
    try:
        if (status := row.text("status").casefold()) not in _ACTIVE:
            return Request(place, refusal=f"its status is {status}, not active", cancelled=status in _CANCELLED)
        identifiers = row_identifiers(row)
        if (quantity := row.whole_number("quantity")) is None:
            raise InputError("the quantity is missing")
        return Request(place, "", identifiers, whole_quantity(Decimal(quantity)), row.text("unit"))
    except InputError as error:
        return Request(place, refusal=str(error))
