"""Finds a request's products in the catalogue. Nothing is ever guessed from a name."""

from collections.abc import Sequence

from rightpack.codes.numbers import listed_numbers, normalise_gtin
from rightpack.domain.catalogue import Reference
from rightpack.domain.errors import InputError
from rightpack.orders.model import Choice, Identifier, Line, Naming, Request, Source
from rightpack.orders.products import Products
from rightpack.orders.quantities import level_meant, refuse_vague_unit
from rightpack.orders.strengths import contradicts_strength


def find_line(request: Request, source: Source, products: Products) -> Line:
    product_ids = _products_meant(request, products)
    for each in product_ids:
        refuse_vague_unit(request.unit, source, products.name(each), products.levels(products.references_of(each)))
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
    for level in (choice.level for choice in choices if choice.level and request.pack_size):
        if level.units_per_pack != request.pack_size:
            raise InputError(f"it asks for packs of {request.pack_size}, and the catalogue has a {level}")
    sized = any(reference.units_per_pack for each in product_ids for reference in products.references_of(each))
    if choices[0].level is None and not sized:
        raise InputError(
            f"the unit {request.unit!r} cannot be converted: the catalogue gives no units_per_pack for {product_ids[0]}"
        )
    name = products.name(product_ids[0]) + (f" (or {len(choices) - 1} more)" if len(choices) > 1 else "")
    return Line(
        choices, name, request.quantity, request.number, request.resource_id, request.identifiers, request.validity
    )


def agreed_products(identifiers: Sequence[Identifier], products: Products) -> list[str]:
    """The products that all the identifiers agree on."""
    if not identifiers:
        raise InputError("it gives no product id or code, and nothing is guessed from a name")
    found = {each: {reference.product_id for reference in products.find(each)} for each in identifiers}
    known = {each: product_ids for each, product_ids in found.items() if product_ids}
    agreed = set.intersection(*known.values()) if known else set()
    for each in identifiers:
        # An unknown translation might be the one that narrows a generic code down to one brand.
        if each not in known and not (each.optional and len(agreed) == 1) and (agreed or not known):
            raise InputError(_not_found(each, products))
    if not agreed:
        raise InputError(f"it contradicts itself: {' and '.join(each.value for each in known)} are different products")
    return sorted(agreed)


def _products_meant(request: Request, products: Products) -> list[str]:
    product_ids = agreed_products(request.identifiers, products)
    if len(product_ids) > 1 and any(each.naming is Naming.GTIN for each in request.identifiers):
        raise InputError(f"the catalogue gives one GTIN to {' and '.join(product_ids)}")
    if len(product_ids) > 1 and request.no_substitute:
        raise InputError(f"it allows no substitute, and its code fits {' and '.join(product_ids)}")
    for name in map(products.name, product_ids):
        if any(contradicts_strength(words, name) for words in request.descriptions):
            raise InputError(f"its code is that of {name}, and its words give another strength")
    return product_ids


def _not_found(identifier: Identifier, products: Products) -> str:
    cause = f"the catalogue has no product with the {identifier.naming} {identifier.value}"
    if identifier.naming is Naming.FOREIGN and products.references_of(identifier.value):
        how = f"rightpack orders own-system {identifier.system}"
        return f"{cause}. If that system's codes are your product ids, a pharmacist can say so with: {how}"
    return cause


def _packs_named(identifiers: Sequence[Identifier], product_id: str, products: Products) -> Sequence[Reference]:
    """A GTIN names one packaging level; any other identifier names them all."""
    references = products.references_of(product_id)
    for each in identifiers:
        if each.naming in (Naming.GTIN, Naming.CODE):
            text = normalise_gtin(each.value) if each.naming is Naming.GTIN else each.value
            named = products.numbered(number for number in listed_numbers(text) if number.scheme == "gtin")
            references = [reference for reference in references if reference in named] or references
    return references
