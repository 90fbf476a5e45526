"""Products and their references."""

from typing import Annotated, Self

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from rightpack.domain.catalogue import Area, AreaRole, Kind, Reference, Survey
from rightpack.domain.errors import NotFoundError
from rightpack.domain.picture import Quad
from rightpack.imaging.read import decode_picture, encode_jpeg
from rightpack.orders.model import Level
from rightpack.orders.products import Products
from rightpack.station import products
from rightpack.station.advice import photo_advice, view_advice
from rightpack.station.lookalike_sheet import sheet_html
from rightpack.station.pack_pictures import reference_thumbnail
from rightpack.web.access import OPERATORS, Pharmacist
from rightpack.web.bodies import TAKES_FILE, File, Jpeg, Sent, printable
from rightpack.web.routes.checks import Reasoned
from rightpack.web.services import Parts, Services

router = APIRouter(prefix="/api", tags=["Catalogue"], dependencies=[OPERATORS])


class Product(BaseModel):
    id: str
    name: str
    active: bool
    needs_attention: bool = Field(description="A reference in use has a problem, and confirms nothing.")
    levels: list[Level]
    references: list[Reference]
    advice: list[str] = Field(description="Further views and facts that would help.")

    @classmethod
    def of(cls, product: products.Product, index: Products) -> Self:
        return cls(
            id=product.id,
            name=product.name,
            active=product.active,
            needs_attention=product.needs_attention,
            levels=index.levels(index.references_of(product.id)),
            references=list(product.references),
            advice=list(view_advice(product)),
        )


class ProductPage(BaseModel):
    total: int
    products: list[Product]


class Surveyed(BaseModel):
    reference: Reference
    survey: Survey | None = Field(description="null without a photo.")
    marks: list[Area] = Field(description="The areas that a person marked.")
    advice: list[str]


class Mark(Sent):
    corners: Quad = Field(description="In pixels of the reference's photo.")
    role: AreaRole


class Lookalikes(BaseModel):
    references: list[Reference]
    differ_in: list[str]
    inseparable: bool = Field(description="Some of them cannot be told apart, and are always referred.")


@router.get("/products")
def list_products(
    services: Parts,
    search: Annotated[str, Query(max_length=200, description="Words of an id, a name or a code.")] = "",
    attention: Annotated[bool, Query(description="Only those that need attention.")] = False,
    retired: Annotated[bool, Query(description="Only those that are retired.")] = False,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> ProductPage:
    """By id."""
    found = services.station.products(search, include_retired=retired)
    found = [each for each in found if each.active != retired and (each.needs_attention or not attention)]
    index = services.products()
    return ProductPage(total=len(found), products=[Product.of(each, index) for each in found[offset : offset + limit]])


@router.get("/product")
def get_product(services: Parts, product_id: str) -> Product:
    """One product, with its retired references too."""
    return Product.of(services.station.product(product_id), services.products())


@router.post("/product/retire")
def retire_product(person: Pharmacist, services: Parts, product_id: str, sent: Reasoned) -> Product:
    """From the next picture on, it is never confirmed."""
    return Product.of(services.station.retire(product_id, sent.reason, by=person), services.products())


@router.post("/references", **TAKES_FILE)
async def enrol_photo(
    person: Pharmacist,
    services: Parts,
    data: File,
    product_id: str,
    name: Annotated[str, Query(description="As printed, with its strength.")],
    kind: Kind | None = None,
    gtin: str | None = None,
    codes: Annotated[str, Query(description="Other identifiers, separated by |.")] = "",
    units_per_pack: int | None = None,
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
            by=person,
        )
        return _surveyed(services, reference)

    return await services.in_turn(enrol)


@router.get("/references/{reference_id}")
def get_reference(services: Parts, reference_id: int) -> Surveyed:
    """Where its print is, and what it reads."""
    return _surveyed(services, services.store.catalogue.reference(reference_id))


@router.get("/references/{reference_id}/photo", response_class=Jpeg)
def get_reference_photo(services: Parts, reference_id: int) -> Jpeg:
    """Upright and at full size: the areas are in its pixels."""
    catalogue = services.store.catalogue
    sha256 = catalogue.reference(reference_id).photo_sha256
    if sha256 is None:
        raise NotFoundError(f"reference {reference_id} has no photo")
    return Jpeg(encode_jpeg(decode_picture(catalogue.photo(sha256), "the reference's photo")))


@router.get("/references/{reference_id}/thumbnail", response_class=Jpeg)
def get_reference_thumbnail(services: Parts, reference_id: int) -> Jpeg:
    """The pack, small and straightened."""
    return Jpeg(encode_jpeg(reference_thumbnail(services.store.catalogue, reference_id), 80))


@router.put("/references/{reference_id}/marks")
async def mark_reference(person: Pharmacist, services: Parts, reference_id: int, marks: list[Mark]) -> Surveyed:
    """Says where the identifying print is. The marks replace earlier ones; an empty list removes them."""
    areas = [Area(mark.corners, mark.role) for mark in marks]
    return await services.in_turn(lambda: _surveyed(services, services.station.mark(reference_id, areas, by=person)))


@router.post("/references/{reference_id}/retire")
def retire_reference(person: Pharmacist, services: Parts, reference_id: int, sent: Reasoned) -> Product:
    """Retires one photo or code of a product."""
    return Product.of(services.station.retire_reference(reference_id, sent.reason, by=person), services.products())


@router.get("/lookalikes")
def list_lookalikes(services: Parts) -> list[Lookalikes]:
    """Groups of products that are easily confused. The first call after a change compares the whole catalogue."""
    return [
        Lookalikes(references=list(group.references), differ_in=group.differ_in, inseparable=bool(group.inseparable))
        for group in services.lookalikes()
    ]


@router.get("/lookalikes/sheet", response_class=HTMLResponse)
def get_lookalike_sheet(services: Parts) -> Response:
    """The same, as a page to print."""
    return printable("".join(sheet_html(services.store.catalogue, services.lookalikes())))


def _surveyed(services: Services, reference: Reference) -> Surveyed:
    catalogue = services.store.catalogue
    survey = catalogue.survey(reference.id) if reference.photo_sha256 else None
    (marks,) = (each.marks for each in catalogue.enrolled(reference.product_id) if each.reference.id == reference.id)
    advice = list(photo_advice(survey)) if survey else []
    return Surveyed(reference=reference, survey=survey, marks=list(marks), advice=advice)
