"""Pruning the photos of old scans. Their records stay, and so does the chain."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from rightpack.checking.view import State
from rightpack.domain.errors import InputError
from rightpack.domain.people import Person, Role
from rightpack.store.engine.database import allow_long_statements
from rightpack.store.record.photos import delete_on_record
from rightpack.store.store import Store
from rightpack.store.tables.catalogue import references
from rightpack.store.tables.orders import orders
from rightpack.store.tables.record import audit_subjects, photos
from rightpack.store.upkeep.progress import Progress, silent

_PHOTOS_PER_COMMIT = 50  # stations wait while a writer is at work


def prune_photos(store: Store, keep_days: int, by: Person, dry_run: bool = False, progress: Progress = silent) -> int:
    """Erases old photos, and returns their number. Those of references and of open orders are kept."""
    by.require(Role.ADMIN, "prune photos")
    if keep_days < 1:
        raise InputError("the retention period must be at least one day")
    expired = _expired(datetime.now(UTC) - timedelta(days=keep_days))
    with store.read() as connection:
        allow_long_statements(connection)
        found = connection.scalars(expired).all()
    if dry_run:
        return len(found)
    erased = 0
    for start in range(0, len(found), _PHOTOS_PER_COMMIT):
        progress("Erasing photos", start, len(found))
        still_expired = expired.where(photos.c.sha256.in_(found[start : start + _PHOTOS_PER_COMMIT]))
        with store.write() as connection:
            if hashes := connection.scalars(still_expired).all():
                delete_on_record(connection, hashes, by, f"older than the retention period of {keep_days} days")
        erased += len(hashes)
    return erased


def _expired(before: datetime) -> sa.Select[str]:
    of_photo, of_order = audit_subjects.alias(), audit_subjects.alias()
    in_open_order = sa.exists().where(
        of_photo.c.kind == "photo",
        of_photo.c.value == photos.c.sha256,
        of_order.c.sequence == of_photo.c.sequence,
        of_order.c.kind == "order",
        orders.c.id == of_order.c.value,
        orders.c.state == State.OPEN.value,
    )
    of_a_reference = sa.exists().where(references.c.photo_sha256 == photos.c.sha256)
    return sa.select(photos.c.sha256).where(photos.c.last_saved_at < before, ~of_a_reference, ~in_open_order)
