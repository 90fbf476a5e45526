"""The orders and deliveries that held, or may have held, a recalled lot."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from rightpack.orders.model import Direction
from rightpack.orders.recalls import ALL_LOTS, Recall
from rightpack.station.checks.ledger import Ledger
from rightpack.store.orders import orders
from rightpack.store.record import audit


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
    direction: Direction = Direction.OUT  # in, for a delivery that brought such packs
    packs_returned: int = 0  # of either count, those that have since gone back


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
                order = orders.find_by_id(connection, order_id)
                for lot in lots:
                    found = [(item, lot == ALL_LOTS or item.batch.is_of(lot)) for item in items]
                    if held := [(item, is_sure) for item, is_sure in found if is_sure is not False]:
                        yield PastCheck(
                            order_id,
                            product_id,
                            lot,
                            sum(item.packs for item, is_sure in held if is_sure),
                            sum(item.packs for item, is_sure in held if not is_sure),
                            check.was_finished,
                            check.steps[-1].at,
                            order.direction if order else Direction.OUT,
                            sum(item.packs for item, _ in held if item.returned),
                        )
