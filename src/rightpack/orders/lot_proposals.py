"""The lots that a notice's free text seems to name. They bar nothing until a pharmacist has confirmed them."""

import re
import unicodedata

from rightpack.orders.lot_lists import shape
from rightpack.orders.recalls import ALL_LOTS, LONGEST_LOT

_LONGEST_RANGE, _LONGEST_SHORT_RANGE, _MOST_LOTS = 200, 12, 5000
_LONGEST_END = 3  # characters

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)"
)
_YEAR = r"(?:(?:19|20)\d\d|\d\d)"
_DATE = (
    rf"(?:\d{{1,2}}[ /-]?)?{_MONTH}[ .:,/-]{{0,3}}(?:\d{{1,2}}(?:st|nd|rd|th|-\d\d?)?[ ,/-]{{1,2}})?{_YEAR}"
    rf"|\d{{1,2}}(?: ?/ ?\d{{1,2}})? ?/ ?{_YEAR}|\d{{1,2}}[.-]\d{{1,2}}[.-]{_YEAR}|20\d\d[/.-][01]\d[/.-][0-3]\d"
)
_EXPIRY = r"(?:exp(?:iry|iration|ires?)?|bud|use by|discard(?: by| after)?|best by)(?:\W{0,2}dates?)?[ .:#]{0,4}"
_NO_LOTS = re.compile(
    rf"(?<![\w@+-])(?:(?:{_EXPIRY})?(?:{_DATE})|{_EXPIRY}(?:\d{{1,2}}[.-]{_YEAR}|20\d\d(?:[/.-]?[01]\d(?:[0-3]\d)?)?)"
    r"|(?:ndc|upc|gtin|sku|pack number|item|part|product code)(?: ?(?:#|no\b\.?|number))?[ :#]{0,3}[a-z]{0,6}\d[\w-]*"
    r"|\d[\d.,]{0,8} (?:mg|mcg|g|ml|iu|units?|oz|count|ct)|\d{1,4}(?:[.,]\d{1,3})?(?:%|mg|mcg|ml|-count|ct))(?![\w@+])",
    re.IGNORECASE,
)
_LABEL = r"\b(?:lots?|batch(?:es)?)(?: ?(?:numbers?|codes?|nos?)\b|(?![a-z]))[ #:.]{0,5}"
# Words that leave the lots open, so that no list of them is complete.
_OPEN_ENDED = re.compile(
    r"\b(?:all|any|every|various|unknown|prior|before|after|since|begin\w*|start\w*|ending|onwards?|higher|lower|later"
    r"|earlier|above|below|between|up to|etc|except\w*|exclud\w*|not|other)\b|\d(?:xx+|ff)\b|\w\*|[<>]",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"[A-Za-z0-9]+(?:(?:[@+_./:-]|\.\.)[A-Za-z0-9]+)*")
