"""Finds a request's products in the catalogue. Nothing is ever guessed from a name."""

from collections.abc import Sequence

from rightpack.codes.numbers import listed_numbers, normalise_gtin
from rightpack.domain.catalogue import Reference
from rightpack.domain.errors import InputError
from rightpack.orders.model import Choice, Identifier, Line, Naming, Request
from rightpack.orders.products import Products
from rightpack.orders.quantities import level_meant


def find_line(request: Request, products: Products) -> Line:
    product_ids = find_products(request.identifiers, products)
    choices = tuple(
        Choice(
            product_id,
            level_meant(
                request.unit,
                product_id,
                products.levels(products.references_of(product_id)),
                products.levels(_packs_named(request.identifiers, product_id, products)),
            ),
        )
        for product_id in product_ids
    )
    sized = any(reference.units_per_pack for each in product_ids for reference in products.references_of(each))
    if choices[0].level is None and not sized:
        raise InputError(
            f"the unit {request.unit!r} cannot be converted: the catalogue gives no units_per_pack for {product_ids[0]}"
        )
    name = products.name(product_ids[0]) + (f" (or {len(choices) - 1} more)" if len(choices) > 1 else "")
    return Line(
        choices, name, request.quantity, request.number, request.resource_id, request.identifiers, request.validity
    )


def find_products(identifiers: Sequence[Identifier], products: Products) -> list[str]:
    """The products that all the identifiers agree on."""
    if not identifiers:
        raise InputError("it gives no product id or code, and nothing is guessed from a name")
    found = {each: {reference.product_id for reference in products.find(each)} for each in identifiers}
    known = {each: product_ids for each, product_ids in found.items() if product_ids}
    agreed = set.intersection(*known.values()) if known else set()
    for each in identifiers:
        # An unknown translation might be the one that narrows a generic code down to one brand.
        if each not in known and not (each.optional and len(agreed) == 1) and (agreed or not known):
            raise InputError(f"the catalogue has no product with the {each.naming} {each.value}")
    if not agreed:
        raise InputError(f"it contradicts itself: {' and '.join(each.value for each in known)} are different products")
    if len(agreed) > 1 and any(each.naming is Naming.GTIN for each in identifiers):
        raise InputError(f"the catalogue gives one GTIN to {' and '.join(sorted(agreed))}")
    return sorted(agreed)


def _packs_named(identifiers: Sequence[Identifier], product_id: str, products: Products) -> Sequence[Reference]:
    """A GTIN names one packaging level; any other identifier names them all."""
    references = products.references_of(product_id)
    for each in identifiers:
        if each.naming in (Naming.GTIN, Naming.CODE):
            text = normalise_gtin(each.value) if each.naming is Naming.GTIN else each.value
            named = products.numbered(number for number in listed_numbers(text) if number.scheme == "gtin")
            references = [reference for reference in references if reference in named] or references
    return references
