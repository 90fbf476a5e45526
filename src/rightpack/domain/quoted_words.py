"""Words that were read from a pack and are not its reference's. They may be a dispensing label's, and name a patient.

They belong to the photo, so whatever is recorded, logged or exported has a mask in their place.
"""

import re
from dataclasses import replace

from rightpack.domain.results import Pack

MASK = "[see photo]"

# How stores of format 0009 and earlier quote such words. Those do not mark them, and their chain cannot be changed.
_UNMARKED_QUOTES = re.compile(
    r'added print: "(.*?)(?:"[^"]*)?$'
    r"|(?:strength|name|print|pack count) reads (.*), enrolled is "
    r'|the code is that of .*?, but .*?(?:reads|shows?) "(.*?)"(?:, but |$| \(|;)',
    re.IGNORECASE | re.DOTALL,
)
_SIGNS_OF_A_QUOTE = ("added print: ", ", enrolled is ", "code is that of ")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_STRENGTH = re.compile(r"(?<![\w.,/-])\d{1,4}([.,]\d{1,3})? ?(%|(mg|g|mcg|µg|μg|ml|iu)\b)", re.IGNORECASE)


def without_quoted_words(pack: Pack) -> Pack:
    """The same verdict, with the mask in its reason and its findings."""
    quotes = sorted({each.quoted for each in pack.findings if each.quoted}, key=len, reverse=True)

    def cleared(text: str) -> str:
        for quote in quotes:
            if found := re.search(rf"(?<!\w){re.escape(quote)}(?!\w)", text) or re.search(re.escape(quote), text):
                text = text[: found.start()] + _shown_for(text, *found.span()) + text[found.end() :]
        return masked(text)

    lot = pack.printed_lot
    return replace(
        pack,
        reason=cleared(pack.reason),
        findings=tuple(replace(each, detail=cleared(each.detail), quoted=None) for each in pack.findings),
        # Letters alone beside the word "Lot" may be those of a label that was stuck there.
        printed_lot=None if lot and not lot.sure and lot.text.isalpha() else lot,
    )


def masked(text: str) -> str:
    """A recorded reason or finding, with the mask in place of any words that it quotes without marking them."""
    found = _UNMARKED_QUOTES.search(text) if may_quote(text) else None
    if found is None:
        return text
    start, end = found.span(found.lastindex or 0)
    return text[:start] + _shown_for(text, start, end) + text[end : found.end()] + masked(text[found.end() :])


def may_quote(text: str) -> bool:
    """False if `masked` would surely change nothing in any part of the text."""
    return any(sign in text for sign in _SIGNS_OF_A_QUOTE)


def _shown_for(text: str, start: int, end: int) -> str:
    quote = text[start:end]
    return quote if _names_nobody(quote, f"{text[:start]} {text[end:]}") else MASK


def _names_nobody(quote: str, rest_of_sentence: str) -> bool:
    """It holds only strengths, one small number, and words of the enrolled print that the sentence gives too."""
    known = set(_WORD.findall(rest_of_sentence.casefold()))
    others = [word for word in _WORD.findall(_STRENGTH.sub(" ", quote).casefold()) if word not in known]
    return len(others) <= 1 and all(word.isdecimal() and len(word) <= 3 for word in others)
