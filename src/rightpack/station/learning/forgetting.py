"""Removing learnt views: by hand, and when the pack behind one no longer stands."""

from typing import TYPE_CHECKING

from rightpack.checking.check import Check, CheckedPack
from rightpack.domain.errors import NotFoundError
from rightpack.domain.people import Person, Role
from rightpack.store.catalogue.reading import read_product
from rightpack.store.record import learnt_views
from rightpack.store.store import Store

if TYPE_CHECKING:
    from sqlalchemy import Connection


def forget_view(store: Store, product_id: str, view_id: int, by: Person, reason: str = "") -> None:
    """Removes a learnt view. Its photo stays in the record."""
    by.require(Role.PHARMACIST, "remove a learnt view")
    with store.write() as connection:
        if not any(view.id == view_id for each in read_product(connection, product_id) for view in each.learnt_views):
            raise NotFoundError(f"{product_id} has no learnt view {view_id}")
        learnt_views.forget(connection, [view_id], by, reason)


def forget_corrected(connection: "Connection", order_id: str, before: Check, after: Check, by: Person) -> None:
    """Removes the views whose packs no longer stand. Call it with the step that leads from `before` to `after`."""
    learnt = learnt_views.packs_of_order(connection, order_id)
    if fallen := [view_id for view_id, number in learnt.items() if not stands(before.items.get(number), after)]:
        learnt_views.forget(connection, fallen, by, "its pack was taken out, undone or corrected")


def stands(earlier: CheckedPack | None, check: Check) -> bool:
    """Whether the check still holds that pack, undamaged, as what it was then taken for."""
    now = earlier and check.items.get(earlier.number)
    if earlier is None or now is None or now.taken_out or now.returned or now.damage:
        return False
    return now.identity is not None and now.identity == earlier.identity and not now.sighting.pack.differs
