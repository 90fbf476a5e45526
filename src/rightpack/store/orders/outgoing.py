"""Which finishes, reopenings and returns still have to be written to the outgoing folder."""

from datetime import datetime

import sqlalchemy as sa

from rightpack.store.engine.database import Database
from rightpack.store.tables.intake import results
from rightpack.store.tables.record import audit_entries, audit_subjects, state

_IS_REOPENING = (audit_entries.c.action == "undo") & audit_entries.c.details.contains('"reopens":true')
_IS_RESULT = audit_entries.c.action.in_(("finish", "return")) | _IS_REOPENING
_BEGINNING = ""  # in place of a draft, in the row that says after which entry results are written


def note_finishes(database: Database, looked_up_to: int, first_since: datetime) -> int:
    """Queues the finishes that are new in the chain, and returns how far it has looked.

    The first call ever on a store passes over what was finished before `first_since`.
    """
    sequence, last_row = audit_entries.c.sequence, sa.select(sa.func.max(results.c.sequence))
    with database.read() as connection:
        length: int = connection.execute(sa.select(state.c.audit_length)).scalar_one()
        is_first = (last := connection.scalar(last_row)) is None
        if is_first:
            before = sa.select(sequence).where(audit_entries.c.at < first_since).order_by(audit_entries.c.at.desc())
            last = connection.scalar(before.limit(1)) or 0
        after = max(last, looked_up_to if looked_up_to <= length else 0)  # a restored store may be shorter
        found = connection.scalars(sa.select(sequence).where(sequence > after, _IS_RESULT)).all()
    if found or is_first:
        with database.write() as connection:
            if (noted := connection.scalar(last_row)) is None:
                connection.execute(results.insert().values(sequence=last, draft=_BEGINNING))
            if new := [{"sequence": each} for each in found if each > (noted or 0)]:
                connection.execute(results.insert(), new)
    return length


def waiting_finishes(connection: sa.Connection) -> list[tuple[int, str, datetime]]:
    """The entry's number, the order and the time of each finish that has no draft yet, oldest first."""
    entry, about = audit_entries.c, audit_subjects.c
    query = sa.select(entry.sequence, about.value, entry.at).join_from(audit_entries, audit_subjects)
    waiting = entry.sequence.in_(sa.select(results.c.sequence).where(results.c.draft.is_(None)))
    return [
        tuple(row) for row in connection.execute(query.where(waiting, about.kind == "order").order_by(entry.sequence))
    ]


def choose_draft(connection: sa.Connection, sequence: int, draft: str) -> None:
    """Chooses this draft for the finish, for good, unless another was offered first."""
    connection.execute(results.update().filter_by(sequence=sequence, draft=None).values(draft=draft))


def chosen_draft(connection: sa.Connection, sequence: int) -> str | None:
    chosen: str | None = connection.scalar(sa.select(results.c.draft).filter_by(sequence=sequence))
    return chosen
