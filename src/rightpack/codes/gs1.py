"""GS1 element strings. biip knows the fields; this module decides whether all of a message was understood."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, time, timedelta
from enum import Enum, auto
from functools import cache

from biip import ParseConfig, ParseError
from biip.gs1_application_identifiers import GS1ApplicationIdentifier
from biip.gs1_element_strings import GS1ElementString

from rightpack.codes.numbers import from_aic, from_gtin, from_pzn, other_number
from rightpack.domain.codes import Code, CodeReading, Detail, ProductCode

SEPARATOR = "\x1d"
_SSCC, _GTIN, _CONTENT, _LOT, _SERIAL = "00", "01", "02", "10", "21"
_VARIABLE_COUNT, _CONTENT_COUNT = "30", "37"
_CHECKED_NUMBERS = {_GTIN: from_gtin, _CONTENT: from_gtin, "710": from_pzn, "716": from_aic}
_PRODUCT_NUMBER = re.compile(r"01|02|71\d")
_EXPIRY = re.compile(r"15|16|17|7003")  # best before, sell by, use by, and use by with a time
_DATE = re.compile(rf"11|13|{_EXPIRY.pattern}")
_PIECES = (_VARIABLE_COUNT, _CONTENT_COUNT)
_COUNT = re.compile(r"00|02|30|37|3[1-6]\d\d|8006|8026")  # a shipping unit, pieces, a measure, or a part of an item
_GROSS_MEASURE = re.compile(r"33[0-6]\d")  # the weight and size of a shipping unit
# Dates of making, the maker's own numbers, prices, addresses, certificates and links. Any other field is a doubt.
_HARMLESS = re.compile(r"1[123]|24[01]|39\d\d|4\d{2,3}|723\d|8008|8200|9\d")
_TELLING = re.compile(rf"01|10|21|{_DATE.pattern}|{_COUNT.pattern}")
_NAMES = {_GTIN: "GTIN", _LOT: "lot", _SERIAL: "serial"}
_KEEP_BAD_DATES = ParseConfig(gs1_element_strings_verify_date=False)
_LONGEST_ELEMENT = 94
_MOST_DIVISIONS = 200
_UNREADABLE = (Detail.LOT, Detail.EXPIRY, Detail.SERIAL)

_Fields = Mapping[str, GS1ElementString]
_Division = frozenset[tuple[str, str]]


class Separators(Enum):
    """What is known of the separators on the way from the symbol to the text."""

    KEPT = auto()
    LIKELY_KEPT = auto()
    MAYBE_LOST = auto()


class _TooManyDivisionsError(Exception):
    pass


def parse_gs1(message: str, symbology: str, separators: Separators) -> Code:
    elements, fault = _split(message)
    fields = {element.ai.ai: element for element in elements}
    if any(fields[element.ai.ai].value != element.value for element in elements):
        return Code(symbology, message, problem="one field is given twice, with different values", doubts=_UNREADABLE)
    for ai, read in _CHECKED_NUMBERS.items():
        if ai in fields and not read(fields[ai].value):
            problem = f"the product number {fields[ai].value} has a wrong check digit"
            return Code(symbology, message, problem=problem, doubts=_UNREADABLE)

    literal = _reading(fields)
    code = Code(symbology, message, _products(fields), literal.lot, literal.expiry, literal.serial)
    if separators is not Separators.KEPT:
        code = _with_other_divisions(code, fields, separators, is_whole=not fault)
    if fault and not code.readings and (code.products or code.has_details or _TELLING.match(message.lstrip(SEPARATOR))):
        code = _doubted(code, fault, Detail.LOT, Detail.SERIAL, *([] if code.expiry else [Detail.EXPIRY]))
    if not code.products and not code.has_details and not any(map(_COUNT.fullmatch, fields)):
        return replace(code, problem="it says nothing of a pack")
    code, counting = _with_count(code, fields)
    for ai, element in fields.items():
        if ai in counting:
            continue
        if _EXPIRY.fullmatch(ai) and element.date is None:
            code = _doubted(code, f"the expiry {element.value} is not a date", Detail.EXPIRY, Detail.LOT)
        elif _states_count(ai, element.value) or (ai in _PIECES and not code.products):
            code = _doubted(code, f"({ai}){element.value} states a count or an amount", Detail.COUNT)
        elif not any(known.fullmatch(ai) for known in (_TELLING, _PRODUCT_NUMBER, _HARMLESS)):
            code = _doubted(code, f"the field ({ai}) is not understood", Detail.PRODUCT)
    return code


def sscc_in(text: str) -> str | None:
    """The 18 digits of an SSCC that is written out, or that begins the text of a scanned label."""
    plain = re.sub(r"^\][A-Za-z][0-9]|[\s()\x1d]", "", text.strip())
    found = re.fullmatch(r"([0-9]{18})", plain) or re.match(r"00([0-9]{18})", plain)
    return found[1] if found and _is_sound(_element(_SSCC + found[1])) else None


def as_one_label(codes: Sequence[Code]) -> tuple[Code, ...]:
    """A case's label may spread its contents, their count and its SSCC over several symbols. Each gets what all say."""
    parts = [code for code in codes if code.doubts == (Detail.COUNT,)]
    if not parts or len(codes) < 2:
        return tuple(codes)
    messages = [code.text for code in parts]
    for code in (each for each in codes if not each.problem):
        gtins = [number.value for number in code.products if number.scheme == "gtin"]
        messages += [(_CONTENT if code.on_case else _GTIN) + gtin for gtin in gtins]
        messages += [f"{_CONTENT_COUNT if code.on_case else _VARIABLE_COUNT}{code.count}"] if code.count else []
    label = parse_gs1(SEPARATOR.join(messages), parts[0].symbology, Separators.KEPT)
    if label.problem or not label.count:
        return tuple(codes)
    return tuple(
        replace(code, problem=None, doubts=(), count=label.count, on_case=label.on_case) if code in parts else code
        for code in codes
    )


