"""Ties a verdict to the catalogue: which product, and which of its packaging levels."""

from dataclasses import replace

from rightpack.domain.catalogue import Kind
from rightpack.domain.results import Pack, Verdict
from rightpack.orders.model import Level
from rightpack.orders.products import Products
from rightpack.orders.steps import Identity, Sighting


def sight(pack: Pack, products: Products) -> Sighting:
    """A confirmed pack is referred after all if its level is in doubt, or if its codes are those of two packs."""
    coded = products.numbered(number for code in pack.codes for number in code.products)
    reference = products.reference(pack.reference_id)
    sighting = Sighting(
        pack,
        None,
        tuple(sorted({each.product_id for each in coded})),
        f"{reference.id}@{reference.revision}" if reference else None,
    )
    for field in ("lot", "expiry", "serial"):
        if len({getattr(code, field) for code in pack.codes} - {None}) > 1:
            return _referred(sighting, f"its codes differ in their {field}", conflict=True)
    if pack.verdict is not Verdict.CONFIRMED or pack.product_id is None:
        return sighting

    product_id = pack.product_id
    levels = _levels_seen(pack, product_id, products)
    if not levels:
        return _referred(sighting, f"{product_id} has just been changed in the catalogue")
    if len(levels) > 1:
        return _referred(sighting, f"it could be a {' or a '.join(map(str, levels))} of {product_id}")
    if pack.kind is Kind.BLISTER and levels[0].kind is Kind.CARTON:
        return _referred(sighting, "a sheet is in view, but the code is the carton's", conflict=True)
    return replace(sighting, identity=Identity(product_id, products.name(product_id), levels[0]))


def unseen(why: str) -> Sighting:
    """Stands for a pack that may be there and was not recognised at all."""
    return Sighting(Pack(Verdict.UNKNOWN, None, why, (), ()))


def _levels_seen(pack: Pack, product_id: str, products: Products) -> list[Level]:
    own = products.references_of(product_id)
    numbers = [number for code in pack.codes for number in code.products]
    by_gtin = [each for each in products.numbered(n for n in numbers if n.scheme == "gtin") if each in own]
    if pack.by_code:
        return products.levels(by_gtin or [each for each in products.numbered(numbers) if each in own])
    by_print = [each for each in own if each.id == pack.reference_id]
    return products.levels(by_print + by_gtin) if by_print else []


def _referred(sighting: Sighting, why: str, *, conflict: bool = False) -> Sighting:
    pack = sighting.pack
    return replace(
        sighting,
        pack=replace(
            pack, verdict=Verdict.REVIEW, product_id=None, reason=why, code_conflict=conflict or pack.code_conflict
        ),
    )
