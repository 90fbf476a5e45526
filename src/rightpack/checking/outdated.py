"""Packs that were judged on a catalogue which has changed since. Each goes back to review until it is judged again."""

from collections.abc import Iterable
from dataclasses import replace

from rightpack.checking.check import Check, CheckedPack
from rightpack.checking.sightings import coded_product_ids, levels_seen, refer, sight
from rightpack.checking.steps import Origin, Sighting
from rightpack.domain.catalogue import Fact, Reference
from rightpack.domain.results import Candidate
from rightpack.orders.model import Identity, Level
from rightpack.orders.products import Products
from rightpack.orders.wording import are_alike


def referred_packs(items: Iterable[CheckedPack], products: Products) -> dict[int, CheckedPack]:
    """By number, those of the packs whose facts no longer stand, as they are to be treated now."""
    changes = ((item, _change(item, item.identity, products)) for item in items if item.identity and not item.taken_out)
    return {item.number: _referred(item, change, products) for item, change in changes if change}


def with_referred(check: Check, referred: dict[int, CheckedPack]) -> Check:
    return replace(check, items=check.items | referred) if referred else check


def judged_again(item: CheckedPack, products: Products) -> Sighting | None:
    """What its recorded codes and print confirm today. None if it must be shown again, or named by a person."""
    was = item.as_recorded
    if was is None or was.identity is None or was.resolution or was.scan.origin is Origin.HAND:
        return None
    pack, coded = was.sighting.pack, item.sighting.coded_product_ids
    if pack.by_code and not pack.outline and len(coded) == 1:
        pack = replace(pack, product_id=coded[0], candidates=item.sighting.pack.candidates)
    elif coded not in (was.sighting.coded_product_ids, (was.identity.product_id,)) or _doubt_of_print(was, products):
        return None
    sighting = sight(pack, products)
    return sighting if sighting.identity else None


def _change(item: CheckedPack, identity: Identity, products: Products) -> str | None:
    pack, product_id = item.sighting.pack, identity.product_id
    coded, resolution = coded_product_ids(pack, products), item.resolution
    is_noted = resolution is not None and resolution.coded_product_ids is not None
    was_coded = resolution.coded_product_ids if resolution and is_noted else item.sighting.coded_product_ids
    if coded not in (was_coded, (product_id,)):
        return f"its code is now that of {' and '.join(map(products.name, coded)) or 'no product'}"
    if (
        item.substitution
        and item.substitution.ordered_id in products.controlled
        and product_id not in products.controlled
    ):
        return f"{item.substitution.ordered_name} is now a controlled drug"
    if item.substitution and item.substitution.unlisted:
        return None
    if not (references := products.references_of(product_id)):
        return f"{identity.name} has been retired"
    if _letters(name := products.name(product_id)) != _letters(identity.name):
        return f"{identity.name} is now called {name}"
    if resolution or item.scan.origin is Origin.HAND:
        own = [each for code in pack.codes for each in products.numbered(code.products) if each in references]
        levels = products.levels(references if not own or (resolution and resolution.overruled) else own)
    elif cause := _doubt_of_print(item, products):
        return cause
    elif len(levels := levels_seen(pack, product_id, products)) > 1:
        return f"it could now be a {' or a '.join(map(str, levels))}"
    if not any(_is_still(identity.level, level) for level in levels):
        return f"it was a {_with_unit(identity.level)}, and is now a {' or a '.join(map(_with_unit, levels))}"
    return None


def _doubt_of_print(item: CheckedPack, products: Products) -> str | None:
    if item.sighting.pack.by_code:
        return None
    reference = products.reference(item.sighting.pack.reference_id)
    if reference is None:
        return "the photo that confirmed it has been retired"
    if reference.problem:
        return "the photo that confirmed it no longer confirms a pack"
    if lacks := reference.lacks.difference(item.sighting.reference_lacked):
        return f"the face that confirmed it turns out not to show the {Fact.in_words(lacks)}"
    if rival := _later_lookalike(item.sighting, reference, products):
        return f"a photo of {rival.product_name} ({rival.product_id}) has been enrolled, which may look the same"
    return None


def _later_lookalike(sighting: Sighting, reference: Reference, products: Products) -> Reference | None:
    """A pack's own code tells it from any look-alike."""
    if sighting.newest_reference_id is None or sighting.coded_product_ids == (reference.product_id,):
        return None
    later = products.references_after(sighting.newest_reference_id)
    return next((each for each in later if _may_look_the_same(reference, each)), None)


def _may_look_the_same(one: Reference, other: Reference) -> bool:
    """No picture is compared here. A photo that confirms shows its product's name, so like photos have like names."""
    if not other.photo_sha256 or other.kind is not one.kind:
        return False
    if other.product_id == one.product_id:
        return len({one.units_per_pack, other.units_per_pack} - {None}) > 1
    names = (each.printed_name or each.product_name for each in (one, other))
    return other.photo_sha256 == one.photo_sha256 or are_alike(*names)


def _is_still(was: Level, now: Level) -> bool:
    """Whether the level is unchanged, but for the catalogue having learnt its unit, or that it is a case."""
    same_unit = was.measure == now.measure and (was.unit in (None, now.unit) or now.unit is None)
    return was == now and same_unit and was.inner in (None, now.inner)


def _with_unit(level: Level) -> str:
    return f"{level} ({level.unit})" if level.unit and not level.measure else str(level)


def _letters(name: str) -> str:
    return "".join(name.casefold().split())


def _referred(item: CheckedPack, change: str, products: Products) -> CheckedPack:
    pack, coded = item.sighting.pack, coded_product_ids(item.sighting.pack, products)
    if pack.by_code and not pack.outline:
        numbered = products.numbered(number for code in pack.codes for number in code.products)
        candidates = {each.product_id: Candidate(each.product_id, 1.0, each.id) for each in reversed(numbered)}
        pack = replace(pack, candidates=tuple(candidates.values()))
    elif pack.candidates and _doubt_of_print(item, products):
        pack = replace(pack, candidates=(), findings=pack.findings if pack.differs else ())
    sighting = Sighting(refer(pack, f"the catalogue has changed since it was checked: {change}"), None, coded)
    return replace(item, sighting=sighting, resolution=None, count=None, substitution=None, as_recorded=item)
