"""Why a recorded photo can no longer be shown."""

from collections.abc import Collection

import sqlalchemy as sa

from rightpack.station.reports.local_time import local_text
from rightpack.store.engine.text_search import is_among
from rightpack.store.record import audit
from rightpack.store.record.photos import ERASED
from rightpack.store.store import Store
from rightpack.store.tables.record import photos


def lost_photos(store: Store, hashes: Collection[str]) -> dict[str, str]:
    """By hash, why each photo that is gone is gone, in words that follow "the photo"."""
    with store.read() as connection:
        held = connection.scalars(sa.select(photos.c.sha256).where(is_among(connection, photos.c.sha256, hashes)))
        return {sha256: _fate(connection, sha256) for sha256 in set(hashes).difference(held)}


def _fate(connection: sa.Connection, sha256: str) -> str:
    for erasure in audit.search(connection, audit.EntryFilter(photo=sha256, action=ERASED, newest_first=True, limit=1)):
        return f"was erased by {erasure.actor} on {local_text(erasure.at)} ({erasure.reason})"
    return "is missing, and no erasure is on record"
