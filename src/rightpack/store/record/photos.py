"""Photos, kept once each under the hash of their content. The audit chain holds only the hash."""

from collections.abc import Sequence
from datetime import UTC, datetime

import sqlalchemy as sa

from rightpack.domain.errors import ConflictError, InputError, NotFoundError
from rightpack.domain.people import Person, Role
from rightpack.imaging.clean import CleanPhoto
from rightpack.store.engine.database import wipe_log_after_commit
from rightpack.store.record import audit, learnt_views
from rightpack.store.record.catalogue_revision import next_revision
from rightpack.store.tables.catalogue import derived, references
from rightpack.store.tables.record import photos

ERASED = "photo_erased"


def save(connection: sa.Connection, photo: CleanPhoto) -> str:
    now = datetime.now(UTC)
    if not connection.execute(photos.update().filter_by(sha256=photo.sha256).values(last_saved_at=now)).rowcount:
        connection.execute(photos.insert(), {"sha256": photo.sha256, "last_saved_at": now, "data": photo.data})
    return photo.sha256


def load(connection: sa.Connection, sha256: str) -> bytes:
    """The stored photo, as a JPEG or a PNG."""
    data: bytes | None = connection.scalar(sa.select(photos.c.data).filter_by(sha256=sha256))
    if data is None:
        erased = any(audit.search(connection, audit.EntryFilter(photo=sha256, action=ERASED, limit=1)))
        raise NotFoundError(f"photo {sha256} was erased" if erased else f"there is no photo {sha256}")
    return data


def erase(connection: sa.Connection, sha256: str, by: Person, reason: str) -> None:
    by.require(Role.PHARMACIST, "erase a photo")
    if not reason.strip():
        raise InputError("erasing a photo needs a reason")
    load(connection, sha256)
    product_id = connection.scalar(sa.select(references.c.product_id).filter_by(photo_sha256=sha256, active=True))
    if product_id is not None:
        raise ConflictError(f"that photo is a reference of {product_id}: retire or replace it first")
    # Cached features hold a copy of the face, and running stations must stop comparing with it.
    connection.execute(derived.delete().where(derived.c.key.contains(sha256)))
    if connection.scalar(sa.select(references.c.id).filter_by(photo_sha256=sha256)) is not None:
        revision = next_revision(connection)
        connection.execute(references.update().filter_by(photo_sha256=sha256).values(revision=revision))
    delete_on_record(connection, [sha256], by, reason)


def delete_on_record(connection: sa.Connection, hashes: Sequence[str], by: Person, reason: str) -> None:
    learnt_views.forget_in_photos(connection, hashes, by)
    connection.execute(photos.delete().where(photos.c.sha256.in_(hashes)))
    audit.append(connection, audit.Event(ERASED, by, reason, photos=hashes))
    wipe_log_after_commit(connection)
