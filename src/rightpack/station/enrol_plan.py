"""Comparing a product's rows with what is enrolled, to find the least that must be done."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from rightpack.domain.catalogue import Calibration, Reference
from rightpack.domain.errors import InputError
from rightpack.imaging.clean import clean_photo
from rightpack.imaging.read import read_image_file
from rightpack.station.catalogue_list import Listing, RowFault
from rightpack.station.examine import PhotoJob
from rightpack.store.catalogue import Enrolled, StoredCatalogue
from rightpack.store.catalogue_changes import Draft


class Change(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    RESTORED = "restored"  # it had been retired
    UNCHANGED = "unchanged"


@dataclass(frozen=True, slots=True)
class Step:
    """What is to become of one reference."""

    change: Change
    draft: Draft
    before: Reference | None
    job: PhotoJob | None = None  # if its photo must be examined
    row: int | None = None


@dataclass(slots=True)
class Plan:
    product_id: str
    name: str
    based_on: int
    listed: list[Step] = field(default_factory=list)
    unlisted: list[Step] = field(default_factory=list)  # the product's other active references
    faults: list[RowFault] = field(default_factory=list)


def draft_of(enrolled: Enrolled) -> Draft:
    """The draft that would change nothing."""
    reference = enrolled.reference
    return Draft(
        id=reference.id,
        file_sha256=enrolled.file_sha256,
        listed_kind=enrolled.listed_kind,
        gtin=reference.gtin,
        codes=reference.codes,
        units_per_pack=reference.units_per_pack,
        from_list=enrolled.from_list,
    )


@dataclass(frozen=True, slots=True)
class Planner:
    catalogue: StoredCatalogue
    calibration: Calibration | None
    resurvey: bool = False

    def plan(self, listings: Sequence[Listing]) -> Plan:
        product_id, name = listings[0].product_id, listings[0].name
        known = sorted(self.catalogue.enrolled(product_id), key=lambda each: not each.reference.active)
        plan = Plan(product_id, name, max((each.reference.revision for each in known), default=0))
        for listed in listings:
            try:
                step = self._listed_step(listed, name, known)
                if not _repeats(step, plan.listed):
                    plan.listed.append(step)
            except InputError as error:
                plan.faults.append(RowFault(listed.row, product_id, str(error)))
        taken = {step.draft.id for step in plan.listed}
        others = [each for each in known if each.reference.active and each.reference.id not in taken]
        plan.unlisted = [self._step(draft_of(each), name, each) for each in others]
        return plan

    def _listed_step(self, listed: Listing, name: str, known: Sequence[Enrolled]) -> Step:
        draft = Draft(
            listed_kind=listed.kind,
            gtin=listed.gtin,
            codes=listed.codes,
            units_per_pack=listed.units_per_pack,
            from_list=listed.row is not None,
        )
        if listed.image is None:
            match = next((each for each in known if _identity(draft_of(each)) == _identity(draft)), None)
            return replace(self._step(draft, name, match), row=listed.row)
        data = read_image_file(listed.image) if isinstance(listed.image, Path) else listed.image
        file_name = str(listed.image) if isinstance(listed.image, Path) else "the photo"
        draft = replace(draft, file_sha256=hashlib.sha256(data).hexdigest())
        match = next((each for each in known if each.file_sha256 == draft.file_sha256), None)
        if known and not match:  # perhaps only the file's metadata has changed
            photo_sha256 = clean_photo(data, file_name).sha256
            match = next((each for each in known if each.reference.photo_sha256 == photo_sha256), None)
        return replace(self._step(draft, name, match, data, file_name), row=listed.row)

    def _step(
        self, draft: Draft, name: str, match: Enrolled | None, data: bytes | None = None, file_name: str = "the photo"
    ) -> Step:
        if match is None:
            job = None if data is None else PhotoJob(data, file_name, name, draft.listed_kind, self.calibration)
            return Step(Change.ADDED, draft, None, job)
        before = match.reference
        draft = replace(draft, id=before.id, file_sha256=match.file_sha256, from_list=match.from_list)
        # A survey depends on the name, which says what print to look for, and on the kind.
        stale = before.product_name != name or match.listed_kind != draft.listed_kind or not before.active
        job = None
        if before.photo_sha256 and (stale or self.resurvey):
            survey = self.catalogue.survey(before.id)
            data = data or self.catalogue.photo(before.photo_sha256)
            job = PhotoJob(data, file_name, name, draft.listed_kind, self.calibration, match.marks)
            size_mm = None if self.resurvey and self.calibration else survey.size_mm
            job = replace(job, marked_by=survey.marked_by or "", size_mm=size_mm)
        if not before.active:
            return Step(Change.RESTORED, draft, before, job)
        return Step(Change.UPDATED if stale or draft != draft_of(match) else Change.UNCHANGED, draft, before, job)


def _identity(draft: Draft) -> object:
    """What makes two rows the same reference: the photo or, without one, the codes."""
    return draft.file_sha256 or (draft.listed_kind, draft.gtin, draft.codes)


def _repeats(step: Step, earlier: Sequence[Step]) -> bool:
    twin = next((other for other in earlier if _identity(other.draft) == _identity(step.draft)), None)
    if twin and twin.draft != step.draft:
        raise InputError(f"it repeats row {twin.row}, but with another kind, gtin, codes or units_per_pack")
    return twin is not None
