"""The lots in a cell of a recall list. Only what is surely one lot is taken for one, or it would bar nothing."""

import re
import unicodedata

from rightpack.domain.errors import InputError
from rightpack.orders.recalls import ALL_LOTS

_EVERY_LOT = re.compile(r"\*|all( lots| batches)?|every (lot|batch)", re.IGNORECASE)
_LOT_CHARACTERS = re.compile(r"[!-~]{1,40}")
_ONE_LOT = re.compile(r"([A-Z]{1,4}[-/._])?[A-Z]*[0-9][A-Z0-9]*")
_MONTH = (
    "JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEPT?|OCT|NOV|DEC|MRZ|MAI|OKT|DEZ|ENE|ABR|AGO|DIC|JANV|FEVR|MARS|AVR|JUIN|JUIL"
)
# Text with the form of one lot that may yet mean something else.
_DOUBTFUL = {
    rf"({_MONTH})[-/._]\d+|\d{{1,2}}({_MONTH})(\d\d|\d{{4}})": "a date that a spreadsheet made",
    r"\d{15}0+": "a number that a spreadsheet has rounded",
    r"(LOTS?|NO|NR|CH|BN|ALL|FROM|TO|UPTO|PRE|POST)[-/._].*": "a lot with a word before it",
    r".*\d(TO|THRU|THROUGH|BIS|AND|UND|OR)[A-Z]*\d.*|.*\d(FF|ETC|ONWARDS?|XX+)": "several lots",
}
_HOW = "Write each lot in full, with commas between and without its punctuation; or import the list with --exact"


def lots_in(cell: str, exact: bool) -> list[str]:
    """The lots in the cell, or `ALL_LOTS`.

    `exact` is a person's word that each entry is one lot, just as it is printed.
    """
    text = unicodedata.normalize("NFKC", cell)
    if _EVERY_LOT.fullmatch(text):
        return [ALL_LOTS]
    lots = [lot.strip() for lot in re.split(r"[,;|\n]", text) if lot.strip()]
    if not lots:
        raise InputError("the lot is missing: write * to recall every lot")
    for lot in lots:
        if not _LOT_CHARACTERS.fullmatch(lot) or not any(map(str.isalnum, lot)):
            raise InputError(f"{lot[:60]!r} is not a lot, which has only Latin letters, digits and signs, and no space")
    if not exact and (doubt := _doubt(text, lots)):
        raise InputError(f"{doubt}. {_HOW}")
    return lots


def is_one_lot(text: str) -> bool:
    try:
        return lots_in(text, exact=False) == [unicodedata.normalize("NFKC", text)]
    except InputError:
        return False


def shape(lot: str) -> str:
    """Its pattern of letters and digits."""
    return re.sub("[0-9]", "9", re.sub("[A-Z]", "A", lot.upper()))


def _doubt(text: str, lots: list[str]) -> str | None:
    for lot in lots:
        if not _ONE_LOT.fullmatch(lot.upper()):
            return f"{lot} may be " + ("a range, a list or a date" if re.search("[0-9]", lot) else "a word, and no lot")
        for pattern, meaning in _DOUBTFUL.items():
            if re.fullmatch(pattern, lot.upper()):
                return f"{lot} may be {meaning}"
    if re.fullmatch(r"[0-9]{1,3}(,[0-9]{3})+|[0-9]+,[0-9]{1,2}", text):
        return f"{text} may be one number with a comma in it"
    for lot in lots[1:]:
        if len(lot) < len(lots[0]) and shape(lots[0]).endswith(shape(lot)) and lot[0].isdigit():
            return f"{lot} may be short for a lot that begins like {lots[0]}"
    return None
