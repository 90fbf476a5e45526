"""The checks that held, or may have held, a recalled lot."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from rightpack.orders.check import CheckedPack
from rightpack.orders.recalls import ALL_LOTS, Recall, lot_key
from rightpack.station.checks.ledger import Ledger
from rightpack.store import audit


@dataclass(frozen=True, slots=True)
class PastCheck:
    """A check that still holds, or was finished with, such packs."""

    order_id: str
    product_id: str
    lot: str
    packs: int  # that were read as this lot
    packs_in_doubt: int  # whose lot was not read, or may be this one
    finished: bool
    last_step_at: datetime


def trace(ledger: Ledger, recalls: Iterable[Recall]) -> Iterator[PastCheck]:
    by_product = defaultdict(list)
    for recall in recalls:
        by_product[recall.product_id].append(recall.lot)
    for product_id, lots in by_product.items():
        with ledger.store.read() as connection:
            entries = audit.search(connection, audit.Query(product_id=product_id))
            for order_id in dict.fromkeys(entry.order_id for entry in entries if entry.order_id):
                check = ledger.checks.load(connection, order_id)
                items = [item for item in (*check.present, *check.late.values()) if product_id in item.product_ids]
                for lot in lots:
                    if held := [found for item in items if (found := _is_of(item, lot)) is not False]:
                        counts = held.count(True), held.count(None)
                        yield PastCheck(order_id, product_id, lot, *counts, check.was_finished, check.steps[-1].at)


def _is_of(item: CheckedPack, lot: str) -> bool | None:
    """None if it may be."""
    batch = item.batch
    if lot == ALL_LOTS or lot_key(lot) in map(lot_key, batch.lots):
        return True
    may_be = not batch.lots or batch.print_may_be(lot) or lot_key(lot) in map(lot_key, batch.possible_lots)
    return None if may_be else False