def _with_count(code: Code, fields: _Fields) -> tuple[Code, set[str]]:
    """Reads what a case's label says of its contents. Also gives the fields that are understood by that."""
    code, understood = replace(code, on_case=_CONTENT in fields), set[str]()
    counts = {ai: int(fields[ai].value) for ai in _PIECES if ai in fields}
    expected = _CONTENT_COUNT if code.on_case else _VARIABLE_COUNT
    names_one = (_GTIN in fields) != code.on_case
    if names_one and list(counts) == [expected] and counts[expected] and not (code.problem and code.readings):
        code, understood = replace(code, count=counts[expected]), {_CONTENT, expected}
        understood.update(filter(_GROSS_MEASURE.fullmatch, fields))
    if _SSCC in fields and _is_sound(fields[_SSCC]):
        code = replace(code, sscc=fields[_SSCC].value)
        understood |= {_SSCC} if code.count else set()
    return code, understood


def _doubted(code: Code, problem: str, *doubts: Detail) -> Code:
    problems = filter(None, (code.problem, problem))
    return replace(code, problem="; ".join(problems), doubts=tuple(dict.fromkeys((*code.doubts, *doubts))))


def _split(message: str) -> tuple[list[GS1ElementString], str | None]:
    """The elements up to the first fault, and that fault."""
    elements: list[GS1ElementString] = []
    for part in message.split(SEPARATOR):
        while part:
            try:
                element = GS1ElementString.extract(part, config=_KEEP_BAD_DATES)
            except ParseError:
                return elements, f"{part[:40]!r} is not valid GS1 data"
            if not element.value:
                return elements, f"the {_name(element.ai.ai)} is empty"
            part = part[len(element) :]
            if part and element.ai.separator_required:
                return elements, f"no separator ends the {_name(element.ai.ai)}"
            elements.append(element)
    return elements, None


def _name(ai: str) -> str:
    kinds = ((_EXPIRY, "expiry"), (_DATE, "date of making"), (_COUNT, "count"))
    return _NAMES.get(ai) or next((name for kind, name in kinds if kind.fullmatch(ai)), f"field ({ai})")


