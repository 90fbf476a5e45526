"""The rows of recall lists. They are kept, since a row may name a product that the catalogue does not have yet."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import sqlalchemy as sa

from rightpack.store.engine.database import insert_new
from rightpack.store.engine.serialise import as_json, from_json
from rightpack.store.engine.text_search import is_among
from rightpack.store.tables.orders import recall_row_keys, recall_rows
from rightpack.tabular import Row


@dataclass(frozen=True, slots=True)
class KeptRow:
    row: Row
    exact: bool  # each entry is one lot, however it looks
    applied_to: tuple[str, ...] = ()  # the products whose recalls it has made, which may since have been withdrawn

    @property
    def sha256(self) -> str:
        return hashlib.sha256(as_json((replace(self.row, number=0), self.exact)).encode()).hexdigest()[:32]


def keep(connection: sa.Connection, rows: Collection[KeptRow], keys: Mapping[str, Collection[str]]) -> None:
    """Adds the rows, each with the keys under its `sha256`. One that was kept before stays applied as it was too."""
    new = {each.sha256: each for each in rows}
    for earlier in _load(connection, is_among(connection, recall_rows.c.sha256, new)):
        kept = new.pop(earlier.sha256)
        if not set(kept.applied_to) <= set(earlier.applied_to):
            merged = replace(earlier, applied_to=tuple(sorted({*earlier.applied_to, *kept.applied_to})))
            connection.execute(recall_rows.update().filter_by(sha256=earlier.sha256).values(json=as_json(merged)))
    if new:
        connection.execute(recall_rows.insert(), [{"sha256": key, "json": as_json(row)} for key, row in new.items()])
    if pairs := [{"key": key, "row_sha256": sha256} for sha256, own in keys.items() for key in own]:
        insert_new(connection, recall_row_keys, pairs)


def rows_with(connection: sa.Connection, keys: Collection[str]) -> list[KeptRow]:
    having = sa.select(recall_row_keys.c.row_sha256).where(is_among(connection, recall_row_keys.c.key, keys))
    return _load(connection, recall_rows.c.sha256.in_(having))


def _load(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> list[KeptRow]:
    query = sa.select(recall_rows.c.json).where(condition).order_by(recall_rows.c.sha256)
    return [from_json(KeptRow, text) for text in connection.scalars(query)]
