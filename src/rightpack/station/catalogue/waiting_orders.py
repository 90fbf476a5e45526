"""Orders that are not yet begun follow a correction of the catalogue."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rightpack.domain.catalogue import Reference
from rightpack.domain.people import Person
from rightpack.orders.model import Level, Line
from rightpack.orders.products import Products
from rightpack.store.orders import orders
from rightpack.store.record import audit

if TYPE_CHECKING:
    from sqlalchemy import Connection


def follow_correction(
    connection: "Connection", before: Sequence[Reference], after: Sequence[Reference], by: Person
) -> list[str]:
    """Gives the ids of the orders that changed. A check that is begun keeps the order that it was begun with."""
    if not any(each.active for each in before) or not any(each.active for each in after):
        return []
    product_id, names = before[0].product_id, (before[0].product_name, after[0].product_name)
    levels = _corrected_levels(before, after)
    if not levels and names[0] == names[1]:
        return []
    changed = []
    for order in orders.waiting_orders(connection, product_id):
        lines = tuple(_corrected(line, product_id, levels, *names) for line in order.lines)
        if lines != order.lines:
            order = replace(order, lines=lines)
            orders.save_order(connection, order)
            reason = f"the catalogue's {product_id} was corrected"
            audit.append(
                connection, audit.Event("order_changed", by, reason, order.order_id, [product_id], details=order)
            )
            changed.append(order.order_id)
    return changed


def _corrected_levels(before: Sequence[Reference], after: Sequence[Reference]) -> dict[Level, Level]:
    """For each packaging level that is gone, the one that its pack size now is."""
    was, now = Products(before), Products(after)
    size_ids = {each.id: each.pack_size_id for each in after}
    successors: dict[Level, set[Level]] = {}
    for old in (each for each in before if each.active):
        heirs = [each for each in after if each.active and each.pack_size_id == size_ids[old.id]]
        successors.setdefault(was.level_of(old), set()).update(map(now.level_of, heirs))
    present = now.levels(each for each in after if each.active)
    return {old: new.pop() for old, new in successors.items() if old not in present and len(new) == 1}


def _corrected(line: Line, product_id: str, levels: Mapping[Level, Level], old_name: str, new_name: str) -> Line:
    choices = tuple(
        replace(each, level=levels[each.level])
        if each.product_id == product_id and each.level and each.level in levels
        else each
        for each in line.choices
    )
    is_named = line.choices[0].product_id == product_id and line.name.startswith(old_name)
    return replace(line, choices=choices, name=new_name + line.name.removeprefix(old_name) if is_named else line.name)
