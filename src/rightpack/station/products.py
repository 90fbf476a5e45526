"""Looking at products, retiring them, and marking their identifying print."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rightpack.domain.catalogue import Area, Calibration, Reference
from rightpack.domain.errors import ConflictError, InputError, NotFoundError
from rightpack.domain.people import Person, Role
from rightpack.station.enrol_plan import draft_of
from rightpack.station.examine import Examiner, PhotoJob
from rightpack.store.catalogue_changes import ProductChange, apply_change
from rightpack.store.store import Store

MAX_MARKS = 50


@dataclass(frozen=True, slots=True)
class Product:
    id: str
    name: str
    references: tuple[Reference, ...]  # retired ones included

    @property
    def active_references(self) -> tuple[Reference, ...]:
        return tuple(reference for reference in self.references if reference.active)

    @property
    def active(self) -> bool:
        return bool(self.active_references)

    @property
    def needs_attention(self) -> bool:
        return any(reference.problem for reference in self.active_references)


def list_products(store: Store, search: str = "", include_retired: bool = False) -> list[Product]:
    """By id. Each word of `search` must occur in the id, the name or a code."""
    by_id = defaultdict(list)
    for reference in store.catalogue.references():
        by_id[reference.product_id].append(reference)
    products = (Product(key, each[0].product_name, tuple(each)) for key, each in sorted(by_id.items()))
    words = search.casefold().split()
    return [product for product in products if (include_retired or product.active) and _mentions(product, words)]


def _mentions(product: Product, words: Sequence[str]) -> bool:
    codes = (code for reference in product.references for code in (reference.gtin or "", *reference.codes))
    text = " ".join((product.id, product.name, *codes)).casefold()
    return all(word in text for word in words)


def find_product(store: Store, product_id: str) -> Product:
    references = store.catalogue.references_of(product_id.strip())
    if not references:
        raise NotFoundError(f"there is no product {product_id!r}")
    return Product(references[0].product_id, references[0].product_name, tuple(references))


def retire(store: Store, product_id: str, reason: str, by: Person, only_reference: int | None = None) -> Product:
    """Retiring what is retired changes nothing."""
    by.require(Role.PHARMACIST, "change the catalogue")
    product = find_product(store, product_id)
    if only_reference is not None and only_reference not in [each.id for each in product.references]:
        raise NotFoundError(f"{product.id} has no reference {only_reference}")
    if ids := [each.id for each in product.active_references if only_reference in (None, each.id)]:
        change = ProductChange(product.id, product.name, retire=ids, based_on=_newest(product.references))
        action = "product_retired" if only_reference is None else "reference_retired"
        with store.write() as connection:
            apply_change(connection, change, action, by, reason)
    return find_product(store, product_id)


def mark(
    store: Store,
    reference_id: int,
    areas: Sequence[Area],
    by: Person,
    calibration: Calibration | None,
    examine: Examiner,
) -> Reference:
    """The areas replace any earlier marks. With none, the areas found automatically apply again."""
    by.require(Role.PHARMACIST, "change the catalogue")
    if len(areas) > MAX_MARKS:
        raise InputError(f"at most {MAX_MARKS} areas can be marked")
    if not all(math.isfinite(value) for area in areas for corner in area.corners for value in corner):
        raise InputError("a marked area's corners must be numbers")
    known = store.catalogue.enrolled(store.catalogue.reference(reference_id).product_id)
    enrolled = next(each for each in known if each.reference.id == reference_id)
    reference = enrolled.reference
    if not reference.active:
        raise ConflictError(f"reference {reference_id} is retired")
    if reference.photo_sha256 is None:
        raise ConflictError(f"reference {reference_id} was enrolled by code alone, and has no photo to mark")
    photo = store.catalogue.photo(reference.photo_sha256)
    size_mm = store.catalogue.survey(reference_id).size_mm
    job = PhotoJob(photo, "the photo", reference.product_name, enrolled.listed_kind, calibration, tuple(areas), by.name)
    draft = replace(draft_of(enrolled), surveyed=examine(replace(job, size_mm=size_mm)))
    based_on = _newest([each.reference for each in known])
    change = ProductChange(reference.product_id, reference.product_name, [draft], based_on=based_on)
    with store.write() as connection:
        return apply_change(connection, change, "reference_marked", by)[0]


def _newest(references: Sequence[Reference]) -> int:
    return max(reference.revision for reference in references)
