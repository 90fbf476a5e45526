"""Where the tables of orders, recalls and settings, which are kept for speed, differ from the chain."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

import sqlalchemy as sa

from rightpack.checking.check import Check
from rightpack.checking.serials import share_of
from rightpack.checking.steps import DiscrepancyKind, Finished
from rightpack.orders.model import Order
from rightpack.store.engine.database import allow_long_statements
from rightpack.store.orders import orders, traces
from rightpack.store.orders.refusals import DISMISSED, REFUSED
from rightpack.store.orders.steps import load_checks
from rightpack.store.tables.intake import refusals
from rightpack.store.tables.orders import import_rules, order_requests, recalls, serial_marks, serial_uses
from rightpack.store.tables.orders import orders as order_rows
from rightpack.store.tables.record import audit_entries
from rightpack.store.upkeep.progress import Progress, silent, tracked

_ORDERS_AT_ONCE = 200
_MOST_FAULTS = 20
_RECALL_ACTIONS = ("recalled", "recall_closed", "recall_withdrawn")


def table_faults(connection: sa.Connection, progress: Progress = silent) -> list[str]:
    allow_long_statements(connection)
    try:
        return list(islice(chain(_setting_faults(connection), _order_faults(connection, progress)), _MOST_FAULTS))
    except (ValueError, KeyError, TypeError):
        return ["an order, a recall or a setting was edited and cannot be read"]


def _setting_faults(connection: sa.Connection) -> Iterator[str]:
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


def _order_faults(connection: sa.Connection, progress: Progress) -> Iterator[str]:
    """Where orders, their numbers and serials differ from the chain. Of each order it keeps only a hash."""
    total = connection.execute(sa.select(sa.func.count()).select_from(order_rows)).scalar_one()
    latest, numbers = {}, {}
    versions = sa.select(audit_entries.c.details).where(orders.IS_ORDER_ENTRY).order_by(audit_entries.c.sequence)
    for text in tracked(
        connection.scalars(versions.execution_options(yield_per=_ORDERS_AT_ONCE)), "Reading the orders", total, progress
    ):
        order = orders.read_order(text)
        latest[order.order_id] = hash(order)
        numbers.update(dict.fromkeys(orders.calling_numbers(order), order.order_id))

    stored, of_checks = {}, list[str]()
    marked = {(row.order_id, row.serial) for row in connection.execute(sa.select(serial_marks))}
    checks = tracked(_stored_checks(connection), "Comparing the checks", total, progress)
    for order_id, order, check, held, is_mistraced in checks:
        stored[order_id] = hash(order)
        of_trace = [f"a recall's trace has other packs for order {order_id} than its check held"] * is_mistraced
        of_checks += islice(
            chain(_serial_faults(order, check, held), _lost_marks(order_id, check, marked), of_trace),
            _MOST_FAULTS - len(of_checks),
        )
    yield from _differences("order", latest, stored)
    stored_numbers = {row.number: row.order_id for row in connection.execute(sa.select(order_requests))}
    yield from _differences("the request number", numbers, stored_numbers)
    yield from of_checks


def _stored_checks(connection: sa.Connection) -> Iterator[tuple[str, Order, Check, Mapping[str, Any], bool]]:
    """Each order's id and row, its check by the chain, its rows of serials, and whether its traced lots are wrong."""
    every_order = sa.select(order_rows.c.id, order_rows.c.json).execution_options(yield_per=_ORDERS_AT_ONCE)
    for rows in connection.execute(every_order).partitions():
        ids, held = [row.id for row in rows], defaultdict[str, dict[str, Any]](dict)
        for use in connection.execute(sa.select(serial_uses).where(serial_uses.c.order_id.in_(ids))).all():
            held[use.order_id][use.serial] = use
        checks = load_checks(connection, ids)
        loaded = {order_id: (orders.read_order(text), checks[order_id]) for order_id, text in rows}
        mistraced = traces.differing_orders(connection, loaded)
        yield from ((order_id, *each, held[order_id], order_id in mistraced) for order_id, each in loaded.items())


def _serial_faults(order: Order, check: Check, held: Mapping[str, Any]) -> Iterator[str]:
    """Each serial that is held or freed without cause.

    Only an open check may lack one that another order held first.
    """
    packs = [pack for pack in check.present if pack.serials and not pack.returned]
    in_check = {serial for pack in packs for serial in pack.serials}
    for serial, row in held.items():
        if serial not in in_check or row.direction != order.direction:
            yield f"order {order.order_id} holds the serial {serial} in a way that no step of its check explains"
    finish = check.finish_step(order.version)
    if finish and isinstance(finish.action, Finished):
        listed = finish.action.discrepancies
        duplicates = {each.pack_number for each in listed if each.kind is DiscrepancyKind.DUPLICATE_SERIAL}
        for pack in packs:
            shares = {held[serial].units for serial in pack.serials if serial in held}
            if pack.number not in duplicates and not (shares and shares <= {None, share_of(pack)}):
                yield f"the serial {pack.serials[0]} of order {order.order_id} was freed, and could be dispensed again"


def _lost_marks(order_id: str, check: Check, marked: set[tuple[str, str]]) -> Iterator[str]:
    for pack in (each for each in check.items.values() if each.whole_damage):
        has_own_serial = any(code.serial and code.products for code in pack.sighting.pack.codes)
        if has_own_serial and marked.isdisjoint((order_id, serial) for serial in pack.serials):
            yield f"the serial {pack.serials[0]} of order {order_id} is no longer marked as damaged"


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
