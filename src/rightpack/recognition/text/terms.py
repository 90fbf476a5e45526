"""What the words and numbers on a pack mean."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from rightpack.recognition.text import vocabulary
from rightpack.recognition.text.vocabulary import UNITS


def any_of(entries: Iterable[str]) -> str:
    """A pattern that tries the longest entry first."""
    return "|".join(map(re.escape, sorted(entries, key=lambda entry: (-len(entry), entry))))


RELEASE_MARKS = vocabulary.MARKS
_FORMS = rf"{any_of(vocabulary.FORM_STEMS)}|tabs?\b|caps\b|gel\b"
_FORM = re.compile(_FORMS)
_NUMBER = r"(?<!\d)(?<!\d[.,])(?:[1-9]\d{0,2}(?: 000)+(?!\d)|\d+(?:[.,]\d+)*)|(?<!\S)\.\d+"
_UNIT = rf"(?:{any_of(UNITS)})(?![a-zа-я])|(?:{any_of(UNITS)})(?=x\s*\d)"  # noqa: RUF001
_QUANTITY = re.compile(rf"({_NUMBER})\s*({_UNIT})?")
_PER_ML = re.compile(r"\s*(?:/|per|in|en|pro)\s*(\d+(?:[.,]\d+)?)?\s*(?:ml|мл)")
_COUNTED = re.compile(
    rf"\s*(?:x\s*\d+\s*)?(?:'s\b|st(?:ück|uck|k)?\b|(?:[a-z.-]+\s*){{0,3}}?(?:{_FORMS}|blister|strip))"
)
_PRICE_LABEL = rf"\b(?:{vocabulary.PRICE_LABEL})(?![a-z])|[$€£¥₹฿]"
_BATCH_LABEL = re.compile(rf"\b(?:{vocabulary.BATCH_LABEL})(?![a-z])|{_PRICE_LABEL}")
_BATCH_VALUE = re.compile(
    r"\d{1,5}[.,]\d\d|(?:\d\d?[./ -])?\d\d?[./ -](?:20)?\d\d|20\d\d[./ -]\d\d?(?:[./ -]\d\d?)?|"
    r"[a-z]{3}[. -]*(?:20)?\d\d|(?=(?:\D*\d){3})(?=.{5})(?!\d+[a-z]{2,3}$)[a-z]{0,4}\d[a-z\d-]+"
)
_COMPANY = re.compile(rf"{any_of(vocabulary.COMPANY_STEMS)}|\b(?:{any_of(vocabulary.COMPANY_WORDS)}|co)\b")


@dataclass(frozen=True, slots=True)
class Quantity:
    text: str
    number: Decimal
    unit: str | None
    counts_units: bool  # "28 tablets"
    per_ml: Decimal | None = None  # the 5 of "125 mg/5 ml"
    start: int = field(default=0, compare=False)  # in the folded text

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def dimension(self) -> str | None:
        return UNITS[self.unit].dimension if self.unit else None

    def equals(self, other: "Quantity") -> bool:
        """A bare number equals the same number with any unit; 1 g equals 1000 mg."""
        if self.unit is None or other.unit is None:
            return self.number == other.number
        sizes = self.number * UNITS[self.unit].size, other.number * UNITS[other.unit].size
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
        number, unit = _value(match[1]), match[2]
        counts = unit is None and number % 1 == 0 and bool(_COUNTED.match(folded, match.end()))
        per = _PER_ML.match(folded, match.end())
        found.append(
            Quantity(match[0].strip(), number, unit, counts, _value(per[1] or "1") if per else None, match.start())
        )
    return found


def _value(digits: str) -> Decimal:
    """Either sign may group thousands. Nobody writes a fraction with a last zero: 1.000 is 1000, and 3,125 is 3.125."""
    thousands = re.fullmatch(r"[1-9]\d{0,2}[., ]\d\d0|\d+(?:[., ]\d+){2,}", digits)
    # Decimal cannot divide a number that is longer than its precision, and no such number is a dose.
    return Decimal((re.sub("[., ]", "", digits) if thousands else digits.replace(",", "."))[:20].rstrip("."))


def numbers(text: str) -> list[str]:
    """Each number exactly as printed, but for its decimal sign."""
    return re.findall(r"\d+(?:\.\d+)*", fold(text).replace(",", "."))


def has_dose(text: str) -> bool:
    return any(quantity.unit for quantity in quantities(text))


def names_form(text: str) -> bool:
    return bool(_FORM.search(fold(text)))


def names_company(text: str) -> bool:
    return bool(_COMPANY.search(fold(text)))


def may_tell_apart(text: str) -> bool:
    """Whether a line has a number, a form or a mark such as FORTE or IV, by which look-alikes differ."""
    short_capitals = re.search(r"\b[A-Z]{1,3}\b", text)
    return bool(short_capitals or numbers(text) or names_form(text) or RELEASE_MARKS.intersection(words(text)))


def is_product_number(text: str) -> bool:
    """The digits under a barcode, which are too many for a strength and too small to read for certain."""
    return bool(re.search(r"\d{11}", text))


def is_unit(word: str) -> bool:
    return word in UNITS


def is_batch_label(text: str) -> bool:
    return bool(_BATCH_LABEL.search(fold(text)))


def names_price(text: str) -> bool:
    return bool(re.search(_PRICE_LABEL, fold(text)))


def varies_by_batch(text: str) -> bool:
    """Lot, expiry, serial number or price. A line with a dose in it never is."""
    folded = fold(text).strip()
    if any(quantity.unit not in (None, "l", "g") or quantity.counts_units for quantity in quantities(folded)):
        return names_price(folded) and not has_dose(folded)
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
