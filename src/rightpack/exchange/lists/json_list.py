"""Orders as plain JSON. Each line becomes a row of a pick list, so that the same names and rules hold for both."""

import json
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any

from rightpack.domain.errors import InputError
from rightpack.exchange.json_text import json_documents
from rightpack.exchange.lists.columns import ColumnKind, kind_of
from rightpack.exchange.lists.pick_list import ACTIVE_STATUSES, COLUMNS, is_cancelled, orders_in_rows
from rightpack.orders.import_rules import ImportRules
from rightpack.orders.model import RequestedOrder
from rightpack.orders.revise import MOST_LINES
from rightpack.tabular import Row, header_key
from rightpack.tabular.grids import MAX_ROWS

_COLUMNS = {header_key(header): column for column, others in COLUMNS.items() for header in (column, *others)}
_LINE_NAMES = {"quantityvalue": "quantity", "product": "product_id", "productgtin": "gtin"}
_ORDER_NAMES = {"id": "order_id", "number": "order_id"}
_OF_A_WHOLE_ORDER = ("order_id", "status", "version", "direction", "sscc", "repeats")
_LINES = ("lines", "items", "orderlines", "lineitems", "positions", "rows")
_NUMBER = re.compile(r'"(?:order[ _-]?(?:id|no|nr|number)?|id|number)"\s*:\s*"?([^",}\]\r\n]{1,100})', re.IGNORECASE)
_DEEPEST = 5
_MOST_FIELDS = 200


def read_json_list(data: bytes, name: str, rules: ImportRules) -> list[RequestedOrder]:
    """Orders that hold their lines, or bare lines that each give their order's number."""
    documents = [each for document in json_documents(data, name) for each in _unwrapped(document)]
    if not documents or not all(isinstance(each, dict) for each in documents):
        raise InputError(f'{name} holds no order: expected {{"order_id": ..., "lines": [...]}}, or FHIR')
    if len(documents) > MAX_ROWS:
        raise InputError(f"{name} is too long: the limit is {MAX_ROWS:,} rows")
    if not any(map(_lines_key, documents)):
        rows = [_row(number, {}, line, name) for number, line in enumerate(documents, start=1)]
        if not any("quantity" in row.cells or "status" in row.cells for row in rows):
            raise InputError(f"{name} is JSON, but has neither an order's lines nor FHIR's resourceType")
        return orders_in_rows(rows, name, rules, row_word="line")
    return [
        order for document in documents for order in orders_in_rows(_rows(document, name), name, rules, row_word="line")
    ]


def numbers_in_json(text: str) -> set[str]:
    """All that may be an order's number, even in a file that is cut short."""
    return {number.strip() for number in _NUMBER.findall(text)}


def _unwrapped(document: Any) -> list[Any]:
    if isinstance(document, dict) and len(document) == 1:
        ((key, value),) = document.items()
        if header_key(key) in ("orders", "order") and isinstance(value, list | dict):
            return value if isinstance(value, list) else [value]
    return [document]


def _lines_key(order: Mapping[str, Any]) -> str | None:
    return next((key for key, value in order.items() if isinstance(value, list) and header_key(key) in _LINES), None)


def _rows(order: Mapping[str, Any], name: str) -> list[Row]:
    """A row for each of the order's lines. An order without lines gives one row, which may cancel it."""
    key = _lines_key(order)
    lines = (order[key] if key else []) or [{}]
    if not all(isinstance(line, dict) for line in lines):
        raise InputError(f'{name}: each line must be an object, such as {{"product_id": "A", "quantity": 2}}')
    own = _fields({each: value for each, value in order.items() if each != key}, name)
    rows, wanted = [], 0
    for number, line in enumerate(lines, start=1):
        rows.append(_row(number, own, line, name))
        if (wanted := wanted + (not is_cancelled(rows[-1]))) > MOST_LINES:  # enough to have it refused
            break
    return rows


def _row(number: int, of_order: Mapping[str, str], line: Mapping[str, Any], name: str) -> Row:
    cells: dict[str, str] = {}
    unread: dict[str, str] = {}
    fields = [(_of_order(key), text) for key, text in of_order.items()]
    for (column, header), text in (*fields, *((_of_line(key), text) for key, text in _fields(line, name).items())):
        if column is None:
            unread[header] = f"{unread.get(header, '')} {text}".strip()
        elif column == "status":  # a line's own counts only while its order is active
            cells[column] = text if cells.get(column, "").casefold() in ACTIVE_STATUSES else cells[column]
        elif cells.setdefault(column, text) != text:
            raise InputError(f"{name}, line {number}: it gives two values for {column}")
    return Row(number, cells, unread=unread)


@lru_cache(maxsize=1000)
def _of_order(key: str) -> tuple[str | None, str]:
    """The column, if any, and the header for a field of a whole order.

    What describes a line means something else beside the lines, as a total would.
    """
    column = _ORDER_NAMES.get(header_key(key)) or _COLUMNS.get(header_key(key))
    if column in _OF_A_WHOLE_ORDER:
        return column, key
    return None, f"order's {key}" if column or kind_of(key) is ColumnKind.DESCRIPTION else key


@lru_cache(maxsize=1000)
def _of_line(key: str) -> tuple[str | None, str]:
    plain = header_key(key)
    return _LINE_NAMES.get(plain) or _COLUMNS.get(plain), "line id" if plain == "id" else key


def _fields(element: Mapping[str, Any], name: str) -> dict[str, str]:
    fields = list(_flattened(element, ()))
    if len(fields) > _MOST_FIELDS or len(dict(fields)) < len(fields):
        raise InputError(f"{name}: an order or a line has more than {_MOST_FIELDS} fields, or has one twice")
    return dict(fields)


def _flattened(element: Mapping[str, Any], path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """The filled fields. {"customer": {"name": ...}} is the column "customer name"."""
    for key, value in element.items():
        if isinstance(value, dict) and len(path) < _DEEPEST:
            yield from _flattened(value, (*path, key))
        elif text := _as_text(value):
            yield " ".join((*path, key)).encode(errors="replace").decode(), text


def _as_text(value: object) -> str:
    if isinstance(value, Decimal) and abs(value.adjusted()) < 20:
        whole, _, fraction = f"{value:f}".partition(".")
        return f"{whole}.{fraction:0<4}" if fraction.strip("0") else whole  # 1.500 is no thousand in JSON
    if isinstance(value, str):
        return value.strip()
    return "" if value in (None, [], {}) else json.dumps(value, default=str)
