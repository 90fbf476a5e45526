"""Gathers the facts that a check is judged on, and remembers them, so that a long check is as quick as a short one."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from rightpack.checking.assess import Assessment
from rightpack.checking.check import Check, CheckedPack
from rightpack.checking.hazards import Facts
from rightpack.checking.serials import bar_on, uses_that_bear
from rightpack.checking.sightings import coded_product_ids
from rightpack.checking.steps import CodeAttached, Scanned, packs_touched
from rightpack.orders.model import Direction, Order
from rightpack.orders.products import Products
from rightpack.orders.recalls import RecalledLots
from rightpack.orders.unlisted import enrolled_as
from rightpack.store.orders import orders, recalls, serials
from rightpack.store.orders.chain_marks import ChainMark, only_steps_since, present_mark

if TYPE_CHECKING:
    from sqlalchemy import Connection

_CHECKS_KEPT = 8


@dataclass(frozen=True, slots=True)
class _Kept:
    mark: ChainMark
    assessment: Assessment
    # No other order can take a serial that this one holds alone, so only the others are looked up again.
    open_serials: frozenset[str]


class Assessor:
    def __init__(self) -> None:
        self._kept: OrderedDict[str, _Kept] = OrderedDict()
        self._lock = threading.Lock()

    def assess(
        self, connection: "Connection", order: Order, check: Check, now: datetime, products: Products
    ) -> Assessment:
        """Where the check stands now. An order without a number stands for packs that belong to none."""
        mark, kept = present_mark(connection), self._kept.get(order.order_id)
        if kept and kept.assessment.facts.catalogue is not products:
            kept = None
        if kept and kept.mark != mark and not only_steps_since(connection, kept.mark, order.order_id):
            kept = None
        scanned = _scanned_since(kept.assessment.check, check) if kept and order.order_id else None
        items = [*check.items.values(), *check.undone.values()] if scanned is None else scanned
        asked = {serial for item in items for serial in item.serials}.union(
            kept.open_serials if kept and scanned is not None else ()
        )
        uses = serials.uses_of(connection, asked if order.order_id else ())
        bearing = {serial: uses_that_bear(each, order.order_id, order.direction) for serial, each in uses.items()}
        marks = serials.marks_on(connection, asked if order.direction is Direction.OUT else ())
        facts = Facts(
            now,
            kept.assessment.facts.shelf_life_days if kept else orders.load_shelf_life_days(connection),
            _with_recalls(connection, kept.assessment.facts.recalls if kept else {}, items, products),
            {serial: each for serial, each in bearing.items() if each},
            products,
            {
                serial: bar
                for serial, each in marks.items()
                if (bar := bar_on(each, uses.get(serial, ()), order.order_id))
            },
            _other_deliveries(connection, order, asked),
        )
        assessment = (
            kept.assessment.updated(check, facts) if kept and scanned is not None else Assessment(order, check, facts)
        )
        held = {serial for serial, each in uses.items() if any(use.order_id == order.order_id for use in each)}
        self._keep(
            order.order_id,
            _Kept(
                mark,
                assessment,
                frozenset(asked - held).union(
                    facts.serials_elsewhere, marks, (f"SSCC/{each}" for each in facts.other_deliveries)
                ),
            ),
        )
        return assessment

    def forget(self, order_id: str) -> None:
        with self._lock:
            self._kept.pop(order_id, None)

    def _keep(self, order_id: str, kept: _Kept) -> None:
        with self._lock:
            self._kept[order_id] = kept
            self._kept.move_to_end(order_id)
            if len(self._kept) > _CHECKS_KEPT:
                self._kept.popitem(last=False)


def _scanned_since(before: Check, check: Check) -> Sequence[CheckedPack] | None:
    """The packs that scans have added or touched. None if any other step was taken."""
    actions = [step.action for step in check.steps[len(before.steps) :]]
    if not all(isinstance(action, Scanned | CodeAttached) for action in actions):
        return None
    return [check.items[number] for action in actions for number in packs_touched(action) if number in check.items]


def _other_deliveries(connection: "Connection", order: Order, serials: Iterable[str]) -> dict[str, str]:
    ssccs = (each.removeprefix("SSCC/") for each in serials if each.startswith("SSCC/"))
    notes = (
        (sscc, orders.find_delivery(connection, sscc))
        for sscc in ssccs
        if order.direction is Direction.IN and sscc not in order.ssccs
    )
    return {sscc: note.order_id for sscc, note in notes if note and not note.current.is_cancelled}


def _with_recalls(
    connection: "Connection", known: Mapping[str, RecalledLots], items: Iterable[CheckedPack], products: Products
) -> Mapping[str, RecalledLots]:
    named = ((*item.recall_ids, *coded_product_ids(item.sighting.pack, products)) for item in items)
    lacking = {product_id for each in named for product_id in each if product_id not in known}
    if not lacking:
        return known
    aliases = {product_id: (product_id, *enrolled_as(product_id, products)) for product_id in lacking}
    stored = recalls.recalls_of(connection, {each for ids in aliases.values() for each in ids})
    found = {product_id: [each for one in ids for each in stored.get(one, ())] for product_id, ids in aliases.items()}
    unclear = recalls.unclear_ids(connection, [each for own in found.values() for each in own])
    return {**known, **{product_id: RecalledLots(own, unclear) for product_id, own in found.items()}}
