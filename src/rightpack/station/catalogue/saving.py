"""Saving a change to one product, together with what follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from rightpack.domain.catalogue import Reference
from rightpack.domain.people import Person
from rightpack.station.catalogue.steps import Step, newest_revision
from rightpack.station.catalogue.waiting_orders import follow_correction
from rightpack.store.catalogue.changes import ProductChange, Retiring, apply_change
from rightpack.store.catalogue.reading import read_product
from rightpack.store.store import Store


@dataclass(frozen=True, slots=True)
class Saved:
    references: Sequence[Reference]  # all of the product's, as they now are
    of_step: dict[Step, Reference]
    order_ids: Sequence[str] = ()  # that followed a correction


class _RehearsedError(Exception):
    """Takes a dry run's transaction back."""


def save(
    store: Store,
    before: Sequence[Reference],
    product_id: str,
    name: str,
    steps: Sequence[Step],
    retiring: Sequence[Retiring] = (),
    *,
    action: str,
    by: Person,
    reason: str = "",
    dry_run: bool = False,
    controlled: bool | None = None,
) -> Saved:
    """`before` are the references on which the steps were planned. If nothing changes, nothing is recorded."""
    changing = [step for step in steps if step.changes_something]
    saved = Saved(before, {step: step.before.reference for step in steps if step.before})
    product_changes = any(each.product_name != name or controlled not in (None, each.controlled) for each in before)
    if not (changing or retiring or product_changes):
        return saved
    change = ProductChange(
        product_id, name, [step.draft for step in changing], retiring, newest_revision(before), controlled
    )
    try:
        with store.write() as connection:
            written = dict(zip(changing, apply_change(connection, change, action, by, reason), strict=True))
            after = read_product(connection, product_id)
            by_id = {reference.id: reference for reference in after}
            of_step = {step: by_id[reference.id] for step, reference in (saved.of_step | written).items()}
            saved = Saved(after, of_step, follow_correction(connection, before, after, by))
            if dry_run:
                raise _RehearsedError
    except _RehearsedError:
        pass
    return saved
