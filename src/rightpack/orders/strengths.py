"""Holds the words of an order's line against the catalogue's name. They never choose a product, but can refuse one."""

import re
import unicodedata
from decimal import Decimal

_MG_PER_UNIT = {"g": Decimal(1000), "mg": Decimal(1), "mcg": Decimal("0.001"), "\u03bcg": Decimal("0.001")}
_AMOUNT = re.compile(
    r"(?<![\d.,])(\d{1,6}(?:[.,]\d{1,2}|\.\d{3,4})?) ?(g|mg|mcg|\u03bcg)\b(?! ?/ ?[\d.,]* ?(?:ml|l|g)\b)"
)


def contradicts_strength(description: str, name: str) -> bool:
    """Both state masses, and share none. Concentrations are left aside, since one can be written in many ways."""
    described, named = _masses_mg(description), _masses_mg(name)
    return bool(described and named and described.isdisjoint(named))


def _masses_mg(text: str) -> set[Decimal]:
    found = _AMOUNT.findall(unicodedata.normalize("NFKC", text).casefold())
    return {Decimal(number.replace(",", ".")) * _MG_PER_UNIT[unit] for number, unit in found}
