"""Retiring products and references, and restoring them."""

from collections.abc import Sequence

from rightpack.codes.numbers import listed_numbers
from rightpack.domain.catalogue import Calibration, Reference
from rightpack.domain.errors import ConflictError
from rightpack.domain.people import Person
from rightpack.station.catalogue.examine import Examiner, job_for_stored
from rightpack.station.catalogue.products import chosen, draft_to_change
from rightpack.station.catalogue.saving import save
from rightpack.store.catalogue.drafts import ProductDraft, ReferenceDraft
from rightpack.store.store import Store


def retirement_note(reference: Reference | ReferenceDraft) -> str:
    """How, by whom, when and why it was retired, worded to follow "it was"."""
    how = "retired as entered in error" if reference.in_error else "replaced" if reference.replaced else "retired"
    if not (retirement := reference.retirement):
        return how
    why = f" ({retirement.reason})" if retirement.reason else ""
    return f"{how} by {retirement.by} on {retirement.at.astimezone():%Y-%m-%d at %H:%M}{why}"


def retire(
    store: Store, product_id: str, reason: str, by: Person, reference_id: int | None = None, in_error: bool = False
) -> None:
    """Retires a product or one reference. One that is retired already can still be marked as entered in error."""
    product = draft_to_change(store, product_id, by)
    for each in chosen(product, reference_id):
        if each.active and in_error and reference_id is not None:
            retire_in_error(each, product, by, reason)
        elif each.active:
            each.retire(by.name, reason, in_error=in_error, of_product=reference_id is None)
        elif in_error and not each.in_error:
            each.retire(by.name, reason, in_error=True, replaced=each.replaced, of_product=_went_with_product(each))
    save(store, product, "product_retired" if reference_id is None else "reference_retired", by, reason)


def retire_in_error(draft: ReferenceDraft, product: ProductDraft, by: Person, reason: str) -> None:
    """Undoes what a wrong photo brought: the photo that it replaced comes back, and a barcode that it shows goes."""
    draft.retire(by.name, reason, in_error=True)
    bring_back_replaced(draft, product)
    size = draft.pack_size
    if draft.survey and not product.photos_of(size):
        shown = {code for code in size.all_codes if set(listed_numbers(code)).intersection(draft.survey.barcodes)}
        size.drop_codes(shown)


def bring_back_replaced(draft: ReferenceDraft, product: ProductDraft) -> None:
    for was, old in zip(product.before, product.references, strict=False):
        if old.id == draft.replaces_id and old.replaced and not (old.in_error or was.photo_erased):
            old.restore()


def restore(
    store: Store,
    product_id: str,
    reason: str,
    by: Person,
    reference_id: int | None,
    calibration: Calibration | None,
    examine: Examiner,
) -> None:
    """Brings back one reference, or those that the product last had in use. Their photos are judged again."""
    product = draft_to_change(store, product_id, by)
    meant = chosen(product, reference_id)
    if any(each.active for each in meant):
        raise ConflictError(f"{product.id if reference_id is None else 'that reference'} is not retired")
    restored = _last_in_use(meant)
    for each in restored:
        if each.in_error or reference_id is not None:  # it may have been retired for a wrong approval
            each.approval = None
        each.restore()
        if each.survey:
            each.take_photo(examine(job_for_stored(store, product, each, calibration)))
    for each in product.active:
        if each not in restored and each.replaces_id in {old.id for old in restored}:
            each.replaces_id = None
    save(store, product, "product_restored" if reference_id is None else "reference_restored", by, reason)


def _went_with_product(draft: ReferenceDraft) -> bool:
    return draft.retirement is not None and draft.retirement.of_product


def _last_in_use(retired: Sequence[ReferenceDraft]) -> list[ReferenceDraft]:
    """The references that a restored product gets back. One entered in error comes back only if there is no other."""
    sound = [each for each in retired if not each.in_error] or retired
    last = max(sound, key=lambda each: each.retirement.at.timestamp() if each.retirement else 0.0)
    return [each for each in sound if _went_with_product(each)] or [last]
