"""One order of a file, taken into the store."""

import hashlib
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from rightpack.checking.check import Check
from rightpack.domain.errors import ConflictError, InputError
from rightpack.domain.people import Person
from rightpack.orders.import_rules import UnreadPart
from rightpack.orders.model import Direction, Order, OrderFormat, RequestedOrder
from rightpack.orders.ownership import require_same_order
from rightpack.orders.patient_fingerprints import fingerprints
from rightpack.orders.revise import HOW_TO_INSIST, DisputedError, Revision, revise
from rightpack.station.checks.ledger import Ledger, local_now
from rightpack.station.checks.settling import has_open_owing, record_order
from rightpack.station.orders.halting import halt, with_stopped
from rightpack.store.orders import orders
from rightpack.store.record.patient_secret import patient_secret

if TYPE_CHECKING:
    from sqlalchemy import Connection

CAUSES_SHOWN = 10


class ImportOutcome(StrEnum):
    ADDED = "added"
    UNCHANGED = "unchanged"
    CHANGED = "changed"
    STOPPED = "stopped"
    AMENDED = "amended"  # its check is finished, so the new version was put beside it
    REFUSED = "refused"


@dataclass(frozen=True, slots=True)
class ImportResult:
    order_id: str
    outcome: ImportOutcome
    cause: str | None = None
    faulty: bool = False  # a stored order did not become what the file asks for, and a person should look
    superseded: bool = False  # the store holds a newer version
    disputed: bool = False  # nothing says whether this version or the stored one is the newer
    unread: tuple[UnreadPart, ...] = ()  # for which it is refused, until a pharmacist says to ignore them


def import_order(
    ledger: Ledger, requested: RequestedOrder, person: Person, as_latest: bool = False, spare_number: str | None = None
) -> ImportResult:
    """Stores one order or its change. One without a number gets `spare_number`, or one from its content."""
    if requested.patient:
        requested = replace(requested, patient_secret=patient_secret(ledger.store.database))
    order_id = requested.order_id or spare_number or _content_number(requested)
    is_numbered, products, now = bool(requested.order_id or spare_number), ledger.products(), local_now()

    def plan(connection: "Connection") -> tuple[Order | None, Check, ImportResult]:
        """The order to store, if there is anything new."""
        number = order_id if is_numbered else orders.find_unbegun(connection, order_id) or f"{order_id}-{now:%y%m%d}"
        stored = _stored(connection, number, requested)
        number = stored.order_id if stored else number
        check = ledger.checks.load(connection, number)
        if stored and not stored.accepted and not _is_same_order(stored, requested):
            stored = None
        revision = revise(stored and stored.current, number, requested, products, now, as_latest)
        _refuse_taken_ssccs(connection, revision.order)
        order, result = _settled(stored, revision, requested, check, has_open_owing(connection, number))
        return order if order != stored else None, check, result

    try:
        with ledger.store.read() as connection:  # what is only sent again need not hold up the writers
            if _stored(connection, order_id, requested) and (rehearsed := plan(connection))[0] is None:
                return rehearsed[2]
        with ledger.store.write() as connection:
            order, check, result = plan(connection)
            if order:
                record_order(connection, order, check, f"order_{result.outcome}", person, result.cause or "")
            return result
    except (InputError, ConflictError) as error:
        numbers = _numbers(order_id, requested) if requested.is_live else set()
        digest = None if requested.source is OrderFormat.PICK_LIST else requested.file_sha256
        stopped = halt(ledger, numbers, lambda stored: _may_be_meant(stored, requested), digest, person)
        disputed = isinstance(error, DisputedError)
        if stopped:
            return ImportResult(
                stopped[0], ImportOutcome.STOPPED, with_stopped(str(error), stopped[1:]), faulty=True, disputed=disputed
            )
        return ImportResult(order_id[:100], ImportOutcome.REFUSED, str(error), disputed=disputed)


