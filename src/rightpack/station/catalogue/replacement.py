"""Which references of an earlier list give way to a product's new rows."""

from rightpack.station.catalogue.catalogue_list import RowFault
from rightpack.station.catalogue.enrol_plan import Plan
from rightpack.station.catalogue.steps import Step, may_be_one_pack
from rightpack.store.catalogue.changes import Draft, Retiring
from rightpack.store.catalogue.standing import assess


def replace_unlisted(plan: Plan) -> list[Retiring]:
    """A photo gives way only to a new photo of the same pack, and a code only to a new code. Needs examined photos."""
    unlisted = [step for step in plan.steps if step.before and step.draft.from_list and not step.listed]
    retiring: dict[Step, Retiring] = {}
    for new in [step for step in plan.steps if not step.before]:
        pack = Step(Draft(listed_kind=new.kind, units_per_pack=new.draft.units_per_pack))
        older = [step for step in unlisted if step.has_photo == new.has_photo and may_be_one_pack([pack, step])]
        older = [step for step in older if step.draft.gtin == new.draft.gtin and new.draft.gtin] or older
        if not may_be_one_pack(older):
            continue
        for old in older:
            assert old.before
            if new.has_photo and may_be_one_pack([new, old]):
                new.inherit(old)
            if problem_of(new) and not old.before.reference.problem:
                cause = f"reference {old.draft.id} stays in use, since the photo that would replace it confirms nothing"
                plan.warnings.append(RowFault(new.row, plan.product_id, cause, old.draft.id))
            else:
                retiring[old] = as_replaced(old)
    plan.steps = [step for step in plan.steps if step not in retiring]
    return list(retiring.values())


def as_replaced(step: Step) -> Retiring:
    """A photo that was never shown to be of this product may be another's, and must not stand in that one's way."""
    assert step.before
    return Retiring(step.before.reference.id, in_error=step.before.reference.awaits_approval, replaced=True)


def problem_of(new: Step) -> str | None:
    draft = new.draft
    return assess(draft.surveyed.survey, draft.gtin, draft.codes, None).problem if draft.surveyed else None
