"""Taking in a file or a message that nobody is there to look at. What is refused stays on record until dismissed."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from rightpack.domain.errors import InputError, StoreError
from rightpack.domain.people import Person
from rightpack.orders.import_rules import ImportRules, UnreadPart
from rightpack.orders.model import RequestedOrder
from rightpack.orders.patient_privacy import without_quoted_cells
from rightpack.station.checks.ledger import Ledger, stated_reason
from rightpack.station.orders import Orders
from rightpack.station.orders.halting import RefusedChangeError, read_or_halt
from rightpack.station.orders.importing import ImportOutcome, ImportResult, import_order
from rightpack.store.orders import refusals
from rightpack.store.orders.refusals import Arrived, Channel, RefusedOrder
from rightpack.store.store import Store

MOST_REFUSALS_AT_ONCE = 100
_LONGEST_CAUSE = 2000
_LONGEST_REFERENCE = 100

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Arrival:
    channel: Channel
    sender: str  # the name on the record
    reference: str  # by which a person finds the file or the message
    saved_at: datetime | None = None  # of a file
    objection: str | None = None  # why it is refused, whatever it says


@dataclass(frozen=True, slots=True)
class Fault:
    order_id: str | None
    cause: str
    unread: tuple[UnreadPart, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return f"order {self.order_id}: {self.cause}" if self.order_id else self.cause


class Arrivals:
    """Imports what arrives, and records what is refused.

    `on_change` is told of each order that has changed, and with None of a change among the refusals.
    """

    def __init__(self, store: Store, on_change: Callable[[str | None], None] = lambda _order_id: None) -> None:
        self._store, self._on_change = store, on_change
        self._ledger = Ledger(store)

    def take(self, arrival: Arrival, data: bytes) -> list[Fault]:
        """Imports a file or a message, and gives its faults.

        All is committed when it returns. After a StoreError or a crash, taking the arrival again does no harm.
        """
        try:
            faults = self._import(arrival, data)
        except StoreError:
            raise
        except RefusedChangeError as error:
            faults = [Fault(order_id, f"{error.cause}. That stops the order") for order_id in error.order_ids]
            for order_id in error.order_ids:
                self._on_change(order_id)
        except InputError as error:
            faults = [Fault(None, str(error))]
        except Exception:  # one file that trips a reader must not hold up all that come after it
            logger.exception("reading %s failed", arrival.reference)
            faults = [Fault(None, "the station met a fault while reading it: its log says more")]
        self.record(arrival, faults, data)
        return faults

    def record(self, arrival: Arrival, faults: Sequence[Fault], data: bytes = b"") -> None:
        """Puts new faults on record, and dismisses those that the same content no longer has."""
        digest = hashlib.sha256(data or arrival.reference.encode(errors="replace")).hexdigest()
        arrived = Arrived(arrival.channel, _printable(arrival.reference)[:_LONGEST_REFERENCE], digest)
        sender, present = Person(arrival.sender), dict.fromkeys(map(_for_the_record, faults[:MOST_REFUSALS_AT_ONCE]))
        if (more := len(faults) - MOST_REFUSALS_AT_ONCE) > 0:
            present[Fault(None, f"{more:,} more of its orders were refused")] = None
        with self._store.write() as connection:
            earlier = refusals.earlier_refusals(connection, arrived)
            gone = [each for each in earlier if each.is_open and Fault(each.order_id, each.cause) not in present]
            known = {Fault(each.order_id, each.cause) for each in earlier}
            new = [fault for fault in present if fault not in known]
            for refusal in gone:
                refusals.dismiss_refusal(connection, refusal.id, sender, "it came again, and this cause was gone")
            for fault in new:
                refusals.add_refusal(connection, arrived, sender, fault.order_id, fault.cause, fault.unread)
        if gone or new:
            self._on_change(None)

    def rules(self) -> ImportRules:
        return Orders(self._store).rules()

    def refused(self, dismissed_too: bool = False, limit: int = 100, offset: int = 0) -> list[RefusedOrder]:
        with self._store.read() as connection:
            return refusals.list_refusals(connection, dismissed_too, limit, offset)

    def refusal(self, refusal_id: int) -> RefusedOrder:
        with self._store.read() as connection:
            return refusals.load_refusal(connection, refusal_id)

    def count_refused(self) -> int:
        with self._store.read() as connection:
            return refusals.count_open(connection)

    def dismiss(self, refusal_id: int, person: Person, reason: str) -> None:
        reason = stated_reason(reason)
        with self._store.write() as connection:
            refusals.dismiss_refusal(connection, refusal_id, person, reason)
        self._on_change(None)

    def _import(self, arrival: Arrival, data: bytes) -> list[Fault]:
        is_file, faults = arrival.channel is Channel.FOLDER, []
        name, rules, sender = "the file" if is_file else "the message", self.rules(), Person(arrival.sender)
        # Each file without a number is a new order, and the same one when it has grown or is read again after a crash.
        own_number = f"L-{arrival.reference}" if is_file else None
        found = read_or_halt(self._ledger, data, name, rules, sender, arrival.saved_at, own_number, arrival.objection)
        for place, requested in enumerate(found):
            spare_number = f"{own_number}-{place + 1}" if own_number and place else own_number
            result = import_order(self._ledger, requested, sender, spare_number=spare_number)
            if result.outcome not in (ImportOutcome.UNCHANGED, ImportOutcome.REFUSED):
                self._on_change(result.order_id)
            if _needs_a_person(requested, result):
                is_unnamed = result.outcome is ImportOutcome.REFUSED and requested.order_id is None
                cause = result.cause or f"it is {result.outcome}"
                faults.append(Fault(None if is_unnamed else result.order_id, cause, result.unread))
        return faults


def _needs_a_person(requested: RequestedOrder, result: ImportResult) -> bool:
    """Whether the order did not become what its sender asked for. A hold that took effect is what was asked for."""
    if result.outcome in (ImportOutcome.REFUSED, ImportOutcome.AMENDED) or result.disputed:
        return True
    return result.faulty and (result.superseded or not all(request.stops for request in requested.requests))


def _for_the_record(fault: Fault) -> Fault:
    cause = without_quoted_cells(fault.cause[:_LONGEST_CAUSE])
    # Only what the cause names: a sheet's name is left out of it, as that may be a patient's.
    unread = tuple(part for part in fault.unread if part.what in cause and part.name.isprintable())
    return Fault(fault.order_id and _printable(fault.order_id), _printable(cause), unread)


def _printable(text: str) -> str:
    return "".join(each if each.isprintable() else "?" for each in text)
