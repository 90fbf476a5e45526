"""A product as it is stored, in a form that can be changed in memory and then saved."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from rightpack.domain.catalogue import Area, Fact, Kind, Reference, Retirement, Standing, Survey
from rightpack.domain.picture import Quad
from rightpack.imaging.clean import CleanPhoto
from rightpack.store.catalogue.reading import read_product, split
from rightpack.store.engine.serialise import as_json, from_json
from rightpack.store.tables.catalogue import pack_sizes, references, surveys

_PACK_SIZES = sa.select(pack_sizes).where(pack_sizes.c.product_id == sa.bindparam("product_id"))
_REFERENCES = (
    sa.select(references, surveys.c.json.label("survey_json"))
    .outerjoin(surveys)
    .where(references.c.product_id == sa.bindparam("product_id"))
    .order_by(references.c.id)
)


@dataclass(frozen=True, slots=True)
class SurveyedPhoto:
    photo: CleanPhoto
    survey: Survey
    marks: tuple[Area, ...] = ()
    features: tuple[str, bytes] | None = None  # key and data


@dataclass(frozen=True, slots=True)
class Approval:
    """A pharmacist's word that a photo is of its product."""

    by: str
    overruled: tuple[str, ...] = ()  # the contradicting texts that were shown
    units_per_pack: int | None = None  # at that time: a count was overruled for this number only
    shows: tuple[Fact, ...] | None = None  # what the face shows beyond what was read; None if that was not asked


@dataclass(frozen=True, slots=True)
class PhotoAssessment:
    """Whether and what a photo confirms. These are the fields of a Reference that have the same names."""

    problem: str | None = None
    standing: Standing | None = None
    contradicting_text: str | None = None
    approved_by: str | None = None
    lacks: frozenset[Fact] = frozenset()


@dataclass(eq=False, slots=True)
class PackSize:
    """One size in which a product is packed, such as its carton of 28 or its sheet of 14."""

    kind: Kind | None = None
    gtin: str | None = None
    codes: tuple[str, ...] = ()
    added_codes: tuple[str, ...] = ()  # given one at a time, as at the counter. No list and no new GTIN removes them.
    units_per_pack: int | None = None
    unit: str | None = None
    count_disputed: bool = False
    id: int | None = None  # None until it is saved
    stored: dict[str, object] | None = None  # its row when it was loaded

    @property
    def all_codes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.gtin, *self.codes, *self.added_codes))))

    def drop_codes(self, codes: Collection[str]) -> None:
        self.gtin = None if self.gtin in codes else self.gtin
        self.codes = tuple(code for code in self.codes if code not in codes)
        self.added_codes = tuple(code for code in self.added_codes if code not in codes)

    def row(self) -> dict[str, object]:
        return {
            "kind": self.kind,
            "gtin": self.gtin,
            "codes": "|".join(self.codes),
            "added_codes": "|".join(code for code in self.added_codes if code not in self.codes),
            "units_per_pack": self.units_per_pack,
            "unit": self.unit,
            "count_disputed": self.count_disputed,
        }


@dataclass(eq=False, slots=True)
class ReferenceDraft:
    pack_size: PackSize
    file_sha256: str | None = None  # of the file as it was given, before its metadata was removed
    listed_kind: Kind | None = None
    from_list: bool = False
    printed_name: str | None = None
    photo_sha256: str | None = None
    survey: Survey | None = None
    survey_sha256: str | None = None
    marks: tuple[Area, ...] = ()
    pockets: tuple[Quad, ...] = ()
    approval: Approval | None = None
    assessment: PhotoAssessment = field(default_factory=PhotoAssessment)
    replaces_id: int | None = None
    active: bool = True
    in_error: bool = False
    replaced: bool = False
    retirement: Retirement | None = None
    id: int | None = None  # None until it is saved
    stored: dict[str, object] | None = None  # its row when it was loaded
    unsaved: SurveyedPhoto | None = None  # a photo and features that are still to be stored

    @property
    def kind(self) -> Kind | None:
        """The kind of pack in its photo. None without a photo."""
        return (self.listed_kind or self.survey.kind) if self.survey else None

    @property
    def awaits_approval(self) -> bool:
        return self.active and self.assessment.problem is not None and self.assessment.standing is not None

    def take_photo(self, surveyed: SurveyedPhoto) -> None:
        self.pockets = self.pockets if surveyed.photo.sha256 == self.photo_sha256 else ()
        self.unsaved, self.photo_sha256, self.marks = surveyed, surveyed.photo.sha256, surveyed.marks
        self.take_survey(surveyed.survey)

    def take_survey(self, survey: Survey) -> None:
        if survey != self.survey:
            self.survey, self.survey_sha256 = survey, survey_sha256(survey)

    def retire(
        self, by: str, reason: str = "", *, in_error: bool = False, replaced: bool = False, of_product: bool = False
    ) -> None:
        self.active, self.in_error, self.replaced = False, in_error, replaced
        self.retirement = Retirement(by, datetime.now(UTC), reason, of_product)

    def restore(self) -> None:
        self.active, self.in_error, self.replaced, self.retirement = True, False, False, None

    def row(self) -> dict[str, object]:
        return {
            "pack_size_id": self.pack_size.id,
            "kind": self.kind,
            "listed_kind": self.listed_kind,
            "photo_sha256": self.photo_sha256,
            "file_sha256": self.file_sha256,
            "survey_sha256": self.survey_sha256,
            "pack_counts": self.survey and "|".join(map(str, self.survey.pack_counts)),
            "marks_json": as_json(self.marks),
            "pockets_json": as_json(self.pockets) if self.pockets else None,
            "from_list": self.from_list,
            "printed_name": self.printed_name,
            "approval_json": self.approval and as_json(self.approval),
            "problem": self.assessment.problem,
            "standing": self.assessment.standing,
            "contradicting_text": self.assessment.contradicting_text,
            "approved_by": self.assessment.approved_by,
            "lacks": "|".join(sorted(self.assessment.lacks)),
            "replaces_id": self.replaces_id,
            "active": self.active,
            "in_error": self.in_error,
            "replaced": self.replaced,
            "retirement_json": self.retirement and as_json(self.retirement),
        }

    @property
    def is_changed(self) -> bool:
        return self.row() != self.stored or self.pack_size.row() != self.pack_size.stored


