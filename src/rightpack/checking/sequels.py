"""Orders that are made from an earlier one: what it still owes, and the repeats of a prescription.

A sequel is worked out afresh whenever its earlier order changes, so a hold or a cancellation reaches it too.
"""

from dataclasses import replace

from rightpack.checking.check import Check
from rightpack.checking.filling import Filling
from rightpack.checking.steps import Finished
from rightpack.orders.model import Direction, Order, Refusal, Sequel, SequelKind


def owing_id(order_id: str) -> str:
    return f"{order_id}-owed"


def repeat_id(order_id: str, place: int) -> str:
    return f"{order_id}-repeat-{place}"


def owing_of(order: Order, check: Check) -> Order | None:
    """The order for what this one lacks. None unless it stands closed short."""
    seal = check.finish_step(order.version)
    if not (seal and isinstance(seal.action, Finished) and seal.action.short) or order.direction is Direction.IN:
        return None
    filled = Filling(order).with_packs(check.present, check.items)[0].lines
    lacking = [(line, line.quantity - view.confirmed) for line, view in zip(order.lines, filled, strict=False)]
    current, demands = order.current, order.current.demands
    latest = {line.demand: line for line in current.lines}
    lines = [
        replace(latest[line.demand], quantity=lack, repeats=None)
        for line, lack in lacking
        if lack and line.demand in latest
    ]
    changed = {line.request_number for line, lack in lacking if lack and line.demand not in demands}
    changed |= {line.request.number for line in order.unmatched if line.demand not in demands}
    changed -= {refusal.request_number for refusal in current.refusals if refusal.cancelled}
    owed_demands = {line.demand for line in order.unmatched}
    unmatched = tuple(line for line in current.unmatched if line.demand in owed_demands)
    # An item that was supplied in full may be marked as done while the others are still owed.
    supplied = {line.request_number for line in order.lines} - {line.request_number for line, lack in lacking if lack}
    refusals = [each for each in current.refusals if not (each.spent and each.request_number in supplied)]
    cause = f"order {order.order_id} was changed after it was closed: a pharmacist must reopen that"
    return replace(
        _sequel(current, owing_id(order.order_id), Sequel(SequelKind.OWING, order.order_id)),
        lines=tuple(lines),
        unmatched=unmatched,
        refusals=(*refusals, *(Refusal(number, cause) for number in sorted(changed))),
    )


def suspended(owing: Order, sequel: Sequel) -> Order:
    return replace(owing, refusals=(Refusal("", f"order {sequel.order_id} was reopened, and owes nothing now"),))


def repeat_of(order: Order, order_id: str, sequel: Sequel) -> Order:
    """The order for one repeat, with the lines that allow so many."""

    def allows(repeats: int | None) -> bool:
        return sequel.vouched if repeats is None else repeats >= sequel.number

    current = order.current
    lines = tuple(line for line in current.lines if allows(line.repeats))
    unmatched = tuple(line for line in current.unmatched if allows(line.request.repeats))
    spent = () if lines or unmatched else (Refusal("", f"order {order.order_id} allows no repeat {sequel.number}"),)
    return replace(
        _sequel(current, order_id, sequel), lines=lines, unmatched=unmatched, refusals=current.refusals + spent
    )


def _sequel(order: Order, order_id: str, sequel: Sequel) -> Order:
    return Order(order_id, order.source, (), order.issuer, sequel=sequel)
