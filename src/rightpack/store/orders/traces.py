"""The lots that each settled check has held, so that a recall's trace need not read every check.

The rows only repeat what the chain says. A check without a row in `traced_checks` is read from the chain.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict

import sqlalchemy as sa

from rightpack.checking.check import Check
from rightpack.checking.traced_packs import TracedCheck, TracedPacks, traced_check, traced_packs
from rightpack.orders.model import Direction, Order
from rightpack.orders.recalls import LotReading
from rightpack.orders.unlisted import UNLISTED, is_unlisted
from rightpack.store.engine.text_search import is_among
from rightpack.store.tables.orders import orders, traced_checks, traced_lots
from rightpack.store.tables.record import audit_subjects

_FEW_ORDERS = 2000
_LONGEST_READING = 500  # PostgreSQL cannot index much more. Such a lot is kept as unread, which hides nothing.
_FORGET_CHECK = traced_checks.delete().where(traced_checks.c.order_id == sa.bindparam("order_id"))
_FORGET_LOTS = traced_lots.delete().where(traced_lots.c.order_id == sa.bindparam("order_id"))


def forget(connection: sa.Connection, order_id: str) -> None:
    if connection.execute(_FORGET_CHECK, {"order_id": order_id}).rowcount:
        connection.execute(_FORGET_LOTS, {"order_id": order_id})


def save(connection: sa.Connection, order: Order, check: Check) -> None:
    forget(connection, order.order_id)
    connection.execute(traced_checks.insert(), asdict(traced_check(order, check)))
    if rows := _lot_rows(order, check):
        connection.execute(traced_lots.insert(), rows)


def differing_orders(connection: sa.Connection, checks: Mapping[str, tuple[Order, Check]]) -> list[str]:
    """The ids of those whose rows are not what `save` would write. Having none at all hides nothing."""
    saved = {
        row.order_id: _comparable(row._asdict())
        for row in connection.execute(sa.select(traced_checks).where(traced_checks.c.order_id.in_(checks)))
    }
    lots = defaultdict(set)
    for row in connection.execute(sa.select(traced_lots).where(traced_lots.c.order_id.in_(checks))):
        lots[row.order_id].add(_comparable(row._asdict()))
    return [
        order_id
        for order_id, (order, check) in checks.items()
        if (order_id in saved or lots[order_id])
        and (
            saved.get(order_id) != _comparable(asdict(traced_check(order, check)))
            or lots[order_id] != set(map(_comparable, _lot_rows(order, check)))
        )
    ]


def _lot_rows(order: Order, check: Check) -> list[dict[str, object]]:
    return [
        {
            "order_id": order.order_id,
            "place": place,
            "product_id": each.product_id,
            "reading": _as_text(each.reading),
            "packs": each.packs,
            "returned": each.returned,
            "taken_out": each.taken_out,
        }
        for place, each in enumerate(traced_packs(order, check))
    ]


def _comparable(row: Mapping[str, object]) -> frozenset[tuple[str, object]]:
    """A row's place only makes its key unique, and its times were taken a moment before those of the chain."""
    return frozenset(
        (key, bool(value) if key.endswith("_at") else value) for key, value in row.items() if key != "place"
    )


def unsaved_orders(connection: sa.Connection, product_ids: Collection[str]) -> list[str]:
    """The orders that have no rows here, and have an entry in the chain about one of the products."""
    unsaved = sa.select(orders.c.id).except_(sa.select(traced_checks.c.order_id))
    order_ids = connection.scalars(unsaved.limit(_FEW_ORDERS + 1)).all()
    order, product = audit_subjects.alias().c, audit_subjects.alias().c
    of_a_product = (product.kind == "product") & is_among(connection, product.value, product_ids)
    if len(order_ids) <= _FEW_ORDERS:
        is_wanted = is_among(connection, order.value, order_ids)
        has_product = sa.exists().where(product.sequence == order.sequence, of_a_product)
        return list(
            connection.scalars(sa.select(order.value).where(order.kind == "order", is_wanted, has_product).distinct())
        )
    # As after an upgrade: then the product's entries are the fewer.
    order_id = sa.select(order.value).where(order.sequence == product.sequence, order.kind == "order").scalar_subquery()
    named = sa.select(order_id).where(of_a_product).except_(sa.select(traced_checks.c.order_id))
    return list(filter(None, connection.scalars(named)))


def unlisted_ids(connection: sa.Connection) -> set[str]:
    """The ids of the substitutes that the catalogue lacked."""
    product_id = traced_lots.c.product_id
    # A range can use the index, in any collation.
    query = sa.select(product_id).where(product_id >= UNLISTED, product_id < f"{UNLISTED[:-1]}e").distinct()
    return set(filter(is_unlisted, connection.scalars(query)))


def readings_of(connection: sa.Connection, product_id: str) -> list[LotReading]:
    query = sa.select(traced_lots.c.reading).filter_by(product_id=product_id).distinct()
    return list(map(_from_text, connection.scalars(query)))


def checks_with(
    connection: sa.Connection, product_id: str, readings: Collection[LotReading]
) -> Iterator[tuple[TracedCheck, TracedPacks]]:
    by_text = {_as_text(each): each for each in readings}
    query = (
        sa.select(traced_checks, *traced_lots.c["reading", "packs", "returned", "taken_out"])
        .join_from(traced_lots, traced_checks, traced_lots.c.order_id == traced_checks.c.order_id)
        .where(traced_lots.c.product_id == product_id, is_among(connection, traced_lots.c.reading, by_text))
    )
    for order_id, direction, finished, reopened, first, last, reading, *counts in connection.execute(query):
        check = TracedCheck(order_id, Direction(direction), finished, reopened, first, last)
        yield check, TracedPacks(product_id, by_text[reading], *counts)


def _as_text(reading: LotReading) -> str:
    text = "|".join((" ".join(sorted(reading.lots)), " ".join(sorted(reading.possible)), reading.printed))
    return text if len(text) <= _LONGEST_READING else "||"


def _from_text(text: str) -> LotReading:
    lots, possible, printed = text.split("|")
    return LotReading(frozenset(lots.split()), frozenset(possible.split()), printed)
