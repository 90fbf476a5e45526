"""What a recall's trace needs to know of a check: which lots it has held, and where those packs are now."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from rightpack.checking.check import Check, CheckedPack, replay
from rightpack.checking.steps import Finished, Returned, Undone
from rightpack.orders.model import Direction, Order
from rightpack.orders.recalls import LotReading, lot_key


@dataclass(frozen=True, slots=True)
class TracedPacks:
    """The packs of one check that have the same product and lot."""

    product_id: str
    reading: LotReading
    packs: int
    returned: int  # of those packs
    taken_out: int


@dataclass(frozen=True, slots=True)
class TracedCheck:
    order_id: str
    direction: Direction
    finished: bool  # at any time, so that its packs may have left
    reopened: bool
    first_step_at: datetime | None
    last_step_at: datetime | None


def traced_check(order: Order, check: Check) -> TracedCheck:
    reopened = check.was_finished and not check.finish_step(order.version)
    first, last = (check.steps[0].at, check.steps[-1].at) if check.steps else (None, None)
    return TracedCheck(order.order_id, order.direction, check.was_finished, reopened, first, last)


def traced_packs(order: Order, check: Check) -> list[TracedPacks]:
    """All that a delivery brought. Of an order, the packs that it holds, and those that it held at any finish."""
    versions = _versions(order, check)
    undone = {step.action.step_number for step in check.steps if isinstance(step.action, Undone)}
    returns = [step.action for step in check.steps if isinstance(step.action, Returned) and step.number not in undone]
    returned = {number for action in returns for number in action.pack_numbers}
    held = {item.number for item in (*check.present, *check.late.values())}
    groups: dict[tuple[str, LotReading], list[CheckedPack]] = defaultdict(list)
    for items in versions.values():
        reading = _reading(items)
        for product_id in {each for item in items for each in item.recall_ids}:
            groups[product_id, reading].append(max(items, key=lambda item: item.packs + item.damaged_packs))
    return [
        TracedPacks(
            product_id,
            reading,
            _packs(items),
            _packs(item for item in items if item.number in returned),
            _packs(item for item in items if item.number not in held and item.number not in returned),
        )
        for (product_id, reading), items in groups.items()
    ]


def _versions(order: Order, check: Check) -> dict[int, list[CheckedPack]]:
    """Each pack as every finish sealed it, and last as it is now."""
    standing_seal = check.finish_step(order.version)
    finishes = [step for step in check.steps if isinstance(step.action, Finished) and step != standing_seal]
    sealed = [item for step in finishes for item in replay(check.steps[: step.number]).present]
    now = check.items.values() if order.direction is Direction.IN else check.present
    versions = defaultdict(list)
    for item in (*sealed, *now, *check.late.values()):
        versions[item.number].append(item)
    return versions


def _reading(versions: list[CheckedPack]) -> LotReading:
    batch = versions[-1].batch
    lots = frozenset(map(lot_key, batch.lots))
    possible = {lot for item in versions for lot in (*item.batch.lots, *item.batch.possible_lots)}
    possible.update([batch.printed_lot.text] if batch.printed_lot and batch.printed_lot.sure else ())
    printed = lot_key(batch.lot_by_print_alone) if batch.lot_by_print_alone else ""
    return LotReading(lots, frozenset(map(lot_key, possible)) - lots, printed) if lots else LotReading()


def _packs(items: Iterable[CheckedPack]) -> int:
    return sum(item.packs + (item.damaged_packs if item.contents else 0) for item in items)
