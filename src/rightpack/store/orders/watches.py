"""The cameras that are watching an order. A row that outlives its station shows that the watch was cut off."""

from collections.abc import Collection

import sqlalchemy as sa

from rightpack.store.engine.database import upsert
from rightpack.store.tables.orders import watches


def runs_of(connection: sa.Connection, order_id: str) -> set[str]:
    return set(connection.scalars(sa.select(watches.c.run).filter_by(order_id=order_id)))


def note_run(connection: sa.Connection, order_id: str, run: str) -> None:
    upsert(connection, watches, {"order_id": order_id, "run": run})


def forget_runs(connection: sa.Connection, order_id: str, runs: Collection[str]) -> None:
    connection.execute(watches.delete().filter_by(order_id=order_id).where(watches.c.run.in_(runs)))
