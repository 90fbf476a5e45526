"""Which deliveries and orders hold each serial."""

from collections import defaultdict
from collections.abc import Collection, Mapping

import sqlalchemy as sa

from rightpack.checking.serials import SerialFault, SerialMark, SerialUse
from rightpack.orders.model import Direction, Order
from rightpack.store.engine.database import in_batches
from rightpack.store.tables.orders import serial_marks, serial_uses


def uses_of(connection: sa.Connection, serials: Collection[str]) -> dict[str, list[SerialUse]]:
    """The orders and deliveries that hold each serial. One that nothing holds is left out."""
    found = defaultdict(list)
    for some in in_batches(serials):
        query = sa.select(serial_uses).where(serial_uses.c.serial.in_(some)).order_by(serial_uses.c.order_id)
        for row in connection.execute(query):
            found[row.serial].append(SerialUse(row.order_id, Direction(row.direction), row.units))
    return dict(found)


def held_by(connection: sa.Connection, order_id: str) -> dict[str, int | None]:
    """The units that the order takes of each serial's pack; None for all of it."""
    rows = connection.execute(sa.select(serial_uses.c.serial, serial_uses.c.units).filter_by(order_id=order_id))
    return {row.serial: row.units for row in rows}


def hold(connection: sa.Connection, order: Order, units: Mapping[str, int | None]) -> None:
    """Saves the order's share of each serial. It must not hold any of them yet."""
    holder = {"order_id": order.order_id, "direction": order.direction}
    if rows := [{"serial": serial, "units": share, **holder} for serial, share in units.items()]:
        connection.execute(serial_uses.insert(), rows)


def release(connection: sa.Connection, order_id: str, serials: Collection[str]) -> None:
    for some in in_batches(serials):
        connection.execute(serial_uses.delete().filter_by(order_id=order_id).where(serial_uses.c.serial.in_(some)))


def marks_on(connection: sa.Connection, serials: Collection[str]) -> dict[str, list[SerialMark]]:
    """The marks that checks have left on each serial. One without a mark is left out."""
    found = defaultdict(list)
    for some in in_batches(serials):
        query = sa.select(serial_marks).where(serial_marks.c.serial.in_(some)).order_by(serial_marks.c.order_id)
        for row in connection.execute(query):
            found[row.serial].append(SerialMark(row.order_id, SerialFault(row.fault)))
    return dict(found)


def save_marks(connection: sa.Connection, order_id: str, faults: Mapping[str, SerialFault]) -> None:
    """Replaces all the marks that the order has left."""
    connection.execute(serial_marks.delete().filter_by(order_id=order_id))
    if rows := [{"serial": serial, "order_id": order_id, "fault": fault} for serial, fault in faults.items()]:
        connection.execute(serial_marks.insert(), rows)
