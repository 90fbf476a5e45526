"""From the text of a symbol, or a line from a keyboard-wedge scanner, to what it says."""

import re
import unicodedata

from biip import ParseError
from biip.gs1_digital_link_uris import GS1DigitalLinkURI
from biip.gs1_messages import GS1Message

from rightpack.codes.gs1 import SEPARATOR, parse_gs1
from rightpack.codes.numbers import other_number, spelled_numbers
from rightpack.codes.ppn import is_ppn_message, parse_ppn
from rightpack.domain.codes import Code
from rightpack.domain.errors import InputError

LONGEST_SCAN = 512
SCANNER = "scanner"
_SYMBOLOGY_IDENTIFIER = re.compile(r"\][A-Za-z][0-9]")
_GS1_IDENTIFIERS = ("]C1", "]d2", "]e0", "]Q3")
_GS1_START = re.compile(r"\x1d|01[0-9]{14}|(10|11|17|21).+01[0-9]{14}|17[0-9]{6}10.{4}")
# What scanners are set to type for the control characters. No single character here can be part of a GS1 field.
_TYPED_CONTROLS = {
    SEPARATOR: re.compile(r"[<{\[](?:GS|FNC1)[>}\]]|\^\]|\\x1d|[|~\u241d\u2194]", re.IGNORECASE),
    "\x1e": re.compile(r"[<{\[]RS[>}\]]|\u241e"),
    "\x04": re.compile(r"[<{\[]EOT[>}\]]|\u2404"),
}


def parse_scan(text: str) -> Code:
    """Reads one line from a scanner or a keyboard. A doubtful line gives a Code with a `problem`."""
    if len(text) > LONGEST_SCAN:
        raise InputError(f"the scan is longer than {LONGEST_SCAN} characters, so it is no pack's code")
    text = unicodedata.normalize("NFKC", text).strip(" \t\r\n\x02\x03")
    is_gs1 = text.startswith(_GS1_IDENTIFIERS)
    if _SYMBOLOGY_IDENTIFIER.match(text):
        text = text[3:]
    if not text:
        raise InputError("the scan is empty")
    if re.search(r"[\x00\r\n\ud800-\udfff]", text):
        raise InputError("the scan must be one line of text")
    for control, spellings in _TYPED_CONTROLS.items():
        text = spellings.sub(control, text)

    if re.match(r"\([0-9]{2,4}\)", text):
        return parse_gs1(re.sub(r"\(([0-9]{2,4})\)", SEPARATOR + r"\1", text.replace(" ", "")), SCANNER, typed=False)
    if code := _parse_structured(text, SCANNER, is_gs1=is_gs1, typed=True):
        return code
    if numbers := spelled_numbers(text):
        return Code(SCANNER, text, numbers)
    if re.fullmatch(r"[0-9]{8}|[0-9]{12,14}|-[0-9]{7,8}|A[0-9]{9}", text):
        return Code(SCANNER, text, problem=f"{text} has a wrong check digit")
    return Code(SCANNER, text, (other_number(text),))


def parse_symbol(text: str, symbology: str, *, is_gs1: bool) -> Code | None:
    """Reads a matrix or GS1 symbol that the camera found. None if it is no pack code: a leaflet's link, say."""
    if len(text) > LONGEST_SCAN:
        return None
    return _parse_structured(text, symbology, is_gs1=is_gs1, typed=False)


def _parse_structured(text: str, symbology: str, *, is_gs1: bool, typed: bool) -> Code | None:
    if is_ppn_message(text):
        return parse_ppn(text, symbology)
    if text.lower().startswith(("http://", "https://")):
        try:
            elements = GS1DigitalLinkURI.parse(text).element_strings
        except (ParseError, ValueError):
            return None
        return parse_gs1(SEPARATOR + GS1Message.from_element_strings(elements).value, symbology, typed=False)
    if is_gs1 or (len(text) > 14 and _GS1_START.match(text)):
        return parse_gs1(text, symbology, typed=typed)
    return None
