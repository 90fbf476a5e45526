"""Finding entries and photos that were edited or removed."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import sqlalchemy as sa

from rightpack.store.engine.database import allow_long_statements
from rightpack.store.record import audit
from rightpack.store.record.photos import ERASED
from rightpack.store.tables.record import audit_entries, audit_subjects, photos, state

_MOST_FAULTS = 100


@dataclass(frozen=True, slots=True)
class ChainReport:
    entries: int
    head_hash: str  # kept elsewhere, it is the anchor of a later verification
    faults: tuple[str, ...]

    @property
    def intact(self) -> bool:
        return not self.faults


def verify_chain(connection: sa.Connection, anchor: str | None = None, check_photos: bool = True) -> ChainReport:
    """Whoever can write to the database can rewrite the whole chain. Only an anchor kept elsewhere exposes that."""
    allow_long_statements(connection)
    length, head = connection.execute(sa.select(state.c.audit_length, state.c.audit_head)).one()
    faults = list(islice(_entry_faults(connection, length, head, anchor), _MOST_FAULTS))
    if check_photos:
        faults += islice(_photo_faults(connection), _MOST_FAULTS)
    return ChainReport(length, head, tuple(faults))


def _entry_faults(connection: sa.Connection, length: int, head: str, anchor: str | None) -> Iterator[str]:
    last, last_hash = 0, audit.FIRST_HASH
    unmet = {anchor.strip().lower()} - {last_hash} if anchor else set()
    try:
        for entry in audit.search_unmasked(connection, audit.Query()):
            if entry.sequence > last + 1:
                yield _missing(last + 1, entry.sequence - 1)
            elif entry.previous_hash != last_hash:
                yield f"entry {entry.sequence} does not follow from entry {last}: one of them was rewritten"
            if entry.content_hash() != entry.hash:
                yield f"entry {entry.sequence} was edited"
            last, last_hash = entry.sequence, entry.hash
            unmet.discard(entry.hash)
    except (ValueError, TypeError):  # SQLite lets an editor put anything in any column
        yield f"an entry after number {last} was edited and cannot be read"
        return
    if last < length:
        yield _missing(last + 1, length)
    elif (last, last_hash) != (length, head):
        yield f"entry {last} is not the one that the store recorded last"
    if unmet:
        yield f"no entry has the hash {anchor}: the chain was rewritten or cut short since it was noted"


def _missing(first: int, last: int) -> str:
    return f"entry {first} was removed" if first == last else f"entries {first} to {last} were removed"


def _photo_faults(connection: sa.Connection) -> Iterator[str]:
    last_mentions = (
        sa.select(audit_subjects.c.value, sa.func.max(audit_subjects.c.sequence).label("sequence"))
        .where(audit_subjects.c.kind == "photo", ~sa.exists().where(photos.c.sha256 == audit_subjects.c.value))
        .group_by(audit_subjects.c.value)
        .subquery()
    )
    erasures = sa.select(audit_subjects.c.value).join(audit_entries)
    erasures = erasures.where(audit_subjects.c.kind == "photo", audit_entries.c.action == ERASED)
    unexplained = sa.select(last_mentions).where(
        ~erasures.where(audit_subjects.c.value == last_mentions.c.value).exists()
    )
    for sha256, sequence in connection.execute(unexplained).all():
        yield f"photo {sha256} of entry {sequence} is gone, and no erasure is on record"
    with connection.execute(sa.select(photos.c.sha256, photos.c.data).execution_options(yield_per=8)) as rows:
        for sha256, data in rows:
            if not isinstance(data, bytes) or hashlib.sha256(data).hexdigest() != sha256:
                yield f"photo {sha256} was altered or is damaged"
