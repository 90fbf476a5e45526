"""Looking at products."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rightpack.codes.numbers import listed_numbers
from rightpack.codes.parse import parse_scan
from rightpack.domain.catalogue import Reference
from rightpack.domain.errors import ConflictError, InputError, NotFoundError
from rightpack.domain.people import Person, Role
from rightpack.station.catalogue.open_checks import touched_checks
from rightpack.station.catalogue.overlaps import Overlaps
from rightpack.store.catalogue import index
from rightpack.store.catalogue.drafts import ProductDraft, ReferenceDraft, load_draft
from rightpack.store.catalogue.reading import read_products
from rightpack.store.store import Store


@dataclass(frozen=True, slots=True)
class Product:
    id: str
    name: str
    references: tuple[Reference, ...]  # retired ones included
    warnings: tuple[str, ...] = ()  # a photo or barcode that another product has too, or a fact that no face shows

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
    def revision(self) -> int:
        """The catalogue's revision when the product last changed."""
        return max(reference.revision for reference in self.references)

    @property
    def needs_attention(self) -> bool:
        return bool(self.warnings) or any(reference.problem for reference in self.active_references)


def search_products(
    store: Store, search: str = "", *, code: str = "", retired: bool | None = False, attention: bool = False
) -> list[str]:
    """The ids, in order. `search` is a scan, or words that must each occur in the id, a name or a code.

    `retired` chooses between retired products and those in use. None gives both.
    """
    with store.read() as connection:
        found = index.products_mentioning(connection, search)
        with suppress(InputError):  # it is no scan
            found |= index.products_numbered(connection, parse_scan(search).products)
        if code:
            found &= index.products_numbered(connection, listed_numbers(code))
        if retired is not None:
            gone = index.retired_products(connection)
            found = found & gone if retired else found - gone
        if attention:
            found &= index.products_to_look_at(connection)
    if attention:
        return [each.id for each in load_products(store, found) if each.needs_attention]
    return sorted(found)


def load_products(store: Store, product_ids: Collection[str]) -> list[Product]:
    """Those products with their references and warnings, sorted by id."""
    with store.read() as connection:
        references = read_products(connection, product_ids)
    by_id = defaultdict[str, list[Reference]](list)
    for reference in references:
        by_id[reference.product_id].append(reference)
    overlaps = Overlaps.around(store, references)
    return [_product(each, overlaps) for _, each in sorted(by_id.items())]


def find_product(store: Store, product_id: str) -> Product:
    if found := load_products(store, [product_id.strip()]):
        with store.read() as connection:
            return replace(found[0], warnings=(*found[0].warnings, *touched_checks(connection, found[0].references)))
    raise NotFoundError(f"there is no product {product_id!r}")


def draft_to_change(store: Store, product_id: str, by: Person, revision: int | None = None) -> ProductDraft:
    """The product as a draft, for a pharmacist.

    `revision` is the product's as the person saw it, so that no stale form undoes another person's change.
    """
    by.require(Role.PHARMACIST, "change the catalogue")
    with store.read() as connection:
        product = load_draft(connection, product_id.strip())
    if product is None:
        raise NotFoundError(f"there is no product {product_id!r}")
    if revision not in (None, product.revision):
        raise changed_meanwhile(product)
    return product


def changed_meanwhile(product: ProductDraft) -> ConflictError:
    return ConflictError(f"someone else changed {product.id} meanwhile: look at it again")


def chosen(product: ProductDraft, reference_id: int | None) -> list[ReferenceDraft]:
    """That reference of the product, or without an id all of them."""
    if found := [each for each in product.references if reference_id in (None, each.id)]:
        return found
    raise NotFoundError(f"{product.id} has no reference {reference_id}")


def chosen_in_use(product: ProductDraft, reference_id: int | None) -> list[ReferenceDraft]:
    if found := [each for each in chosen(product, reference_id) if each.active]:
        return found
    raise ConflictError(f"{product.id if reference_id is None else 'that reference'} is retired: restore it first")


def the_only(drafts: Sequence[ReferenceDraft], what_there_is: str) -> ReferenceDraft:
    if len(drafts) > 1:
        raise InputError(f"{what_there_is}: choose one of the references {listed_ids(drafts)}")
    return drafts[0]


def listed_ids(drafts: Iterable[ReferenceDraft]) -> str:
    return ", ".join(str(each.id) for each in drafts)


def _product(references: Sequence[Reference], overlaps: Overlaps) -> Product:
    warnings = [text for each in references if each.active for text in overlaps.warnings(each)]
    if working := [each.lacks for each in references if each.active and each.photo_sha256 and not each.problem]:
        unseen = sorted(frozenset.intersection(*working))
        warnings += [f"no photo in use shows the {fact}, so a pack is confirmed only with its code" for fact in unseen]
    first = references[0]
    return Product(first.product_id, first.product_name, tuple(references), tuple(dict.fromkeys(warnings)))
