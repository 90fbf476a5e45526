"""Marks in the audit chain, by which a station can tell whether what it remembers of a check still holds."""

from dataclasses import dataclass

import sqlalchemy as sa

from rightpack.store.orders.orders import IS_ORDER_ENTRY
from rightpack.store.tables.record import audit_entries, audit_subjects, state

_entry, _about = audit_entries.c, audit_subjects.c
_OF_THE_ORDER = sa.exists().where(
    _about.sequence == _entry.sequence, _about.kind == "order", _about.value == sa.bindparam("order_id")
)
_CHANGES_FACTS = _entry.action.startswith("recall") | _entry.action.in_(("shelf_life_set", "damage", "return"))
_MARK_AND_CHANGES = (
    sa.select(_entry.sequence, _entry.hash)
    .where(_entry.sequence >= sa.bindparam("mark"))
    .where((_entry.sequence == sa.bindparam("mark")) | _CHANGES_FACTS | (IS_ORDER_ENTRY & _OF_THE_ORDER))
    .order_by(_entry.sequence)
    .limit(2)
)
_HEAD = sa.select(state.c.audit_length, state.c.audit_head)


@dataclass(frozen=True, slots=True)
class ChainMark:
    sequence: int
    hash: str


def present_mark(connection: sa.Connection) -> ChainMark:
    return ChainMark(*connection.execute(_HEAD).one())


def only_steps_since(connection: sa.Connection, mark: ChainMark, order_id: str) -> bool:
    """Whether the chain goes on from the mark, and has since changed neither that order nor a fact it is judged on.

    A mark that was taken in a transaction which then failed is not in the chain, and so gives False.
    """
    rows = connection.execute(_MARK_AND_CHANGES, {"mark": mark.sequence, "order_id": order_id})
    return [ChainMark(*row) for row in rows] == [mark]
