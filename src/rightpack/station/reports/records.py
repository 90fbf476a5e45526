"""Searching the record, and exporting it."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import TextIO

from rightpack.domain.errors import InputError
from rightpack.orders.recalls import lot_key
from rightpack.orders.steps import describe
from rightpack.station.reports.history import local_day
from rightpack.store import audit, orders
from rightpack.store.steps import STEP_ACTIONS, read_action
from rightpack.store.store import Store

COLUMNS = (
    *("sequence", "at", "actor", "role", "action", "summary", "reason", "order_id", "product_ids", "lots"),
    *("photos", "references", "software_version", "settings_version", "details", "previous_hash", "hash"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


@dataclass(frozen=True, slots=True)
class Search:
    order_id: str | None = None
    product_id: str | None = None
    lot: str | None = None
    first_day: date | None = None  # in the station's time zone
    last_day: date | None = None


@contextmanager
def find_entries(store: Store, search: Search, latest: int | None = None) -> Iterator[Iterator[audit.Entry]]:
    """Oldest first; or only so many of the `latest`, newest first."""
    if search.first_day and search.last_day and search.first_day > search.last_day:
        raise InputError(f"the first day, {search.first_day}, comes after the last, {search.last_day}")
    with store.read() as connection:
        order = orders.find_order(connection, search.order_id) if search.order_id else None
        query = audit.Query(
            order_id=order.order_id if order else search.order_id,
            product_id=search.product_id,
            lot=search.lot and lot_key(search.lot),
            since=local_day(search.first_day)[0] if search.first_day else None,
            until=local_day(search.last_day)[1] if search.last_day else None,
            newest_first=latest is not None,
            limit=latest,
        )
        yield audit.search(connection, query)


def summary(entry: audit.Entry) -> str:
    return describe(read_action(entry.details)) if entry.action in STEP_ACTIONS else ", ".join(entry.product_ids)


def entry_fields(entry: audit.Entry) -> dict[str, object]:
    for_searching = {lot_key(lot) for lot in entry.lots if lot_key(lot) != lot}
    derived = {
        "at": entry.at.isoformat(),
        "summary": summary(entry),
        "lots": tuple(lot for lot in entry.lots if lot not in for_searching),
    }
    return {column: derived[column] if column in derived else getattr(entry, column) for column in COLUMNS}


def write_csv(entries: Iterable[audit.Entry], file: TextIO) -> int:
    """Returns the number of entries. Open the file with newline=""."""
    writer, written = csv.writer(file, quoting=csv.QUOTE_ALL), 0
    writer.writerow(COLUMNS)
    for entry in entries:
        writer.writerow(map(_cell, entry_fields(entry).values()))
        written += 1
    return written


def _cell(value: object) -> str:
    """A spreadsheet shows a cell that begins with an apostrophe as text, and never runs it."""
    text = "|".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r", "\n")) else text