@dataclass(eq=False, slots=True)
class ProductDraft:
    """A product that is being changed. A draft is saved once: for a further change, load it again."""

    id: str
    name: str
    controlled: bool = False
    references: list[ReferenceDraft] = field(default_factory=list)  # retired ones included
    before: tuple[Reference, ...] = ()  # as they were when it was loaded; none for a new product

    @property
    def active(self) -> list[ReferenceDraft]:
        return [each for each in self.references if each.active]

    @property
    def photos(self) -> list[ReferenceDraft]:
        """The references in use that have a photo."""
        return [each for each in self.active if each.survey]

    @property
    def pack_sizes(self) -> list[PackSize]:
        """Those that have a reference in use."""
        return list(dict.fromkeys(each.pack_size for each in self.active))

    def photos_of(self, pack_size: PackSize) -> list[ReferenceDraft]:
        return [each for each in self.photos if each.pack_size is pack_size]

    @property
    def revision(self) -> int:
        """The catalogue's revision when the product last changed before it was loaded."""
        return max((each.revision for each in self.before), default=0)

    @property
    def is_renamed_or_reclassified(self) -> bool:
        return any((each.product_name, each.controlled) != (self.name, self.controlled) for each in self.before)

    @property
    def is_changed(self) -> bool:
        return self.is_renamed_or_reclassified or any(each.is_changed for each in self.references)


def survey_sha256(survey: Survey) -> str:
    return hashlib.sha256(as_json(survey).encode()).hexdigest()


def load_draft(connection: sa.Connection, product_id: str) -> ProductDraft | None:
    """The stored product as a draft. None if there is no such product."""
    before = tuple(read_product(connection, product_id))
    if not before:
        return None
    of_product = {"product_id": product_id}
    sizes = {row.id: _pack_size(row) for row in connection.execute(_PACK_SIZES, of_product)}
    drafts = [_reference(row, sizes[row.pack_size_id]) for row in connection.execute(_REFERENCES, of_product)]
    return ProductDraft(product_id, before[0].product_name, before[0].controlled, drafts, before)


def _pack_size(row: Any) -> PackSize:
    kind, codes = row.kind and Kind(row.kind), (split(row.codes), split(row.added_codes))
    pack_size = PackSize(kind, row.gtin, *codes, row.units_per_pack, row.unit, row.count_disputed, row.id)
    pack_size.stored = pack_size.row()
    return pack_size


def _reference(row: Any, pack_size: PackSize) -> ReferenceDraft:
    standing, lacks = row.standing and Standing(row.standing), frozenset(map(Fact, split(row.lacks)))
    draft = ReferenceDraft(
        pack_size,
        file_sha256=row.file_sha256,
        listed_kind=row.listed_kind and Kind(row.listed_kind),
        from_list=row.from_list,
        printed_name=row.printed_name,
        photo_sha256=row.photo_sha256,
        survey=row.survey_json and from_json(Survey, row.survey_json),
        survey_sha256=row.survey_sha256,
        marks=from_json(tuple[Area, ...], row.marks_json),
        pockets=from_json(tuple[Quad, ...], row.pockets_json or "[]"),
        approval=row.approval_json and from_json(Approval, row.approval_json),
        assessment=PhotoAssessment(row.problem, standing, row.contradicting_text, row.approved_by, lacks),
        replaces_id=row.replaces_id,
        active=row.active,
        in_error=row.in_error,
        replaced=row.replaced,
        retirement=row.retirement_json and from_json(Retirement, row.retirement_json),
        id=row.id,
    )
    draft.stored = draft.row()
    return draft
