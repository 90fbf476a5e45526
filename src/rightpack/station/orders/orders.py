"""Importing, finding and cancelling orders."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from rightpack.checking.view import State
from rightpack.domain.errors import ConflictError, InputError, NotFoundError
from rightpack.domain.people import Person, Role
from rightpack.exchange.read import MAX_FILE_MB
from rightpack.files import read_file
from rightpack.orders.import_rules import ImportRules, RuleKind
from rightpack.orders.model import RequestedOrder
from rightpack.orders.patient_privacy import with_codes
from rightpack.orders.revise import cancel
from rightpack.station.checks.calling_up import order_to_work_on, start_repeat
from rightpack.station.checks.ledger import Ledger, local_now, stated_reason
from rightpack.station.checks.settling import record_order
from rightpack.station.orders.halting import read_or_halt
from rightpack.station.orders.importing import CAUSES_SHOWN, ImportOutcome, ImportResult, import_order
from rightpack.store.orders import import_rules, orders
from rightpack.store.orders.orders import OrderSummary
from rightpack.store.record import audit
from rightpack.store.store import Store

LONGEST_SHELF_LIFE_DAYS = 3650
LONGEST_RULE = 200


@dataclass(frozen=True, slots=True)
class _ShelfLife:
    days: int


@dataclass(frozen=True, slots=True)
class _Rule:
    kind: RuleKind
    value: str
    holds: bool


class Orders:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ledger = Ledger(store)

    def import_file(self, path: Path, person: Person, *, as_latest: bool = False) -> tuple[ImportResult, ...]:
        data = read_file(path, MAX_FILE_MB)
        return self.import_bytes(data, str(path), person, as_latest=as_latest, saved_at=_saved_at(path))

    def import_bytes(
        self, data: bytes, name: str, person: Person, *, as_latest: bool = False, saved_at: datetime | None = None
    ) -> tuple[ImportResult, ...]:
        """Imports each order in a file, and says what became of it.

        A refused order loses no other. `as_latest` says that the file is newer than any version before it.

        `saved_at` is when the file was last written. A list that is older than the stored one does not replace it.
        """
        if as_latest:
            person.require(Role.PHARMACIST, "say which version of an order is the latest")
        found = read_or_halt(self._ledger, data, name, self.rules(), person, saved_at)
        return tuple(self._import(each, person, as_latest) for each in found)

    def call_up(self, number_or_path: str, person: Person, order_id: str | None = None) -> str:
        """The id of an imported order, or of the order in a file. `order_id` chooses among several in the file.

        A file that gives no number starts a new check each time: yesterday's packs must not fill today's list.
        """
        path = Path(number_or_path)
        if not _is_file(path):
            with self._store.read() as connection:
                order = orders.find_called(connection, number_or_path)
            if order is None:
                raise NotFoundError(f"{number_or_path} is neither a file nor the number of an imported order")
            return order_to_work_on(self._ledger, order.order_id, person)

        data = read_file(path, MAX_FILE_MB)
        found = read_or_halt(self._ledger, data, str(path), self.rules(), person, _saved_at(path), order_id)
        if order_id and len(found) == 1 and found[0].order_id is None:
            found = [replace(found[0], order_id=order_id)]
        chosen = [each for each in found if order_id is None or order_id in each.numbers]
        if not chosen or len({each.order_id for each in chosen}) > 1:
            numbers = ", ".join(str(each.order_id) for each in found[:CAUSES_SHOWN])
            raise InputError(f"{path} holds the orders {numbers}: choose one with --order-id")
        fresh_number = f"L-{local_now():%y%m%d}-{secrets.token_hex(3).upper()}"
        results = [self._import(each, person, spare_number=fresh_number) for each in chosen]
        # Of several versions in one file, the newest counts, wherever it stands.
        newest = next((each for each in reversed(results) if not each.superseded), results[-1])
        if newest.superseded or newest.outcome in (ImportOutcome.REFUSED, ImportOutcome.STOPPED, ImportOutcome.AMENDED):
            raise InputError(f"{path} is refused: {newest.cause}")
        return order_to_work_on(self._ledger, newest.order_id, person)

    def _import(
        self, requested: RequestedOrder, person: Person, as_latest: bool = False, spare_number: str | None = None
    ) -> ImportResult:
        result = import_order(self._ledger, requested, person, as_latest, spare_number)
        return replace(result, cause=result.cause and with_codes(result.cause, requested.requests))

    def repeat(self, number: str, person: Person, reason: str | None = None) -> str:
        """Starts the next repeat of a finished order, and gives its id. The order's own number then calls it up.

        If the order does not say how often it may be repeated, that needs a pharmacist and a `reason`.
        """
        return start_repeat(self._ledger, number, person, reason)

    def list(self, state: State | None = None, limit: int = 100, offset: int = 0) -> list[OrderSummary]:
        with self._store.read() as connection:
            return orders.list_orders(connection, state, limit, offset)

    def cancel(self, order_id: str, person: Person, reason: str) -> None:
        person.require(Role.PHARMACIST, "cancel an order")
        reason = stated_reason(reason)
        with self._store.write() as connection:
            order, check = self._ledger.load(connection, order_id)
            if order.current.is_cancelled:
                raise ConflictError(f"{order.title} is already cancelled")
            cancelled = cancel(order.current, f"it was cancelled: {reason}")
            is_sealed = check.finish_step(order.version) is not None
            order, outcome = (
                (replace(order, amended=cancelled), ImportOutcome.AMENDED)
                if is_sealed
                else (cancelled, ImportOutcome.STOPPED)
            )
            record_order(connection, order, check, f"order_{outcome}", person, reason)

    def rules(self) -> ImportRules:
        with self._store.read() as connection:
            return import_rules.load_rules(connection)

    def set_rules(self, kind: RuleKind, values: Sequence[str], person: Person, holds: bool = True) -> None:
        """Sets or lifts rules, all or none, for every later import on every station of this store."""
        person.require(Role.PHARMACIST, "change how orders are read")
        if any(not value.strip() or len(value) > LONGEST_RULE or not value.isprintable() for value in values):
            raise InputError(f"a name is one line of 1 to {LONGEST_RULE} characters")
        with self._store.write() as connection:
            rules = import_rules.load_rules(connection)
            for value in dict.fromkeys(values):
                if not holds and value not in (rules.ignored if kind is RuleKind.IGNORE else rules.own_systems):
                    raise NotFoundError(f"there is no such rule for {value}")
                import_rules.save_rule(connection, kind, value, holds)
                audit.append(connection, audit.Event("import_rule_set", person, details=_Rule(kind, value, holds)))

    def shelf_life_days(self) -> int:
        with self._store.read() as connection:
            return orders.load_shelf_life_days(connection)

    def set_shelf_life_days(self, days: int, person: Person) -> None:
        """Sets how long a pack must still keep to pass a check, on every station of this store."""
        person.require(Role.PHARMACIST, "set the minimum shelf life")
        if not 0 <= days <= LONGEST_SHELF_LIFE_DAYS:
            raise InputError(f"the minimum shelf life is from 0 to {LONGEST_SHELF_LIFE_DAYS} days")
        with self._store.write() as connection:
            orders.save_shelf_life_days(connection, days)
            audit.append(connection, audit.Event("shelf_life_set", person, details=_ShelfLife(days)))


def _saved_at(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # an order's number need not be a possible file name
        return False
