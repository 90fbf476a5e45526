"""Changing products and their references."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from rightpack.domain.catalogue import Area, AreaRole, Fact, Kind
from rightpack.domain.picture import Quad
from rightpack.station.catalogue.approval import approve, reject
from rightpack.web.access import PHARMACISTS, Pharmacist
from rightpack.web.bodies import TAKES_FILE, File, Sent
from rightpack.web.routes.catalogue import ProductJson, Surveyed
from rightpack.web.services import Parts

router = APIRouter(prefix="/api", tags=["Catalogue"], dependencies=[PHARMACISTS])


class Why(Sent):
    reason: str = Field(max_length=500)


class Retiring(Why):
    in_error: bool = Field(False, description="It was entered by mistake, and shall not hold up its look-alikes.")


class Deciding(Why):
    revision: int | None = Field(None, description="The reference's, as it was shown. If it has changed, 409.")


class Approving(Deciding):
    overrule: str | None = Field(None, description="For a photo that contradicts the name, its contradicting_text.")
    shows: list[Fact] | None = Field(None, description="What its face shows, beyond what was read on it.")


class Correcting(Sent):
    """What is left out stays. An empty text, an empty list or 0 erases."""

    reason: str = Field("", max_length=500)
    name: str | None = None
    printed_name: str | None = None
    gtin: str | None = None
    codes: list[str] | None = None
    units_per_pack: int | None = None
    unit: str | None = Field(None, description="What units_per_pack counts, such as ml.")
    controlled: bool | None = Field(None, description="Holds for the whole product.")
    reference_id: int | None = Field(None, description="Chooses among several pack sizes.")
    revision: int | None = Field(None, description="The product's, as it was shown. If it has changed, 409.")


class MarkedArea(Sent):
    corners: Quad = Field(description="In pixels of the reference's photo.")
    role: AreaRole


@router.post("/product/edit")
async def edit_product(person: Pharmacist, services: Parts, product_id: str, sent: Correcting) -> ProductJson:
    """Corrects a name, or the numbers of one pack size. Orders that are not yet begun follow."""

    def edit() -> ProductJson:
        return ProductJson.of(services.station.edit(product_id, **sent.model_dump(), by=person))

    return await services.in_turn(edit)


@router.post("/product/retire")
def retire_product(person: Pharmacist, services: Parts, product_id: str, sent: Retiring) -> ProductJson:
    """Retires a product. From the next picture on, it is never confirmed."""
    product = services.station.retire(product_id, sent.reason, in_error=sent.in_error, by=person)
    return ProductJson.of(product)


@router.post("/product/restore")
async def restore_product(
    person: Pharmacist, services: Parts, product_id: str, sent: Why, reference_id: int | None = None
) -> ProductJson:
    """Brings back a retired product, or one retired reference of it."""

    def restore() -> ProductJson:
        product = services.station.restore(product_id, sent.reason, reference_id=reference_id, by=person)
        return ProductJson.of(product)

    return await services.in_turn(restore)


@router.post("/references", **TAKES_FILE)
async def enrol_photo(
    person: Pharmacist,
    services: Parts,
    data: File,
    product_id: str,
    name: Annotated[str, Query(description="With its strength.")],
    kind: Kind | None = None,
    gtin: str | None = None,
    codes: Annotated[str, Query(description="Other identifiers, separated by |.")] = "",
    units_per_pack: int | None = None,
    printed_name: Annotated[str | None, Query(description="The name on the pack, where that differs.")] = None,
    unit: Annotated[str | None, Query(description="What units_per_pack counts, such as ml.")] = None,
    controlled: Annotated[bool | None, Query(description="Holds for the whole product.")] = None,
) -> Surveyed:
    """Adds a photo to a new or known product. With an empty body, it is enrolled by its code alone."""

    def enrol() -> Surveyed:
        reference = services.station.enroll_photo(
            product_id,
            name,
            data or None,
            kind=kind,
            gtin=gtin,
            codes=[codes],
            units_per_pack=units_per_pack,
            printed_name=printed_name,
            unit=unit,
            controlled=controlled,
            by=person,
        )
        return Surveyed.of(reference, services.station)

    return await services.in_turn(enrol)


@router.put("/references/{reference_id}/photo", **TAKES_FILE)
async def replace_photo(
    person: Pharmacist,
    services: Parts,
    data: File,
    reference_id: int,
    reason: Annotated[str, Query(max_length=500)] = "",
) -> Surveyed:
    """Gives the new reference, of the same pack size. The old one is retired once the new one confirms."""

    def replace() -> Surveyed:
        station, product_id = services.station, services.store.catalogue.reference(reference_id).product_id
        return Surveyed.of(
            station.replace_photo(product_id, data, reason, reference_id=reference_id, by=person), station
        )

    return await services.in_turn(replace)


@router.post("/references/{reference_id}/approve", status_code=204)
def approve_reference(person: Pharmacist, services: Parts, reference_id: int, sent: Approving) -> None:
    """Vouches that the photo is of its product, and says what its face shows."""
    product_id = services.store.catalogue.reference(reference_id).product_id
    approve(services.store, product_id, sent.reason, person, reference_id, sent.overrule, sent.shows, sent.revision)


@router.post("/references/{reference_id}/unapprove", status_code=204)
def unapprove_reference(person: Pharmacist, services: Parts, reference_id: int, sent: Why) -> None:
    """Withdraws an approval, so that the photo waits again."""
    product_id = services.store.catalogue.reference(reference_id).product_id
    services.station.unapprove(product_id, sent.reason, reference_id=reference_id, by=person)


@router.post("/references/{reference_id}/reject", status_code=204)
def reject_reference(person: Pharmacist, services: Parts, reference_id: int, sent: Deciding) -> None:
    """Retires a waiting photo as not of its product. Restoring the reference undoes it."""
    product_id = services.store.catalogue.reference(reference_id).product_id
    reject(services.store, product_id, sent.reason, person, reference_id, sent.revision)


@router.put("/references/{reference_id}/marks")
async def mark_reference(person: Pharmacist, services: Parts, reference_id: int, marks: list[MarkedArea]) -> Surveyed:
    """Says where the print is. The marks replace earlier ones; an empty list removes them."""
    station, areas = services.station, [Area(mark.corners, mark.role) for mark in marks]
    return await services.in_turn(lambda: Surveyed.of(station.mark(reference_id, areas, by=person), station))


@router.post("/references/{reference_id}/retire")
def retire_reference(person: Pharmacist, services: Parts, reference_id: int, sent: Retiring) -> ProductJson:
    """Retires one photo or code of a product."""
    product = services.station.retire_reference(reference_id, sent.reason, in_error=sent.in_error, by=person)
    return ProductJson.of(product)
