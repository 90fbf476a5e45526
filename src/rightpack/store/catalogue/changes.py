"""Changing the catalogue. Each change raises its revision and goes on record, in the caller's transaction."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from rightpack.domain.catalogue import Area, Kind, Reference, Retirement, Survey
from rightpack.domain.errors import ConflictError
from rightpack.domain.people import Person, Role
from rightpack.imaging.clean import CleanPhoto
from rightpack.store.catalogue.reading import read_references, read_survey, write_derived
from rightpack.store.catalogue.standing import Approval, assess
from rightpack.store.engine.database import upsert
from rightpack.store.engine.serialise import as_json
from rightpack.store.record import audit, photos
from rightpack.store.tables.catalogue import products, references, surveys
from rightpack.store.tables.record import state


@dataclass(frozen=True, slots=True)
class SurveyedPhoto:
    photo: CleanPhoto
    survey: Survey
    marks: tuple[Area, ...] = ()
    features: tuple[str, bytes] | None = None  # key and data


@dataclass(frozen=True, slots=True)
class Draft:
    """An active reference as it shall be."""

    id: int | None = None  # None for a new one
    surveyed: SurveyedPhoto | None = None  # None keeps the photo and survey that it has, if any
    file_sha256: str | None = None
    listed_kind: Kind | None = None
    gtin: str | None = None
    codes: tuple[str, ...] = ()
    units_per_pack: int | None = None
    from_list: bool = False
    printed_name: str | None = None
    approval: Approval | None = None
    rejudged: Survey | None = None  # a new survey of the photo that it has
    unit: str | None = None


@dataclass(frozen=True, slots=True)
class Retiring:
    reference_id: int
    in_error: bool = False
    replaced: bool = False
    of_product: bool = False


@dataclass(frozen=True, slots=True)
class ProductChange:
    product_id: str
    name: str
    drafts: Sequence[Draft] = ()
    retire: Sequence[Retiring] = ()
    based_on: int = 0  # the newest revision among the product's references when the change was planned
    controlled: bool | None = None  # None leaves it as it is


@dataclass(frozen=True, slots=True)
class _ChangedReferences:
    references: Sequence[Reference]
    earlier_name: str | None = None
    earlier_controlled: bool | None = None


def survey_sha256(survey: Survey) -> str:
    return hashlib.sha256(as_json(survey).encode()).hexdigest()


def apply_change(
    connection: sa.Connection, change: ProductChange, action: str, by: Person, reason: str = ""
) -> list[Reference]:
    """Returns the references of the drafts, in their order."""
    by.require(Role.PHARMACIST, "change the catalogue")
    of_product = references.c.product_id == change.product_id
    before = read_references(connection, of_product)
    if max((reference.revision for reference in before), default=0) != change.based_on:
        raise ConflictError(f"someone else changed {change.product_id} meanwhile: try again")

    revision = connection.execute(sa.select(state.c.catalogue_revision)).scalar_one() + 1
    connection.execute(state.update(), {"catalogue_revision": revision})
    was_controlled = any(reference.controlled for reference in before)
    controlled = was_controlled if change.controlled is None else change.controlled
    upsert(connection, products, {"id": change.product_id, "name": change.name, "controlled": controlled})
    reclassified = bool(before) and controlled != was_controlled
    renamed = bool(before) and before[0].product_name != change.name
    if renamed or reclassified:
        connection.execute(references.update().where(of_product), {"revision": revision})
    now = datetime.now(UTC)
    for each in change.retire:
        row: dict[str, object] = {
            "active": False,
            "in_error": each.in_error,
            "replaced": each.replaced,
            "revision": revision,
        }
        row |= {"retirement_json": as_json(Retirement(by.name, now, reason, each.of_product))}
        connection.execute(references.update().where(of_product, references.c.id == each.reference_id), row)
    ids = [_write_draft(connection, change.product_id, draft, revision) for draft in change.drafts]

    changed = read_references(connection, of_product, references.c.revision == revision)
    event = audit.Event(
        action,
        by,
        reason,
        product_ids=(change.product_id,),
        photos=[reference.photo_sha256 for reference in changed if reference.photo_sha256],
        references=[f"{reference.id}@{revision}" for reference in changed],
        details=_ChangedReferences(
            changed, before[0].product_name if renamed else None, was_controlled if reclassified else None
        ),
    )
    audit.append(connection, event)
    by_id = {reference.id: reference for reference in changed}
    return [by_id[number] for number in ids]


def _write_draft(connection: sa.Connection, product_id: str, draft: Draft, revision: int) -> int:
    row: dict[str, object] = {
        "file_sha256": draft.file_sha256,
        "listed_kind": draft.listed_kind,
        "gtin": draft.gtin,
        "codes": "|".join(draft.codes),
        "units_per_pack": draft.units_per_pack,
        "unit": draft.unit,
        "from_list": draft.from_list,
        "printed_name": draft.printed_name,
        "active": True,
        "in_error": False,
        "replaced": False,
        "retirement_json": None,
        "revision": revision,
    }
    if surveyed := draft.surveyed:
        row |= {
            "kind": draft.listed_kind or surveyed.survey.kind,
            "photo_sha256": photos.save(connection, surveyed.photo),
            "marks_json": as_json(surveyed.marks),
        }
        if surveyed.features:
            write_derived(connection, *surveyed.features)
    if survey := draft.surveyed.survey if draft.surveyed else draft.rejudged:
        row["survey_sha256"] = survey_sha256(survey)
        upsert(connection, surveys, {"sha256": row["survey_sha256"], "json": as_json(survey)})
    elif draft.id is not None and connection.scalar(sa.select(references.c.photo_sha256).filter_by(id=draft.id)):
        survey = read_survey(connection, draft.id)
    if survey:
        row |= asdict(assess(survey, draft.gtin, draft.codes, draft.approval))
        row["pack_counts"] = "|".join(map(str, survey.pack_counts))
    else:
        row["kind"] = draft.listed_kind
    if draft.id is not None:
        connection.execute(references.update().filter_by(id=draft.id), row)
        return draft.id
    row = {"product_id": product_id, "marks_json": "[]", **row}
    return int(connection.execute(references.insert().returning(references.c.id), row).scalar_one())
