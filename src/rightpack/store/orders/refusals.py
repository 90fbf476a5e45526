"""Orders that arrived by themselves and were refused. Each is an entry of the audit chain."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa

from rightpack.domain.errors import NotFoundError
from rightpack.domain.people import Person
from rightpack.orders.import_rules import UnreadPart
from rightpack.store.record import audit
from rightpack.store.tables.intake import refusals
from rightpack.store.tables.record import audit_entries

REFUSED, DISMISSED = "intake_refused", "intake_dismissed"
_LARGEST_ID = 2**63 - 1


class Channel(StrEnum):
    FOLDER = "folder"
    MLLP = "mllp"


@dataclass(frozen=True, slots=True)
class RefusedOrder:
    id: int
    at: datetime
    channel: Channel
    sender: str
    reference: str  # how the kept file's name begins, or the message's control id
    order_id: str | None  # None if nothing in it could be read
    cause: str
    is_open: bool
    unread: tuple[UnreadPart, ...] = ()  # that a pharmacist may declare harmless


@dataclass(frozen=True, slots=True)
class Arrived:
    """Which file or message it was. Its name and its content are not kept."""

    channel: Channel
    reference: str
    content_sha256: str

    @property
    def key(self) -> str:
        """What identifies the arrival when it is read again after a crash, or resent. Senders reuse control ids."""
        return self.reference if self.channel is Channel.FOLDER else self.content_sha256


def earlier_refusals(connection: sa.Connection, arrived: Arrived) -> list[RefusedOrder]:
    """Those of this very arrival, and the open ones of any other with the same content."""
    same_content = refusals.c.is_open & (refusals.c.content_sha256 == arrived.content_sha256)
    return _read(connection, _all().where((refusals.c.arrival == arrived.key) | same_content))


def add_refusal(
    connection: sa.Connection,
    arrived: Arrived,
    sender: Person,
    order_id: str | None,
    cause: str,
    unread: Sequence[UnreadPart] = (),
) -> None:
    details = {
        "channel": arrived.channel,
        "reference": arrived.reference,
        "order_id": order_id,
        "unread": list(map(asdict, unread)),
    }
    entry = audit.append(connection, audit.Event(REFUSED, sender, cause, order_id, details=details))
    row = {"sequence": entry.sequence, "arrival": arrived.key, "content_sha256": arrived.content_sha256}
    connection.execute(refusals.insert().values(**row, is_open=True))


def load_refusal(connection: sa.Connection, refusal_id: int) -> RefusedOrder:
    found = _read(connection, _all().where(refusals.c.sequence == refusal_id)) if 0 < refusal_id <= _LARGEST_ID else []
    if not found:
        raise NotFoundError(f"there is no refusal {refusal_id}")
    return found[0]


def dismiss_refusal(connection: sa.Connection, refusal_id: int, person: Person, reason: str) -> None:
    """Takes a refusal off the open list, on record. A second time changes nothing."""
    refusal = load_refusal(connection, refusal_id)
    if refusal.is_open:
        connection.execute(refusals.update().filter_by(sequence=refusal_id).values(is_open=False))
        audit.append(connection, audit.Event(DISMISSED, person, reason, refusal.order_id, details={"id": refusal_id}))


def list_refusals(connection: sa.Connection, dismissed_too: bool, limit: int, offset: int) -> list[RefusedOrder]:
    """A page of the refusals, the latest first."""
    query = _all() if dismissed_too else _all().where(refusals.c.is_open)
    return _read(connection, query.order_by(refusals.c.sequence.desc()).limit(limit).offset(offset))


def count_open(connection: sa.Connection) -> int:
    return connection.execute(sa.select(sa.func.count()).where(refusals.c.is_open)).scalar_one()


def _all() -> "sa.Select[int, bool, datetime, str, str, str]":
    entry = audit_entries.c
    columns = sa.select(refusals.c.sequence, refusals.c.is_open, entry.at, entry.actor, entry.reason, entry.details)
    return columns.join(audit_entries, entry.sequence == refusals.c.sequence)


def _read(connection: sa.Connection, query: "sa.Select[int, bool, datetime, str, str, str]") -> list[RefusedOrder]:
    return [
        RefusedOrder(
            sequence,
            at,
            Channel(said["channel"]),
            sender,
            said["reference"],
            said["order_id"],
            cause,
            is_open,
            tuple(UnreadPart(**part) for part in said.get("unread", ())),
        )
        for sequence, is_open, at, sender, cause, details in connection.execute(query)
        for said in [json.loads(details)]
    ]
