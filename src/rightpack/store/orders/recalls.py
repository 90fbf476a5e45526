"""Recalled lots. Every station reads them for every step, so a new recall holds at once."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from rightpack.domain.errors import NotFoundError
from rightpack.orders.lot_lists import is_one_lot
from rightpack.orders.recalls import Recall, RecallState
from rightpack.store.engine.database import upsert
from rightpack.store.engine.text_search import is_among
from rightpack.store.tables.catalogue import products
from rightpack.store.tables.orders import recalls
from rightpack.store.tables.record import audit_entries, audit_subjects

LOT_CONFIRMED = "recall_lot_confirmed"
_MOST_IDS_IN_A_QUERY = 500


def recalls_of(connection: sa.Connection, product_ids: Collection[str]) -> dict[str, list[Recall]]:
    """The recalls of those products, by product id. It may hold other products too."""
    query = sa.select(recalls).order_by(recalls.c.id)
    if len(product_ids) <= _MOST_IDS_IN_A_QUERY:
        query = query.where(recalls.c.product_id.in_(product_ids))
    found = defaultdict(list)
    for row in connection.execute(query):
        found[row.product_id].append(_recall(row))
    return dict(found)


def list_recalls(connection: sa.Connection) -> list[Recall]:
    return [_recall(row) for row in connection.execute(sa.select(recalls).order_by(recalls.c.id))]


def product_names(connection: sa.Connection) -> dict[str, str]:
    """The name of each product that has a recall, by its id."""
    recalled = products.c.id.in_(sa.select(recalls.c.product_id))
    return {row.id: row.name for row in connection.execute(sa.select(products).where(recalled))}


def load_recall(connection: sa.Connection, recall_id: int) -> Recall:
    row = connection.execute(sa.select(recalls).filter_by(id=recall_id)).first() if 0 < recall_id < 2**31 else None
    if row is None:
        raise NotFoundError(f"there is no recall {recall_id}")
    return _recall(row)


def unclear_ids(connection: sa.Connection, stored: Collection[Recall]) -> set[int]:
    """The ids of the recalls whose lot is a range, a list or a word, and that no pharmacist has confirmed."""
    suspect = [each for each in stored if each.state is not RecallState.WITHDRAWN and not is_one_lot(each.lot)]
    if not suspect:
        return set()
    return {each.id for each in suspect} - _confirmed_ids(connection, {each.product_id for each in suspect})


def _confirmed_ids(connection: sa.Connection, product_ids: Collection[str]) -> set[int]:
    """Among those products' recalls, the ones whose lot a pharmacist has declared to be one lot, as it is printed."""
    about = audit_subjects.c
    query = (
        sa.select(audit_entries.c.details)
        .join(audit_subjects)
        .where(about.kind == "product", is_among(connection, about.value, product_ids))
        .where(audit_entries.c.action == LOT_CONFIRMED)
    )
    return {json.loads(details)["id"] for details in connection.scalars(query)}


def next_recall_id(connection: sa.Connection) -> int:
    return (connection.scalar(sa.select(sa.func.max(recalls.c.id))) or 0) + 1


def save_recall(connection: sa.Connection, recall: Recall) -> None:
    upsert(connection, recalls, asdict(recall))


def _recall(row: Any) -> Recall:
    return Recall(row.id, row.product_id, row.lot, row.reason, RecallState(row.state))
