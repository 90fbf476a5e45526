"""A row that has slipped may have a patient's name in any cell. What is stored of a faulty row leaves such text out."""

import re
from collections.abc import Iterable
from dataclasses import replace

from rightpack.orders.model import Naming, Request, UnmatchedLine, VersionStamp
from rightpack.orders.products import Products
from rightpack.orders.units import THINGS, unit_name
from rightpack.orders.wording import may_be_a_person

# Causes quote a faulty cell as Python does.
_QUOTED = re.compile(r"""(?P<heading>column |unit )?(?<!\w)(?P<text>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_LABEL = re.compile(r"^(?:GTIN|EAN|UPC|JAN|PZN|PPN|AIC|NDC|HOT|YJ)[ :#-]*(?=\d)", re.IGNORECASE)
_AMOUNT = re.compile(r"\d ?(?:m?g|mcg|[\xb5\u03bc]g|micro\w+|m?l|i\.?[ue]|units?|[cm]m)\b|\d ?%", re.IGNORECASE)
_ONE_CASE = re.compile(r"[A-Z_-]+|[a-z_-]+")  # an in-house code, or in a list perhaps a surname
_SHORT_CODE = 3
_NOT_KEPT = "its {} is words that the catalogue lacks. They are not kept, as they may be a name"
_LEFT_OUT = "'...'"


def unmatched_line(request: Request, cause: str, products: Products) -> UnmatchedLine:
    for each in request.identifiers:
        is_code = _ONE_CASE.fullmatch(each.value) and (request.number or len(each.value) <= _SHORT_CODE)
        if _may_be_a_name(each.value) and not is_code and (each.naming is Naming.GTIN or not products.find(each)):
            request = replace(request, identifiers=(), descriptions=())
            cause = _NOT_KEPT.format(each.naming)
            break
    if not request.number:  # a row of a list
        request = _without_personal_words(request, products)
    return UnmatchedLine(replace(request, stamp=VersionStamp(), maybe_personal=()), f"{request.place}: {cause}")


def _without_personal_words(request: Request, products: Products) -> Request:
    """The row without words that may be a name. If those could have refused it, it can no longer be matched."""
    kept = tuple(filter(_describes_a_medicine, request.descriptions))
    dropped = set(request.descriptions).difference(kept)
    if all(each in request.maybe_personal and may_be_a_person(each, products.leading_words) for each in dropped):
        return replace(request, descriptions=kept)
    return replace(request, identifiers=(), descriptions=())


def with_codes(cause: str, requests: Iterable[Request]) -> str:
    """The cause, with those withheld words put back that are more likely codes. It is for whoever gave the file."""
    for request in requests if "not kept" in cause else ():
        for each in (each for each in request.identifiers if _ONE_CASE.fullmatch(each.value)):
            said = f"{request.place}: the catalogue has no product with the {each.naming} {each.value}"
            cause = cause.replace(f"{request.place}: {_NOT_KEPT.format(each.naming)}", said)
    return cause


def without_names(cause: str) -> str:
    return _QUOTED.sub(
        lambda found: _LEFT_OUT if not found["heading"] and _may_be_a_name(found["text"][1:-1]) else found[0], cause
    )


def without_quoted_cells(cause: str) -> str:
    """The cause without the cells that it quotes. It is for an unattended file, which is kept for looking them up."""
    return _QUOTED.sub(lambda found: found[0] if found["heading"] else _LEFT_OUT, cause)


def _may_be_a_name(text: str) -> bool:
    """Whether the text may name a person: letters without a digit, or a word beside other words or a date.

    A code such as AMX-500 is neither.
    """
    text = _LABEL.sub("", text)
    if not any(map(str.isdigit, text)):
        return any(map(str.isalpha, text)) and not re.fullmatch("n/a|nan", text, re.IGNORECASE)
    return bool(re.search(r"[^\W\d_]{2}", text) and re.search(r"[\s,]|\d[./-]\d\d?[./-]\d", text.strip()))


def _describes_a_medicine(words: str) -> bool:
    """Whether the words have a strength or a form, or are one word. Under "Name" may also stand the patient's."""
    parts = words.replace(",", " ").split()
    return len(parts) < 2 or bool(_AMOUNT.search(words)) or any(unit_name(part) in THINGS for part in parts)
