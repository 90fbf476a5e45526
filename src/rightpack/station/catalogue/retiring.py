"""Retiring products and references, and restoring them."""

from collections.abc import Sequence
from dataclasses import replace

from rightpack.domain.catalogue import Calibration, Reference
from rightpack.domain.errors import ConflictError
from rightpack.domain.people import Person, Role
from rightpack.station.catalogue.examine import Examiner
from rightpack.station.catalogue.products import chosen, enrolled_of
from rightpack.station.catalogue.saving import save
from rightpack.station.catalogue.steps import Step, same_level
from rightpack.store.catalogue.changes import Retiring
from rightpack.store.catalogue.reading import Enrolled
from rightpack.store.store import Store


def retirement_note(reference: Reference) -> str:
    """Who, when and why, to follow "it was"."""
    how = "retired as entered in error" if reference.in_error else "replaced" if reference.replaced else "retired"
    if not (retirement := reference.retirement):
        return how
    why = f" ({retirement.reason})" if retirement.reason else ""
    return f"{how} by {retirement.by} on {retirement.at.astimezone():%Y-%m-%d at %H:%M}{why}"


def retire(
    store: Store, product_id: str, reason: str, by: Person, only_reference: int | None = None, in_error: bool = False
) -> None:
    """Retiring what is retired changes nothing, but it can still be found to have been entered in error."""
    by.require(Role.PHARMACIST, "change the catalogue")
    known = enrolled_of(store, product_id)
    before, meant = [each.reference for each in known], [each.reference for each in chosen(known, only_reference)]
    retiring = [
        Retiring(each.id, in_error, each.replaced, only_reference is None if each.active else _went_with_product(each))
        for each in meant
        if each.active or (in_error and not each.in_error)
    ]
    steps = {each.reference.id: Step.keeping(each) for each in known if each.reference.active}
    if only_reference is None:
        steps = {}
    elif (gone := steps.pop(only_reference, None)) and gone.has_photo and not in_error:
        for heir in same_level(gone, steps.values()):  # the pack's numbers outlive its photo
            heir.inherit(gone)
    action = "product_retired" if only_reference is None else "reference_retired"
    first = before[0]
    save(
        store,
        before,
        first.product_id,
        first.product_name,
        list(steps.values()),
        retiring,
        action=action,
        by=by,
        reason=reason,
    )


def restore(
    store: Store,
    product_id: str,
    reason: str,
    by: Person,
    only_reference: int | None,
    calibration: Calibration | None,
    examine: Examiner,
) -> None:
    """A product gets back the references that it was retired with. Their photos are judged again."""
    by.require(Role.PHARMACIST, "change the catalogue")
    known = enrolled_of(store, product_id)
    before = [each.reference for each in known]
    meant = chosen(known, only_reference)
    if any(each.reference.active for each in meant):
        what = before[0].product_id if only_reference is None else f"reference {only_reference}"
        raise ConflictError(f"{what} is not retired")
    steps = [Step.keeping(each) for each in _last_retired(meant)]
    for step in steps:
        assert step.before
        reference = step.before.reference
        # The product may have been renamed since, and an approval of a mistake was a mistake too.
        if reference.in_error or only_reference is not None:
            step.draft = replace(step.draft, approval=None)
        step.examine_again(store.catalogue, reference.product_name, calibration)
        if step.job:
            step.draft = replace(step.draft, surveyed=examine(step.job))
    action = "product_restored" if only_reference is None else "reference_restored"
    save(store, before, before[0].product_id, before[0].product_name, steps, action=action, by=by, reason=reason)


def _went_with_product(reference: Reference) -> bool:
    return reference.retirement is not None and reference.retirement.of_product


def _last_retired(retired: Sequence[Enrolled]) -> list[Enrolled]:
    def order(each: Enrolled) -> tuple[float, bool]:
        retirement = each.reference.retirement
        return retirement.at.timestamp() if retirement else 0.0, _went_with_product(each.reference)

    last = max(map(order, retired))
    return [each for each in retired if order(each) == last]
