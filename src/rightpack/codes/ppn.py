"""The IFA's PPN code: ISO/IEC 15434 format 06, whose fields begin with data identifiers."""

import re
from dataclasses import replace
from datetime import date

from biip import ParseError
from biip.gs1_element_strings import GS1ElementString

from rightpack.codes.gs1 import SEPARATOR, Separators
from rightpack.codes.numbers import from_gtin, from_ppn
from rightpack.domain.codes import Code, Detail

_ENVELOPE = re.compile(r"\[\)>\x1e?06\x1d?")
_FIELD = re.compile(r"([0-9]{0,3}[A-Z])(.+)")
_PPN, _GTIN, _LOT, _EXPIRY, _SERIAL = "9N", "8P", "1T", "D", "S"
_QUANTITY, _MADE_ON = "Q", "16D"
_UNREADABLE = (Detail.LOT, Detail.EXPIRY, Detail.SERIAL)
_LONGEST_FIELD = 20
_GERMAN_PPN_LENGTH = 12


def is_ppn_message(text: str) -> bool:
    return bool(_ENVELOPE.match(text) or re.match(r"9N[0-9]{12}", text))


def parse_ppn(message: str, symbology: str, separators: Separators) -> Code:
    parts = [part for part in _ENVELOPE.sub("", message, count=1).rstrip("\x1e\x04").split(SEPARATOR) if part]
    pairs = {(found[1], found[2]) if (found := _FIELD.fullmatch(part)) else ("", part) for part in parts}
    fields = dict(pairs)
    number = fields.get(_PPN, "")
    run_together = number.startswith("11") and len(number) > _GERMAN_PPN_LENGTH
    products = from_ppn(number[:_GERMAN_PPN_LENGTH] if run_together else number) or from_gtin(fields.get(_GTIN, ""))
    products += from_gtin(fields.get(_GTIN, "")) if number else ()
    unread = Code(symbology, message, products, doubts=_UNREADABLE)
    if not products:
        doubts = _UNREADABLE if _PPN in fields or _GTIN in fields else ()
        return replace(unread, problem="no product number has a right check digit", doubts=doubts)
    if len(fields) != len(pairs):
        return replace(unread, problem="one field is given twice, with different values")
    if run_together or _swallowed_a_field(fields, separators):
        return replace(unread, problem="a separator is lost, so lot, expiry and serial cannot be told apart")

    code = Code(symbology, message, products, fields.get(_LOT), _date(fields.get(_EXPIRY, "")), fields.get(_SERIAL))
    faults = {}
    if _EXPIRY in fields and code.expiry is None:
        faults[Detail.EXPIRY] = f"the expiry {fields[_EXPIRY]} is not a date"
    if fields.get(_QUANTITY, "1").lstrip("0") != "1":
        faults[Detail.COUNT] = f"Q{fields[_QUANTITY]} states a count"
    if strange := fields.keys() - {_PPN, _GTIN, _LOT, _EXPIRY, _SERIAL, _QUANTITY, _MADE_ON}:
        faults[Detail.LOT] = f"{min(strange) + fields[min(strange)][:40]!r} is not understood"
        if code.expiry is None:
            faults.setdefault(Detail.EXPIRY, "no expiry was found")
    return replace(code, problem="; ".join(faults.values()) or None, doubts=tuple(faults))


def _swallowed_a_field(fields: dict[str, str], separators: Separators) -> bool:
    """Whether the lot or the serial seems to hold another field, because one separator was lost."""
    values = [fields[name] for name in (_LOT, _SERIAL) if name in fields]
    if any(len(value) > _LONGEST_FIELD for value in values):
        return True
    hidden_expiry = any(re.search(r".D[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9]", value) for value in values)
    return separators is not Separators.KEPT and _EXPIRY not in fields and hidden_expiry


def _date(yymmdd: str) -> date | None:
    """The date, or None if it is none. The IFA writes it as GS1 does, with day 00 for the month's end."""
    try:
        return GS1ElementString.parse("17" + yymmdd).date
    except ParseError:
        return None
