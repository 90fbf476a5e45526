"""A serial is received once, and its pack serves orders until its units are used up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from rightpack.checking.check import Check, CheckedPack
from rightpack.checking.view import Problem, ProblemKind
from rightpack.orders.model import Direction


@dataclass(frozen=True, slots=True)
class SerialUse:
    order_id: str
    direction: Direction
    units: int | None = None  # None: the whole pack


class SerialFault(StrEnum):
    DAMAGED = "damaged"
    SENT_BACK = "sent back"  # to the supplier, or taken out of its delivery


@dataclass(frozen=True, slots=True)
class SerialMark:
    order_id: str
    fault: SerialFault


def marks_left(check: Check, direction: Direction) -> dict[str, SerialFault]:
    """The serials of this check that no order may take without a question."""
    items = [item for item in check.items.values() if item.serials]
    gone = (item for item in items if (item.returned or item.taken_out) and not item.by_mistake)
    marks = {each: SerialFault.SENT_BACK for item in gone for each in item.serials if direction is Direction.IN}
    damaged = (item for item in items if item.whole_damage or item.damaged_part)
    return marks | {each: SerialFault.DAMAGED for item in damaged for each in item.serials}


def bar_on(marks: Sequence[SerialMark], uses: Sequence[SerialUse], order_id: str) -> str | None:
    """What other checks found amiss with a serial. Receiving its pack again clears one that was only sent back."""
    is_received = any(use.direction is Direction.IN for use in uses)
    for mark in marks:
        if mark.order_id != order_id and (mark.fault is SerialFault.DAMAGED or not is_received):
            return (
                f"was {mark.fault} in {mark.order_id}"
                if mark.fault is SerialFault.DAMAGED
                else f"was taken out of delivery {mark.order_id}, or sent back"
            )
    return None


def units_left(item: CheckedPack, elsewhere: Mapping[str, Sequence[SerialUse]]) -> int | None:
    """What other orders have left of a split pack. None for any other."""
    held, uses = item.as_labelled and item.as_labelled.units, [elsewhere.get(each, ()) for each in item.serials]
    if not (held and any(uses)) or any(
        use.units is None or use.direction is Direction.IN for each in uses for use in each
    ):
        return None
    return max(0, held - max(sum(use.units or 0 for use in each) for each in uses))


def uses_that_bear(uses: Sequence[SerialUse], order_id: str, direction: Direction) -> tuple[SerialUse, ...]:
    """The uses that can stand in this order's way. Receiving a pack does not hinder dispensing it."""
    others = [use for use in uses if use.order_id != order_id]
    if direction is Direction.IN:
        return tuple(others) if len(others) == len(uses) else ()
    return tuple(use for use in others if use.direction is Direction.OUT)


def share_of(item: CheckedPack) -> int | None:
    """The units that a person has counted out of it. None if it goes whole, or if nobody knows what would be left."""
    held = item.as_labelled.units if item.as_labelled else None
    return item.units if item.count and item.units and held and item.units < held else None


def objection(item: CheckedPack, uses: Sequence[SerialUse], direction: Direction) -> tuple[ProblemKind, str] | None:
    """The kind and message of the problem that other orders' uses of its serial give it, if any."""
    if not uses:
        return None
    verb, held = "is" if item.batch.serial or item.ssccs else "may be", item.as_labelled and item.as_labelled.units
    if direction is Direction.IN or not held or any(use.units is None for use in uses):
        noun = "delivery" if uses[0].direction is Direction.IN else "order"
        return ProblemKind.DUPLICATE_SERIAL, f"its serial {verb} already in {noun} {uses[0].order_id}"
    left = max(0, held - sum(use.units or 0 for use in uses))
    rest = f"{left} of its {held} units are left after order {', '.join(use.order_id for use in uses)}"
    if left and not item.count:
        return ProblemKind.NEEDS_COUNT, f"{rest}: count those that this order takes"
    return (ProblemKind.DUPLICATE_SERIAL, f"only {rest}") if (item.units or held) > left else None


def serial_problem(
    item: CheckedPack, first_seen: Mapping[str, int], elsewhere: Mapping[str, Sequence[SerialUse]], direction: Direction
) -> Problem | None:
    """The problem of a serial that is already used. `first_seen` gives this check's first pack with each."""
    product_id = item.identity.product_id if item.identity else None
    if earlier := [first_seen[each] for each in item.serials if first_seen[each] != item.number]:
        message = f"its serial {'is' if item.batch.serial or item.ssccs else 'may be'} that of pack {earlier[0]}"
        return Problem(ProblemKind.DUPLICATE_SERIAL, message, product_id, item.number)
    found = filter(None, (objection(item, elsewhere.get(each, ()), direction) for each in item.serials))
    return next((Problem(*each, product_id, item.number) for each in sorted(found)), None)
