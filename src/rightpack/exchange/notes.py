"""Free text beside an order. It may say "only half", so a person reads all that is not plainly harmless."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

from rightpack.orders.import_rules import HOW_TO_IGNORE, ImportRules, UnreadError, UnreadPart

# No number, negation, or word for a product, a pack or a change belongs here, so that no sentence of them alters one.
_HARMLESS_WORDS = frozenset(
    """
    ok checked urgent asap stat routine please thanks thank you
    fridge fragile cold cool chain keep store refrigerate refrigerated handle care top bottom shelf protect light
    item items line goods glass upright dry ambient room temperature chilled cytotoxic hazardous controlled drug cd
    deliver delivery collect collection today tomorrow call phone arrival reception signature required waiting will
    priority high low normal standard regular express rush stock sales on by is
    patient told advised counselled counseled take taken swallow whole shake well use directed needed
    food meal meals water milk breakfast morning evening night bedtime
    a and as at before after for from in it the to with
    bitte danke dringend kühl lagern kühlware kühlkette eilig
    schütteln einnehmen morgens abends mit zum vor nach dem essen wasser
    """.split()  # noqa: SIM905
)
# Set phrases, whose numbers and negations are about keeping or taking a medicine.
_HARMLESS_PHRASES = re.compile(
    r"\b(?:do not|don['\u2019]t) (?:freeze|refrigerate|crush|chew|shake|stack)\b|\bleave (?:at|with)\b"
    r"|(?:\b(?:below|between|under) )?(?<![\w.,])(?:\d\d? ?\xb0?c? ?(?:-|\u2013|to|and) ?)?"
    r"\d\d? ?(?:\xb0 ?c?|degrees|c\b)"
    r"|\b(?:back|front|side) door\b|^n/a$"
)
_HALTING = re.compile(
    r"\b(cancel\w*|canx|cxl|void\w*|draft|hold|stopped|suspended|superseded|obsolete|deleted|withdrawn|revoked|rescinded"
    r"|discontinued|invalid|do not|don['\u2019]t|not to be|no longer|replaced by"
    r"|storn\w*|entwurf|gesperrt|ung\xfcltig|zur\xfcckgezogen|ann?ull?[ae\xe9]\w*|geannuleerd|\u043e\u0442\u043c\u0435\u043d\w*)\b"
    "|取消|取り消し|キャンセル|中止|保留|作废"
)
_WORD = re.compile(r"[^\s.,;:!()/*&'\"-]+")


def is_harmless(note: str, patient_name: str = "") -> bool:
    return set(_words(without_harmless_phrases(note))) <= _HARMLESS_WORDS.union(
        filter(str.isalpha, _words(patient_name))
    )


def halting_word(text: str) -> str | None:
    """The first word in the text that says that an order is not to be supplied."""
    found = _HALTING.search(without_harmless_phrases(text))
    return found[0][:20] if found else None


def without_harmless_phrases(text: str) -> str:
    """The text in lower case, with each harmless phrase replaced by a space."""
    return _HARMLESS_PHRASES.sub(" ", unicodedata.normalize("NFKC", text).casefold())


def wording_of(note: str) -> str:
    """A short digest of the note's words, by which refusals and rules call it, as a note may name people."""
    return "note-" + hashlib.sha256(ascii(_words(note)).encode()).hexdigest()[:10]


def refuse_unread_notes(notes: Iterable[str], place: str, patient_name: str, rules: ImportRules) -> None:
    if rules.ignores(place):
        return
    wordings = dict.fromkeys(wording_of(note) for note in notes if not is_harmless(note, patient_name))
    if unread := [wording for wording in wordings if not rules.ignores(wording)]:
        raise UnreadError(
            f"it has free text ({place}) that could change what is dispensed. Read it in the system that sent it: "
            f"{HOW_TO_IGNORE} {' '.join(unread)}",
            tuple(UnreadPart(wording, f"the free text {wording} ({place})") for wording in unread),
        )


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