_RANGE_WORD = re.compile(r"(?<=\w)(?: (?:to|through|thru|bis|until|-):? | ?[\u2013\u2014] ?)(?=\w)", re.IGNORECASE)
# A lot may be printed with a space in it.
_SPACED = re.compile(r"\b(?:(?!(?:AND|OR|NO|EXP|BUD)\b)[A-Z]{1,3} \d\w*|\d+: \d[\w@]*|[\w-]{0,30}\d [A-Z]\b(?![)/]))")
_LOT_LIKE_A_DATE = re.compile(rf"\b\d{{1,2}}{_MONTH}{_YEAR}\b", re.IGNORECASE)
_LEAD_IN = re.compile(rf"^.*\bthe following\b|^\D*?(?={_LABEL})", re.IGNORECASE)
# All that may stand between the lots. Anything else may be a lot that was not recognised, or say that there are more.
_HARMLESS = re.compile(
    rf"(?<![\w(])[a-z]\)|\([a-z]\)|'s\b|\b(?:and|or|s|rx|pedigree|codes?|date|made on|{_EXPIRY})(?!\w)"
    r"|\.(?!\.)|[ ,;:#&()]",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(.*?)(\d{1,15})([A-Za-z]*)")


def proposed_lots(text: str) -> list[str]:
    """The lots that the text seems to name. Just `ALL_LOTS` if it names none, is open-ended or is not understood."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if any(_NO_LOTS.match(text, label.end()) for label in re.finditer(_LABEL, text, re.IGNORECASE)):
        return [ALL_LOTS]  # the lot itself looks like a date or an amount
    text = _NO_LOTS.sub(lambda found: found[0] if _LOT_LIKE_A_DATE.fullmatch(found[0]) else ";", text)
    if _OPEN_ENDED.search(text):
        return [ALL_LOTS]
    # A lot without a digit is known only by the word before it, or by its company.
    wordlike = re.findall(rf"(?i:{_LABEL})(?!(?:EXP|NDC|AND)\b)([A-Z]{{3,8}})\b(?!-)", text)
    lengths = set(map(len, wordlike))

    def is_lot(token: str) -> bool:
        return len(token) > 1 and (any(map(str.isdigit, token)) or (token.isupper() and len(token) in lengths))

    text, listing = _without_labels(text), _without_labels(_LEAD_IN.sub("", text))
    rest = _TOKEN.sub(lambda token: " " if is_lot(token[0]) else token[0], _SPACED.sub(" ", listing))
    if _HARMLESS.sub("", rest):
        return [ALL_LOTS]
    lots: list[str] = []
    for token in (*filter(is_lot, _TOKEN.findall(text)), *(each.replace(" ", "") for each in _SPACED.findall(text))):
        lots += [*_lots_meant(token), *_completed(token, lots[-1] if lots else "")]
        if len(lots) > _MOST_LOTS:
            return [ALL_LOTS]
    if not lots or ALL_LOTS in lots or max(map(len, lots)) > LONGEST_LOT:
        return [ALL_LOTS]
    return list(dict.fromkeys(lots))


def _without_labels(text: str) -> str:
    """With each range written as "first..last"."""
    return _RANGE_WORD.sub("..", " ".join(re.sub(_LABEL, " ", text, flags=re.IGNORECASE).split()))


def _completed(token: str, before: str) -> list[str]:
    """In "12345, 46" the second lot may be given by its end alone."""
    is_an_end = len(token) <= min(_LONGEST_END, len(before) - 1) and shape(before).endswith(shape(token))
    return [before[: -len(token)] + token] if is_an_end else []


def _lots_meant(token: str) -> list[str]:
    """The lots that a word may mean. If that may be one or several it gives both, as barring too many does no harm."""
    first, is_range, last = token.partition("..")
    if is_range:
        return _run(first, last) or [ALL_LOTS]
    first, *others = token.split("/")
    if others and all(shape(first).endswith(shape(each)) for each in others):
        return [token, first, *(first[: len(first) - len(each)] + each for each in others)]
    first, _, last = token.partition("-")
    numbered = _NUMBERED.fullmatch(first)
    if numbered and shape(last) in (shape(first), shape(numbered[2])) and last[-len(numbered[2]) :] > numbered[2]:
        return [token, *(_run(first, last) or [ALL_LOTS])]
    # Many lots are a date and a running number, so only a short run is read into "1234-40".
    run = _run(first, last) if last.isdigit() and len(last) > 1 else []
    return [token, *(run if len(run) <= _LONGEST_SHORT_RANGE else ())]


def _run(first: str, last: str) -> list[str]:
    """The lots from one to the other, if they differ only in a number. The last may be given by its end alone."""
    start = _NUMBERED.fullmatch(first)
    end = _NUMBERED.fullmatch(first[: max(len(first) - len(last), 0)] + last)
    if not (start and end) or (start[1], start[3]) != (end[1], end[3]):
        return []
    numbers = range(int(start[2]), int(end[2]) + 1)
    if len(numbers) > _LONGEST_RANGE:
        return []
    return [f"{start[1]}{number:0{len(start[2])}}{start[3]}" for number in numbers]
