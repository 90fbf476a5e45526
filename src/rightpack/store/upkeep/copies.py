"""Orders, recalls and settings have tables of their own, for speed. The chain holds what those must say."""

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import sqlalchemy as sa

from rightpack.store.engine.database import allow_long_statements
from rightpack.store.orders import orders
from rightpack.store.orders.refusals import DISMISSED, REFUSED
from rightpack.store.tables.intake import refusals
from rightpack.store.tables.orders import import_rules, recalls
from rightpack.store.tables.orders import orders as order_rows
from rightpack.store.tables.record import audit_entries
from rightpack.store.upkeep.order_copies import (
    recorded_request_numbers,
    recorded_versions,
    request_numbers,
    serial_faults,
)

_MOST_FAULTS = 20
_RECALL_ACTIONS = ("recalled", "recall_closed", "recall_withdrawn")


def copy_faults(connection: sa.Connection) -> list[str]:
    allow_long_statements(connection)
    try:
        return list(islice(_faults(connection), _MOST_FAULTS))
    except (ValueError, KeyError, TypeError):
        return ["an order, a recall or a setting was edited and cannot be read"]


def _faults(connection: sa.Connection) -> Iterator[str]:
    recorded = {each["id"]: each for each in _details(connection, audit_entries.c.action.in_(_RECALL_ACTIONS))}
    yield from _differences(
        "recall", recorded, {row.id: row._asdict() for row in connection.execute(sa.select(recalls))}
    )

    rules = {
        f"{each['kind']} {each['value']}": each["holds"]
        for each in _details(connection, audit_entries.c.action == "import_rule_set")
    }
    stored_rules = {f"{row.kind} {row.value}": True for row in connection.execute(sa.select(import_rules))}
    yield from _differences("the rule", {rule: True for rule, holds in rules.items() if holds}, stored_rules)
    days = [0, *(each["days"] for each in _details(connection, audit_entries.c.action == "shelf_life_set"))]
    if days[-1] != orders.load_shelf_life_days(connection):
        yield "the minimum shelf life differs from its latest entry"

    dismissed = {each["id"] for each in _details(connection, audit_entries.c.action == DISMISSED)}
    refused = connection.scalars(sa.select(audit_entries.c.sequence).filter_by(action=REFUSED))
    listed = {row.sequence: row.is_open for row in connection.execute(sa.select(refusals))}
    yield from _differences("refusal", {sequence: sequence not in dismissed for sequence in refused}, listed)

    # Hashes, so that a large store need not fit into memory.
    latest = {order.order_id: hash(order) for order in recorded_versions(connection)}
    rows = connection.execute(sa.select(order_rows.c.id, order_rows.c.json).execution_options(yield_per=200))
    yield from _differences("order", latest, {row.id: hash(orders.read_order(row.json)) for row in rows})
    yield from _differences("the request number", recorded_request_numbers(connection), request_numbers(connection))
    yield from serial_faults(connection)


def _details(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> list[Any]:
    query = sa.select(audit_entries.c.details).where(condition).order_by(audit_entries.c.sequence)
    return list(map(json.loads, connection.scalars(query)))


def _differences(noun: str, recorded: Mapping[Any, object], stored: Mapping[Any, object]) -> Iterator[str]:
    for name in {**recorded, **stored}:
        if name not in stored:
            yield f"{noun} {name} was deleted"
        elif name not in recorded:
            yield f"{noun} {name} has no entry in the chain"
        elif stored[name] != recorded[name]:
            yield f"{noun} {name} differs from its latest entry"
