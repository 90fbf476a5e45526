"""Changing the catalogue. Each change raises its revision and goes on record, in the caller's transaction."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from rightpack.domain.catalogue import Reference
from rightpack.domain.errors import ConflictError
from rightpack.domain.people import Person, Role
from rightpack.store.catalogue.drafts import ProductDraft, ReferenceDraft
from rightpack.store.catalogue.index import index_products
from rightpack.store.catalogue.reading import read_product, write_derived
from rightpack.store.engine.database import upsert
from rightpack.store.engine.serialise import as_json
from rightpack.store.record import audit, learnt_views, photos
from rightpack.store.record.catalogue_revision import next_revision
from rightpack.store.tables.catalogue import pack_sizes, products, references, surveys


@dataclass(frozen=True, slots=True)
class _ChangedReferences:
    references: Sequence[Reference]
    earlier_name: str | None = None
    earlier_controlled: bool | None = None


def write_draft(
    connection: sa.Connection, product: ProductDraft, action: str, by: Person, reason: str = ""
) -> list[Reference]:
    """Gives all the product's references as they now are. What was new in the draft gets its id."""
    by.require(Role.PHARMACIST, "change the catalogue")
    newest = sa.select(sa.func.max(references.c.revision)).where(references.c.product_id == product.id)
    if (connection.scalar(newest) or 0) != product.revision:
        raise ConflictError(f"someone else changed {product.id} meanwhile: try again")

    revision = next_revision(connection)
    upsert(connection, products, {"id": product.id, "name": product.name, "controlled": product.controlled})
    changing = [each for each in product.references if each.is_changed or product.is_renamed_or_reclassified]
    for pack_size in dict.fromkeys(each.pack_size for each in changing):
        pack_size.id = _write_row(connection, pack_sizes, pack_size.id, pack_size.row() | {"product_id": product.id})
    for draft in changing:
        _write_photo(connection, draft)
        row = draft.row() | {"product_id": product.id, "revision": revision}
        draft.id = _write_row(connection, references, draft.id, row)

    if outdated := [each.id for each in changing if each.id and each.stored and _loses_its_views(each)]:
        learnt_views.forget_of_references(connection, outdated, by)

    after = read_product(connection, product.id)
    index_products(connection, after)
    changed, was = [each for each in after if each.revision == revision], (product.before or after)[0]
    event = audit.Event(
        action,
        by,
        reason,
        product_ids=(product.id,),
        photos=[reference.photo_sha256 for reference in changed if reference.photo_sha256],
        references=[f"{reference.id}@{revision}" for reference in changed],
        details=_ChangedReferences(
            changed,
            None if was.product_name == product.name else was.product_name,
            None if was.controlled == product.controlled else was.controlled,
        ),
    )
    audit.append(connection, event)
    return after


def _loses_its_views(draft: ReferenceDraft) -> bool:
    return draft.in_error or draft.replaced or draft.photo_sha256 != (draft.stored or {}).get("photo_sha256")


def _write_photo(connection: sa.Connection, draft: ReferenceDraft) -> None:
    if draft.unsaved:
        photos.save(connection, draft.unsaved.photo)
        if draft.unsaved.features:
            write_derived(connection, *draft.unsaved.features)
    if draft.survey and draft.survey_sha256 != (draft.stored or {}).get("survey_sha256"):
        upsert(connection, surveys, {"sha256": draft.survey_sha256, "json": as_json(draft.survey)})


def _write_row(connection: sa.Connection, table: sa.Table, number: int | None, row: dict[str, object]) -> int:
    if number is None:
        return int(connection.execute(table.insert().returning(table.c.id), row).scalar_one())
    connection.execute(table.update().filter_by(id=number), row)
    return number
