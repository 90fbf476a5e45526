"""A row that has slipped may have a patient's name in any cell. What is stored of a faulty row leaves such text out."""

import re
from dataclasses import replace

from rightpack.orders.model import Naming, Request, Stamp, UnmatchedLine
from rightpack.orders.products import Products

# Causes quote a faulty cell as Python does.
_QUOTED = re.compile(r"""(?P<heading>column |unit )?(?<!\w)(?P<text>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_LEFT_OUT = "'...'"


def unmatched_line(request: Request, cause: str, products: Products) -> UnmatchedLine:
    for each in request.identifiers:
        if _may_be_a_name(each.value) and (each.naming is Naming.GTIN or not products.find(each)):
            request = replace(request, identifiers=(), descriptions=())
            cause = f"its {each.naming} is words that the catalogue lacks. They are not kept, as they may be a name"
            break
    return UnmatchedLine(replace(request, stamp=Stamp()), f"{request.place}: {cause}")


def without_names(cause: str) -> str:
    return _QUOTED.sub(
        lambda found: _LEFT_OUT if not found["heading"] and _may_be_a_name(found["text"][1:-1]) else found[0], cause
    )


def without_quoted_cells(cause: str) -> str:
    """For a file that nobody was there to look at, and that is kept, so that the cell can be looked up."""
    return _QUOTED.sub(lambda found: found[0] if found["heading"] else _LEFT_OUT, cause)


def _may_be_a_name(text: str) -> bool:
    """Letters without a digit, unless they are one word in one case, as an in-house code may be."""
    is_plain_code = re.fullmatch(r"[A-Z_-]*|[a-z_-]*|[Nn]/[Aa]|NaN", text)
    return any(map(str.isalpha, text)) and not any(map(str.isdigit, text)) and not is_plain_code
