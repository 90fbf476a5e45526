"""Orders."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache

import sqlalchemy as sa
from pydantic import TypeAdapter

from rightpack.checking.view import State
from rightpack.codes.gs1 import sscc_in
from rightpack.orders.model import Direction, Order, OrderFormat, Sequel
from rightpack.store.engine.database import in_batches, upsert
from rightpack.store.engine.serialise import as_json
from rightpack.store.orders.steps import STEP_ACTIONS
from rightpack.store.tables.orders import check_settings, order_requests, orders
from rightpack.store.tables.record import audit_entries, audit_subjects

_SHELF_LIFE = "shelf_life_days"
_SSCC = "SSCC "  # before such a number in order_requests
_NEVER_ACCEPTED = "refused"  # in place of a state
IS_ORDER_ENTRY = audit_entries.c.action.startswith("order_", autoescape=True)


@dataclass(frozen=True, slots=True)
class OrderSummary:
    order_id: str
    source: OrderFormat
    state: State
    lines: int
    packs: int
    imported_at: datetime
    changed_at: datetime
    direction: Direction = Direction.OUT
    sequel_of: Sequel | None = None


def find_order(connection: sa.Connection, number: str) -> Order | None:
    """The order that has this number, or else that has a request with it."""
    text = connection.scalar(sa.select(orders.c.json).filter_by(id=number)) or connection.scalar(
        sa.select(orders.c.json).join(order_requests).where(order_requests.c.number == number)
    )
    return _read_lately(text) if text else None


def find_orders(connection: sa.Connection, numbers: Collection[str]) -> list[Order]:
    """Those that `find_order` gives for any of the numbers."""
    ids: dict[str, str] = {}
    for some in in_batches(numbers):
        requests = connection.execute(sa.select(order_requests).where(order_requests.c.number.in_(some)))
        ids |= {row.number: row.order_id for row in requests}
        ids |= {each: each for each in connection.scalars(sa.select(orders.c.id).where(orders.c.id.in_(some)))}
    return [order for each in sorted(set(ids.values())) if (order := find_by_id(connection, each))]


def find_called(connection: sa.Connection, typed: str) -> Order | None:
    """The order that a typed number or a scanned SSCC calls up."""
    order = find_order(connection, typed.strip())
    return find_delivery(connection, sscc) if order is None and (sscc := sscc_in(typed)) else order


def find_delivery(connection: sa.Connection, sscc: str) -> Order | None:
    named = sa.select(orders.c.json).join(order_requests).where(order_requests.c.number == _SSCC + sscc)
    order = _read_lately(text) if (text := connection.scalar(named)) else None
    return order if order and sscc in order.current.ssccs else None


def find_by_id(connection: sa.Connection, order_id: str) -> Order | None:
    text = connection.scalar(sa.select(orders.c.json).filter_by(id=order_id))
    return _read_lately(text) if text else None


def find_unbegun(connection: sa.Connection, prefix: str) -> str | None:
    """An open order whose number begins so, and whose check has no step."""
    begun = _entries_of(orders.c.id).where(audit_entries.c.action.in_(STEP_ACTIONS)).exists()
    query = sa.select(orders.c.id).filter_by(state=State.OPEN.value).where(orders.c.id.startswith(prefix), ~begun)
    found: str | None = connection.scalar(query.order_by(orders.c.id).limit(1))
    return found


def past_versions(connection: sa.Connection, order_id: str) -> dict[int, Order]:
    """Each recorded state of an order, by its version."""
    query = _entries_of(order_id).where(IS_ORDER_ENTRY).order_by(audit_entries.c.sequence)
    return {order.version: order for order in map(read_order, connection.scalars(query))}


def _entries_of(order_id: object) -> sa.Select[str]:
    about = audit_subjects.c
    return sa.select(audit_entries.c.details).join(audit_subjects).where(about.kind == "order", about.value == order_id)


def open_orders(connection: sa.Connection, product_id: str) -> list[Order]:
    """Those that ask for the product, and are neither finished nor stopped."""
    asks = orders.c.json.contains(as_json(product_id), autoescape=True)
    # An index alone gives these, so no finished order is read.
    ids = connection.scalars(sa.select(orders.c.id).filter_by(state=State.OPEN.value)).all()
    queries = (sa.select(orders.c.json).where(orders.c.id.in_(some), asks) for some in in_batches(ids))
    return [_read_lately(text) for each in queries for text in connection.scalars(each.order_by(orders.c.id))]


def save_order(connection: sa.Connection, order: Order) -> None:
    ends = [line.validity.end for line in order.lines if line.validity.end]
    row = {"json": as_json(order), "valid_until": min(ends, default=None), "direction": order.direction.value}
    if not connection.execute(orders.update().filter_by(id=order.order_id).values(row)).rowcount:
        now = datetime.now(UTC)
        connection.execute(
            orders.insert().values(**row, id=order.order_id, state=State.OPEN, packs=0, imported_at=now, changed_at=now)
        )
    for some in in_batches(calling_numbers(order)):
        connection.execute(order_requests.delete().where(order_requests.c.number.in_(some)))
        connection.execute(order_requests.insert(), [{"number": each, "order_id": order.order_id} for each in some])


def calling_numbers(order: Order) -> set[str]:
    """Those of its requests and shipping units. An owing or a repeat has none, as they stay with the first order."""
    current = order.current
    numbers = {line.request_number for line in current.lines} | {each.request_number for each in current.refusals}
    numbers.update(alias for history in current.histories for alias in history.aliases)
    numbers.update(line.request.number for line in current.unmatched)
    numbers.update(_SSCC + sscc for sscc in current.ssccs)
    return set() if order.sequel else numbers - {""}


def save_progress(connection: sa.Connection, order: Order, state: State, packs: int) -> None:
    changes = {"state": state if order.accepted else _NEVER_ACCEPTED, "packs": packs, "changed_at": datetime.now(UTC)}
    connection.execute(orders.update().filter_by(id=order.order_id).values(changes))


def list_orders(connection: sa.Connection, state: State | None, limit: int, offset: int) -> list[OrderSummary]:
    """A page of the orders' summaries. Those changed last come first."""
    lapsed = (orders.c.state == State.OPEN) & (orders.c.valid_until <= datetime.now(UTC))
    present_state = sa.case((lapsed, State.STOPPED.value), else_=orders.c.state)
    query = sa.select(orders.c.json, present_state, *orders.c["packs", "imported_at", "changed_at"])
    query = query.where(orders.c.state != _NEVER_ACCEPTED)
    if state:
        query = query.where(present_state == state.value)
    rows = connection.execute(query.order_by(orders.c.changed_at.desc(), orders.c.id).limit(limit).offset(offset))
    return [
        OrderSummary(
            order.order_id,
            order.source,
            State(found),
            len(order.lines) + len(order.unmatched),
            packs,
            imported_at,
            changed_at,
            order.direction,
            order.sequel,
        )
        for text, found, packs, imported_at, changed_at in rows
        for order in [read_order(text)]
    ]


def load_shelf_life_days(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(check_settings.c.value).filter_by(name=_SHELF_LIFE)) or 0


def save_shelf_life_days(connection: sa.Connection, days: int) -> None:
    upsert(connection, check_settings, {"name": _SHELF_LIFE, "value": days})


def read_order(text: str) -> Order:
    return _order_reader().validate_json(text)


_read_lately = lru_cache(maxsize=8)(read_order)  # a check reads its order at each step, and an edit reads it twice


@cache
def _order_reader() -> TypeAdapter[Order]:
    return TypeAdapter(Order)