def _products(fields: _Fields) -> tuple[ProductCode, ...]:
    numbers = (
        _CHECKED_NUMBERS[ai](element.value) if ai in _CHECKED_NUMBERS else (other_number(element.value),)
        for ai, element in fields.items()
        if _PRODUCT_NUMBER.fullmatch(ai)
    )
    return tuple(dict.fromkeys(number for spelled in numbers for number in spelled))


def _reading(fields: _Fields) -> CodeReading:
    last_days = [day for ai, element in fields.items() if _EXPIRY.fullmatch(ai) and (day := _last_good_day(element))]
    return CodeReading(
        fields[_LOT].value if _LOT in fields else None,
        min(last_days, default=None),
        fields[_SERIAL].value if _SERIAL in fields else None,
        any(_states_count(ai, element.value) for ai, element in fields.items()),
    )


def _last_good_day(element: GS1ElementString) -> date | None:
    if element.datetime and element.datetime.time() < time(23, 59):
        return element.datetime.date() - timedelta(days=1)
    return element.date


def _states_count(ai: str, value: str) -> bool:
    return bool(_COUNT.fullmatch(ai)) and not (ai in _PIECES and int(value) == 1)


def _with_other_divisions(code: Code, literal: _Fields, separators: Separators, is_whole: bool) -> Code:
    """Where a field that matters could begin inside another, only what all readings agree on is kept."""
    try:
        divisions = [{ai: _element(ai + value) for ai, value in sorted(each)} for each in _divisions(code.text)]
    except _TooManyDivisionsError:
        unread = replace(code, lot=None, serial=None)
        return _doubted(unread, "a separator may be lost, which leaves too many readings", *_UNREADABLE)
    readings = tuple(sorted(set(map(_reading, divisions)), key=repr))
    # Lots often hold "21" or "30" by chance, but hardly ever a whole date.
    suspect = _TELLING if separators is Separators.MAYBE_LOST or not is_whole else _DATE
    hidden = {ai for fields in divisions for ai in fields if ai not in literal and suspect.fullmatch(ai)}
    if not divisions or (is_whole and not hidden):
        return replace(code, readings=readings if len(readings) > 1 else ())

    gtins = {fields[_GTIN].value for fields in divisions if _GTIN in fields}
    code = replace(
        code,
        products=code.products or (from_gtin(*gtins) if len(gtins) == 1 else ()),
        lot=None,
        serial=None,
        readings=readings,
    )
    names = " or ".join(sorted({_name(ai) for ai in hidden})) or "next field"
    doubts = [Detail.LOT, Detail.SERIAL]
    doubts += [Detail.EXPIRY] if any(each.expiry != code.expiry for each in readings) else []
    return _doubted(code, f"a separator may be lost, so that the {names} lies inside another field", *doubts)


def _divisions(message: str) -> Iterable[_Division]:
    """The telling fields of each valid message that gives this text when some of its separators are dropped."""

    @cache
    def from_position(start: int) -> frozenset[_Division]:
        text = message[start:].lstrip(SEPARATOR)
        if not text:
            return frozenset([frozenset()])
        try:
            identifier = GS1ApplicationIdentifier.extract(text)
        except ParseError:
            return frozenset()
        ai, start = identifier.ai, len(message) - len(text)
        found: set[_Division] = set()
        for length in range(len(ai) + 1, min(len(text), _LONGEST_ELEMENT) + 1):
            if not re.fullmatch(identifier.pattern, text[:length]) or not (rests := from_position(start + length)):
                continue
            if not _TELLING.fullmatch(ai):
                found |= rests
            elif _is_sound(_element(text[:length])):
                found |= {rest | {(ai, text[len(ai) : length])} for rest in rests if ai not in dict(rest)}
            if len(found) > _MOST_DIVISIONS:
                raise _TooManyDivisionsError
        return frozenset(found)

    return from_position(0)


def _element(text: str) -> GS1ElementString:
    return GS1ElementString.parse(text, config=_KEEP_BAD_DATES)


def _is_sound(element: GS1ElementString) -> bool:
    if _DATE.fullmatch(element.ai.ai):
        return element.date is not None
    return not (element.gtin_error or element.sscc_error or (element.ai.ai in _PIECES and not int(element.value)))
