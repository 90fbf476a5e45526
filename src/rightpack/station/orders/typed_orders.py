"""An order that a person types at the station, as from a prescription on paper."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rightpack.checking.check import Check
from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import ConflictError, InputError
from rightpack.domain.people import Person
from rightpack.orders.model import Choice, Order, OrderFormat, OrderLine
from rightpack.orders.products import Products
from rightpack.orders.quantities import LARGEST_QUANTITY
from rightpack.orders.revise import LONGEST_NUMBER
from rightpack.station.checks.ledger import Ledger, local_now
from rightpack.station.checks.settling import record_order
from rightpack.store.orders import orders
from rightpack.store.store import Store

MOST_TYPED_LINES = 100


@dataclass(frozen=True, slots=True)
class TypedLine:
    product_id: str
    quantity: int
    in_units: bool  # what the packs hold, such as tablets or ml, from packs of any size. Else whole packs
    kind: Kind | None = None  # these two choose among a product's pack sizes
    units_per_pack: int | None = None


def add_typed_order(store: Store, lines: Sequence[TypedLine], person: Person, number: str | None = None) -> str:
    """Gives its number, which is made up if there is none. It never changes an order that exists."""
    if not 1 <= len(lines) <= MOST_TYPED_LINES:
        raise InputError(f"a typed order has 1 to {MOST_TYPED_LINES} lines")
    number = (number or "").strip() or f"T-{local_now():%y%m%d}-{secrets.token_hex(3).upper()}"
    if len(number) > LONGEST_NUMBER or not number.isprintable() or not any(map(str.isdigit, number)):
        raise InputError(f"an order's number has a digit and at most {LONGEST_NUMBER} characters. Never give a name")
    products = Ledger(store).products()
    merged: dict[tuple[tuple[Choice, ...], str | None], OrderLine] = {}
    for line in (_line(each, products) for each in lines):
        earlier = merged.get((line.choices, line.measure))
        merged[line.choices, line.measure] = replace(
            line, quantity=line.quantity + (earlier.quantity if earlier else 0)
        )
    with store.write() as connection:
        if orders.find_called(connection, number):
            raise ConflictError(f"there is already an order {number}: call it up, or give another number")
        order = Order(number, OrderFormat.PICK_LIST, tuple(merged.values()))
        record_order(connection, order, Check(), "order_added", person, "typed at the station")
    return number


def _line(typed: TypedLine, products: Products) -> OrderLine:
    identity = products.identity(typed.product_id, typed.kind, typed.units_per_pack)
    if not 1 <= typed.quantity <= LARGEST_QUANTITY:
        raise InputError(f"the amount of {identity.name} must be from 1 to {LARGEST_QUANTITY:,}")
    if not typed.in_units:
        return OrderLine((Choice(identity.product_id, identity.level),), identity.name, typed.quantity)
    if not identity.level.units_per_pack:
        raise InputError(f"the catalogue does not say how much a pack of {identity.name} holds: order whole packs")
    return OrderLine(
        (Choice(identity.product_id, None),), identity.name, typed.quantity, measure=identity.level.measure
    )
