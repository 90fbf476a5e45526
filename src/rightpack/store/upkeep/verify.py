"""Finding damage: entries and photos that were edited or removed, and faults of the database itself."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import sqlalchemy as sa

from rightpack.store.engine.database import Database, allow_long_statements
from rightpack.store.record import audit
from rightpack.store.record.photos import ERASED
from rightpack.store.tables.catalogue import references, surveys
from rightpack.store.tables.record import audit_entries, audit_subjects, photos, state
from rightpack.store.upkeep.progress import Progress, silent, tracked

_MOST_FAULTS = 100
_ENTRIES_AT_ONCE = 2000


@dataclass(frozen=True, slots=True)
class ChainReport:
    entries: int
    head_hash: str  # kept elsewhere, it is the anchor of a later verification
    faults: tuple[str, ...]

    @property
    def intact(self) -> bool:
        return not self.faults


def verify_chain(
    connection: sa.Connection, anchor: str | None = None, check_photos: bool = True, progress: Progress = silent
) -> ChainReport:
    """Reports edited or removed entries and photos. Only an `anchor` exposes a chain that was rewritten whole."""
    allow_long_statements(connection)
    length, head = connection.execute(sa.select(state.c.audit_length, state.c.audit_head)).one()
    faults = list(islice(_entry_faults(connection, length, head, anchor, progress), _MOST_FAULTS))
    if check_photos:
        faults += islice(_photo_faults(connection, progress), _MOST_FAULTS)
    return ChainReport(length, head, tuple(faults))


def _entry_faults(
    connection: sa.Connection, length: int, head: str, anchor: str | None, progress: Progress
) -> Iterator[str]:
    last, last_hash = 0, audit.FIRST_HASH
    unmet = {anchor.strip().lower()} - {last_hash} if anchor else set()
    try:
        for row, subjects in tracked(_entries(connection), "Verifying the record", length, progress):
            sequence, at, *texts, previous_hash, own_hash = row
            if sequence > last + 1:
                yield _missing(last + 1, sequence - 1)
            elif previous_hash != last_hash:
                yield f"entry {sequence} does not follow from entry {last}: one of them was rewritten"
            if audit.content_hash(previous_hash, sequence, at, texts, subjects) != own_hash:
                yield f"entry {sequence} was edited"
            last, last_hash = sequence, own_hash
            unmet.discard(own_hash)
    except (ValueError, TypeError):  # SQLite lets an editor put anything in any column
        yield f"an entry after number {last} was edited and cannot be read"
        return
    if last < length:
        yield _missing(last + 1, length)
    elif (last, last_hash) != (length, head):
        yield f"entry {last} is not the one that the store recorded last"
    if unmet:
        yield f"no entry has the hash {anchor}: the chain was rewritten or cut short since it was noted"


def _entries(connection: sa.Connection) -> Iterator[tuple[sa.Row[*tuple[Any, ...]], list[tuple[str, str]]]]:
    """Each row as it is stored, with its sorted subjects."""
    number = audit_entries.c.sequence
    page = sa.select(audit_entries).order_by(number).limit(_ENTRIES_AT_ONCE)
    rows = connection.execute(page).all()
    while rows:
        subjects = defaultdict(list)
        of_these = audit_subjects.c.sequence.between(rows[0].sequence, rows[-1].sequence)
        for sequence, kind, value in connection.execute(sa.select(audit_subjects).where(of_these)).all():
            subjects[sequence].append((kind, value))
        yield from ((row, sorted(subjects[row[0]])) for row in rows)
        rows = connection.execute(page.where(number > rows[-1].sequence)).all()


def _missing(first: int, last: int) -> str:
    return f"entry {first} was removed" if first == last else f"entries {first} to {last} were removed"


def _photo_faults(connection: sa.Connection, progress: Progress) -> Iterator[str]:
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
    total = connection.execute(sa.select(sa.func.count()).select_from(photos)).scalar_one()
    with connection.execute(sa.select(photos.c.sha256, photos.c.data).execution_options(yield_per=8)) as rows:
        for sha256, data in tracked(rows, "Verifying the photos", total, progress):
            if not isinstance(data, bytes) or hashlib.sha256(data).hexdigest() != sha256:
                yield f"photo {sha256} was altered or is damaged"


def database_faults(database: Database) -> list[str]:
    """Damage to the database or the catalogue, in words. Raises StoreError if it cannot be read or written."""
    with database.write() as connection:
        connection.execute(state.update().values(audit_length=state.c.audit_length))
    with database.read() as connection:
        allow_long_statements(connection)
        faults = _sqlite_faults(connection) if database.engine.name == "sqlite" else _postgresql_faults(connection)
        return [*faults, *_catalogue_faults(connection)][:_MOST_FAULTS]


def size_bytes(database: Database) -> int:
    with database.connect() as connection:
        if database.engine.name == "postgresql":
            return int(connection.exec_driver_sql("SELECT pg_database_size(current_database())").scalar_one())
        pages = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
        return int(connection.exec_driver_sql(pages).scalar_one())


def _sqlite_faults(connection: sa.Connection) -> list[str]:
    damage = [line for line in connection.exec_driver_sql("PRAGMA integrity_check").scalars() if line != "ok"]
    orphans = connection.exec_driver_sql("PRAGMA foreign_key_check").fetchmany(_MOST_FAULTS)
    return damage + [f"a row of {row[0]} refers to a row of {row[2]} that is gone" for row in orphans]


def _postgresql_faults(connection: sa.Connection) -> list[str]:
    return [
        f"the server runs with {setting} = off, so a crash can lose records that were shown as saved"
        for setting in ("fsync", "synchronous_commit")
        if connection.scalar(sa.select(sa.func.current_setting(setting))) == "off"
    ]


def _catalogue_faults(connection: sa.Connection) -> list[str]:
    in_use = sa.select(references.c.id, references.c.product_id).where(references.c.active)
    no_photo = ~sa.exists().where(photos.c.sha256 == references.c.photo_sha256)
    faults = [
        f"reference {number} of {product_id} has lost its photo"
        for number, product_id in connection.execute(in_use.where(references.c.photo_sha256.is_not(None), no_photo))
    ]
    surveyed = in_use.add_columns(surveys.c.sha256, surveys.c.json).join(surveys)
    for number, product_id, sha256, text in connection.execute(surveyed.execution_options(yield_per=500)):
        if hashlib.sha256(text.encode()).hexdigest() != sha256:
            faults.append(f"the identifying areas of reference {number} of {product_id} were altered or are damaged")
    return faults
