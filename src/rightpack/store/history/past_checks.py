"""Checks, chosen by what the record says of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from rightpack.checking.check import CheckedPack
from rightpack.checking.steps import CodeAttached, Finished, Origin, Scanned
from rightpack.checking.view import State
from rightpack.orders.model import Direction, Order
from rightpack.store.engine.text_search import without_index
from rightpack.store.orders.orders import read_order
from rightpack.store.orders.steps import read_action
from rightpack.store.tables.orders import orders, verdicts
from rightpack.store.tables.record import audit_entries, audit_subjects

_ROWS_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class StoredCheck:
    order: Order
    state: State
    finish: Finished | None  # unless it was reopened
    packs: int
    imported_at: datetime
    changed_at: datetime


def choose_checks(
    connection: sa.Connection,
    conditions: Sequence[sa.ColumnElement[bool]],
    state: State | None = None,
    direction: Direction | None = None,
) -> Sequence[str]:
    """The ids of those that meet every condition. Those changed last come first.

    An order of which no version was ever accepted has none of the states, and is no check.
    """
    query = sa.select(orders.c.id).where(*conditions).order_by(orders.c.changed_at.desc(), orders.c.id.desc())
    query = query.where(_present_state().in_([each.value for each in State if state in (None, each)]))
    if direction:
        query = query.where(orders.c.direction == direction.value)
    with connection.execute(query) as found:
        return [order_id for (order_id,) in found.cursor.fetchall()]  # making 100,000 Rows takes longer than the query


def read_checks(connection: sa.Connection, order_ids: Sequence[str]) -> Iterator[StoredCheck]:
    """The checks of those orders, in the order given."""
    for start in range(0, len(order_ids), _ROWS_AT_ONCE):
        some = order_ids[start : start + _ROWS_AT_ONCE]
        found = map(_stored_check, connection.execute(_checks().where(orders.c.id.in_(some))).all())
        yield from map({check.order.order_id: check for check in found}.__getitem__, some)


def finished_checks(connection: sa.Connection, since: datetime, until: datetime) -> Iterator[StoredCheck]:
    """Those that were finished in that time, and have not been reopened since."""
    entry = audit_entries.alias().c
    finishes = sa.select(entry.sequence).where(entry.at >= since, entry.at < until, entry.action == "finish")
    about = audit_subjects.alias().c
    in_time = sa.select(about.value).where(
        about.sequence.in_(finishes), without_index(connection, about.kind) == "order"
    )
    finished_at = _of_latest_finish(audit_entries.c.at)
    query = _checks().where(orders.c.state == State.FINISHED, orders.c.id.in_(in_time), finished_at < until)
    return map(_stored_check, connection.execute(query))


def packs_without_camera(connection: sa.Connection, since: datetime, until: datetime) -> Iterator[CheckedPack]:
    """Those that a scanner or a person checked, each with all its symbols. The camera's have a table of their own."""
    entry, about = audit_entries.c, audit_subjects.c
    is_counted = sa.exists().where(verdicts.c.sequence == entry.sequence)
    order_id = sa.select(about.value).where(about.sequence == entry.sequence, about.kind == "order").scalar_subquery()
    steps = sa.select(order_id, entry.details).where(entry.action.in_(("scan", "code")), ~is_counted)
    of_orders: dict[tuple[str, int], CheckedPack] = {}
    for order, details in connection.execute(steps.where(entry.at >= since, entry.at < until).order_by(entry.at)):
        action = read_action(details)
        if isinstance(action, Scanned) and action.origin in (Origin.SCANNER, Origin.HAND):
            item = CheckedPack(action.first_pack_number, action, action.sightings[0])
            if order is not None:
                of_orders[order, item.number] = item
            elif any(code.products for code in item.sighting.pack.codes):  # else it is some pack's second symbol
                yield item
        elif isinstance(action, CodeAttached) and (key := (order, action.pack_number)) in of_orders:
            of_orders[key] = replace(of_orders[key], sighting=action.sighting)
    yield from of_orders.values()


def _present_state() -> sa.Case[str]:
    lapsed = (orders.c.state == State.OPEN) & (orders.c.valid_until <= datetime.now(UTC))
    return sa.case((lapsed, State.STOPPED.value), else_=orders.c.state)


def _checks() -> sa.Select[*tuple[Any, ...]]:
    finish = _of_latest_finish(audit_entries.c.details)
    return sa.select(_present_state(), finish, *orders.c["json", "packs", "imported_at", "changed_at"])


def _stored_check(row: Any) -> StoredCheck:
    state, details, text, packs, imported_at, changed_at = row
    action = read_action(details) if state == State.FINISHED and details else None
    finish = action if isinstance(action, Finished) else None
    return StoredCheck(read_order(text), State(state), finish, packs, imported_at, changed_at)


def _of_latest_finish(column: sa.ColumnElement[Any]) -> sa.ScalarSelect[Any]:
    own = sa.select(column).join_from(audit_subjects, audit_entries).where(audit_entries.c.action == "finish")
    own = own.where(audit_subjects.c.kind == "order", audit_subjects.c.value == orders.c.id)
    return own.order_by(audit_subjects.c.sequence.desc()).limit(1).scalar_subquery()