def _settled(
    stored: Order | None, revision: Revision, requested: RequestedOrder, check: Check, is_owing: bool
) -> tuple[Order | None, ImportResult]:
    """What is to be stored, and what to tell."""
    order, is_list = revision.order, requested.source is OrderFormat.PICK_LIST
    causes = [*(each.cause for each in revision.refusals), *(each.cause for each in revision.unmatched)]
    cause = "; ".join(causes[:CAUSES_SHOWN]) or None
    faulty = bool(revision.unmatched) or any(not refusal.cancelled for refusal in revision.refusals)
    if revision.superseded and not cause:
        cause, faulty = f"a newer version of it was imported before: {HOW_TO_INSIST}", is_list
    unread = tuple(dict.fromkeys(part for each in requested.requests for part in each.unread))
    result = ImportResult(
        order.order_id, ImportOutcome.UNCHANGED, cause, faulty, revision.superseded, revision.disputed, unread
    )

    if stored is None or not stored.accepted:
        if not order.stop_cause(None):
            return replace(order, accepted=True), replace(result, outcome=ImportOutcome.ADDED)
        # A hold or a change may overtake its order, which must then not come in as if nothing had happened.
        is_kept = requested.order_id and not (is_list and not any(each.stops for each in requested.requests))
        refused = replace(result, outcome=ImportOutcome.REFUSED, cause=cause or order.stop_cause(None), faulty=False)
        return replace(order, accepted=False) if is_kept else None, refused
    if check.finish_step(stored.version):
        if not revision.is_news:
            order, result = stored.current, replace(result, faulty=result.faulty and revision.superseded)
        may_supply_more = is_owing or any(line.repeats for line in stored.current.lines)
        if order.is_only_spent and order.demands == stored.demands and not may_supply_more:
            result = replace(result, faulty=False)  # it is kept all the same, for whoever reopens or repeats the order
        elif order.stop_cause(None) or order.demands != stored.demands:
            cause = "its check is finished, and stays as it is until a pharmacist reopens it"
            result = replace(
                result, outcome=ImportOutcome.AMENDED, cause="; ".join(filter(None, (result.cause, cause)))
            )
        return stored if order is stored else replace(stored, amended=order), result
    if stop_cause := order.stop_cause(None):
        return order, replace(result, outcome=ImportOutcome.STOPPED, cause=cause or stop_cause)
    is_changed = _substance(order) != _substance(stored)
    return order, replace(result, outcome=ImportOutcome.CHANGED if is_changed else ImportOutcome.UNCHANGED)


def _substance(order: Order) -> object:
    """What a person would call a change, which other words for the same lines are not."""
    return [replace(line, requests=()) for line in order.lines], order.unmatched, order.refusals


def _stored(connection: "Connection", order_id: str, requested: RequestedOrder) -> Order | None:
    found = orders.find_orders(connection, _numbers(order_id, requested))
    if len(found) > 1:
        ids = " and ".join(order.order_id for order in found)
        raise InputError(f"its requests belong to the separate orders {ids}: send them apart")
    return next(iter(found), None)


def _numbers(order_id: str, requested: RequestedOrder) -> set[str]:
    return {order_id, *requested.numbers, *(request.key for request in requested.requests if request.key)}


def _may_be_meant(stored: Order, requested: RequestedOrder) -> bool:
    """False if the file is shown to be another sender's, another patient's or of another kind."""
    known = {history.request_number for history in stored.current.histories}
    own = tuple(each for each in requested.requests if each.number in known) or requested.requests
    return _is_same_order(stored.current, replace(requested, requests=own))


def _refuse_taken_ssccs(connection: "Connection", order: Order) -> None:
    for sscc in order.ssccs:
        other = orders.find_delivery(connection, sscc)
        if other and other.order_id != order.order_id and not other.current.is_cancelled:
            raise InputError(f"the SSCC {sscc} is already that of {other.order_id}")


def _is_same_order(stored: Order, requested: RequestedOrder) -> bool:
    try:
        require_same_order(stored, requested)
    except InputError:
        return False
    return True


def _content_number(requested: RequestedOrder) -> str:
    content = [(each.identifiers, each.quantity, each.unit, each.validity) for each in requested.requests]
    more = [(each.lot, each.sscc) for each in requested.requests if each.lot or each.sscc]
    more += [(requested.direction, None)] if requested.direction is Direction.IN else []
    return (
        "L-" + hashlib.sha256(ascii((content, *fingerprints("", requested), *more)).encode()).hexdigest()[:10].upper()
    )
