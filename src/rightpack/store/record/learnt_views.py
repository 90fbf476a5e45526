"""The recorded packs that are further views of references. Each change goes on record, in the caller's transaction.

A change raises the catalogue's revision, so that every station follows it. It leaves the reference's own revision as
it is, since none of the facts that orders and edits rest on has changed.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from rightpack.domain.catalogue import LearntView
from rightpack.domain.people import Person
from rightpack.domain.picture import Point
from rightpack.store.engine.database import in_batches
from rightpack.store.engine.serialise import as_json, from_json
from rightpack.store.record import audit
from rightpack.store.record.catalogue_revision import next_revision
from rightpack.store.tables.catalogue import derived, learnt_views, references

LEARNT, FORGOTTEN = "view_learnt", "view_forgotten"
_view = learnt_views.c
_VIEWS = sa.select(learnt_views, *references.c["product_id", "revision"]).join(references).order_by(_view.id)
_OF_ORDER = sa.select(_view.id, _view.pack_number).where(_view.order_id == sa.bindparam("order_id"))


@dataclass(frozen=True, slots=True)
class RecordedPack:
    """Where a pack is in the record. One that was only identified has no order and no number."""

    photo_sha256: str
    outline: tuple[Point, ...]
    order_id: str | None = None
    pack_number: int | None = None


@dataclass(frozen=True, slots=True)
class _ViewOnRecord:
    view_id: int
    from_order: str | None
    from_pack: int | None


def add(
    connection: sa.Connection, reference_id: int, pack: RecordedPack, derived_key: str, by: Person, vouched: bool
) -> LearntView:
    """Saves a learnt view. `derived_key` names the cached copy of its face, which is deleted with it."""
    view_id = _raise_revision(connection, [reference_id])
    row = {
        "id": view_id,
        "reference_id": reference_id,
        "photo_sha256": pack.photo_sha256,
        "outline_json": as_json(pack.outline),
        "learnt_at": datetime.now(UTC),
        "vouched_by": by.name if vouched else None,
        "order_id": pack.order_id,
        "pack_number": pack.pack_number,
        "derived_key": derived_key,
    }
    connection.execute(learnt_views.insert(), row)
    added = connection.execute(_VIEWS.where(_view.id == view_id)).one()
    _record(connection, LEARNT, added, by, "a pharmacist vouched for it" if vouched else "its print confirmed it")
    return _as_view(added)


def of_references(connection: sa.Connection, reference_ids: Sequence[int]) -> Mapping[int, Sequence[LearntView]]:
    """The learnt views of each reference, oldest first."""
    views = defaultdict[int, list[LearntView]](list)
    for batch in in_batches(reference_ids):
        for row in connection.execute(_VIEWS.where(_view.reference_id.in_(batch))):
            views[row.reference_id].append(_as_view(row))
    return views


def packs_of_order(connection: sa.Connection, order_id: str) -> dict[int, int]:
    """The number of the pack behind each view that was learnt from this order, by the view's id."""
    return {row.id: row.pack_number for row in connection.execute(_OF_ORDER, {"order_id": order_id})}


def forget(connection: sa.Connection, view_ids: Collection[int], by: Person, reason: str) -> None:
    _forget(connection, _view.id.in_(view_ids), by, reason)


def forget_in_photos(connection: sa.Connection, hashes: Collection[str], by: Person) -> None:
    _forget(connection, _view.photo_sha256.in_(hashes), by, "its photo was erased")


def forget_of_references(connection: sa.Connection, reference_ids: Collection[int], by: Person) -> None:
    _forget(connection, _view.reference_id.in_(reference_ids), by, "its reference was replaced, or entered in error")


def _forget(connection: sa.Connection, which: sa.ColumnElement[bool], by: Person, reason: str) -> None:
    if rows := connection.execute(_VIEWS.where(which)).all():
        connection.execute(learnt_views.delete().where(which))
        connection.execute(derived.delete().where(derived.c.key.in_([row.derived_key for row in rows])))
        _raise_revision(connection, [row.reference_id for row in rows])
        for row in rows:
            _record(connection, FORGOTTEN, row, by, reason)


def _raise_revision(connection: sa.Connection, reference_ids: Sequence[int]) -> int:
    revision = next_revision(connection)
    connection.execute(references.update().where(references.c.id.in_(reference_ids)), {"views_revision": revision})
    return revision


def _record(connection: sa.Connection, action: str, row: Any, by: Person, reason: str) -> None:
    event = audit.Event(
        action,
        by,
        reason,
        product_ids=[row.product_id],
        photos=[row.photo_sha256],
        references=[f"{row.reference_id}@{row.revision}"],
        details=_ViewOnRecord(row.id, row.order_id, row.pack_number),
    )
    audit.append(connection, event)


def _as_view(row: Any) -> LearntView:
    outline = from_json(tuple[Point, ...], row.outline_json)
    return LearntView(row.photo_sha256, outline, row.id, row.learnt_at, row.vouched_by)
