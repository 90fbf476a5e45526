"""A pharmacist's word on a photo: that it is of its product, and what its face shows, or that it is not."""

from collections.abc import Collection

from rightpack.domain.catalogue import Fact, Reference
from rightpack.domain.errors import ConflictError, InputError
from rightpack.domain.people import Person
from rightpack.station.catalogue.contradictions import contradictions
from rightpack.station.catalogue.products import changed_meanwhile, chosen_in_use, draft_to_change, the_only
from rightpack.station.catalogue.retiring import bring_back_replaced, retire_in_error
from rightpack.station.catalogue.saving import save
from rightpack.station.catalogue.standing import facts_to_ask
from rightpack.store.catalogue.drafts import Approval, ProductDraft, ReferenceDraft
from rightpack.store.store import Store


def approve(
    store: Store,
    product_id: str,
    reason: str,
    by: Person,
    reference_id: int | None = None,
    overrule: str | None = None,
    shows: Collection[Fact] | None = None,
    revision: int | None = None,
) -> list[Reference]:
    """Approves the waiting photos and gives them. One that contradicts, or has `shows`, is approved by itself.

    A contradiction is overruled only by repeating the photo's text, which shows that it was seen. `shows` says what
    the face shows beyond what was read, and may also be given for a photo that no longer waits. `revision` is the
    reference's as it was shown, so that nobody vouches for a name that has changed since.
    """
    product, meant = _meant(store, product_id, reason, by, reference_id, revision)
    waiting = [each for each in meant if each.awaits_approval]
    if not waiting and shows is not None:
        waiting = [each for each in meant if each.assessment.standing]
    if not waiting:
        if poor := next((each.assessment.problem for each in meant if each.assessment.problem), None):
            raise ConflictError(f"it needs a better photo, and no approval mends that: {poor}")
        return []
    if overrule is None and shows is None:
        waiting = [each for each in waiting if not each.assessment.contradicting_text] or waiting
    if shows is not None or any(each.assessment.contradicting_text for each in waiting):
        waiting = [the_only(waiting, f"each photo of {product.id} is approved by itself, once you have looked at it")]
    for photo in waiting:
        if photo.awaits_approval:
            _refuse_unseen_contradiction(photo, product, overrule)
        if shows is None and (unknown := facts_to_ask(photo, product)) and _has_other_faces(store, product, photo):
            raise InputError(
                f"the {Fact.in_words(unknown)} could be read on no photo of {product.id}: say which of name, "
                "strength and count each face shows (with --reference and --shows, on the command line)"
            )
        overruled = tuple(each.text for each in contradictions(photo, product))
        answer = None if shows is None else tuple(sorted(set(map(Fact, shows))))
        photo.approval = Approval(by.name, overruled, photo.pack_size.units_per_pack, answer)
    saved = save(store, product, "contradiction_overruled" if overruled else "reference_approved", by, reason)
    return [saved.of(photo) for photo in waiting]


def withdraw_approval(
    store: Store, product_id: str, reason: str, by: Person, reference_id: int | None = None
) -> Reference:
    """The photo waits again, and the one that it had replaced comes back."""
    product, meant = _meant(store, product_id, reason, by, reference_id)
    approved = [each for each in meant if each.approval]
    if not approved:
        raise ConflictError("there is no approval to withdraw")
    photo = the_only(approved, f"several photos of {product.id} are approved")
    photo.approval = None
    bring_back_replaced(photo, product)
    return save(store, product, "approval_withdrawn", by, reason).of(photo)


def reject(
    store: Store, product_id: str, reason: str, by: Person, reference_id: int | None = None, revision: int | None = None
) -> Reference:
    """Retires a waiting photo as entered in error. The pack size stays in use by its codes."""
    product, meant = _meant(store, product_id, reason, by, reference_id, revision)
    waiting = [each for each in meant if each.assessment.problem]
    if not waiting:
        raise ConflictError("no photo waits for approval: retire the one that is wrong")
    photo = the_only(waiting, f"several photos of {product.id} wait")
    retire_in_error(photo, product, by, reason)
    if photo.pack_size.all_codes and photo.pack_size not in product.pack_sizes:
        product.references.append(ReferenceDraft(photo.pack_size, printed_name=photo.printed_name))
    return save(store, product, "reference_rejected", by, reason).of(photo)


def _meant(
    store: Store, product_id: str, reason: str, by: Person, reference_id: int | None, revision: int | None = None
) -> tuple[ProductDraft, list[ReferenceDraft]]:
    product = draft_to_change(store, product_id, by)
    if not reason.strip():
        raise InputError("a decision on a photo needs a reason")
    meant = chosen_in_use(product, reference_id)
    if any(each.id == reference_id and revision not in (None, each.revision) for each in product.before):
        raise changed_meanwhile(product)
    return product, meant


def _has_other_faces(store: Store, product: ProductDraft, photo: ReferenceDraft) -> bool:
    """Whether any other photo of the product shows another face, and is not just a further view of this one."""
    from rightpack.recognition.compare.reference_views import show_one_face  # slow to import
    from rightpack.recognition.match.shortlist.shelf import Shelf

    others = [each for each in product.before if each.photo_sha256 and not (each.in_error or each.replaced)]
    if any(each.photo_erased for each in others):
        return True
    shelf = Shelf(store.catalogue, store.cache_dir)
    faces = {each.id: shelf.read_face(each) for each in others}
    return not all(show_one_face(faces[photo.id or 0], other) for other in faces.values())


def _refuse_unseen_contradiction(photo: ReferenceDraft, product: ProductDraft, overrule: str | None) -> None:
    text = photo.assessment.contradicting_text
    if text and (overrule or "").casefold().split() != text.casefold().split():
        raise ConflictError(
            f'it is enrolled as "{product.name}", and its photo shows "{text}". Correct the product or reject the '
            "photo. If both are right all the same, overrule this by repeating the photo's text"
        )
