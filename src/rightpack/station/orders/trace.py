"""The orders and deliveries that held, or may have held, a recalled lot."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from rightpack.checking.traced_packs import TracedCheck, TracedPacks, traced_check, traced_packs
from rightpack.orders.model import Direction
from rightpack.orders.recalls import Recall, RecalledLots
from rightpack.orders.unlisted import UNLISTED, enrolled_as, is_unlisted
from rightpack.station.catalogue.product_index import current_products
from rightpack.store.orders import orders, traces
from rightpack.store.orders.steps import CheckCache
from rightpack.store.store import Store

if TYPE_CHECKING:
    from sqlalchemy import Connection

_CHECKS_PER_COMMIT = 100  # stations wait while a writer is at work


@dataclass(frozen=True, slots=True)
class PastCheck:
    """What one check has held of one recalled lot."""

    order_id: str
    product_id: str
    lot: str
    packs: int  # that were read as this lot
    packs_in_doubt: int  # whose lot was not read, or may be this one
    finished: bool  # at any time, so that its packs may have left
    last_step_at: datetime
    direction: Direction = Direction.OUT  # in, for a delivery that brought such packs
    packs_returned: int = 0  # of either count, those that have since gone back
    packs_taken_out: int = 0  # of either count: from a delivery, or from an order after it was reopened
    reopened: bool = False  # and not finished again


def trace(store: Store, recalls: Iterable[Recall]) -> tuple[PastCheck, ...]:
    """The checks that held these recalls' lots, by product, and then oldest first."""
    by_product = defaultdict(list)
    for recall in recalls:
        by_product[recall.product_id].append(recall)
    if not by_product:
        return ()
    with store.read() as connection:
        unsaved, finished = _read_from_chain(connection, [*by_product, UNLISTED])
        for unlisted in sorted({*traces.unlisted_ids(connection), *filter(is_unlisted, unsaved)}):
            products = current_products(store, connection, with_retired=True)
            for product_id in sorted(enrolled_as(unlisted, products) & by_product.keys()):
                by_product[unlisted] += by_product[product_id]
        found = [
            check
            for product_id, wanted in by_product.items()
            for check in _past_checks(connection, product_id, RecalledLots(wanted), unsaved[product_id])
        ]
    _save(store, finished)
    return tuple(found)


def unlisted_substitutes(store: Store) -> list[str]:
    """The ids of the substitutes that any check has held, and that the catalogue lacked."""
    with store.read() as connection:
        unsaved, _ = _read_from_chain(connection, [UNLISTED])
        return sorted({*traces.unlisted_ids(connection), *filter(is_unlisted, unsaved)})


def _read_from_chain(
    connection: "Connection", product_ids: Collection[str]
) -> tuple[dict[str, list[tuple[TracedCheck, TracedPacks]]], list[str]]:
    """By product, the packs of the checks whose lots are not saved. And which of those checks are finished."""
    by_product, finished = defaultdict(list), []
    for order_id in traces.unsaved_orders(connection, product_ids):
        if order := orders.find_by_id(connection, order_id):
            check = CheckCache().load(connection, order_id)
            summary = traced_check(order, check)
            for packs in traced_packs(order, check):
                by_product[packs.product_id].append((summary, packs))
            if check.finish_step(order.version):
                finished.append(order_id)
    return by_product, finished


def _past_checks(
    connection: "Connection", product_id: str, lots: RecalledLots, unsaved: list[tuple[TracedCheck, TracedPacks]]
) -> list[PastCheck]:
    readings = {*traces.readings_of(connection, product_id), *(packs.reading for _, packs in unsaved)}
    concerned = {reading: recalls for reading in readings if (recalls := lots.concerning(reading))}
    groups: dict[tuple[TracedCheck, str], list[tuple[TracedPacks, bool]]] = defaultdict(list)
    for check, packs in (*traces.checks_with(connection, product_id, concerned), *unsaved):
        for lot, is_sure in concerned.get(packs.reading, {}).items():
            groups[check, lot].append((packs, is_sure))
    return [
        PastCheck(
            check.order_id,
            product_id,
            lot,
            sum(each.packs for each, is_sure in held if is_sure),
            sum(each.packs for each, is_sure in held if not is_sure),
            check.finished,
            check.last_step_at.astimezone(),
            check.direction,
            sum(each.returned for each, _ in held),
            sum(each.taken_out for each, _ in held),
            check.reopened,
        )
        for (check, lot), held in sorted(groups.items(), key=lambda each: (each[0][0].first_step_at, each[0][1]))
        if check.last_step_at
    ]


def _save(store: Store, order_ids: list[str]) -> None:
    """Saves the lots of checks that were finished in an older format, so that the chain is read for them only once."""
    for start in range(0, len(order_ids), _CHECKS_PER_COMMIT):
        with store.write() as connection:
            for order_id in order_ids[start : start + _CHECKS_PER_COMMIT]:
                if order := orders.find_by_id(connection, order_id):
                    traces.save(connection, order, CheckCache().load(connection, order_id))
