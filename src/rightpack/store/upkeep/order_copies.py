"""What the tables of request numbers and serials must say, by the orders and steps in the chain."""

from collections.abc import Iterator
from itertools import chain

import sqlalchemy as sa

from rightpack.checking.check import Check
from rightpack.checking.serials import share_of
from rightpack.checking.steps import DiscrepancyKind, Finished
from rightpack.orders.model import Order
from rightpack.store.orders import orders
from rightpack.store.orders.steps import CheckCache
from rightpack.store.tables.orders import order_requests, serial_uses
from rightpack.store.tables.orders import orders as order_rows
from rightpack.store.tables.record import audit_entries


def recorded_versions(connection: sa.Connection) -> Iterator[Order]:
    """Every version of every order, oldest first."""
    entries = sa.select(audit_entries.c.details).where(orders.IS_ORDER_ENTRY).order_by(audit_entries.c.sequence)
    return map(orders.read_order, connection.scalars(entries.execution_options(yield_per=200)))


def request_numbers(connection: sa.Connection) -> dict[str, str]:
    """The order that each calls up."""
    return {row.number: row.order_id for row in connection.execute(sa.select(order_requests))}


def recorded_request_numbers(connection: sa.Connection) -> dict[str, str]:
    """The chain's orders are saved again, in a database in memory, by the very code that fills the table."""
    scratch = sa.create_engine("sqlite://")
    try:
        with scratch.begin() as replayed:
            order_rows.metadata.create_all(replayed, [order_rows, order_requests])
            for order in recorded_versions(connection):
                orders.save_order(replayed, order)
                replayed.execute(order_rows.delete())  # only the numbers need fit into memory
            return request_numbers(replayed)
    finally:
        scratch.dispose()


def serial_faults(connection: sa.Connection) -> Iterator[str]:
    rows = connection.scalars(sa.select(order_rows.c.json).execution_options(yield_per=200))
    return chain.from_iterable(
        _serial_faults(connection, order, CheckCache().load(connection, order.order_id))
        for order in map(orders.read_order, rows)
    )


def _serial_faults(connection: sa.Connection, order: Order, check: Check) -> Iterator[str]:
    """An open check may lack a serial that another order held when it was scanned. A finished one may not."""
    held = {row.serial: row for row in connection.execute(sa.select(serial_uses).filter_by(order_id=order.order_id))}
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
