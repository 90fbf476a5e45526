"""What each rig looks like with nothing on it. What shows in that picture is a fixture, and no item."""

import hashlib
from dataclasses import dataclass

import sqlalchemy as sa

from rightpack.domain.people import Person, Role
from rightpack.store.record import audit
from rightpack.store.tables.rigs import empty_rigs

_OF_RIG = sa.select(empty_rigs.c.jpeg).filter_by(rig=sa.bindparam("rig"))


@dataclass(frozen=True, slots=True)
class _Marking:
    rig: str
    picture_sha256: str | None


def load_empty_rig(connection: sa.Connection, rig: str) -> bytes | None:
    jpeg: bytes | None = connection.scalar(_OF_RIG, {"rig": rig})
    return jpeg


def save_empty_rig(connection: sa.Connection, rig: str, jpeg: bytes | None, by: Person) -> None:
    """Saves the picture of the empty rig, on record. None removes it."""
    by.require(Role.PHARMACIST, "mark a rig's fixtures")
    connection.execute(empty_rigs.delete().filter_by(rig=rig))
    if jpeg:
        connection.execute(empty_rigs.insert(), {"rig": rig, "jpeg": jpeg})
    marking = _Marking(rig, hashlib.sha256(jpeg).hexdigest() if jpeg else None)
    audit.append(connection, audit.Event("fixtures_marked" if jpeg else "fixtures_removed", by, details=marking))
