"""Importing, finding and cancelling orders."""

import hashlib
import secrets
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from rightpack.domain.errors import ConflictError, InputError, NotFoundError
from rightpack.domain.people import Person, Role
from rightpack.files import read_file
from rightpack.orders.model import Order, RequestedOrder
from rightpack.orders.products import Products
from rightpack.orders.read import MAX_FILE_MB, read_orders
from rightpack.orders.revise import cancel, is_spent, revise
from rightpack.orders.tray import Tray
from rightpack.orders.view import State
from rightpack.station.ledger import Ledger, local_now, settle, stated_reason
from rightpack.store import audit, orders
from rightpack.store.orders import OrderSummary
from rightpack.store.store import Store

if TYPE_CHECKING:
    from sqlalchemy import Connection

LONGEST_SHELF_LIFE_DAYS = 3650
_CAUSES_SHOWN = 10


class Outcome(StrEnum):
    ADDED = "added"
    UNCHANGED = "unchanged"
    CHANGED = "changed"
    STOPPED = "stopped"
    REFUSED = "refused"


@dataclass(frozen=True, slots=True)
class ImportResult:
    order_id: str
    outcome: Outcome
    cause: str | None = None
    faulty: bool = False  # a stored order was stopped by a version that could not be accepted


@dataclass(frozen=True, slots=True)
class _ShelfLife:
    days: int


class Orders:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ledger = Ledger(store)

    def import_file(self, path: Path, person: Person) -> tuple[ImportResult, ...]:
        return self.import_bytes(read_file(path, MAX_FILE_MB), str(path), person)

    def import_bytes(self, data: bytes, name: str, person: Person) -> tuple[ImportResult, ...]:
        """A refused order loses no other. One without a number is named after its content, so it is never doubled."""
        products = self._ledger.products()
        return tuple(self._import(each, _content_number(each), products, person) for each in read_orders(data, name))

    def call_up(self, number_or_path: str, person: Person, order_id: str | None = None) -> str:
        """The id of an imported order, or of the order in a file. `order_id` chooses among several in the file.

        A file that gives no number starts a new check each time: yesterday's packs must not fill today's list.
        """
        path = Path(number_or_path)
        if not _is_file(path):
            with self._store.read() as connection:
                order = orders.find_order(connection, number_or_path.strip())
            if order is None:
                raise NotFoundError(f"{number_or_path} is neither a file nor the number of an imported order")
            return order.order_id

        found = read_orders(read_file(path, MAX_FILE_MB), str(path))
        if order_id and len(found) == 1 and found[0].order_id is None:
            found = [replace(found[0], order_id=order_id)]
        chosen = [each for each in found if order_id is None or order_id in _numbers(each)]
        if not chosen or len({each.order_id for each in chosen}) > 1:
            numbers = ", ".join(str(each.order_id) for each in found[:_CAUSES_SHOWN])
            raise InputError(f"{path} holds the orders {numbers}: choose one with --order-id")
        fresh_number = f"L-{local_now():%y%m%d}-{secrets.token_hex(3).upper()}"
        result = [self._import(each, fresh_number, self._ledger.products(), person) for each in chosen][-1]
        if result.outcome in (Outcome.REFUSED, Outcome.STOPPED):
            raise InputError(f"{path} is refused: {result.cause}")
        return result.order_id

    def list(self, state: State | None = None, limit: int = 100, offset: int = 0) -> list[OrderSummary]:
        with self._store.read() as connection:
            return orders.list_orders(connection, state, limit, offset)

    def cancel(self, order_id: str, person: Person, reason: str) -> None:
        person.require(Role.PHARMACIST, "cancel an order")
        reason = stated_reason(reason)
        with self._store.write() as connection:
            order, tray = self._ledger.load(connection, order_id)
            if not order.lines:
                raise ConflictError(f"order {order.order_id} is already cancelled")
            _save(connection, cancel(order, f"it was cancelled: {reason}"), tray, Outcome.STOPPED, person, reason)

    def shelf_life_days(self) -> int:
        with self._store.read() as connection:
            return orders.load_shelf_life_days(connection)

    def set_shelf_life_days(self, days: int, person: Person) -> None:
        """How long a pack must still keep to pass a check, on every station of this store."""
        person.require(Role.PHARMACIST, "set the minimum shelf life")
        if not 0 <= days <= LONGEST_SHELF_LIFE_DAYS:
            raise InputError(f"the minimum shelf life is from 0 to {LONGEST_SHELF_LIFE_DAYS} days")
        with self._store.write() as connection:
            orders.save_shelf_life_days(connection, days)
            audit.append(connection, audit.Event("shelf_life_set", person, details=_ShelfLife(days)))

    def _import(self, requested: RequestedOrder, spare_number: str, products: Products, person: Person) -> ImportResult:
        order_id, now = requested.order_id or spare_number, local_now()
        try:
            with self._store.write() as connection:
                stored = _stored(connection, order_id, requested)
                order_id = stored.order_id if stored else order_id
                tray = self._ledger.trays.load(connection, order_id)
                order, refusals = revise(stored, order_id, requested, products, now)
                cause = "; ".join(refusal.cause for refusal in refusals[:_CAUSES_SHOWN]) or None
                if stored is None and refusals:
                    return ImportResult(order_id, Outcome.REFUSED, cause)
                if stored and tray.finish_step(stored.version) and is_spent(requested, now):
                    return ImportResult(order_id, Outcome.UNCHANGED, cause)
                if stop_cause := order.stop_cause(None):
                    outcome, cause = Outcome.STOPPED, cause or stop_cause
                else:
                    outcome = Outcome.UNCHANGED if order == stored else Outcome.CHANGED if stored else Outcome.ADDED
                if order != stored:
                    _save(connection, order, tray, outcome, person, cause or "")
                return ImportResult(order_id, outcome, cause, any(not each.cancelled for each in refusals))
        except InputError as error:
            return ImportResult(order_id[:100], Outcome.REFUSED, str(error))


def _numbers(requested: RequestedOrder) -> set[str]:
    return {number for number in (requested.order_id, *(each.number for each in requested.requests)) if number}


def _stored(connection: "Connection", order_id: str, requested: RequestedOrder) -> Order | None:
    found = (orders.find_order(connection, number) for number in {order_id, *_numbers(requested)})
    by_id = {order.order_id: order for order in found if order}
    if len(by_id) > 1:
        raise InputError(f"its requests belong to the separate orders {' and '.join(sorted(by_id))}: send them apart")
    return next(iter(by_id.values()), None)


def _save(connection: "Connection", order: Order, tray: Tray, outcome: Outcome, person: Person, reason: str) -> None:
    orders.save_order(connection, order)
    settle(connection, order, tray)
    product_ids = [choice.product_id for line in order.lines for choice in line.choices]
    audit.append(
        connection, audit.Event(f"order_{outcome}", person, reason, order.order_id, product_ids, details=order)
    )


def _content_number(requested: RequestedOrder) -> str:
    content = [(each.identifiers, each.quantity, each.unit, each.validity) for each in requested.requests]
    return "L-" + hashlib.sha256(ascii(content).encode()).hexdigest()[:10].upper()


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # an order's number need not be a possible file name
        return False
