"""Searching the record: for its entries, or for the checks that they belong to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import TYPE_CHECKING

from rightpack.checking.discrepancies import sealed_status
from rightpack.checking.view import State, Status
from rightpack.codes.gs1 import sscc_in
from rightpack.codes.parse import parse_scan
from rightpack.domain.errors import InputError
from rightpack.orders.model import Direction, OrderFormat, Sequel
from rightpack.orders.recalls import lot_key
from rightpack.station.reports.local_time import local_day
from rightpack.station.reports.summaries import summary
from rightpack.store.history import entry_search, past_checks
from rightpack.store.history.entry_search import Terms, check_conditions, entry_conditions
from rightpack.store.orders.orders import find_delivery
from rightpack.store.record import audit
from rightpack.store.rigs.scanners import find_scanner
from rightpack.store.search_tables import serials_in
from rightpack.store.store import Store

if TYPE_CHECKING:
    from sqlalchemy import Connection

_GTIN_DIGITS = 14
ENTRY_COLUMNS = (
    *("sequence", "at", "actor", "role", "action", "summary", "reason", "order_id", "product_ids", "lots"),
    *("photos", "references", "software_version", "settings_version", "details", "previous_hash", "hash"),
    *("serials", "local_time"),
)


@dataclass(frozen=True, slots=True)
class RecordSearch(Terms):
    """An entry must meet every condition that is given. A check must have such an entry."""

    first_day: date | None = None  # in the station's time zone
    last_day: date | None = None
    scanner: str | None = None  # the tested scanner that may have typed `text`


@dataclass(frozen=True, slots=True)
class FoundCheck:
    order_id: str
    source: OrderFormat
    direction: Direction
    sequel_of: Sequel | None  # if it is an owing or a repeat
    state: State
    outcome: Status | None  # how it was finished
    products: tuple[str, ...]  # the name of each line
    packs: int
    imported_at: datetime  # both in the station's time zone
    changed_at: datetime


@contextmanager
def find_entries(
    store: Store, search: RecordSearch, latest: int | None = None, offset: int = 0
) -> Iterator[Iterator[audit.AuditEntry]]:
    """The matching entries, oldest first. With `latest`, only so many, newest first, after skipping `offset`."""
    with store.read() as connection:
        query = replace(_query(connection, search), newest_first=latest is not None, limit=latest, offset=offset)
        yield audit.search(connection, query)


def count_entries(store: Store, search: RecordSearch) -> int:
    with store.read() as connection:
        return entry_search.count_entries(connection, _with_scan_read(connection, search), *_times(search))


def find_checks(
    store: Store, search: RecordSearch, state: State | None = None, direction: Direction | None = None
) -> Sequence[str]:
    """The order ids of the matching checks. Those changed last come first."""
    with store.read() as connection:
        conditions = check_conditions(connection, _with_scan_read(connection, search), *_times(search))
        return past_checks.choose_checks(connection, conditions, state, direction)


def read_checks(store: Store, order_ids: Sequence[str]) -> Iterator[FoundCheck]:
    with store.read() as connection:
        yield from map(_found_check, past_checks.read_checks(connection, order_ids))


def entry_fields(entry: audit.AuditEntry) -> dict[str, object]:
    for_searching = {lot_key(lot) for lot in entry.lots if lot_key(lot) != lot}
    derived = {
        "at": entry.at.isoformat(),
        "summary": summary(entry),
        "lots": tuple(lot for lot in entry.lots if lot not in for_searching),
        "serials": serials_in(entry.details),
        "local_time": entry.at.astimezone().isoformat(timespec="seconds"),
    }
    return {column: derived[column] if column in derived else getattr(entry, column) for column in ENTRY_COLUMNS}


def _query(connection: "Connection", search: RecordSearch) -> audit.EntryFilter:
    since, until = _times(search)
    return audit.EntryFilter(
        since=since, until=until, also=entry_conditions(connection, _with_scan_read(connection, search))
    )


def _times(search: RecordSearch) -> tuple[datetime | None, datetime | None]:
    first, last = search.first_day, search.last_day
    if first and last and first > last:
        raise InputError(f"the first day, {first}, comes after the last, {last}")
    return local_day(first)[0] if first else None, local_day(last)[1] if last else None


def _with_scan_read(connection: "Connection", search: RecordSearch) -> RecordSearch:
    """The search with a scan replaced by its serial, else its lot, else its product.

    A label stands for its delivery.
    """
    try:
        code = parse_scan(search.text, find_scanner(connection, search.scanner) if search.scanner else None)
    except InputError:
        return search
    reading = code.readings[0] if code.readings else code  # the record lists each reading of a code in doubt
    numbers = [each.value for each in code.products if each.scheme != "other"]
    sscc = sscc_in(search.text)
    if sscc and (delivery := find_delivery(connection, sscc)):
        return replace(search, text="", order_id=search.order_id or delivery.order_id)
    if (numbers or reading.expiry) and reading.serial:
        return replace(search, text="", serial=reading.serial)
    if (numbers or reading.expiry) and reading.lot:
        return replace(search, text="", lot=reading.lot)
    # Plain digits stay as they are, since an order's number may look like a product's.
    is_plain = search.text.strip().isdecimal() and len(search.text.strip()) <= _GTIN_DIGITS
    return replace(search, text=numbers[0]) if numbers and not is_plain else search


def _found_check(stored: past_checks.StoredCheck) -> FoundCheck:
    order = stored.order
    return FoundCheck(
        order_id=order.order_id,
        source=order.source,
        direction=order.direction,
        sequel_of=order.sequel,
        state=stored.state,
        outcome=sealed_status(stored.finish) if stored.finish else None,
        products=(*(line.name for line in order.lines), *(line.name for line in order.unmatched)),
        packs=stored.packs,
        imported_at=stored.imported_at.astimezone().replace(microsecond=0),
        changed_at=stored.changed_at.astimezone().replace(microsecond=0),
    )
