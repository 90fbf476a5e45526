"""Looking at products."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rightpack.domain.catalogue import Reference
from rightpack.domain.errors import NotFoundError
from rightpack.station.catalogue.overlaps import Overlaps
from rightpack.store.catalogue.reading import Enrolled
from rightpack.store.store import Store


@dataclass(frozen=True, slots=True)
class Product:
    id: str
    name: str
    references: tuple[Reference, ...]  # retired ones included
    warnings: tuple[
        str, ...
    ] = ()  # a photo or barcode that another product has too, or a size that is not the printed one

    @property
    def active_references(self) -> tuple[Reference, ...]:
        return tuple(reference for reference in self.references if reference.active)

    @property
    def active(self) -> bool:
        return bool(self.active_references)

    @property
    def controlled(self) -> bool:
        return self.references[0].controlled

    @property
    def needs_attention(self) -> bool:
        return bool(self.warnings) or any(reference.problem for reference in self.active_references)


def list_products(store: Store, search: str = "", include_retired: bool = False) -> list[Product]:
    """By id. Each word of `search` must occur in the id, a name or a code."""
    references, by_id = store.catalogue.references(), defaultdict(list)
    for reference in references:
        by_id[reference.product_id].append(reference)
    overlaps = Overlaps(references)
    products = (_product(each, overlaps) for _, each in sorted(by_id.items()) if not search or mentions(each, search))
    return [product for product in products if include_retired or product.active]


def find_product(store: Store, product_id: str) -> Product:
    own = [each.reference for each in enrolled_of(store, product_id)]
    return _product(own, Overlaps(store.catalogue.references()))


def enrolled_of(store: Store, product_id: str) -> Sequence[Enrolled]:
    if known := store.catalogue.enrolled(product_id.strip()):
        return known
    raise NotFoundError(f"there is no product {product_id!r}")


def chosen(known: Sequence[Enrolled], reference_id: int | None) -> list[Enrolled]:
    """That reference of the product, or without an id all of them."""
    if found := [each for each in known if reference_id in (None, each.reference.id)]:
        return found
    raise NotFoundError(f"{known[0].reference.product_id} has no reference {reference_id}")


def _product(references: Sequence[Reference], overlaps: Overlaps) -> Product:
    warnings = dict.fromkeys(text for each in references if each.active for text in overlaps.warnings(each))
    return Product(references[0].product_id, references[0].product_name, tuple(references), tuple(warnings))


def mentions(references: Sequence[Reference], search: str) -> bool:
    others = (text for each in references for text in (each.printed_name or "", each.gtin or "", *each.codes))
    text = _searchable(" ".join((references[0].product_id, references[0].product_name, *others)))
    return all(word in text for word in _searchable(search).split())


def _searchable(text: str) -> str:
    """Without case, accents or the space before a unit: "75 mg" finds "75mg", and the other way round."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return re.sub(r"(?<=\d)(?=[^\W\d])", " ", re.sub(r"(?<=\d),(?=\d)", ".", text.casefold()))
