"""The IFA's PPN code: ISO/IEC 15434 format 06, whose fields begin with data identifiers."""

import re
from datetime import date

from biip import ParseError
from biip.gs1_element_strings import GS1ElementString

from rightpack.codes.gs1 import SEPARATOR
from rightpack.codes.numbers import from_gtin, from_ppn
from rightpack.domain.codes import Code

_ENVELOPE = re.compile(r"\[\)>\x1e?06\x1d?")
_FIELD = re.compile(r"([0-9]{0,3}[A-Z])(.+)")
_PPN, _GTIN, _LOT, _EXPIRY, _SERIAL = "9N", "8P", "1T", "D", "S"
_LONGEST_FIELD = 20
_GERMAN_PPN_LENGTH = 12


def is_ppn_message(text: str) -> bool:
    return bool(_ENVELOPE.match(text) or re.match(r"9N[0-9]{12}", text))


def parse_ppn(message: str, symbology: str) -> Code:
    parts = _ENVELOPE.sub("", message, count=1).rstrip("\x1e\x04").split(SEPARATOR)
    pairs = {(found[1], found[2]) for part in parts if (found := _FIELD.fullmatch(part))}
    fields = dict(pairs)
    if len(fields) != len(pairs):
        return Code(symbology, message, problem="the code gives one field twice, with different values")

    number = fields.get(_PPN, "")
    run_together = number.startswith("11") and len(number) > _GERMAN_PPN_LENGTH
    products = from_ppn(number[:_GERMAN_PPN_LENGTH] if run_together else number) or from_gtin(fields.get(_GTIN, ""))
    if not products:
        return Code(symbology, message, problem="the code has no product number with a right check digit")

    lot, serial = fields.get(_LOT), fields.get(_SERIAL)
    if run_together or _swallowed_a_field(fields):
        problem = "a separator is lost, so lot, expiry and serial cannot be told apart"
        return Code(symbology, message, products, problem=problem)
    expiry = _date(fields.get(_EXPIRY, ""))
    if _EXPIRY in fields and expiry is None:
        return Code(symbology, message, products, lot, None, serial, f"the expiry {fields[_EXPIRY]} is not a date")
    return Code(symbology, message, products, lot, expiry, serial)


def _swallowed_a_field(fields: dict[str, str]) -> bool:
    starts = {_LOT: r".1T.{4}", _EXPIRY: r".D[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9]", _SERIAL: r".S.{6}"}
    values = [fields[name] for name in (_LOT, _SERIAL) if name in fields]
    return any(len(value) > _LONGEST_FIELD for value in values) or any(
        re.search(start, value) for name, start in starts.items() if name not in fields for value in values
    )


def _date(yymmdd: str) -> date | None:
    """The IFA writes dates as GS1 does, with day 00 for the month's end."""
    try:
        return GS1ElementString.parse("17" + yymmdd).date
    except ParseError:
        return None
