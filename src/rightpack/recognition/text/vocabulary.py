"""The words of vocabulary.toml, and when two spellings are one word."""

import functools
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

_SHORTEST_TRANSLATED_WORD = 7  # shorter ones are brands, in which every letter counts
_DATA = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True, slots=True)
class Unit:
    dimension: str
    size: int  # in the dimension's smallest unit


def _entries(text: str) -> frozenset[str]:
    return frozenset(entry.strip() for entry in text.split(","))


def _by_word(groups: Mapping[str, str]) -> dict[str, frozenset[str]]:
    listed = {group: _entries(text) for group, text in groups.items()}
    words = frozenset[str]().union(*listed.values())
    return {word: frozenset(group for group, entries in listed.items() if word in entries) for word in words}


FILLER = _entries(_DATA["filler"])
BATCH_WORDS = _entries(_DATA["batch_words"])
CONJUNCTIONS = _entries(_DATA["conjunctions"])
MARKS = _entries(_DATA["marks"])
RELEASE_MARKS = _entries(_DATA["release_marks"])
RELEASE_PHRASES = _entries(_DATA["release_phrases"])
MAKERS = _entries(_DATA["makers"])
COMPANY_WORDS = _entries(_DATA["company_words"])
COMPANY_STEMS = _entries(_DATA["company_stems"])
FORM_STEMS = _entries(_DATA["form_stems"])
ABBREVIATIONS: Mapping[str, str] = _DATA["abbreviations"]
FORMS = _by_word(_DATA["forms"])
SITES = _by_word(_DATA["sites"])
SALTS = _by_word(_DATA["salts"])
UNITS = {word: Unit(dimension, size) for dimension, size, text in _DATA["units"].values() for word in _entries(text)}
BATCH_LABEL, PRICE_LABEL = ("|".join(_DATA[key]) for key in ("batch_labels", "price_labels"))
BEFORE_COUNT, AFTER_COUNT = ("|".join(_DATA["counts"][key]) for key in ("before", "after"))
PHRASES = frozenset(entry for entry in FILLER | RELEASE_PHRASES | MAKERS | COMPANY_WORDS if " " in entry)
_SAME_SHAPE = str.maketrans(_DATA["spelling"]["same_shape"])


@functools.lru_cache(4096)
def plain(character: str) -> str:
    """A Latin letter without its accent. In other scripts such a sign makes another letter."""
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() else character.translate(_SAME_SHAPE)


@functools.lru_cache(4096)
def international(word: str) -> str:
    """One spelling for hydrochlorothiazide, hidroclorotiazida and Hydrochlorothiazid."""
    return _respelt(word) if len(word) >= _SHORTEST_TRANSLATED_WORD else word


def _respelt(word: str) -> str:
    for letters, others in _DATA["spelling"]["letters"].items():
        word = word.replace(letters, others)
    return next((word.removesuffix(ending) for ending in _DATA["spelling"]["endings"] if word.endswith(ending)), word)


_INGREDIENTS = frozenset(map(international, _entries(_DATA["ingredients"])))
_INGREDIENT_ENDINGS = tuple(map(_respelt, _entries(_DATA["ingredient_endings"])))


def is_ingredient(word: str) -> bool:
    return international(word) in _INGREDIENTS or _respelt(word)[2:].endswith(_INGREDIENT_ENDINGS)


def may_be_ingredient(word: str) -> bool:
    """Long, as most ingredients are, or the start of a common one."""
    starts = (word, _respelt(word)) if len(word) > 4 else (word,)
    return len(word) > 8 or is_ingredient(word) or any(each.startswith(starts) for each in _INGREDIENTS)


def form_in_full(word: str) -> str:
    """The form that a list has cut short, such as "hartkaps"; any other word as it is."""
    if len(word) < 5 or describes(word):
        return word
    return min((form for form in FORMS if form.startswith(word)), default=word)


def describes(word: str) -> bool:
    """Whether the word tells of form, site, salt, maker or packing, and names no medicine."""
    return any(word in known for known in (FILLER, FORMS, SITES, SALTS, MAKERS, COMPANY_WORDS, RELEASE_PHRASES, UNITS))
