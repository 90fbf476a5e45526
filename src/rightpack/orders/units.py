"""The words in which orders and catalogues give amounts."""

import re
import unicodedata
from decimal import Decimal


def _spellings(**names: str) -> dict[str, str]:
    return {word: name for name, words in names.items() for word in (name, *words.split())}


_MEASURE_WORDS = _spellings(
    ml="millilitre milliliter",
    l="litre liter",
    g="gram gramme gramm gm grm",
    kg="kilogram",
    mg="milligram",
    iu="[iu] ie internationalunit",
    dose="actuation actuat puff hub",
)
MEASURES = frozenset(_MEASURE_WORDS.values())
# A milligram is left out: an order in mg means the active ingredient, and a tube's grams mean the whole cream.
THOUSANDS = {"l": "ml", "kg": "g"}

# Things that are counted. Words on one line may stand for the same thing.
_THING_WORDS = _spellings(
    tablet="tab tbl tablette tabletten capsule cap kapsel kapseln caplet pill lozenge pastille comprimido comprim\xe9 "
    "c\xe1psula g\xe9lule oraltablet oralcapsule filmcoatedtablet filmtablette filmtabletten "
    "\u9320 \u30ab\u30d7\u30bb\u30eb",
    syringe="syr prefilledsyringe prefilleddisposableinjection fertigspritze pen prefilledpen fertigpen autoinjector",
    vial="ampoule ampule ampulle ampullen amp",
    cartridge="",
    sachet="\u5305",
    suppository="suppositories supp",
    pessary="pessaries",
    patch="patches plaster",
    enema="",
    unitdose="",
    dressing="",
    lancet="",
    needle="",
    catheter="",
    bottle="btl flasche",
    tube="",
    jar="",
    bag="bg",
    inhaler="",
    device="",
    kit="",
)
THINGS = frozenset(_THING_WORDS.values())


def unit_word(text: str) -> str:
    """The word without case, spaces, punctuation or "(s)" at its end."""
    return re.sub(r"\(e?s\)|[\s.{}-]", "", unicodedata.normalize("NFKC", text).casefold())


def unit_name(text: str) -> str:
    """One name for all spellings of a unit. A word that is not known stands for itself."""
    word = unit_word(text)
    known = (words.get(each) for each in (word, word.removesuffix("s")) for words in (_MEASURE_WORDS, _THING_WORDS))
    return next(filter(None, known), word.removesuffix("s"))


def conversion(ordered: str, listed: str | None) -> Decimal | None:
    """How many of the listed measure make one of the ordered measure. None if they measure different things."""
    if listed is None or THOUSANDS.get(ordered, ordered) != THOUSANDS.get(listed, listed):
        return None
    return Decimal(1000) ** ((ordered in THOUSANDS) - (listed in THOUSANDS))
