"""Finds a request's products in the catalogue. Nothing is ever guessed from a name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rightpack.codes.numbers import from_ndc
from rightpack.domain.errors import InputError
from rightpack.orders.model import Choice, Identifier, Level, Naming, OrderFormat, OrderLine, Request, VersionStamp
from rightpack.orders.products import Products
from rightpack.orders.quantities import Packaging, amount_meant
from rightpack.orders.strengths import contradicts_strength
from rightpack.orders.wording import (
    adds_to_the_medicine,
    claims,
    contradicts_form,
    names_another_medicine,
    other_bare_number,
    other_pack_size,
)


def find_line(request: Request, source: OrderFormat, products: Products, chosen: Sequence[Choice] = ()) -> OrderLine:
    """The line that a request comes to. Where `chosen` gives a level, that product's others are left aside."""
    product_ids = _products_meant(request, products)
    packagings = {each: _packaging(each, request.identifiers, products) for each in product_ids}
    for choice in chosen:
        if (packaging := packagings.get(choice.product_id)) and choice.level in packaging.levels:
            levels = [each for each in packaging.levels if choice.level and each in (choice.level, choice.level.inner)]
            packagings[choice.product_id] = replace(packaging, levels=levels)
    amounts = {each: amount_meant(request.quantity, request.unit, source, packagings[each]) for each in product_ids}
    first = amounts[product_ids[0]]
    if len({(each.quantity, each.measure, each.level is None) for each in amounts.values()}) > 1:
        raise InputError(f"the unit {request.unit!r} means different amounts of {' and '.join(product_ids)}")
    for product_id, amount in amounts.items():
        if amount.level and request.pack_size:
            _refuse_other_size(request, amount.level, is_numbered=amount.level in packagings[product_id].named)
        for words in request.descriptions:
            if amount.level and (size := other_pack_size(words, amount.level, products.name(product_id))):
                raise InputError(f"its words give a pack of {size}, and its code is that of a {amount.level}")
    sized = any(reference.units_per_pack for each in product_ids for reference in products.references_of(each))
    if first.level is None and not sized:
        raise InputError(
            f"the unit {request.unit!r} cannot be converted: the catalogue gives no units_per_pack for {product_ids[0]}"
        )
    is_controlled = not products.controlled.isdisjoint(product_ids)
    return OrderLine(
        tuple(Choice(product_id, amount.level) for product_id, amount in amounts.items()),
        products.name(product_ids[0]) + (f" (or {len(amounts) - 1} more)" if len(amounts) > 1 else ""),
        first.quantity,
        request.number,
        request.resource_id,
        request.identifiers,
        request.if_controlled if request.if_controlled and is_controlled else request.validity,
        first.measure,
        request.lot,
        request.repeats,
        (_as_kept(request, [name for each in product_ids for name in products.names(each)]),),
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
    for each in request.identifiers if len(product_ids) > 1 else ():
        listing = {ref.product_id for ref in products.find(each) if each.value in ref.codes}
        if from_ndc(each.value) and not listing.issuperset(product_ids):
            raise InputError(f"the NDC {each.value} fits {' and '.join(product_ids)}: write it with its hyphens")
    if len(product_ids) > 1 and request.no_substitute:
        raise InputError(f"it allows no substitute, and its code fits {' and '.join(product_ids)}")
    asked = [reference.product_name for each in request.substitute_for for reference in products.find(each)]
    for product_id in product_ids:
        name, counts = products.name(product_id), {each.units_per_pack for each in products.references_of(product_id)}
        for number in filter(None, (other_bare_number(words, name, counts) for words in request.descriptions)):
            raise InputError(f"its code is that of {name}, and its words give {number} as the strength or the count")
        if any(contradicts_strength(words, name) for words in request.descriptions):
            raise InputError(f"its code is that of {name}, and its words give another strength")
        if any(contradicts_form(words, name) for words in request.descriptions):
            raise InputError(f"its code is that of {name}, and its words give another form")
        if other := next((each for each in asked if contradicts_strength(each, name)), None):
            raise InputError(f"it gives {name} as a generic of {other}, which has another strength")
    # A clinical code stands for an ingredient, which need not be in a brand's name.
    is_generic = len(product_ids) > 1 or any(each.naming is Naming.CONCEPT for each in request.identifiers)
    names = products.names(product_ids[0])
    if (
        request.descriptions
        and not is_generic
        and (
            names_another_medicine(request.descriptions, names, products.leading_words, request.maybe_personal)
            or any(adds_to_the_medicine(words, names, products.leading_words) for words in request.descriptions)
        )
    ):
        raise InputError(
            f"its code is that of {names[0]}, and its words name another medicine. "
            "If both are one, add the other name to the product's codes"
        )
    return product_ids


def _as_kept(request: Request, names: Sequence[str]) -> Request:
    """All that decides its product and amount, and nothing that differs between two copies of it."""
    words = tuple(dict.fromkeys(filter(None, (claims(each, names) for each in request.descriptions))))
    return replace(
        request, place="", stamp=VersionStamp(), key="", aliases=(), issuer=None, descriptions=words, maybe_personal=()
    )


def _refuse_other_size(request: Request, level: Level, is_numbered: bool) -> None:
    """Refuses a request for another pack size than the level's.

    A pack's own number settles a size that the catalogue does not state, or states in another way.
    """
    if level.units_per_pack and level.measure == request.pack_measure:
        fits = level.units_per_pack == request.pack_size
    elif request.pack_measure:  # such as the 3 ml of each of five pens
        fits = True
    else:
        fits = is_numbered or (level.measure is not None and request.pack_size in (1, level.units_per_pack))
    if not fits:
        size = f"{request.pack_size} {request.pack_measure or ''}".strip()
        raise InputError(f"it asks for packs of {size}, and the catalogue has a {level}")


def _not_found(identifier: Identifier, products: Products) -> str:
    cause = f"the catalogue has no product with the {identifier.naming} {identifier.value}"
    if identifier.naming is Naming.FOREIGN and products.references_of(identifier.value):
        how = f"rightpack orders own-system {identifier.system}"
        return f"{cause}. If that system's codes are your product ids, a pharmacist can say so with: {how}"
    if re.fullmatch(r"\d{11}", identifier.value) and len(from_ndc(identifier.value)) == 1:
        return f"{cause}. If it is an NDC, its padding may be ambiguous: write its ten digits with their hyphens"
    return cause


def _packaging(product_id: str, identifiers: Sequence[Identifier], products: Products) -> Packaging:
    """The product's levels, and those that the identifiers name.

    A GTIN, a PZN or an NDC names one level. A product id or a clinical code names them all.
    """
    references = products.references_of(product_id)
    named: list[Level] = []
    for each in identifiers:
        levels = products.levels(found for found in products.packs_numbered(each) if found in references)
        if named and levels and not set(named) & set(levels):
            raise InputError(f"it contradicts itself: its numbers name both a {named[0]} and a {levels[0]}")
        named = [level for level in named if level in levels] or named or levels
    return Packaging(product_id, products.name(product_id), products.levels(references), named)
