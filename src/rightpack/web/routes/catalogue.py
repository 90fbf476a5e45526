"""Products and their references."""

from typing import Annotated, Self

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from rightpack.codes.parse import LONGEST_SCAN
from rightpack.domain.catalogue import Area, Reference, Standing, Survey
from rightpack.domain.errors import NotFoundError
from rightpack.imaging.read import decode_picture, encode_jpeg
from rightpack.orders.model import Level
from rightpack.orders.products import Products
from rightpack.station.catalogue import products
from rightpack.station.catalogue.advice import photo_advice, view_advice
from rightpack.station.catalogue.lookalike_sheet import sheet_html
from rightpack.station.reports.pack_pictures import reference_thumbnail
from rightpack.station.station import Station
from rightpack.web.access import OPERATORS
from rightpack.web.bodies import Jpeg, printable
from rightpack.web.services import Parts

router = APIRouter(prefix="/api", tags=["Catalogue"], dependencies=[OPERATORS])
Search = Annotated[str, Query(max_length=LONGEST_SCAN, description="A scan, or words of an id, a name or a code.")]


class ProductJson(BaseModel):
    id: str
    name: str
    active: bool
    controlled: bool = Field(description="A controlled drug, whose orders need a second person.")
    revision: int = Field(description="Send it with an edit, which is then refused if the product has changed.")
    needs_attention: bool = Field(description="It has warnings, or a reference in use confirms nothing.")
    warnings: list[str]
    levels: list[Level]
    references: list[Reference]
    advice: list[str] = Field(description="Further views and facts that would help.")

    @classmethod
    def of(cls, product: products.Product) -> Self:
        return cls(
            id=product.id,
            name=product.name,
            active=product.active,
            controlled=product.controlled,
            revision=product.revision,
            needs_attention=product.needs_attention,
            warnings=list(product.warnings),
            levels=Products(product.references).levels(product.active_references),
            references=list(product.references),
            advice=list(view_advice(product)),
        )


class ProductPage(BaseModel):
    total: int
    products: list[ProductJson]


class Surveyed(BaseModel):
    reference: Reference
    survey: Survey | None = Field(description="null without a photo.")
    marks: list[Area] = Field(description="The areas that a person marked.")
    advice: list[str]
    warnings: list[str] = Field(description="Its product's.")

    @classmethod
    def of(cls, reference: Reference, station: Station) -> Self:
        catalogue = station.store.catalogue
        survey = catalogue.survey(reference.id) if reference.photo_sha256 else None
        return cls(
            reference=reference,
            survey=survey,
            marks=list(catalogue.marks(reference.id)),
            advice=list(photo_advice(station.store, reference, survey)) if survey else [],
            warnings=list(station.product(reference.product_id).warnings),
        )


class Lookalikes(BaseModel):
    references: list[Reference]
    differ_in: list[str]
    inseparable: bool = Field(description="Some of them cannot be told apart, and are always referred.")
    inseparable_pairs: list[tuple[int, int]] = Field(description="Those, by the ids of their references.")


@router.get("/products")
def list_products(
    services: Parts,
    search: Search = "",
    code: Annotated[str, Query(max_length=200, description="Only those that have this GTIN or other code.")] = "",
    attention: Annotated[bool, Query(description="Only those that need attention.")] = False,
    retired: Annotated[bool, Query(description="Only those that are retired.")] = False,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> ProductPage:
    """A page of the products that match, sorted by id."""
    found = products.search_products(services.store, search, code=code, retired=retired, attention=attention)
    shown = products.load_products(services.store, found[offset : offset + limit])
    return ProductPage(total=len(found), products=list(map(ProductJson.of, shown)))


@router.get("/product")
def get_product(services: Parts, product_id: str) -> ProductJson:
    """One product, with its retired references too."""
    return ProductJson.of(services.station.product(product_id))


@router.get("/approvals")
def list_approvals(services: Parts) -> list[Reference]:
    """The photos that wait for a pharmacist. Those that contradict their name come last."""
    waiting = services.store.catalogue.awaiting_approval()
    return sorted(waiting, key=lambda each: each.standing is Standing.CONTRADICTS)


@router.get("/references/{reference_id}")
def get_reference(services: Parts, reference_id: int) -> Surveyed:
    """Where its print is, and what it reads."""
    return Surveyed.of(services.store.catalogue.reference(reference_id), services.station)


@router.get("/references/{reference_id}/photo", response_class=Jpeg)
def get_reference_photo(services: Parts, reference_id: int) -> Jpeg:
    """Upright and at full size: the areas are in its pixels."""
    catalogue = services.store.catalogue
    sha256 = catalogue.reference(reference_id).photo_sha256
    if sha256 is None:
        raise NotFoundError("that was enrolled by code alone, and has no photo")
    return Jpeg(encode_jpeg(decode_picture(catalogue.photo(sha256), "the reference's photo")))


@router.get("/references/{reference_id}/thumbnail", response_class=Jpeg)
def get_reference_thumbnail(services: Parts, reference_id: int) -> Jpeg:
    """The pack, small and straightened."""
    return Jpeg(encode_jpeg(reference_thumbnail(services.store.catalogue, reference_id), 80))


@router.get("/lookalikes")
def list_lookalikes(services: Parts, search: Search = "") -> list[Lookalikes]:
    """Groups of products that are easily confused. The first call after a change compares the whole catalogue."""
    sought = set(products.search_products(services.store, search, retired=None))
    return [
        Lookalikes(
            references=list(group.references),
            differ_in=group.differ_in,
            inseparable=bool(group.inseparable),
            inseparable_pairs=[(first.id, second.id) for first, second in group.inseparable],
        )
        for group in services.lookalikes()
        if any(each.product_id in sought for each in group.references)
    ]


@router.get("/lookalikes/sheet", response_class=HTMLResponse)
def get_lookalike_sheet(services: Parts) -> Response:
    """The same, as a page to print."""
    return printable("".join(sheet_html(services.store.catalogue, services.lookalikes())))
