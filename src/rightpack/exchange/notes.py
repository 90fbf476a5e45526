"""Free text beside an order. It may say "only half", so a person reads all that is not plainly harmless."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

from rightpack.domain.errors import InputError
from rightpack.orders.import_rules import HOW_TO_IGNORE, ImportRules

# No number, negation, or word for a product, a pack or a change belongs here, so that no sentence of them alters one.
_HARMLESS_WORDS = frozenset(
    """
    ok checked urgent asap stat routine please thanks thank you
    fridge fragile cold cool chain keep store refrigerate refrigerated handle care top bottom shelf protect light
    deliver delivery collect today tomorrow
    patient told advised counselled counseled take taken swallow whole shake well use directed needed
    food meal meals water milk breakfast morning evening night bedtime
    a and as at before after for from in it the to with
    bitte danke dringend kühl lagern kühlware schütteln einnehmen morgens abends mit zum vor nach dem essen wasser
    """.split()  # noqa: SIM905
)
_WORD = re.compile(r"[^\s.,;:!()/*&'\"-]+")


def is_harmless(note: str, patient_name: str = "") -> bool:
    return set(_words(note)) <= _HARMLESS_WORDS.union(filter(str.isalpha, _words(patient_name)))


def refuse_unread_notes(notes: Iterable[str], place: str, patient_name: str, rules: ImportRules) -> None:
    """A note may name people, so the cause, which is stored, gives a short digest of its words in their place."""
    if rules.ignores(place):
        return
    for note in notes:
        wording = "note-" + hashlib.sha256(ascii(_words(note)).encode()).hexdigest()[:10]
        if not is_harmless(note, patient_name) and not rules.ignores(wording):
            raise InputError(
                f"it has free text ({place}) that could change what is dispensed. Read it in the system that sent it: "
                f"{HOW_TO_IGNORE} {wording}"
            )


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
