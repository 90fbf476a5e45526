"""Checks, chosen by what the record says of them."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from rightpack.orders.model import Order
from rightpack.orders.steps import Origin, Scanned
from rightpack.orders.view import State
from rightpack.store import audit
from rightpack.store.order_tables import orders, verdicts
from rightpack.store.orders import read_order
from rightpack.store.steps import read_action
from rightpack.store.tables import audit_entries, audit_subjects

_ROWS_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class StoredCheck:
    order: Order
    state: State
    packs: int
    imported_at: datetime
    changed_at: datetime


def count_checks(connection: sa.Connection, entries: audit.Query, state: State | None) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(_checks(entries, state).subquery())) or 0


def find_checks(
    connection: sa.Connection, entries: audit.Query, state: State | None
) -> Generator[StoredCheck, None, None]:
    """Those that have such an entry, changed last first. The query's limit and offset count checks."""
    query = _checks(entries, state).order_by(orders.c.changed_at.desc(), orders.c.id)
    query = query.limit(entries.limit).offset(entries.offset).execution_options(yield_per=_ROWS_AT_ONCE)
    with connection.execute(query) as rows:
        for text, found, packs, imported_at, changed_at in rows:
            yield StoredCheck(read_order(text), State(found), packs, imported_at, changed_at)


def _checks(entries: audit.Query, state: State | None) -> sa.Select[str, str, int, datetime, datetime]:
    lapsed = (orders.c.state == State.OPEN) & (orders.c.valid_until <= datetime.now(UTC))
    present_state = sa.case((lapsed, State.STOPPED.value), else_=orders.c.state)
    query = sa.select(orders.c.json, present_state, orders.c.packs, orders.c.imported_at, orders.c.changed_at)
    query = query.where(present_state.in_([each.value for each in State if state in (None, each)]))
    if conditions := list(audit.conditions(entries)):
        query = query.where(orders.c.id.in_(_order_numbers().where(*conditions)))
    return query


def finished_orders(connection: sa.Connection, since: datetime, until: datetime) -> Sequence[Order]:
    """Those that were finished in that time, and have not been reopened since."""
    finishes = _order_numbers().where(audit_entries.c.action == "finish")
    query = sa.select(orders.c.json).where(
        orders.c.state == State.FINISHED,
        orders.c.id.in_(finishes.where(audit_entries.c.at >= since, audit_entries.c.at < until)),
    )
    later = finishes.where(audit_subjects.c.value == orders.c.id, audit_entries.c.at >= until)
    return [read_order(text) for text in connection.scalars(query.where(~later.exists()))]


def scans_without_camera(connection: sa.Connection, since: datetime, until: datetime) -> Iterator[Scanned]:
    """The packs that a scanner or a person checked. The camera's are counted in a table of their own."""
    entry = audit_entries.c
    is_counted = sa.exists().where(verdicts.c.sequence == entry.sequence)
    query = sa.select(entry.details).where(entry.action == "scan", entry.at >= since, entry.at < until, ~is_counted)
    for scan in map(read_action, connection.scalars(query)):
        if isinstance(scan, Scanned) and scan.origin in (Origin.SCANNER, Origin.HAND):
            yield scan


def _order_numbers() -> sa.Select[str]:
    return sa.select(audit_subjects.c.value).join(audit_entries).where(audit_subjects.c.kind == "order")
