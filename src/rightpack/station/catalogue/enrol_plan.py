"""Comparing a product's rows with what is enrolled. A row changes only what it says."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from rightpack.domain.catalogue import Calibration, Reference
from rightpack.domain.errors import InputError
from rightpack.imaging.clean import clean_photo
from rightpack.imaging.read import read_image_file
from rightpack.station.catalogue.catalogue_list import Listing, RowFault
from rightpack.station.catalogue.examine import PhotoJob
from rightpack.station.catalogue.retiring import retirement_note
from rightpack.station.catalogue.steps import Step, is_same_medicine, may_be_one_pack, same_level
from rightpack.store.catalogue.changes import Draft
from rightpack.store.catalogue.reading import Enrolled, StoredCatalogue


@dataclass(slots=True)
class Plan:
    product_id: str
    name: str
    known: Sequence[Enrolled]  # retired ones included
    controlled: bool | None = None  # None leaves it as it is
    steps: list[Step] = field(default_factory=list)  # one for each reference that is in use, or new
    refused: list[RowFault] = field(default_factory=list)
    held: list[RowFault] = field(default_factory=list)
    warnings: list[RowFault] = field(default_factory=list)

    @property
    def before(self) -> list[Reference]:
        return [each.reference for each in self.known]


class _RetiredError(InputError):
    """The row gives a reference that has been retired."""


@dataclass(frozen=True)
class Planner:
    catalogue: StoredCatalogue
    calibration: Calibration | None
    resurvey: bool = False
    keep_unlisted: bool = False

    def plan(self, listings: Sequence[Listing]) -> Plan:
        product_id, name = listings[0].product_id, listings[0].name
        plan = Plan(product_id, name, self.catalogue.enrolled(product_id), listings[0].controlled)
        for cause, rows in ((self._why_left_out(plan, listings[0]), plan.warnings), (self._why_held(plan), plan.held)):
            if cause:
                rows += [RowFault(each.row, product_id, cause) for each in listings]
                return plan
        plan.steps = [Step.keeping(each) for each in plan.known if each.reference.active]
        as_enrolled = {replace(step): step for step in plan.steps}
        said: dict[Step, Listing] = {}
        for listed in sorted(listings, key=lambda each: each.image is None):
            try:
                for step in self._steps_for(listed, plan, is_only_row=len(listings) == 1):
                    _apply(listed, step, said)
            except _RetiredError as error:
                plan.warnings.append(RowFault(listed.row, product_id, str(error)))
            except InputError as error:
                plan.refused.append(RowFault(listed.row, product_id, str(error)))
        for earlier, step in as_enrolled.items():
            if step in said and (step.level, step.draft.unit) != (earlier.level, earlier.draft.unit):
                for fellow in map(as_enrolled.__getitem__, same_level(earlier, as_enrolled)):
                    _follow(fellow, step, said.get(fellow))
        for step in plan.steps if said else ():
            if step.before and (self.resurvey or step.needs_new_survey(name)):
                step.examine_again(self.catalogue, name, self.calibration, self.resurvey)
        return plan

    def _why_left_out(self, plan: Plan, listed: Listing) -> str:
        """A person may start again where only photos were retired, or all was a mistake. A list may not."""
        if not plan.known or any(each.active for each in plan.before):
            return ""
        last = max(plan.before, key=lambda each: each.revision)
        withdrawn = any(each.retirement and each.retirement.of_product and not each.in_error for each in plan.before)
        if listed.row is None and not withdrawn:
            return ""
        return f"the product was {retirement_note(last)}, and stays so until it is restored"

    def _why_held(self, plan: Plan) -> str:
        if not plan.known:
            for product_id, name in self._ids_with_zeros.get(plan.product_id, ()):
                if is_same_medicine(name, plan.name):
                    return f"this looks like {product_id} without its leading zeros: format the column as text"
            return ""
        name = plan.before[0].product_name
        if is_same_medicine(name, plan.name) or all(each.in_error for each in plan.before):
            return ""
        return (
            f"{plan.product_id} is enrolled as {name!r}, and {plan.name!r} may be another medicine or strength. "
            "Give a new product its own id, or edit this one's name if it was wrong"
        )

    @cached_property
    def _ids_with_zeros(self) -> dict[str, list[tuple[str, str]]]:
        found: dict[str, list[tuple[str, str]]] = {}
        for product_id, name in self.catalogue.names(id_prefix="0"):
            found.setdefault(product_id.lstrip("0"), []).append((product_id, name))
        return found

    def _steps_for(self, listed: Listing, plan: Plan, is_only_row: bool) -> list[Step]:
        if listed.image is not None:
            return [self._photo_step(listed, listed.image, plan)]
        if listed.gtin or listed.codes:
            return self._coded_steps(listed, plan, is_only_row)
        if not plan.steps:
            raise InputError("image is empty, and there is no gtin or code to know the product by")
        steps = [step for step in plan.steps if listed.kind is None or step.kind in (None, listed.kind)]
        if (listed.units_per_pack or listed.unit) and not may_be_one_pack(steps):
            steps = [step for step in steps if step.draft.units_per_pack == listed.units_per_pack]
        if not steps:
            raise InputError("it is not clear which of the product's packs this row is about: give its image or gtin")
        return steps

    def _photo_step(self, listed: Listing, image: Path | bytes, plan: Plan) -> Step:
        data, file_name = (read_image_file(image), str(image)) if isinstance(image, Path) else (image, "the photo")
        file_sha256 = hashlib.sha256(data).hexdigest()
        if step := next((each for each in plan.steps if each.draft.file_sha256 == file_sha256), None):
            return step
        matches = [each for each in plan.known if each.file_sha256 == file_sha256]
        if plan.known and not matches:  # perhaps only the file's metadata has changed
            photo_sha256 = clean_photo(data, file_name).sha256
            matches = [each for each in plan.known if each.reference.photo_sha256 == photo_sha256]
        if step := next((each for each in plan.steps if each.before in matches), None):
            return step
        _refuse_retired(matches, listed)
        printed_names = {step.draft.printed_name for step in plan.steps if step.before}
        printed_name = printed_names.pop() if len(printed_names) == 1 else None  # what all its other packs go by
        draft = Draft(file_sha256=file_sha256, from_list=listed.row is not None, printed_name=printed_name)
        plan.steps.append(Step(draft, job=PhotoJob(data, file_name, plan.name, listed.kind, self.calibration)))
        return plan.steps[-1]

    def _coded_steps(self, listed: Listing, plan: Plan, is_only_row: bool) -> list[Step]:
        """The references that have the row's code, or whose GTIN it corrects; else a new one by code alone."""
        said = Step(Draft(listed_kind=listed.kind, units_per_pack=listed.units_per_pack))
        if steps := [
            step
            for step in plan.steps
            if _has_code(step.draft, listed) and listed.kind in (None, step.kind or listed.kind)
        ]:
            return steps
        retired = [each for each in plan.known if not each.reference.photo_sha256 and not each.reference.active]
        _refuse_retired([each for each in retired if _has_code(each.reference, listed)], listed)
        numbered = [step for step in plan.steps if step.draft.gtin and may_be_one_pack([said, step])]
        if listed.gtin and is_only_row and not self.keep_unlisted and numbered and may_be_one_pack(numbered):
            return numbered
        plan.steps.append(Step(Draft(from_list=listed.row is not None)))
        return plan.steps[-1:]


