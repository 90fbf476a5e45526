"""What an order's quantity and unit mean."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from enum import Enum, auto

from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import InputError
from rightpack.orders.model import Level, Source

LARGEST_QUANTITY = 1_000_000


class Unit(Enum):
    UNSTATED = auto()
    PACK = auto()
    CARTON = auto()
    SHEET = auto()
    DOSE = auto()  # what `units_per_pack` counts
    PIECE = auto()  # some lists mean the pack by it and others the tablet


_WORDS = {
    Unit.PACK: "pack pk pkg pck package packet packung op",
    Unit.CARTON: "carton ctn box boxes bx caja \u7bb1",
    Unit.SHEET: "sheet blister strip blisterpack \u30b7\u30fc\u30c8",
    Unit.DOSE: "unit tablet tab tbl capsule cap caplet pill lozenge sachet suppository suppositories supp patch "
    "patches vial ampoule ampule amp syringe \u9320 \u30ab\u30d7\u30bb\u30eb",
    Unit.PIECE: "each ea piece pc item bottle btl bag bg tube jar inhaler pen",
}
_UNITS = {word: unit for unit, words in _WORDS.items() for word in words.split()}
_MEASURED_IN_UNITS = re.compile(r"insulin|heparin|\d\s*(i\.?[ue]|u\.?i|u|units?|e)\b|\bu-?\d{2,3}\b", re.IGNORECASE)
_SOLID_DOSES = re.compile(r"\b(tab|cap|comprim|kaps)|tablet", re.IGNORECASE)


def known_unit(text: str) -> Unit | None:
    word = _word(text)
    return _UNITS.get(word) or _UNITS.get(word.removesuffix("s")) if word else Unit.UNSTATED


def agreed_unit(code: str, text: str) -> str:
    """The unit of a message that gives both a code and its wording."""
    known = [word for word in (code, text) if word and known_unit(word)]
    if len({known_unit(word) for word in known}) > 1:
        raise InputError(f"it contradicts itself: the unit is both {code!r} and {text!r}")
    if code.casefold() in ("u", "iu", "[iu]", "mg", "g", "ml", "l"):  # "units" of insulin are no tablets
        return code
    return known[0] if known else text or code


def whole_quantity(value: Decimal) -> int:
    if not value.is_finite() or not 1 <= value <= LARGEST_QUANTITY or value != value.to_integral_value():
        raise InputError(f"the quantity {value} is not a whole number from 1 to {LARGEST_QUANTITY:,}")
    return int(value)


def refuse_vague_unit(unit_text: str, source: Source, name: str, levels: Sequence[Level]) -> None:
    """A store counts packs, but a prescriber counts what the patient takes, and "units" may be those of a dose."""
    word, is_prescription = _word(unit_text).removesuffix("s"), source in (Source.PRESCRIPTION, Source.HL7)
    is_single = all(level.units_per_pack == 1 for level in levels)
    if is_prescription and word in ("", "each", "ea", "piece", "pc", "item") and not is_single:
        said = f"the unit {unit_text!r}" if word else "a quantity without a unit"
        raise InputError(f"{said} could mean packs or what is in them: a prescription must say which")
    is_solid = _SOLID_DOSES.search(name) or any(level.kind is Kind.BLISTER for level in levels)
    if word == "unit" and (_MEASURED_IN_UNITS.search(name) or (is_prescription and not is_solid)):
        raise InputError(f"the unit {unit_text!r} could mean a dose of {name}: say packs, tablets, vials or the like")


def level_meant(unit_text: str, product_id: str, levels: Sequence[Level], named: Sequence[Level]) -> Level | None:
    """The level whose whole packs are counted, or None if units are. `named` are the levels that the code names."""
    unit = known_unit(unit_text)
    if unit is None:
        raise InputError(f"the unit {unit_text!r} cannot be converted to packs or tablets")
    if unit is Unit.DOSE:
        return None
    options = " or a ".join(map(str, levels))
    if unit is Unit.UNSTATED and len(levels) > 1:
        raise InputError(f"the unit is missing, and {product_id} comes as a {options}: say cartons, sheets or tablets")
    if unit is Unit.PIECE and any((level.units_per_pack or 1) > 1 for level in levels):
        raise InputError(f"the unit {unit_text!r} could mean a {options} or one unit of it: say packs or units")

    if kind := {Unit.CARTON: Kind.CARTON, Unit.SHEET: Kind.BLISTER}.get(unit):
        kind_unstated = kind is Kind.CARTON and len(levels) == 1 and levels[0].kind is None
        named = [level for level in named if level.kind is kind or kind_unstated]
    if not named:
        raise InputError(f"the unit {unit_text!r} does not fit the pack that is named: {product_id} is a {options}")
    if len(named) > 1:
        raise InputError(
            f"the unit {unit_text!r} could mean a {' or a '.join(map(str, named))} of {product_id}: "
            "give the pack's GTIN, or say cartons, sheets or tablets"
        )
    return named[0]


def _word(unit_text: str) -> str:
    return re.sub(r"\(e?s\)|[\s.{}]", "", unicodedata.normalize("NFKC", unit_text).casefold())
