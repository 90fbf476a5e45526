"""Correcting a product: its names and numbers, its photos, and the marks on them."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rightpack.domain.catalogue import Area, Calibration, Reference, Standing
from rightpack.domain.errors import ConflictError, InputError
from rightpack.domain.people import Person, Role
from rightpack.station.catalogue.catalogue_list import listing
from rightpack.station.catalogue.examine import Examiner, PhotoJob
from rightpack.station.catalogue.products import chosen, enrolled_of
from rightpack.station.catalogue.replacement import as_replaced
from rightpack.station.catalogue.saving import Saved, save
from rightpack.station.catalogue.steps import Step, may_be_one_pack, same_level
from rightpack.store.catalogue.changes import Draft, Retiring
from rightpack.store.catalogue.standing import assess
from rightpack.store.store import Store

MAX_MARKS = 50


@dataclass(frozen=True, slots=True)
class Correction:
    """None leaves a field as it is. An empty text, an empty list or 0 erases it."""

    name: str | None = None
    printed_name: str | None = None
    gtin: str | None = None
    codes: Sequence[str] | None = None
    units_per_pack: int | None = None
    unit: str | None = None
    controlled: bool | None = None


class Editor:
    """One change to one product, which must be in use."""

    def __init__(
        self, store: Store, product_id: str, by: Person, calibration: Calibration | None, examine: Examiner
    ) -> None:
        by.require(Role.PHARMACIST, "change the catalogue")
        self._store, self._by, self._calibration, self._examine = store, by, calibration, examine
        self._known = enrolled_of(store, product_id)
        self._product_id, self._name = self._known[0].reference.product_id, self._known[0].reference.product_name
        self._steps = [Step.keeping(each) for each in self._known if each.reference.active]
        if not self._steps:
            raise ConflictError(f"{self._product_id} is retired: restore it first")

    def correct(self, correction: Correction, reference_id: int | None, reason: str) -> Saved:
        """The numbers are those of one packaging level. Where there are several, the reference says which."""
        checked = listing(
            self._product_id,
            self._name if correction.name is None else correction.name,
            None,
            gtin=correction.gtin,
            codes=correction.codes or (),
            units_per_pack=correction.units_per_pack or None,
            printed_name=correction.printed_name,
            unit=correction.unit,
        )
        self._name = checked.name
        if (correction.gtin, correction.codes, correction.units_per_pack, correction.unit) != (None,) * 4:
            level = self._level(reference_id)
            shown_codes = level[0].draft.codes
            for step in level:
                gtin, codes, units = step.draft.gtin, step.draft.codes, step.draft.units_per_pack
                keeps_codes = correction.codes is None or (reference_id is not None and codes != shown_codes)
                step.draft = replace(
                    step.draft,
                    gtin=gtin if correction.gtin is None else checked.gtin,
                    codes=codes if keeps_codes else checked.codes,
                    units_per_pack=units if correction.units_per_pack is None else checked.units_per_pack,
                    unit=step.draft.unit if correction.unit is None else checked.unit,
                )
        if correction.printed_name is not None:
            for step in self._steps if reference_id is None else [self._step(reference_id)]:
                step.draft = replace(step.draft, printed_name=checked.printed_name)
        for step in self._steps:
            if not (step.has_photo or step.draft.gtin or step.draft.codes):
                raise InputError(
                    f"reference {step.draft.id} has no photo, and would be left with no code: retire it instead"
                )
            if step.needs_new_survey(self._name):
                step.examine_again(self._store.catalogue, self._name, self._calibration)
        return self._save("product_edited", reason, controlled=correction.controlled)

    def replace_photo(self, reference_id: int | None, data: bytes, file_name: str, reason: str) -> Reference:
        """The new photo takes over the pack's numbers. One that is plainly no good does not replace one that works."""
        old = self._photo_step(reference_id)
        assert old.before
        was, file_sha256 = old.before.reference, hashlib.sha256(data).hexdigest()
        job = PhotoJob(data, file_name, self._name, old.kind, self._calibration, printed_name=was.printed_name)
        surveyed = self._examine(job)
        for each in self._steps:
            if each.before and each.before.reference.photo_sha256 == surveyed.photo.sha256:
                if each is old:
                    return was
                raise ConflictError(f"that photo is reference {each.draft.id} already")
        draft = Draft(None, surveyed, file_sha256, old.draft.listed_kind, printed_name=was.printed_name)
        (new := Step(draft)).inherit(old)
        found = assess(surveyed.survey, new.draft.gtin, new.draft.codes, None)
        if found.problem and found.standing is not Standing.UNSETTLED and not was.problem:
            raise ConflictError(
                f"reference {was.id} keeps its photo, since the new one would confirm nothing: {found.problem}"
            )
        self._steps = [new]
        return self._save("photo_replaced", reason, [as_replaced(old)]).of_step[new]

    def mark(self, reference_id: int, areas: Sequence[Area]) -> Reference:
        """The areas replace any earlier marks. With none, the areas found automatically apply again."""
        if len(areas) > MAX_MARKS:
            raise InputError(f"at most {MAX_MARKS} areas can be marked")
        if not all(math.isfinite(value) for area in areas for corner in area.corners for value in corner):
            raise InputError("a marked area's corners must be numbers")
        step = self._photo_step(reference_id)
        step.examine_again(self._store.catalogue, self._name, self._calibration)
        assert step.job
        step.job = replace(step.job, marks=tuple(areas), marked_by=self._by.name)
        return self._save("reference_marked").of_step[step]

    def _step(self, reference_id: int) -> Step:
        (enrolled,) = chosen(self._known, reference_id)
        if not enrolled.reference.active:
            raise ConflictError(f"reference {reference_id} is retired")
        return next(step for step in self._steps if step.before is enrolled)

    def _photo_step(self, reference_id: int | None) -> Step:
        steps = [
            step for step in (self._steps if reference_id is None else [self._step(reference_id)]) if step.has_photo
        ]
        if not steps:
            what = self._product_id if reference_id is None else f"reference {reference_id}"
            raise ConflictError(f"{what} was enrolled by code alone, and has no photo")
        if len(steps) > 1:
            raise InputError(f"{self._product_id} has several photos: choose one of the references {_ids(steps)}")
        return steps[0]

    def _level(self, reference_id: int | None) -> list[Step]:
        if reference_id is not None:
            step = self._step(reference_id)
            return [step, *same_level(step, self._steps)]
        if not may_be_one_pack(self._steps):
            raise InputError(
                f"{self._product_id} comes in several packs: choose one of the references {_ids(self._steps)}"
            )
        return self._steps

    def _save(
        self, action: str, reason: str = "", retiring: Sequence[Retiring] = (), controlled: bool | None = None
    ) -> Saved:
        for step in self._steps:
            if step.job:
                step.draft = replace(step.draft, surveyed=self._examine(step.job))
        before = [each.reference for each in self._known]
        return save(
            self._store,
            before,
            self._product_id,
            self._name,
            self._steps,
            retiring,
            action=action,
            by=self._by,
            reason=reason,
            controlled=controlled,
        )


def _ids(steps: Sequence[Step]) -> str:
    return ", ".join(str(step.draft.id) for step in steps)
