"""The strengths that a text states, and whether two texts contradict each other in them."""

import re
import unicodedata
from collections import defaultdict
from fractions import Fraction

# Each as its kind of amount, and how many of that kind's base it makes.
_UNITS = {
    word: (kind, Fraction(factor))
    for kind, factor, words in (
        ("mg", 1000, "g gram grams \u0433"),
        ("mg", 1, "mg milligram milligrams milligramm \u043c\u0433"),
        ("mg", "0.001", "mcg \u03bcg ug microgram micrograms mikrogramm \u043c\u043a\u0433"),
        ("iu", 1, "iu ie i.e i.u ui"),
        ("%", 1, "%"),
    )
    for word in words.split()
}
_PER = {"ml": ("ml", 1), "\u043c\u043b": ("ml", 1), "l": ("ml", 1000), "g": ("g", 1)}
_NUMBER = r"(?:\d{1,7}(?:[., ]\d{3}){0,2}(?:[.,]\d{1,4})?|\.\d{1,4})"
# A bare "units" may count tablets, unless it is per millilitre. The parts of "10/160 mg" share their unit.
_STRENGTH = re.compile(
    rf"(?<![\d.,])(?P<numbers>{_NUMBER}(?: ?/ ?{_NUMBER}){{0,3}}) ?"
    rf"(?:(?P<unit>{'|'.join(map(re.escape, _UNITS))})|(?:units?|u|e)(?= ?/ ?ml))(?![a-z\u0430-\u044f])\.?"
    rf"(?: ?(?:/|per|in) ?(?P<volume>{_NUMBER})? ?(?P<per>{'|'.join(_PER)})\b)?"
)

_Readings = frozenset[Fraction]
"""What one number may mean: 1.000 is one, or a thousand."""


def contradicts_strength(description: str, name: str) -> bool:
    """Whether each states a strength that the other lacks. Masses, concentrations and percentages go apart."""
    described, named = _strengths(description), _strengths(name)
    return any(_lacks(described[kind], named[kind]) and _lacks(named[kind], described[kind]) for kind in list(named))


def stated_strengths(text: str) -> list[str]:
    return [found[0] for found in _STRENGTH.finditer(unicodedata.normalize("NFKC", text).casefold())]


def gives_several_strengths(text: str) -> bool:
    """Whether it has the parts of a combination, as "20/12.5 mg" has."""
    found = _STRENGTH.finditer(unicodedata.normalize("NFKC", text).casefold())
    return any("/" in each["numbers"] and not each["per"] for each in found)


def has_number(text: str, number: str) -> bool:
    """Whether the text has that number, as it stands or as a strength in milligrams or micrograms."""
    written = (_readings(each) for each in re.findall(_NUMBER, unicodedata.normalize("NFKC", text)))
    masses = frozenset[Fraction]().union(*_strengths(text)["mg/"])
    return Fraction(number) in masses.union(*written, (each * 1000 for each in masses))


def _lacks(strengths: set[_Readings], others: set[_Readings]) -> bool:
    known = frozenset[Fraction]().union(*strengths)
    return any(known.isdisjoint(readings) for readings in others)


def _strengths(text: str) -> defaultdict[str, set[_Readings]]:
    strengths = defaultdict(set)
    for found in _STRENGTH.finditer(unicodedata.normalize("NFKC", text).casefold()):
        (kind, factor), (per, size) = _UNITS[found["unit"] or "iu"], _PER.get(found["per"], ("", 1))
        volumes = _readings(found["volume"] or "1") - {0}
        for number in found["numbers"].split("/"):
            values = (amount * factor / volume / size for amount in _readings(number.strip()) for volume in volumes)
            strengths[f"{kind}/{per}"].add(frozenset(values))
            if 1 not in volumes:  # syringes of 10 mg/0.2 ml and of 20 mg/0.4 ml have one concentration
                strengths[f"{kind} in all"].add(frozenset(amount * factor for amount in _readings(number.strip())))
    return strengths


def _readings(number: str) -> _Readings:
    *groups, last = re.split("[., ]", number)
    if not groups:
        return frozenset({Fraction(int(last))})
    whole, as_decimal = "".join(groups), Fraction(int("".join(groups) + last), 10 ** len(last))
    if " " in number:  # "B12 500 mg" and "100 000 IU"
        return _readings(number.partition(" ")[2]) | _readings(number.replace(" ", ""))
    return frozenset({as_decimal, Fraction(int(whole + last))} if len(last) == 3 and whole.strip("0") else {as_decimal})
