"""What is to become of one reference, and of the others that show the same pack."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rightpack.domain.catalogue import Calibration, Kind, Reference
from rightpack.recognition.text.names import Name
from rightpack.station.catalogue.examine import PhotoJob
from rightpack.store.catalogue.changes import Draft, survey_sha256
from rightpack.store.catalogue.reading import Enrolled, StoredCatalogue
from rightpack.store.catalogue.standing import Approval


@dataclass(eq=False, slots=True)
class Step:
    draft: Draft
    before: Enrolled | None = None
    job: PhotoJob | None = None  # if its photo must be examined
    row: int | None = None  # of the list
    listed: bool = False

    @classmethod
    def keeping(cls, enrolled: Enrolled) -> "Step":
        return cls(draft_of(enrolled), enrolled)

    @property
    def has_photo(self) -> bool:
        return bool(self.job or self.draft.surveyed or (self.before and self.before.reference.photo_sha256))

    @property
    def kind(self) -> Kind | None:
        surveyed = self.draft.surveyed
        found = surveyed.survey.kind if surveyed else self.before.reference.kind if self.before else None
        return self.draft.listed_kind or found

    @property
    def level(self) -> tuple[Kind | None, str | None, int | None]:
        return self.kind, self.draft.gtin, self.draft.units_per_pack

    @property
    def changes_something(self) -> bool:
        if self.before is None or not self.before.reference.active:
            return True
        surveyed = self.draft.surveyed
        same_survey = surveyed is None or survey_sha256(surveyed.survey) == self.before.reference.survey_sha256
        return not same_survey or replace(self.draft, surveyed=None) != draft_of(self.before)

    def examine_again(
        self, catalogue: StoredCatalogue, name: str, calibration: Calibration | None, measure_anew: bool = False
    ) -> None:
        """Plans a new survey of the stored photo. An approval was of one medicine's name, and ends with that."""
        assert self.before
        reference = self.before.reference
        if reference.photo_sha256 is None:
            return
        survey, draft = catalogue.survey(reference.id), self.draft
        size_mm = None if measure_anew and calibration else survey.size_mm
        self.job = PhotoJob(
            catalogue.photo(reference.photo_sha256),
            f"the photo of reference {reference.id}",
            name,
            draft.listed_kind,
            calibration,
            self.before.marks,
            survey.marked_by or "",
            size_mm,
            draft.printed_name,
        )
        if draft.printed_name != reference.printed_name or not is_same_medicine(reference.product_name, name):
            self.draft = replace(draft, approval=None)

    def needs_new_survey(self, name: str) -> bool:
        """A survey depends on the names, which say what print to look for, and on the kind."""
        assert self.before
        reference = self.before.reference
        now = name, self.draft.printed_name, self.draft.listed_kind
        return now != (reference.product_name, reference.printed_name, self.before.listed_kind)

    def inherit(self, other: "Step") -> None:
        """Takes over the numbers of the same pack that it lacks."""
        ours, theirs = self.draft, other.draft
        self.draft = replace(
            ours,
            gtin=ours.gtin or theirs.gtin,
            codes=ours.codes or theirs.codes,
            units_per_pack=ours.units_per_pack or theirs.units_per_pack,
            unit=ours.unit or theirs.unit,
        )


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
        unit=reference.unit,
        from_list=enrolled.from_list,
        printed_name=reference.printed_name,
        approval=Approval(reference.approved_by, reference.contradicting_text) if reference.approved_by else None,
    )


def is_same_medicine(first_name: str, second_name: str) -> bool:
    return Name.parse(first_name).is_same_medicine(Name.parse(second_name))


def may_be_one_pack(steps: Sequence[Step]) -> bool:
    """No two of them give different kinds, GTINs or sizes."""
    return all(len(set(values) - {None}) <= 1 for values in zip(*(step.level for step in steps), strict=True))


def same_level(step: Step, others: Iterable[Step]) -> list[Step]:
    """The others that show the step's packaging level. One that might show another level as well is left out."""
    others = [other for other in others if other is not step]
    fellows = [other for other in others if may_be_one_pack([step, other])]
    if not may_be_one_pack([step, *fellows]):
        return [other for other in fellows if other.level == step.level]
    rivals = [other for other in others if other not in fellows]
    return [other for other in fellows if not any(may_be_one_pack([other, rival]) for rival in rivals)]


def newest_revision(references: Iterable[Reference]) -> int:
    return max((reference.revision for reference in references), default=0)
