"""What makes the record quick to search. The chain itself holds all of it too."""

import json
import re

import sqlalchemy as sa

from rightpack.store.engine.matching import folded
from rightpack.store.tables.columns import PlainText, metadata
from rightpack.store.tables.record import audit_entries

_SERIAL_FIELD = re.compile(r'"serial":("(?:[^"\\]|\\.)+")')

sa.Index(None, audit_entries.c.actor)

audit_serials = sa.Table(
    "audit_serials",
    metadata,
    sa.Column("folded", PlainText, primary_key=True),
    sa.Column("sequence", sa.BigInteger, primary_key=True),
)


def serials_in(details: str) -> tuple[str, ...]:
    """Those of every code in an entry's details. A code that can be read in several ways gives each reading's."""
    return tuple(dict.fromkeys(map(json.loads, _SERIAL_FIELD.findall(details))))


def serial_rows(sequence: int, details: str) -> list[dict[str, object]]:
    keys = {folded(serial).replace("\0", "") for serial in serials_in(details)}
    return [{"folded": key, "sequence": sequence} for key in sorted(keys)]
