"""Takes a requested order in: as a new order, or as a change to the one that is stored."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from rightpack.domain.errors import InputError
from rightpack.orders.lines import find_line
from rightpack.orders.model import (
    Effect,
    History,
    Order,
    OrderFormat,
    OrderLine,
    Refusal,
    Request,
    RequestedOrder,
    Stage,
    UnmatchedLine,
)
from rightpack.orders.ownership import require_same_order
from rightpack.orders.patient_fingerprints import fingerprints, is_same_patient
from rightpack.orders.patient_privacy import unmatched_line, without_names
from rightpack.orders.products import Products
from rightpack.orders.versions import Age, age, followed_by, version_of

LONGEST_NUMBER = 100
MOST_LINES = 5_000
TOO_MANY_LINES = f"it has more than {MOST_LINES:,} lines"
HOW_TO_INSIST = "if this one is right, a pharmacist can import it as the latest"


class DisputedError(InputError):
    """A version is refused that a pharmacist may still import as the latest."""


@dataclass(frozen=True, slots=True)
class Revision:
    order: Order  # as it now stands
    refusals: tuple[Refusal, ...]  # of this version
    superseded: bool  # all or part of it is older than what is stored, and was left out
    disputed: bool  # or it cannot be told which is older
    is_news: bool  # it says something that no earlier import said
    unmatched: tuple[UnmatchedLine, ...] = ()  # of this version, where the order has other lines to go on with


@dataclass(frozen=True, slots=True)
class _Item:
    """What becomes of the requests that have one number."""

    age: Age
    lines: Sequence[OrderLine]
    unmatched: Sequence[UnmatchedLine]
    refusals: Sequence[Refusal]
    history: History | None


def revise(
    stored: Order | None,
    order_id: str,
    requested: RequestedOrder,
    products: Products,
    now: datetime,
    as_latest: bool = False,
) -> Revision:
    """The order with this version taken in. A message replaces only the requests that it names.

    `as_latest` is a person's word that this version is the newest, whatever its times say.
    """
    _check_fit(order_id, requested)
    if stored:
        requested = require_same_order(stored, requested)
    before = stored or Order(order_id, requested.source, (), requested.issuer, direction=requested.direction)
    by_number = defaultdict(list)
    for request in requested.requests:
        by_number[request.number].append(request)
    earlier = _items_of(before)
    items = {
        number: _next_item(earlier.get(number), replace(requested, requests=tuple(requests)), products, now, as_latest)
        for number, requests in by_number.items()
    }

    merged = [item for _, item in sorted((earlier | items).items())]
    order = replace(
        before,
        lines=tuple(line for item in merged for line in item.lines),
        unmatched=tuple(line for item in merged for line in item.unmatched),
        refusals=tuple(refusal for item in merged for refusal in item.refusals),
        histories=tuple(item.history for item in merged if item.history),
        patient=before.patient or fingerprints(order_id, requested),
    )
    ages, taken = {item.age for item in items.values()}, [item for item in items.values() if item.age is not Age.OLDER]
    refusals = tuple(refusal for item in taken for refusal in item.refusals)
    unmatched = tuple(line for item in taken for line in item.unmatched)
    if taken and not refusals:
        order = replace(order, ssccs=tuple(sorted({each.sscc for each in requested.requests if each.sscc})))
    if not order.lines:
        order = replace(order, unmatched=(), refusals=order.refusals + _refusals_of(order.unmatched))
        refusals, unmatched = refusals + _refusals_of(unmatched), ()
    is_news = not ages <= {Age.SAME, Age.OLDER} or (not refusals and order.refusals != before.refusals)
    if is_same_patient(before, requested) is None:
        if as_latest:
            order = replace(order, patient=fingerprints(order_id, requested))
        elif is_news and not all(request.stops for request in requested.requests):
            cause = (
                "it may be for another patient, which cannot be told since the store was restored or its secret changed"
            )
            raise DisputedError(f"{cause}: {HOW_TO_INSIST}")
    order = versioned(order, stored) if stored else order
    return Revision(order, refusals, Age.OLDER in ages, Age.UNKNOWN in ages, is_news, unmatched)


def versioned(order: Order, before: Order) -> Order:
    return replace(order, version=before.version + (order.demands != before.demands))


def matched_again(order: Order, products: Products) -> Order:
    """The order, with each unmatched line that the catalogue can now fill."""
    lines, unmatched = _match([line.request for line in order.unmatched], order.source, products)
    if not lines:
        return order
    return versioned(replace(order, lines=_merged([*order.lines, *lines]), unmatched=unmatched), order)


def halted(order: Order, numbers: Collection[str], cause: str, unread_file: str | None) -> Order:
    """The order, stopped because a change to it could not be taken in. `numbers` are those that the change names."""
    items = {number: item for number, item in _items_of(order).items() if not any(r.cancelled for r in item.refusals)}
    named = sorted(items.keys() & numbers or items)
    added = [Refusal(number, cause, unread_file=unread_file) for number in named]
    return replace(order, refusals=tuple(dict.fromkeys([*order.refusals, *added])))


def cancel(order: Order, cause: str) -> Order:
    refusals = tuple(Refusal(number, cause, cancelled=True) for number in sorted(_items_of(order)))
    return replace(order, lines=(), unmatched=(), refusals=refusals, version=order.version + 1)


def _check_fit(order_id: str, requested: RequestedOrder) -> None:
    if requested.fault:
        raise InputError(requested.fault)
    for number in (order_id, *(request.number for request in requested.requests)):
        if len(number) > LONGEST_NUMBER or not number.isprintable():
            raise InputError(f"an order number must be one line of at most {LONGEST_NUMBER} characters")
    if len(requested.requests) > MOST_LINES:
        raise InputError(TOO_MANY_LINES)


def _refusals_of(lines: Sequence[UnmatchedLine]) -> tuple[Refusal, ...]:
    return tuple(Refusal(line.request.number, line.cause, line=line) for line in lines)


def _items_of(order: Order) -> dict[str, _Item]:
    lines, unmatched, refusals = defaultdict(list), defaultdict(list), defaultdict(list)
    for each in order.unmatched:
        unmatched[each.request.number].append(each)
    for line in order.lines:
        lines[line.request_number].append(line)
    for refusal in order.refusals:
        if refusal.line:
            unmatched[refusal.request_number].append(refusal.line)
        else:
            refusals[refusal.request_number].append(refusal)
    histories = {history.request_number: history for history in order.histories}
    return {
        number: _Item(Age.SAME, lines[number], unmatched[number], refusals[number], histories.get(number))
        for number in [*lines, *unmatched, *refusals]
    }


def _next_item(
    old: _Item | None, requested: RequestedOrder, products: Products, now: datetime, as_latest: bool
) -> _Item:
    """`requested` holds only the requests of one number."""
    if old and any(refusal.cancelled for refusal in old.refusals):
        return replace(old, age=Age.SAME)  # a late copy of the first message must not bring it back
    requests, source, is_list = requested.requests, requested.source, requested.source is OrderFormat.PICK_LIST
    first, version = requests[0], version_of(requests, requested.saved_at if is_list else None)
    causes = {each: each.refusal or each.validity.fault(now) for each in requests}
    refusals = [
        Refusal(
            each.number, f"{each.place}: {without_names(why)}", each.cancelled, spent=each.fulfilled or not each.refusal
        )
        for each, why in causes.items()
        if why
    ]
    lines, unmatched = _match([each for each in requests if not causes[each]], source, products)
    if (refusals or not lines) and version.effect is Effect.ASKS:
        version = replace(version, effect=Effect.FAULTY)
    is_cancelled = any(refusal.cancelled for refusal in refusals)
    if old is None or as_latest or is_cancelled:
        found = Age.NEWER
    elif old.history:
        found = age(version, old.history, by_arrival=is_list)
    else:  # stored without the times of its versions
        is_same = not old.refusals and {line.demand for line in lines} == {line.demand for line in old.lines}
        is_later = is_list or refusals or first.stamp.stage in (Stage.CHANGE, Stage.RELEASE)
        found = Age.SAME if is_same else Age.NEWER if is_later else Age.UNKNOWN
    unread_files = {each.unread_file for each in old.refusals} - {None, requested.file_sha256} if old else set()
    if old and (found is Age.OLDER or (found is Age.SAME and unread_files)):
        return replace(old, age=Age.OLDER)
    if found is Age.UNKNOWN:
        version = replace(version, effect=Effect.DISPUTED)
        cause = f"{first.place}: two versions have come, and nothing says which is the newer: {HOW_TO_INSIST}"
        refusals = [Refusal(first.number, cause)]

    history = old.history if old else None
    if not (is_list and version.effect is Effect.FAULTY):  # a list with a slip in it is no version to go back from
        history = history or History(first.number, version, first.issuer, first.resource_id)
        if found is Age.SAME:
            history = replace(history, latest=replace(version, saved_at=history.latest.saved_at))
        else:
            history = followed_by(history, version)
        history = replace(history, aliases=tuple(sorted({*history.aliases, *first.aliases})))
    # A request that is faulty or on hold keeps its old lines on show, and stops the order until it is sent again.
    if refusals:
        lines, unmatched = ((), ()) if is_cancelled or old is None else (tuple(old.lines), tuple(old.unmatched))
    return _Item(found, lines, unmatched, refusals, history)


def _match(
    requests: Sequence[Request], source: OrderFormat, products: Products
) -> tuple[tuple[OrderLine, ...], tuple[UnmatchedLine, ...]]:
    lines: list[OrderLine] = []
    unmatched: dict[Request, UnmatchedLine] = {}
    for request in requests:
        try:
            lines.append(find_line(request, source, products))
        except InputError as error:
            line = unmatched_line(request, str(error), products)
            if first := unmatched.get(same := replace(line.demand, quantity=0)):
                line = replace(
                    first, request=replace(first.request, quantity=first.request.quantity + request.quantity)
                )
            unmatched[same] = line
    return _merged(lines), tuple(unmatched.values())


def _merged(lines: Sequence[OrderLine]) -> tuple[OrderLine, ...]:
    """Rows that ask for the same thing become one line."""
    merged: dict[OrderLine, OrderLine] = {}
    for line in lines:
        same = replace(line, quantity=0, identifiers=(), requests=())
        if first := merged.get(same):
            requests = {replace(each, quantity=0): each for each in (*line.requests, *first.requests)}.values()
            line = replace(first, quantity=first.quantity + line.quantity, requests=tuple(requests))
        merged[same] = line
    return tuple(merged.values())
