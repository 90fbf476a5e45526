"""GS1 element strings. biip splits them; this module decides which fields can be trusted."""

from biip import ParseConfig, ParseError
from biip.gs1_element_strings import GS1ElementString

from rightpack.codes.numbers import from_aic, from_gtin, from_pzn, other_number
from rightpack.domain.codes import Code, ProductCode

SEPARATOR = "\x1d"
_GTIN, _LOT, _EXPIRY, _SERIAL = "01", "10", "17", "21"
_PZN, _AIC = "710", "716"
_NAMES = {_GTIN: "GTIN", _LOT: "lot", _EXPIRY: "expiry", _SERIAL: "serial"}
_KEEP_BAD_DATES = ParseConfig(gs1_element_strings_verify_date=False)


def parse_gs1(message: str, symbology: str, *, typed: bool) -> Code:
    """`typed` text came through a keyboard, which often drops the separators."""
    elements, problem = _split(message)
    fields = {element.ai.ai: element for element in elements}
    if any(fields[element.ai.ai].value != element.value for element in elements):
        return Code(symbology, message, problem="the code gives one field twice, with different values")

    products: list[ProductCode] = []
    for ai, element in fields.items():
        if read := {_GTIN: from_gtin, _PZN: from_pzn, _AIC: from_aic}.get(ai):
            if not (numbers := read(element.value)):
                return Code(symbology, message, problem=f"the product number {element.value} has a wrong check digit")
            products += numbers
        elif ai.startswith("71"):
            products.append(other_number(element.value))

    # Real lots often hold "10" or "21", so where separators evidently arrive a short tail is no cause for doubt.
    shortest_tail = 1 if typed and SEPARATOR not in message else 4
    absent = [ai for ai in _NAMES if ai not in fields]
    trusted = {}
    for ai in (_LOT, _SERIAL):
        if ai in fields and (hidden := _hidden_field(fields[ai].value, absent, shortest_tail)):
            problem = f"a separator may be lost: the {_NAMES[ai]} {fields[ai].value} could also hold the {hidden}"
        elif ai in fields:
            trusted[ai] = fields[ai].value

    expiry = fields[_EXPIRY].date if _EXPIRY in fields else None
    if _EXPIRY in fields and expiry is None:
        problem = f"the expiry {fields[_EXPIRY].value} is not a date"
    return Code(
        symbology, message, tuple(dict.fromkeys(products)), trusted.get(_LOT), expiry, trusted.get(_SERIAL), problem
    )


def _split(message: str) -> tuple[list[GS1ElementString], str | None]:
    """The elements up to the first fault, and that fault."""
    elements: list[GS1ElementString] = []
    for part in message.split(SEPARATOR):
        while part:
            try:
                element = GS1ElementString.extract(part, config=_KEEP_BAD_DATES)
            except ParseError:
                return elements, f"{part!r} is not valid GS1 data"
            part = part[len(element) :]
            if part and element.ai.separator_required:
                name = _NAMES.get(element.ai.ai, f"field {element.ai.ai}")
                return elements, f"no separator ends the {name}"
            elements.append(element)
    return elements, None


def _hidden_field(value: str, absent: list[str], shortest_tail: int) -> str | None:
    """The name of a field that the message lacks and that could validly begin inside this value."""
    for start in range(1, len(value)):
        if value[start : start + 2] in absent and len(value) - start - 2 >= shortest_tail:
            tail, fault = _split(value[start:])
            if not fault and not tail[0].gtin_error and (tail[0].ai.ai != _EXPIRY or tail[0].date):
                return _NAMES[tail[0].ai.ai]
    return None
