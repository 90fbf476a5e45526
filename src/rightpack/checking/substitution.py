"""Supplying another maker's pack in place of the product that was ordered."""

from dataclasses import replace

from rightpack.checking.check import CheckedPack
from rightpack.checking.sightings import coded_product_ids
from rightpack.checking.steps import Origin, Substituted
from rightpack.domain.errors import ConflictError, InputError
from rightpack.orders.model import Direction, Identity, Order, OrderLine
from rightpack.orders.products import Products
from rightpack.orders.quantities import LARGEST_QUANTITY
from rightpack.orders.strengths import contradicts_strength
from rightpack.orders.unlisted import UNLISTED

_LONGEST_NAME = 200


def substitution(
    order: Order, item: CheckedPack, ordered_id: str, name: str | None, units_per_pack: int | None, products: Products
) -> Substituted:
    """The step, or else the reason why this pack cannot stand in for that product."""
    lines = [line for line in order.lines if not line.fault and any(c.product_id == ordered_id for c in line.choices)]
    if order.direction is Direction.IN:
        raise ConflictError("a delivery has no substitutes: another product goes on its list of discrepancies")
    if not lines:
        raise InputError(f"no line of {order.title} asks for {ordered_id}")
    if all(line.bans_substitutes for line in lines):
        raise ConflictError(f"the prescriber allows no substitute for {ordered_id}")
    unlisted = None if name is None else _unlisted(item, lines[0], ordered_id, name, units_per_pack, products)
    supplied, ordered_name = unlisted or item.identity, products.name(ordered_id)
    if supplied is None:
        raise InputError(f"say what pack {item.number} is first, or give its name if the catalogue lacks it")
    if supplied.product_id == ordered_id:
        raise InputError(f"pack {item.number} is {ordered_id} itself")
    if contradicts_strength(supplied.name, ordered_name):
        raise ConflictError(f"{supplied.name} has another strength than {ordered_name}: the order must be changed")
    if ordered_id in products.controlled and supplied.product_id not in products.controlled:
        raise ConflictError(f"{ordered_name} is a controlled drug, so its substitute must be enrolled as one")
    return Substituted(item.number, ordered_id, ordered_name, unlisted)


def _unlisted(
    item: CheckedPack, line: OrderLine, ordered_id: str, name: str, units_per_pack: int | None, products: Products
) -> Identity:
    """The identity of a substitute that the catalogue lacks: a pack like the ordered one, with the units given."""
    if item.scan.origin is Origin.GAP:
        raise ConflictError(f"entry {item.number} asks for a recount, and is no pack")
    if known := coded_product_ids(item.sighting.pack, products) or (
        item.sighting.identity and [item.sighting.identity.product_id]
    ):
        raise ConflictError(f"pack {item.number} is in the catalogue, as {known[0]}: give no name for it")
    if not 0 < len(name := " ".join(name.split())) <= _LONGEST_NAME or not name.isprintable():
        raise InputError(f"a name is one line of 1 to {_LONGEST_NAME} characters")
    ordered = next(choice.level for choice in line.choices if choice.product_id == ordered_id)
    like = ordered or products.levels(products.references_of(ordered_id))[0]
    if (units_per_pack is None and like.units_per_pack) or not 1 <= (
        1 if units_per_pack is None else units_per_pack
    ) <= LARGEST_QUANTITY:
        raise InputError(f"say how many units a whole pack of {name} holds")
    level = replace(like, kind=item.sighting.pack.kind, units_per_pack=units_per_pack, inner=None)
    return Identity(UNLISTED, name, level)
