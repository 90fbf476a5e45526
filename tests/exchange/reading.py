"""Reads a message that is given as bytes, text or JSON."""

from datetime import datetime

from rightpack.exchange.read import read_orders
from rightpack.orders.import_rules import NO_RULES
from rightpack.orders.products import Products
from tests.orders.bench import REFERENCES
from tests.orders.messages import as_bytes

NOW, PRODUCTS = datetime(2025, 6, 15).astimezone(), Products(REFERENCES.values())


def read(message, rules=NO_RULES):
    return read_orders(message if isinstance(message, bytes) else as_bytes(message), "order", rules)


def items(message, rules=NO_RULES):
    (order,) = read(message, rules)
    return [each.refusal or (each.identifiers[0].value, each.quantity) for each in order.requests]
