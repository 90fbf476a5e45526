"""The record of what was done: append-only, each entry's hash covering the one before it."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Any

import sqlalchemy as sa

from rightpack.domain.people import Person
from rightpack.domain.quoted_words import masked
from rightpack.store.engine.database import insert_new
from rightpack.store.engine.serialise import as_json
from rightpack.store.record.masking import masked_details
from rightpack.store.search_tables import audit_serials, search_terms, serial_rows, term_rows
from rightpack.store.tables.record import audit_entries, audit_subjects, state

FIRST_HASH = "0" * 64
_PAGE = 500
_COMPACT_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)


@dataclass(frozen=True, slots=True)
class Event:
    """Something to put on record."""

    action: str
    by: Person
    reason: str = ""
    order_id: str | None = None
    product_ids: Sequence[str] = ()
    lots: Sequence[str] = ()
    photos: Sequence[str] = ()  # SHA-256
    references: Sequence[str] = ()  # "id@revision"
    settings_version: str = ""
    details: object = None  # a dataclass


@dataclass(frozen=True, slots=True)
class AuditEntry:
    sequence: int
    at: datetime
    actor: str
    role: str
    action: str
    reason: str
    software_version: str
    settings_version: str
    details: str  # JSON
    previous_hash: str
    hash: str
    subjects: tuple[tuple[str, str], ...]  # kind and value, sorted

    @property
    def order_id(self) -> str | None:
        return next(iter(self._about("order")), None)

    @property
    def product_ids(self) -> tuple[str, ...]:
        return self._about("product")

    @property
    def lots(self) -> tuple[str, ...]:
        return self._about("lot")

    @property
    def photos(self) -> tuple[str, ...]:
        return self._about("photo")

    @property
    def references(self) -> tuple[str, ...]:
        return self._about("reference")

    def _about(self, wanted: str) -> tuple[str, ...]:
        return tuple(value for kind, value in self.subjects if kind == wanted)

    def content_hash(self) -> str:
        said = self.actor, self.role, self.action, self.reason, self.software_version, self.settings_version
        return content_hash(self.previous_hash, self.sequence, self.at, (*said, self.details), self.subjects)


def content_hash(
    previous_hash: str, sequence: int, at: datetime, texts: Sequence[str], subjects: Sequence[tuple[str, str]]
) -> str:
    """An entry's hash. `texts` are its columns from `actor` to `details`. A change here breaks every chain."""
    content = [previous_hash, sequence, at.isoformat(timespec="microseconds"), *texts, subjects]
    return hashlib.sha256(_COMPACT_JSON.encode(content).encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class EntryFilter:
    """Entries that meet every condition given."""

    order_id: str | None = None
    product_id: str | None = None
    lot: str | None = None
    photo: str | None = None
    action: str | None = None
    since: datetime | None = None
    until: datetime | None = None  # not included
    also: Sequence[sa.ColumnElement[bool]] = ()  # further conditions on audit_entries
    newest_first: bool = False
    limit: int | None = None
    offset: int = 0


def append(connection: sa.Connection, event: Event) -> AuditEntry:
    """Adds an entry. Call it inside the Store.write that makes the change, so that both are kept or neither."""
    length, head = connection.execute(sa.select(state.c.audit_length, state.c.audit_head)).one()
    about = {
        "order": () if event.order_id is None else (event.order_id,),
        "product": event.product_ids,
        "lot": event.lots,
        "photo": event.photos,
        "reference": event.references,
    }
    entry = AuditEntry(
        sequence=length + 1,
        at=datetime.now(UTC),
        actor=event.by.name,
        role=event.by.role.value,
        action=event.action,
        reason=masked(event.reason),
        software_version=_software_version(),
        settings_version=event.settings_version,
        details=as_json({} if event.details is None else event.details),
        previous_hash=head,
        hash="",
        subjects=tuple(sorted({(kind, value) for kind, values in about.items() for value in values})),
    )
    entry = replace(entry, hash=entry.content_hash())
    connection.execute(audit_entries.insert(), {column.name: getattr(entry, column.name) for column in audit_entries.c})
    if entry.subjects:
        rows = [{"sequence": entry.sequence, "kind": kind, "value": value} for kind, value in entry.subjects]
        connection.execute(audit_subjects.insert(), rows)
    if serials := serial_rows(entry.sequence, entry.details):
        connection.execute(audit_serials.insert(), serials)
    terms = term_rows(entry.at, entry.actor, entry.subjects, (row["folded"] for row in serials))
    insert_new(connection, search_terms, terms)
    connection.execute(state.update(), {"audit_length": entry.sequence, "audit_head": entry.hash})
    return entry


def search(connection: sa.Connection, query: EntryFilter) -> Iterator[AuditEntry]:
    """The entries as they may be shown. Reads a page at a time, so use it up before the transaction ends."""
    sequence = audit_entries.c.sequence
    ordering = sequence.desc() if query.newest_first else sequence
    matching = sa.select(sequence).where(*conditions(query)).order_by(ordering).limit(query.limit).offset(query.offset)
    numbers = connection.scalars(matching).all()  # once, as the conditions may be slow
    for start in range(0, len(numbers), _PAGE):
        page = sa.select(audit_entries).where(sequence.in_(numbers[start : start + _PAGE])).order_by(ordering)
        yield from _with_subjects(connection, connection.execute(page).all())


def conditions(query: EntryFilter) -> Iterator[sa.ColumnElement[bool]]:
    yield from query.also
    about = {"order": query.order_id, "product": query.product_id, "lot": query.lot, "photo": query.photo}
    for kind, value in about.items():
        if value is not None:
            having = sa.select(audit_subjects.alias().c.sequence).filter_by(kind=kind, value=value)
            yield audit_entries.c.sequence.in_(having)
    if query.action is not None:
        yield audit_entries.c.action == query.action
    if query.since is not None:
        yield audit_entries.c.at >= query.since
    if query.until is not None:
        yield audit_entries.c.at < query.until


def _with_subjects(connection: sa.Connection, rows: Sequence[Any]) -> Iterator[AuditEntry]:
    subjects = defaultdict(list)
    of_these = audit_subjects.c.sequence.in_([row.sequence for row in rows])
    for sequence, kind, value in connection.execute(sa.select(audit_subjects).where(of_these)):
        subjects[sequence].append((kind, value))
    for row in rows:
        shown = {"reason": masked(row.reason), "details": masked_details(row.details)}
        yield AuditEntry(**row._asdict() | shown, subjects=tuple(sorted(subjects[row.sequence])))


@cache
def _software_version() -> str:
    return version("rightpack")
