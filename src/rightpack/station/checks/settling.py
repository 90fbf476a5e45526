"""Brings what depends on a check into line with it: its serials, the list of orders, and its owing and repeats."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from rightpack.checking.check import Check, CheckedPack
from rightpack.checking.sequels import owing_id, owing_of, repeat_id, repeat_of, suspended
from rightpack.checking.serials import marks_left, objection, share_of, uses_that_bear
from rightpack.checking.steps import Action, Finished, Undone
from rightpack.checking.view import State
from rightpack.domain.errors import ConflictError
from rightpack.domain.people import Person
from rightpack.orders.model import Direction, Order, Sequel, SequelKind
from rightpack.orders.revise import versioned
from rightpack.store.orders import orders, serials, traces
from rightpack.store.orders.steps import CheckCache
from rightpack.store.record import audit

if TYPE_CHECKING:
    from sqlalchemy import Connection


def record_order(
    connection: "Connection", order: Order, check: Check, action: str, person: Person, reason: str = ""
) -> None:
    """Saves a new state of an order, with its entry in the chain."""
    orders.save_order(connection, order)
    settle_serials(connection, order, check)
    save_progress(connection, order, check, len(check.present))
    product_ids = [choice.product_id for line in order.current.lines for choice in line.choices]
    audit.append(connection, audit.Event(action, person, reason, order.order_id, product_ids, details=order))
    settle_sequels(connection, order, check, person)


def save_progress(connection: "Connection", order: Order, check: Check, packs: int) -> None:
    is_stopped = order.stop_cause(None) is not None
    state = State.STOPPED if is_stopped else State.FINISHED if check.finish_step(order.version) else State.OPEN
    orders.save_progress(connection, order, state, packs)
    if state is State.OPEN and check.steps:
        traces.forget(connection, order.order_id)
    else:
        traces.save(connection, order, check)


def settle_serials(connection: "Connection", order: Order, check: Check) -> None:
    """Lets go of the serials that the check no longer has, and takes what other orders leave of the rest."""
    items = [] if _is_back_on_the_shelf(order, check) else check.supplied
    held, wanted = serials.held_by(connection, order.order_id), _first_packs(items)
    serials.release(connection, order.order_id, held.keys() - wanted.keys())
    changed = {each: item for each, item in wanted.items() if each not in held or held[each] != share_of(item)}
    _take(connection, order, changed, replacing=True)
    serials.save_marks(connection, order.order_id, marks_left(check, order.direction))


def take_serials(connection: "Connection", order: Order, check: Check, scanned: Iterable[CheckedPack]) -> None:
    """All that `settle_serials` would do for packs that have just been scanned."""
    if not _is_back_on_the_shelf(order, check):
        _take(connection, order, _first_packs(scanned), replacing=False)


def settle_sequels(connection: "Connection", order: Order, check: Check, person: Person) -> None:
    sequel, owed = Sequel(SequelKind.OWING, order.order_id), owing_of(order, check)
    stored = orders.find_order(connection, owing_id(order.order_id))
    if stored and stored.sequel == sequel:
        # Reopening an order also takes back the cancellation of its owing: what it lacks next time is owed anew.
        if not (owed and stored.current.is_cancelled):
            _follow(connection, stored, owed or suspended(stored.current, sequel), person)
    elif owed and not stored:
        record_order(connection, owed, Check(), "order_added", person, f"it is owed from order {order.order_id}")
    for repeat in repeats_of(connection, order.order_id):
        assert repeat.sequel is not None
        if not repeat.current.is_cancelled:
            _follow(connection, repeat, repeat_of(order, repeat.order_id, repeat.sequel), person)


def owings_of(connection: "Connection", order_id: str) -> Iterator[tuple[Order, Check]]:
    """The order's owing, the owing of that, and so on."""
    while (owing := orders.find_by_id(connection, owing_id(order_id))) and _is_owing_of(owing, order_id):
        yield owing, _check_of(connection, owing)
        order_id = owing.order_id


def has_open_owing(connection: "Connection", order_id: str) -> bool:
    return any(
        not check.finish_step(owing.version) and not owing.is_cancelled and owing.lines
        for owing, check in owings_of(connection, order_id)
    )


def require_one_balance(connection: "Connection", order: Order, action: Action) -> None:
    """An order and its owings share one quantity, so it is reopened or finished only while they have supplied none."""
    reopens = isinstance(action, Undone) and action.reopens
    if reopens or isinstance(action, Finished):
        for owing, check in owings_of(connection, order.order_id):
            if check.supplied and (reopens or check.was_finished):
                held = f"order {owing.order_id} holds packs for what was owed"
                raise ConflictError(f"{held}: take them out or return them")
    if isinstance(action, Finished) and action.short and order.direction is Direction.OUT:
        other = orders.find_order(connection, owing_id(order.order_id))
        if other and not _is_owing_of(other, order.order_id):
            raise ConflictError(f"what is owed needs the number {owing_id(order.order_id)}, and another order has it")


def repeats_of(connection: "Connection", order_id: str) -> Iterator[Order]:
    for place in count(1):
        found = orders.find_by_id(connection, repeat_id(order_id, place))
        if found is None or found.sequel is None or found.sequel.order_id != order_id:
            return
        yield found


def _follow(connection: "Connection", stored: Order, wanted: Order, person: Person) -> None:
    """Brings an owing or a repeat into line with its order. One that is finished gets the change beside it."""
    wanted = versioned(wanted, stored.current)
    if wanted == stored.current or wanted.sequel is None:
        return
    check, reason = _check_of(connection, stored), f"it follows order {wanted.sequel.order_id}"
    if check.finish_step(stored.version):
        record_order(connection, replace(stored, amended=wanted), check, "order_amended", person, reason)
    else:
        action = "order_stopped" if wanted.stop_cause(None) else "order_changed"
        record_order(connection, wanted, check, action, person, reason)


def _is_owing_of(owing: Order, order_id: str) -> bool:
    return owing.sequel == Sequel(SequelKind.OWING, order_id)


def _check_of(connection: "Connection", order: Order) -> Check:
    return CheckCache().load(connection, order.order_id)


def _is_back_on_the_shelf(order: Order, check: Check) -> bool:
    return order.stop_cause(None) is not None and not check.was_finished


def _first_packs(items: Iterable[CheckedPack]) -> dict[str, CheckedPack]:
    return {serial: item for item in reversed(list(items)) for serial in item.serials}


def _take(connection: "Connection", order: Order, wanted: dict[str, CheckedPack], replacing: bool) -> None:
    """Reserves the order's share of each serial. One that does not fit leaves its earlier share as it was."""
    uses, shares = serials.uses_of(connection, wanted), dict[str, int | None]()
    own = {serial for serial, each in uses.items() if any(use.order_id == order.order_id for use in each)}
    for serial, item in wanted.items():
        others = uses_that_bear(uses.get(serial, ()), order.order_id, order.direction)
        if (replacing or serial not in own) and not objection(item, others, order.direction):
            shares[serial] = share_of(item)
    serials.release(connection, order.order_id, own & shares.keys())
    serials.hold(connection, order, shares)
