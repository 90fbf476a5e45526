"""What the words and numbers on a pack mean."""

import functools
import itertools
import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

# Each unit's dimension, and its size in that dimension.
_UNITS = {
    "mg": ("mass", 1000), "mcg": ("mass", 1), "μg": ("mass", 1), "ug": ("mass", 1), "microgram": ("mass", 1),
    "micrograms": ("mass", 1), "g": ("mass", 10**6), "gm": ("mass", 10**6), "%": ("share", 1),
    "iu": ("activity", 1), "ie": ("activity", 1), "ui": ("activity", 1), "units": ("activity", 1),
    "mmol": ("amount", 1), "meq": ("charge", 1), "ml": ("volume", 1), "l": ("volume", 1000),
}  # fmt: skip
_FORMS = (
    r"tablet|tabs?\b|caplet|capsul|caps\b|kapsel|g[eé]lule|comprim|compress|syrup|sirop|suspensi|solution|inject|"
    r"infusion|cream|creme|ointment|gel\b|lotion|drops|liquid|spray|inhal|supposit|sachet|ampoule|ampul|vial|"
    r"patch|powder|granul|lozenge|softgel|rotacap|elixir|emulsion|pessar|錠|カプセル"
)
_FORM = re.compile(_FORMS)
_UNIT = "|".join(sorted(map(re.escape, _UNITS), key=len, reverse=True))
_QUANTITY = re.compile(rf"(?<![\d.,])(\d+(?:[.,]\d+)*)\s*(?:({_UNIT})(?![a-z]))?")
_COUNTED = re.compile(rf"\s*(?:x\s*\d+\s*)?(?:'s\b|(?:[a-z.-]+\s*){{0,3}}?(?:{_FORMS}|blister|strip))")
_BATCH_LABEL = re.compile(
    r"\b(?:lot|lote|batch|b\.? ?no|ch\.?-?b|exp|expiry|expires|cad|verw|use by|use before|mfg|mfd|m\.?r\.?p|price|"
    r"prix|pvp|rs|sn|pc)(?![a-z])|[$€£¥₹]|使用期限|製造番号"
)
_BATCH_VALUE = re.compile(
    r"\d{1,5}[.,]\d\d|(?:\d\d?[./ -])?\d\d?[./ -](?:20)?\d\d|20\d\d[./ -]\d\d?(?:[./ -]\d\d?)?|"
    r"[a-z]{3}[. -]*(?:20)?\d\d|(?=(?:\D*\d){3})(?=.{5})(?!\d+[a-z]{2,3}$)[a-z]{0,4}\d[a-z\d-]+"
)
RELEASE_MARKS = frozenset(
    {"xr", "sr", "er", "cr", "mr", "xl", "la", "od", "odt", "ds", "hct", "plus", "forte", "retard", "duo"}
)


@dataclass(frozen=True, slots=True)
class Quantity:
    text: str
    number: Decimal
    unit: str | None
    counts_units: bool  # "28 tablets"

    @property
    def dimension(self) -> str | None:
        return _UNITS[self.unit][0] if self.unit else None

    def equals(self, other: "Quantity") -> bool:
        """A bare number equals the same number with any unit; 1 g equals 1000 mg."""
        if self.unit is None or other.unit is None:
            return self.number == other.number
        sizes = self.number * _UNITS[self.unit][1], other.number * _UNITS[other.unit][1]
        return self.dimension == other.dimension and sizes[0] == sizes[1]


@functools.lru_cache(4096)
def fold(text: str) -> str:
    """Drops only case, character width and trade mark signs, none of which can hide a dose."""
    return unicodedata.normalize("NFKC", re.sub("[®™©]", " ", text).replace("\N{MULTIPLICATION SIGN}", "x")).casefold()


def words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", fold(text))


def quantities(text: str) -> list[Quantity]:
    folded = fold(text)
    found = []
    for match in _QUANTITY.finditer(folded):
        digits, unit = match.groups()
        thousands = re.fullmatch(r"[1-9]\d{0,2}(?:,\d{3})+|\d+(?:[.,]\d+){2,}", digits)
        number = Decimal(re.sub("[.,]", "", digits) if thousands else digits.replace(",", "."))
        counts = unit is None and number % 1 == 0 and bool(_COUNTED.match(folded, match.end()))
        found.append(Quantity(match.group().strip(), number, unit, counts))
    return found


def numbers(text: str) -> list[str]:
    """Each number exactly as printed, but for its decimal sign."""
    return re.findall(r"\d+(?:\.\d+)*", fold(text).replace(",", "."))


def has_dose(text: str) -> bool:
    return any(quantity.unit for quantity in quantities(text))


def names_form(text: str) -> bool:
    return bool(_FORM.search(fold(text)))


def names_company(text: str) -> bool:
    return bool(re.search(r"pharm|labor|healthcare|\b(?:labs?|gmbh|ltd|inc|llc|plc|ag|co)\b|製薬", fold(text)))


def is_product_number(text: str) -> bool:
    """The digits under a barcode, which are too many for a strength and too small to read for certain."""
    return bool(re.search(r"\d{11}", text))


def is_unit(word: str) -> bool:
    return word in _UNITS


def is_batch_label(text: str) -> bool:
    return bool(_BATCH_LABEL.search(fold(text)))


def varies_by_batch(text: str) -> bool:
    """Lot, expiry, serial number or price. A line with a dose in it never is."""
    folded = fold(text).strip()
    if any(quantity.unit not in (None, "l", "g") or quantity.counts_units for quantity in quantities(folded)):
        return bool(re.search(r"\b(?:m\.?r\.?p|rs|price)(?![a-z])|[$€£¥₹]", folded)) and not has_dose(folded)
    return is_batch_label(folded) or (
        bool(_BATCH_VALUE.fullmatch(folded)) and not re.fullmatch(r"[\d.,]+ ?[gl]", folded)
    )


def pack_counts(text: str) -> set[Decimal]:
    """The counts that a line may state: "3 x 10 tablets" gives 3, 10 and 30."""
    stated = quantities(text)
    if not any(quantity.counts_units for quantity in stated):
        return set()
    bare = [quantity.number for quantity in stated if quantity.unit is None]
    return {*bare, *(first * second for first, second in itertools.pairwise(bare))}
