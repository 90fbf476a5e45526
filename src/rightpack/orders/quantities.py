"""What an order's quantity and unit mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto

from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import InputError
from rightpack.orders.model import Level, OrderFormat
from rightpack.orders.units import MEASURES, THINGS, THOUSANDS, conversion, unit_name, unit_word

LARGEST_QUANTITY = 1_000_000


class QuantityUnit(Enum):
    UNSTATED = auto()
    PACK = auto()
    CARTON = auto()
    SHEET = auto()
    CASE = auto()
    DOSE = auto()  # what `units_per_pack` counts
    PIECE = auto()  # some lists mean the pack by it and others the tablet


_CONTAINERS = ("bottle", "tube", "jar", "inhaler", "\u672c")
_VAGUE_WORDS = ("each", "ea", "piece", "pc", "item", "st\xfcck", "stk", "st", "\u500b")
# By `unit_name`. Any other thing that is counted is a dose.
_WORDS = {
    QuantityUnit.PACK: "pack pk pkg pck package packet packung packungen op",
    QuantityUnit.CARTON: "carton ctn box boxe bx caja \u7bb1",
    QuantityUnit.SHEET: "sheet blister strip blisterpack \u30b7\u30fc\u30c8",
    QuantityUnit.CASE: "case outer shipper",
    QuantityUnit.DOSE: "unit",
    QuantityUnit.PIECE: " ".join((*_VAGUE_WORDS, *_CONTAINERS, "bag device kit")),
}
_UNITS = dict.fromkeys(THINGS, QuantityUnit.DOSE) | {
    word: unit for unit, words in _WORDS.items() for word in words.split()
}
_MEASURED_IN_UNITS = re.compile(r"insulin|heparin|\d\s*(i\.?[ue]|u\.?i|u|units?|e)\b|\bu-?\d{2,3}\b", re.IGNORECASE)
_SOLID_DOSES = re.compile(r"\b(tab|cap|comprim|kaps)|tablet", re.IGNORECASE)
_PORTION = re.compile(r"([0-9]{1,7}\.[0-9]{1,30}) (\w+)")
_MULTIPACK = re.compile(r"\d\s*[x\xd7]\s*\d|\d\s*(ml|g)\s*[x\xd7]\s*\d", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Amount:
    """A quantity as the catalogue counts it: in whole packs of one level, or else in units from any pack."""

    quantity: int
    level: Level | None = None
    measure: str | None = None


@dataclass(frozen=True, slots=True)
class Packaging:
    """The packs in which one product comes."""

    product_id: str
    name: str
    levels: Sequence[Level]
    named: Sequence[Level]  # those that the line's pack number names; none if it gives no such number

    def __str__(self) -> str:
        return " or a ".join(map(str, self.levels))


def known_unit(text: str) -> QuantityUnit | None:
    """The kind of unit that a word names. None for a measure, such as ml, and for an unknown word."""
    return _UNITS.get(unit_name(text)) if unit_word(text) else QuantityUnit.UNSTATED


def agreed_unit(code: str, text: str) -> str:
    """The unit of a message that gives both a code and its wording."""
    if unit_word(code) in ("u", "iu", "[iu]"):  # "units" of insulin are no tablets
        return code
    known = [word for word in (code, text) if word and (known_unit(word) or unit_name(word) in MEASURES)]
    if len(known) > 1 and not _is_same_unit(code, text):
        raise InputError(f"it contradicts itself: the unit is both {code!r} and {text!r}")
    return known[0] if known else text or code


def stated_amount(value: Decimal, unit: str) -> tuple[int, str]:
    """The amount as a whole number and its unit. So 0.5 l is 500 ml, and 2.5 ml is one portion of "2.5 ml"."""
    is_fraction = value.is_finite() and 0 < value < LARGEST_QUANTITY and value != value.to_integral_value()
    if is_fraction and (smaller := THOUSANDS.get(unit_name(unit))):
        return stated_amount(value * 1000, smaller)
    if is_fraction and unit_name(unit) in MEASURES:
        return 1, f"{value.normalize()} {unit_name(unit)}"
    return whole_quantity(value), unit


def stated_pack_size(value: Decimal, unit: str) -> tuple[int | None, str | None]:
    """The units in one pack and their measure, where a catalogue could state the same."""
    if known_unit(unit) in (QuantityUnit.DOSE, QuantityUnit.PIECE, QuantityUnit.UNSTATED):
        return whole_quantity(value), None
    size, unit = stated_amount(value, unit) if unit_name(unit) in MEASURES else (None, "")
    return (size, unit_name(unit)) if unit_name(unit) in MEASURES else (None, None)


def amounts_agree(one: tuple[int, str], other: tuple[int, str]) -> bool | None:
    """Whether two quantities with units are equal. None if only the catalogue could tell."""
    (quantity, unit), (other_quantity, other_unit) = map(_unportioned, (one, other))
    if factor := conversion(unit_name(unit), unit_name(other_unit)) or _is_same_unit(unit, other_unit):
        return quantity * factor == other_quantity
    return False if known_unit(unit) is known_unit(other_unit) and quantity != other_quantity else None


def whole_quantity(value: Decimal) -> int:
    if not value.is_finite() or not 1 <= value <= LARGEST_QUANTITY or value != value.to_integral_value():
        raise InputError(f"the quantity {value} is not a whole number from 1 to {LARGEST_QUANTITY:,}")
    return int(value)


def amount_meant(quantity: int, unit_text: str, source: OrderFormat, packaging: Packaging) -> Amount:
    if _PORTION.fullmatch(unit_text):
        raise InputError(f"{unit_text} is not a whole number, and cannot be checked: order it in whole packs or units")
    _refuse_vague_unit(unit_text, source, packaging)
    name, unit = unit_name(unit_text), known_unit(unit_text)
    if name in MEASURES:
        return _measured(quantity, unit_text, packaging)
    names_contents = any(level.unit == name for level in packaging.levels) and name not in _VAGUE_WORDS
    has_sheets = any(level.kind is Kind.BLISTER for level in packaging.levels)
    if names_contents and (unit in (None, QuantityUnit.PIECE) or (unit is QuantityUnit.SHEET and not has_sheets)):
        unit = QuantityUnit.DOSE
    elif unit_word(unit_text) in ("pen", "pens") and not any(level.units_per_pack for level in packaging.levels):
        unit = QuantityUnit.PIECE
    if unit is None:
        raise InputError(f"the unit {unit_text!r} cannot be converted to packs or tablets")
    if unit is QuantityUnit.DOSE:
        _refuse_other_contents(unit_text, packaging)
        return Amount(quantity)
    return Amount(quantity, _level_meant(unit, unit_text, packaging))


def _unportioned(amount: tuple[int, str]) -> tuple[Decimal, str]:
    portion = _PORTION.fullmatch(amount[1])
    return (amount[0] * Decimal(portion[1]), portion[2]) if portion else (Decimal(amount[0]), amount[1])


def _is_same_unit(one: str, other: str) -> bool:
    names = {unit_name(one), unit_name(other)}
    return len(names) == 1 or (known_unit(one) is known_unit(other) is not None and not names <= THINGS)


def _refuse_vague_unit(unit_text: str, source: OrderFormat, packaging: Packaging) -> None:
    """Refuses a unit that could mean packs or doses.

    A store counts packs, but a prescriber counts what the patient takes, and "units" may be those of a dose.
    """
    word, is_prescription = unit_name(unit_text), source in (OrderFormat.PRESCRIPTION, OrderFormat.HL7)
    name, levels = packaging.name, [level for level in packaging.levels if not level.inner]
    is_single = all(level.units_per_pack == 1 for level in levels)
    if is_prescription and word in ("", *_VAGUE_WORDS) and not is_single:
        said = f"the unit {unit_text!r}" if word else "a quantity without a unit"
        raise InputError(f"{said} could mean packs or what is in them: a prescription must say which")
    is_solid = _SOLID_DOSES.search(name) or any(each.kind is Kind.BLISTER or each.unit == "tablet" for each in levels)
    if word == "unit" and (_MEASURED_IN_UNITS.search(name) or (is_prescription and not is_solid)):
        raise InputError(f"the unit {unit_text!r} could mean a dose of {name}: say packs, tablets, vials or the like")


def _measured(quantity: int, unit_text: str, packaging: Packaging) -> Amount:
    for level in packaging.levels:
        if level.units_per_pack and (factor := conversion(unit_name(unit_text), level.measure)):
            return Amount(whole_quantity(quantity * factor), measure=level.measure)
    raise InputError(
        f"the unit {unit_text!r} cannot be converted: the catalogue does not give {packaging.product_id} "
        "a units_per_pack in that unit"
    )


def _refuse_other_contents(unit_text: str, packaging: Packaging) -> None:
    """Refuses a unit in which the catalogue does not count the product: five pens are not five millilitres or vials."""
    counted = [level for level in packaging.levels if not level.measure]
    others = {level.unit for level in counted} - {None, "unit", *_VAGUE_WORDS, unit_name(unit_text)}
    if not counted or (others and unit_name(unit_text) != "unit"):
        listed = min(filter(None, others or {level.unit for level in packaging.levels}))
        raise InputError(
            f"the unit {unit_text!r} cannot be converted: the catalogue counts {packaging.product_id} by the {listed}"
        )


def _level_meant(unit: QuantityUnit, unit_text: str, packaging: Packaging) -> Level:
    """The one level that the line means. That is a case only if it says so, by the word or the case's own number."""
    product_id, packs = packaging.product_id, [level for level in packaging.levels if not level.inner]
    meant = list(packaging.named or packs)
    # A sheet's number often comes with a count of tablets.
    is_named = len(packaging.named) == 1 and meant[0].kind is not Kind.BLISTER
    if unit is QuantityUnit.UNSTATED and len(packs) > 1 and not is_named:
        raise InputError(
            f"the unit is missing, and {product_id} comes as a {packaging}: say cartons, sheets or tablets"
        )
    if unit is QuantityUnit.PIECE and any((level.units_per_pack or 1) > 1 for level in (*packs, *meant)):
        meant = [level for level in meant if _is_one_container(level, unit_name(unit_text), packaging.name)]
        if not meant:
            raise InputError(f"the unit {unit_text!r} could mean a {packaging} or one unit of it: say packs or units")
    if unit is QuantityUnit.CASE:
        cases = [level for level in packaging.levels if level.inner]
        is_largest = is_named and len(packs) > 1 and meant[0] == max(packs, key=lambda each: each.units_per_pack or 0)
        own = [case for case in cases if case in meant or case.inner in meant]
        meant = own or (meant if is_largest else [])
    elif kind := {QuantityUnit.CARTON: Kind.CARTON, QuantityUnit.SHEET: Kind.BLISTER}.get(unit):
        kind_unstated = kind is Kind.CARTON and len(packs) == 1 and packs[0].kind is None
        meant = [level for level in meant if level.kind is kind or kind_unstated]
    if not meant:
        raise InputError(f"the unit {unit_text!r} does not fit the pack that is named: {product_id} is a {packaging}")
    if len(meant) > 1:
        raise InputError(
            f"the unit {unit_text!r} could mean a {' or a '.join(map(str, meant))} of {product_id}: "
            "give the pack's GTIN, or say cartons, sheets or tablets"
        )
    return meant[0]


def _is_one_container(level: Level, word: str, product_name: str) -> bool:
    """Whether the pack is one such container. A carton of 100 ml holds one bottle, unless its name says "4 x 25 ml"."""
    if word not in _CONTAINERS or level.inner:
        return False
    return level.kind is Kind.BOTTLE or (level.measure is not None and not _MULTIPACK.search(product_name))
