"""What makes the record quick to search. The chain itself holds all of it too."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import sqlalchemy as sa

from rightpack.store.engine.text_search import folded, unpunctuated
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


search_terms = sa.Table(
    "search_terms",  # what the entries of each check mention, each only once
    metadata,
    sa.Column("kind", PlainText, primary_key=True),  # "order", "product", "lot", "serial", "person" or "time"
    sa.Column("folded", PlainText, primary_key=True),
    sa.Column("order_id", PlainText, primary_key=True),  # empty for the entries that belong to no check
    sa.Column("value", PlainText, primary_key=True),  # of a lot or a person: as the entries spell it
    sqlite_with_rowid=False,
)


def term_rows(
    at: datetime, actor: str, subjects: Sequence[tuple[str, str]], folded_serials: Iterable[object]
) -> list[dict[str, object]]:
    """The rows of `search_terms` for one entry."""
    order_id = next((value for kind, value in subjects if kind == "order"), "")
    terms = [
        ("person", folded(actor), actor),
        *(("lot", unpunctuated(value), value) for kind, value in subjects if kind == "lot"),
    ]
    of_check = [
        ("order", folded(order_id), ""),
        ("time", quarter_hour(at), ""),
        *(("product", value, "") for kind, value in subjects if kind == "product"),
        *(("serial", serial, "") for serial in folded_serials),
    ]
    return [
        {"kind": kind, "folded": key, "order_id": order_id, "value": value}
        for kind, key, value in (*terms, *(of_check if order_id else ()))
    ]


def quarter_hour(at: datetime) -> str:
    """When its quarter of an hour began, as digits that sort. In every time zone, a day begins with one."""
    at = at.astimezone(UTC)
    return f"{at.year:04}{at:%m%d%H}{at.minute // 15 * 15:02}"


def serials_in(details: str) -> tuple[str, ...]:
    """The serials in an entry's details. A code that can be read in several ways gives each reading's."""
    return tuple(dict.fromkeys(map(json.loads, _SERIAL_FIELD.findall(details))))


def serial_rows(sequence: int, details: str) -> list[dict[str, object]]:
    keys = {folded(serial).replace("\0", "") for serial in serials_in(details)}
    return [{"folded": key, "sequence": sequence} for key in sorted(keys)]