def _has_code(known: Draft | Reference, listed: Listing) -> bool:
    if known.gtin and listed.gtin:
        return known.gtin == listed.gtin
    return bool({code.lstrip("0") for code in known.codes}.intersection(code.lstrip("0") for code in listed.codes))


def _refuse_retired(matches: Sequence[Enrolled], listed: Listing) -> None:
    """A person who enrols it again means to. A list may only have been left as it was."""
    if matches and listed.row is not None:
        reference = matches[-1].reference
        note = retirement_note(reference)
        raise _RetiredError(f"this is reference {reference.id}, which was {note}, and stays so until it is restored")


def _apply(listed: Listing, step: Step, said: dict[Step, Listing]) -> None:
    draft = step.draft
    codes = _with_known_zeros(listed.codes, draft.codes)
    earlier = said.get(step)
    if earlier and listed.image is None:  # a further row about the same pack
        codes = tuple(dict.fromkeys(draft.codes + codes))
    corrects_kind = (listed.image is not None or not step.has_photo) and listed.kind not in (None, step.kind)
    changed = replace(
        draft,
        listed_kind=listed.kind if corrects_kind else draft.listed_kind,
        gtin=listed.gtin or draft.gtin,
        codes=codes or draft.codes,
        units_per_pack=listed.units_per_pack or draft.units_per_pack,
        unit=listed.unit or draft.unit,
        printed_name=listed.printed_name or draft.printed_name,
    )
    if earlier and _disagree(earlier, listed):
        raise InputError(
            f"it repeats row {earlier.row}, but with another kind, gtin, codes, units_per_pack, unit or printed_name"
        )
    step.draft, step.listed, step.row = changed, True, step.row or listed.row
    if step.job and not step.before:
        step.job = replace(step.job, kind=changed.listed_kind, printed_name=changed.printed_name)
    said.setdefault(step, listed)


def _with_known_zeros(listed: Sequence[str], known: Sequence[str]) -> tuple[str, ...]:
    """A code that is enrolled with its leading zeros keeps them."""
    digits = {code.lstrip("0") for code in listed}
    kept = [code for code in known if code.lstrip("0") in digits]
    kept_digits = {code.lstrip("0") for code in kept}
    return tuple(dict.fromkeys(kept + [code for code in listed if code not in kept_digits]))


def _disagree(first: Listing, second: Listing) -> bool:
    facts = [
        (each.kind, each.gtin, each.units_per_pack, each.unit, each.printed_name, each.codes)
        for each in (first, second)
    ]
    if second.image is not None:
        return facts[0] != facts[1]
    return any(ours and theirs and ours != theirs for ours, theirs in zip(facts[0][:-1], facts[1][:-1], strict=True))


def _follow(step: Step, corrected: Step, own_row: Listing | None) -> None:
    """A GTIN and a size belong to the pack, so a correction reaches all its photos."""
    assert corrected.before
    was, now = corrected.before.reference, corrected.draft
    if was.gtin and step.draft.gtin == was.gtin and not (own_row and own_row.gtin):
        step.draft = replace(step.draft, gtin=now.gtin)
    if (
        was.units_per_pack
        and step.draft.units_per_pack == was.units_per_pack
        and not (own_row and own_row.units_per_pack)
    ):
        step.draft = replace(step.draft, units_per_pack=now.units_per_pack)
    if step.draft.unit == was.unit and not (own_row and own_row.unit):
        step.draft = replace(step.draft, unit=now.unit)
