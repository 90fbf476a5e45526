"""The words of vocabulary.toml, and when two spellings are one word."""

import functools
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

from rapidfuzz import fuzz, process

_SHORTEST_TRANSLATED_WORD = 7  # shorter ones are brands, in which every letter counts
_MISREAD_FORM = 76  # of 100: two slips in "tablets"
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
PACKING = _entries(_DATA["packing"])
BATCH_WORDS = _entries(_DATA["batch_words"])
DOSAGE_WORDS = _entries(_DATA["dosage_words"])
CONJUNCTIONS = _entries(_DATA["conjunctions"])
MARKS = _entries(_DATA["marks"])
RELEASE_MARKS = _entries(_DATA["release_marks"])
RELEASE_PHRASES = _entries(_DATA["release_phrases"])
MAKERS = _entries(_DATA["makers"])
COMPANY_WORDS = _entries(_DATA["company_words"])
COMPANY_STEMS = _entries(_DATA["company_stems"])
FORM_STEMS = _entries(_DATA["form_stems"])
ABBREVIATIONS: Mapping[str, str] = _DATA["abbreviations"]
SYNONYMS = {word: first for first, others in _DATA["synonyms"].items() for word in (first, *_entries(others))}
SCHEDULED_INGREDIENTS = _entries(_DATA["scheduled_ingredients"])
SCHEDULE_SIGN: str = _DATA["schedule_sign"]
FORMS = _by_word(_DATA["forms"])
SITES = _by_word(_DATA["sites"])
SALTS = _by_word(_DATA["salts"])
UNITS = {word: Unit(dimension, size) for dimension, size, text in _DATA["units"].values() for word in _entries(text)}
BATCH_LABEL, PRICE_LABEL = ("|".join(_DATA[key]) for key in ("batch_labels", "price_labels"))
BEFORE_COUNT, AFTER_COUNT = ("|".join(_DATA["counts"][key]) for key in ("before", "after"))
_DESCRIPTIONS = FILLER.union(PACKING, FORMS, SITES, SALTS, MAKERS, COMPANY_WORDS, RELEASE_PHRASES, UNITS)
PHRASES = frozenset(entry for entry in _DESCRIPTIONS.union(SYNONYMS) if " " in entry or "/" in entry)
_FORM_PREFIXES = _entries(_DATA["form_prefixes"])
_WRITTEN_SHORT = sorted(FILLER.union(PACKING, FORMS, SITES, SALTS, SYNONYMS) - PHRASES)
_SAME_SHAPE = str.maketrans(_DATA["spelling"]["same_shape"])


@functools.lru_cache(4096)
def plain(character: str) -> str:
    """A Latin letter without its accent. In other scripts such a sign makes another letter."""
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() else character.translate(_SAME_SHAPE)


@functools.lru_cache(4096)
def international(word: str) -> str:
    """One spelling for hydrochlorothiazide, hidroclorotiazida and Hydrochlorothiazid."""
    if len(word) < _SHORTEST_TRANSLATED_WORD:
        return word
    return _NATIONAL_NAMES.get(_respelt(word), _respelt(word))


def _with_usual_letters(word: str) -> str:
    for letters, others in _DATA["spelling"]["letters"].items():
        word = word.replace(letters, others)
    return word


def _respelt(word: str) -> str:
    word = _with_usual_letters(word)
    return next((word.removesuffix(ending) for ending in _DATA["spelling"]["endings"] if word.endswith(ending)), word)


_NATIONAL_NAMES = {_respelt(national): _respelt(usual) for national, usual in _DATA["national_names"].items()}
_INGREDIENTS = frozenset(map(_respelt, _entries(_DATA["ingredients"])))
_OFTEN_SHORTENED = _INGREDIENTS.union(map(_with_usual_letters, _entries(_DATA["combined_ingredients"])))
_COMBINED = frozenset(map(_respelt, _entries(_DATA["combined_ingredients"])))
_OFTEN_MISREAD = ("tablets", "capsules", "comprimidos", "comprimes", "tabletten", "injection", "suspension")
_INGREDIENT_ENDINGS = tuple(map(_respelt, _entries(_DATA["ingredient_endings"])))


@functools.lru_cache(4096)
def is_ingredient(word: str) -> bool:
    return international(word) in _INGREDIENTS or _respelt(word)[2:].endswith(_INGREDIENT_ENDINGS)


def is_listed_ingredient(word: str) -> bool:
    """Known by name, and not by its ending alone, which many brands borrow."""
    return international(word) in _INGREDIENTS or _respelt(word) in _COMBINED


@functools.lru_cache(4096)
def mended_form(word: str) -> str:
    """The usual word for a form, such as "tablets", that the reader has slightly misread. Else the word itself."""
    if len(word) < 5 or describes(word) or word in MARKS:
        return word
    found = process.extractOne(word, _OFTEN_MISREAD, scorer=fuzz.ratio, score_cutoff=_MISREAD_FORM)
    return found[0] if found and len(word) <= len(found[0]) else word  # a longer one may have a suffix run into it


def may_tell_apart(word: str) -> bool:
    """Long, as most ingredients are, or the start of a common one, of a salt or of a word such as "chewable"."""
    return len(word) > 8 or _starts_ingredient(word) or any(each.startswith(word) for each in (*SALTS, *SYNONYMS))


def _starts_ingredient(word: str) -> bool:
    start = _with_usual_letters(word)
    return is_ingredient(word) or any(each.startswith(start) for each in _OFTEN_SHORTENED)


def in_full(word: str) -> str:
    """The known word that a list has cut short, such as "hartkaps", if it can mean only one thing. Else the word."""
    if len(word) < 4 or describes(word) or word in MARKS or word in SYNONYMS or _starts_ingredient(word):
        return word
    whole = [SYNONYMS.get(each, each) for each in _WRITTEN_SHORT if each.startswith(word)]
    if len(word) == 4 and any(map(describes, whole)):
        return word  # too easily a part of the brand, to be passed over as a description
    meanings = {(SALTS.get(each), SITES.get(each), SYNONYMS.get(each)) for each in whole}
    return whole[0] if len(meanings) == 1 else word


@functools.lru_cache(4096)
def parts(word: str) -> tuple[str, ...]:
    """German joins a form to what describes it, and a salt to its ingredient: "Kautabl", "Metoprololsuccinat"."""
    for at in range(3, len(word) - 2):
        head, tail = word[:at], word[at:]
        if (head in _FORM_PREFIXES and tail in FORMS) or (tail in SALTS and len(tail) > 4 and is_ingredient(head)):
            return head, tail
    return (word,)


def describes(word: str) -> bool:
    """Whether the word tells of form, site, salt, maker or packing, and names no medicine."""
    return word in _DESCRIPTIONS
