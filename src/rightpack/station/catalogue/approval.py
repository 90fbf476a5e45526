"""A pharmacist's word that a photo shows what its product's name says."""

from dataclasses import replace

from rightpack.domain.catalogue import Reference
from rightpack.domain.errors import ConflictError, InputError
from rightpack.domain.people import Person, Role
from rightpack.station.catalogue.products import chosen, enrolled_of
from rightpack.station.catalogue.saving import save
from rightpack.station.catalogue.steps import Step
from rightpack.store.catalogue.standing import Approval
from rightpack.store.store import Store


def approve(
    store: Store,
    product_id: str,
    reason: str,
    by: Person,
    only_reference: int | None = None,
    overrule: str | None = None,
    revision: int | None = None,
) -> list[Reference]:
    """Gives the references that it approved: all that wait, or none.

    A contradiction is overruled only by repeating the photo's text, which shows that it was seen. `revision` is the
    reference's as it was shown, so that nobody vouches for a name that has changed since.
    """
    by.require(Role.PHARMACIST, "approve a reference")
    if not reason.strip():
        raise InputError("an approval needs a reason")
    known = enrolled_of(store, product_id)
    meant = [each for each in chosen(known, only_reference) if each.reference.active]
    if not meant:
        raise ConflictError(f"{product_id if only_reference is None else f'reference {only_reference}'} is retired")
    steps = []
    for each in meant:
        reference = each.reference
        if revision not in (None, reference.revision):
            raise ConflictError(f"someone else changed {reference.product_id} meanwhile: look at it again")
        if reference.awaits_approval:
            _refuse_unseen_contradiction(reference, overrule)
            steps.append(step := Step.keeping(each))
            step.draft = replace(step.draft, approval=Approval(by.name, reference.contradicting_text))
    if not steps and (poor := next((each.reference for each in meant if each.reference.problem), None)):
        raise ConflictError(f"reference {poor.id} needs a better photo, and no approval mends that: {poor.problem}")
    before = [each.reference for each in known]
    overrules = any(step.draft.approval and step.draft.approval.overruled_text for step in steps)
    action = "contradiction_overruled" if overrules else "reference_approved"
    saved = save(
        store, before, before[0].product_id, before[0].product_name, steps, action=action, by=by, reason=reason
    )
    return list(saved.of_step.values())


def _refuse_unseen_contradiction(reference: Reference, overrule: str | None) -> None:
    text = reference.contradicting_text
    if text and (overrule or "").casefold().split() != text.casefold().split():
        raise ConflictError(
            f'reference {reference.id} is enrolled as "{reference.product_name}", and its photo shows "{text}". '
            "Correct the name or replace the photo. If they are one product all the same, overrule this by repeating "
            "the photo's text"
        )
