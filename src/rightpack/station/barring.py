"""Turns notices into recalls on record: when they are imported, and when a product that they name first appears."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rightpack.domain.catalogue import Reference
from rightpack.domain.people import Person
from rightpack.exchange.lists.recall_list import RecallNotice, RecallRowReader
from rightpack.orders.lot_proposals import proposed_lots
from rightpack.orders.product_proposals import keys_of_product
from rightpack.orders.products import Products
from rightpack.orders.recalls import ALL_LOTS, LONGEST_LOT, Recall, RecallState, lot_key, lot_subjects
from rightpack.store.orders import recall_rows, recalls
from rightpack.store.record import audit

if TYPE_CHECKING:
    from sqlalchemy import Connection


def apply_kept_rows(connection: "Connection", references: Sequence[Reference], person: Person) -> None:
    """Bars or holds one product's lots, as the rows of earlier recall lists say. Each row is applied to it once."""
    if not references:
        return
    product_id, reader = references[0].product_id, RecallRowReader(Products(references, with_retired=True))
    for kept in recall_rows.rows_with(connection, keys_of_product(references)):
        if product_id not in kept.applied_to and (reading := reader.read(kept.row, kept.exact)).product_ids:
            bar(connection, reading.notices, person)
            hold(connection, reading.refusal.holds if reading.refusal else (), person)
            recall_rows.keep(connection, [replace(kept, applied_to=(product_id,))], {})


def bar(
    connection: "Connection", notices: Sequence[RecallNotice], person: Person, done: Collection[Recall] = ()
) -> dict[Recall, bool]:
    """Each notice's recall that is not among those done, and whether it was added or opened again."""
    stored = _stored(connection, notices)
    unclear, lots = recalls.unclear_ids(connection, stored), {(each.product_id, each.lot) for each in notices}
    # An unclear recall may yet be withdrawn, so it stands only for its very own text.
    known = {
        _subject(each): each
        for each in stored
        if each.state is not RecallState.WITHDRAWN and (each.id not in unclear or (each.product_id, each.lot) in lots)
    }
    barred: dict[Recall, bool] = {}
    for notice in notices:
        before = known.get(_subject(notice))
        if before and before.open:
            barred.setdefault(before, False)
            continue
        recall = replace(before, state=RecallState.OPEN) if before else _new(connection, notice)
        record_recall(connection, recall, person, notice.reason)
        known[_subject(notice)], barred[recall] = recall, True
    confirm_lots(connection, barred, person)
    return {recall: is_new for recall, is_new in barred.items() if recall not in done}


def hold(connection: "Connection", notices: Sequence[RecallNotice], person: Person) -> dict[RecallNotice, Recall]:
    """The unclear recall of each notice. One that a pharmacist has already settled is left out."""
    stored, held = _stored(connection, notices), {}
    unclear = recalls.unclear_ids(connection, stored)
    known = {(each.product_id, each.lot): each for each in stored}
    for notice in notices:
        before = known.get((notice.product_id, notice.lot))
        if before and before.id in unclear:
            held[notice] = before
        elif not (before and _is_settled(before, notice)):
            held[notice] = known[notice.product_id, notice.lot] = _new(connection, notice)
            unclear.add(held[notice].id)
            record_recall(connection, held[notice], person, notice.reason)
    return held


def _is_settled(before: Recall, notice: RecallNotice) -> bool:
    """Whether the earlier recall already deals with this notice.

    Words such as "various" may be those of a later notice, unless its reason too is the same.
    """
    is_same_notice = before.reason == notice.reason and (notice.reason or proposed_lots(notice.lot) != [ALL_LOTS])
    return before.state is not RecallState.WITHDRAWN or bool(is_same_notice)


def _stored(connection: "Connection", notices: Iterable[RecallNotice]) -> list[Recall]:
    product_ids = {notice.product_id for notice in notices}
    by_product = recalls.recalls_of(connection, product_ids)
    return [recall for product_id in product_ids for recall in by_product.get(product_id, ())]


def _new(connection: "Connection", notice: RecallNotice) -> Recall:
    return Recall(recalls.next_recall_id(connection), notice.product_id, notice.lot, notice.reason)


def record_recall(connection: "Connection", recall: Recall, person: Person, reason: str) -> None:
    recalls.save_recall(connection, recall)
    audit.append(connection, _event(recall, person, reason))


def confirm_lots(connection: "Connection", stored: Collection[Recall], person: Person) -> int:
    """Puts on record that each lot of an unusual form is one lot. Gives how many there were."""
    unclear = recalls.unclear_ids(connection, stored)
    for recall in sorted(stored, key=lambda each: each.id):
        if recall.id in unclear:
            audit.append(connection, replace(_event(recall, person, ""), action=recalls.LOT_CONFIRMED))
    return len(unclear)


def _subject(recall: Recall | RecallNotice) -> tuple[str, str]:
    return recall.product_id, ALL_LOTS if recall.lot == ALL_LOTS else lot_key(recall.lot)


def _event(recall: Recall, person: Person, reason: str) -> audit.Event:
    action = "recalled" if recall.open else f"recall_{recall.state}"
    lots = () if recall.lot == ALL_LOTS or len(recall.lot) > LONGEST_LOT else lot_subjects([recall.lot])
    return audit.Event(action, person, reason, None, [recall.product_id], lots, details=recall)
