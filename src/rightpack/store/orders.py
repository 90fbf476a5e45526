"""Orders, and the serials that they hold."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

import sqlalchemy as sa
from pydantic import TypeAdapter

from rightpack.orders.model import Order, Source
from rightpack.orders.view import State
from rightpack.store.database import upsert
from rightpack.store.order_tables import check_settings, order_requests, orders, serials
from rightpack.store.serialise import as_json

_VALUES_PER_QUERY = 500
_SHELF_LIFE = "shelf_life_days"


@dataclass(frozen=True, slots=True)
class OrderSummary:
    order_id: str
    source: Source
    state: State
    lines: int
    packs: int
    imported_at: datetime
    changed_at: datetime


def find_order(connection: sa.Connection, number: str) -> Order | None:
    """By its own number, or else by that of one of its requests."""
    text = connection.scalar(sa.select(orders.c.json).filter_by(id=number)) or connection.scalar(
        sa.select(orders.c.json).join(order_requests).where(order_requests.c.number == number)
    )
    return _order_reader().validate_json(text) if text else None


def save_order(connection: sa.Connection, order: Order) -> None:
    ends = [line.validity.end for line in order.lines if line.validity.end]
    row = {"json": as_json(order), "valid_until": min(ends, default=None)}
    if not connection.execute(orders.update().filter_by(id=order.order_id).values(row)).rowcount:
        now = datetime.now(UTC)
        connection.execute(
            orders.insert().values(**row, id=order.order_id, state=State.OPEN, packs=0, imported_at=now, changed_at=now)
        )
    numbers = {line.request_number for line in order.lines} | {refusal.request_number for refusal in order.refusals}
    for number in numbers - {""}:
        upsert(connection, order_requests, {"number": number, "order_id": order.order_id})


def save_progress(connection: sa.Connection, order_id: str, state: State, packs: int) -> None:
    changes = {"state": state, "packs": packs, "changed_at": datetime.now(UTC)}
    connection.execute(orders.update().filter_by(id=order_id).values(changes))


def list_orders(connection: sa.Connection, state: State | None, limit: int, offset: int) -> list[OrderSummary]:
    """Those changed last come first."""
    lapsed = (orders.c.state == State.OPEN) & (orders.c.valid_until <= datetime.now(UTC))
    present_state = sa.case((lapsed, State.STOPPED.value), else_=orders.c.state)
    query = sa.select(orders.c.json, present_state, *orders.c["packs", "imported_at", "changed_at"])
    if state:
        query = query.where(present_state == state.value)
    rows = connection.execute(query.order_by(orders.c.changed_at.desc(), orders.c.id).limit(limit).offset(offset))
    return [
        OrderSummary(order.order_id, order.source, State(found), len(order.lines), *rest)
        for text, found, *rest in rows
        for order in [_order_reader().validate_json(text)]
    ]


def hold_serials(connection: sa.Connection, order_id: str, wanted: Collection[str]) -> None:
    """Lets go of those that are not wanted, and takes the wanted ones that no other order holds."""
    held = _held_by(connection, order_id)
    for some in _in_batches(held.difference(wanted)):
        connection.execute(serials.delete().where(serials.c.serial.in_(some)))
    if lacking := set(wanted) - held:
        free = lacking - _holders(connection, lacking).keys()
        for some in _in_batches(free):
            connection.execute(serials.insert(), [{"serial": serial, "order_id": order_id} for serial in some])


def serials_elsewhere(connection: sa.Connection, order_id: str, wanted: Collection[str]) -> dict[str, str]:
    return _holders(connection, set(wanted) - _held_by(connection, order_id)) if wanted else {}


def _held_by(connection: sa.Connection, order_id: str) -> set[str]:
    return set(connection.scalars(sa.select(serials.c.serial).filter_by(order_id=order_id)))


def _holders(connection: sa.Connection, wanted: Collection[str]) -> dict[str, str]:
    return {
        serial: order_id
        for some in _in_batches(wanted)
        for serial, order_id in connection.execute(sa.select(serials).where(serials.c.serial.in_(some)))
    }


def _in_batches(values: Collection[str]) -> Iterator[list[str]]:
    ordered = sorted(values)
    return (ordered[start : start + _VALUES_PER_QUERY] for start in range(0, len(ordered), _VALUES_PER_QUERY))


def load_shelf_life_days(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(check_settings.c.value).filter_by(name=_SHELF_LIFE)) or 0


def save_shelf_life_days(connection: sa.Connection, days: int) -> None:
    upsert(connection, check_settings, {"name": _SHELF_LIFE, "value": days})


@cache
def _order_reader() -> TypeAdapter[Order]:
    return TypeAdapter(Order)
