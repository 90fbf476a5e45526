"""From recognition's verdict to what a check records. After recognition, a verdict changes only through `refer`."""

from dataclasses import replace

from rightpack.checking.batch import disagreement
from rightpack.checking.steps import Sighting
from rightpack.codes.gs1 import as_one_label
from rightpack.domain.catalogue import Kind
from rightpack.domain.codes import Code
from rightpack.domain.results import Pack, Recognition, Verdict
from rightpack.orders.model import Identity, Level
from rightpack.orders.products import Products


def refer(pack: Pack, why: str, *, conflict: bool = False) -> Pack:
    """The pack, sent to review for that reason. A verdict can be taken back, and never raised."""
    conflict = conflict or pack.code_conflict
    return replace(pack, verdict=Verdict.REVIEW, product_id=None, reason=why, code_conflict=conflict)


def screened(recognition: Recognition) -> Recognition:
    """Refers each pack whose codes are those of two packs, as `sight` does for those that are recorded."""
    return replace(recognition, packs=tuple(map(_screen_codes, recognition.packs)))


def _screen_codes(pack: Pack) -> Pack:
    pack = replace(pack, codes=as_one_label(pack.codes))
    detail = disagreement(pack.codes)
    return refer(pack, f"its codes differ in their {detail}", conflict=True) if detail else pack


def sight(pack: Pack, products: Products) -> Sighting:
    """The pack with its identity. A confirmed one is referred if its level is in doubt, or its codes disagree."""
    pack = _screen_codes(pack)
    reference = products.reference(pack.reference_id)
    sighting = Sighting(
        pack,
        None,
        coded_product_ids(pack, products),
        f"{reference.id}@{reference.revision}" if reference else None,
        tuple(sorted(reference.lacks)) if reference else (),
        products.newest_reference_id,
    )
    if any(_names_two_products(code, products) for code in pack.codes):
        return _referred(sighting, "its code holds the numbers of different products", conflict=True)
    if pack.verdict is not Verdict.CONFIRMED or pack.product_id is None:
        return sighting

    product_id = pack.product_id
    levels = levels_seen(pack, product_id, products)
    if not levels:
        return _referred(sighting, f"{product_id} has just been changed in the catalogue")
    if len(levels) > 1:
        return _referred(sighting, f"it could be a {' or a '.join(map(str, levels))} of {product_id}")
    if pack.kind is Kind.BLISTER and levels[0].kind is Kind.CARTON:
        return _referred(sighting, "a sheet is in view, but the code is the carton's", conflict=True)
    return replace(sighting, identity=Identity(product_id, products.name(product_id), levels[0]))


def with_details(sighting: Sighting, code: Code) -> Sighting:
    """Adds a symbol that names no product, as one with only lot and expiry does."""
    pack = _screen_codes(replace(sighting.pack, codes=(*sighting.pack.codes, code)))
    return replace(sighting, pack=pack, identity=sighting.identity if pack.verdict is Verdict.CONFIRMED else None)


def unseen(why: str) -> Sighting:
    """Stands for a pack that may be there and was not recognised at all."""
    return Sighting(Pack(Verdict.UNKNOWN, None, why, (), ()))


def coded_product_ids(pack: Pack, products: Products) -> tuple[str, ...]:
    coded = products.numbered(number for code in pack.codes for number in code.products)
    return tuple(sorted({each.product_id for each in coded}))


def levels_seen(pack: Pack, product_id: str, products: Products) -> list[Level]:
    """The levels of the product that its print and its codes name."""
    own = products.references_of(product_id)
    numbers = [number for code in pack.codes for number in code.products]
    by_gtin = [each for each in products.numbered(n for n in numbers if n.scheme == "gtin") if each in own]
    if pack.by_code:
        return products.levels(by_gtin or [each for each in products.numbered(numbers) if each in own])
    by_print = [each for each in own if each.id == pack.reference_id]
    return products.levels(by_print + by_gtin) if by_print else []


def _names_two_products(code: Code, products: Products) -> bool:
    owners = [{each.product_id for each in found} for n in code.products if (found := products.numbered([n]))]
    return bool(owners) and not set.intersection(*owners)


def _referred(sighting: Sighting, why: str, *, conflict: bool = False) -> Sighting:
    return replace(sighting, pack=refer(sighting.pack, why, conflict=conflict))
