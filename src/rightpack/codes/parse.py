"""From the text of a symbol, or a line from a keyboard-wedge scanner, to what it says."""

import re
import unicodedata
from dataclasses import replace
from itertools import zip_longest
from urllib.parse import unquote, urlsplit

from rightpack.codes.gs1 import SEPARATOR, Separators, parse_gs1
from rightpack.codes.numbers import other_number, spelled_numbers
from rightpack.codes.ppn import is_ppn_message, parse_ppn
from rightpack.codes.scanner import LINE_ENDS, Scanner
from rightpack.domain.codes import Code
from rightpack.domain.errors import InputError

LONGEST_SCAN = 512
SCANNER = "scanner"
_SYMBOLOGY_IDENTIFIER = re.compile(r"\][A-Za-z][0-9]")
_GS1_IDENTIFIERS = ("]c1", "]d2", "]e0", "]q3")  # in lower case, as Caps Lock may have turned them
_EAN_OR_UPC = re.compile(r"\][Ee]0([0-9]{8}|[0-9]{12,14})")  # only its case tells this identifier from DataBar's
_DATE = r"[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9]"
# Without an identifier, GS1 data is known by a GTIN, a separator or a date. Lot and expiry may come without a GTIN.
_GS1_START = re.compile(
    rf"\x1d|0[12][0-9]{{14}}|(10|11|17|21).+(01[0-9]{{14}}|\x1d[0-9]{{2}}|17{_DATE})|1[157]{_DATE}($|1[0157]|21|3[07])"
)
_LINK_NAMES = {"lot": "10", "exp": "17", "ser": "21"}  # of the standard's first edition
# What scanners are set to type for the control characters. No single character here can be part of a GS1 field.
_TYPED_CONTROLS = {
    SEPARATOR: re.compile(r"[<{\[](?:GS|FNC1)[>}\]]|\^\]|\\x1d|[|~\u241d\u2194]", re.IGNORECASE),
    "\x1e": re.compile(r"[<{\[]RS[>}\]]|\u241e"),
    "\x04": re.compile(r"[<{\[]EOT[>}\]]|\u2404"),
}


def parse_scan(text: str, scanner: Scanner | None = None) -> Code:
    """Reads one line from a keyboard, corrected for what a test has shown of its scanner."""
    if len(text) > LONGEST_SCAN:
        raise InputError(f"the scan is longer than {LONGEST_SCAN} characters, so it is no pack's code")
    restored = scanner.restore(text.strip(LINE_ENDS)) if scanner else None
    if scanner is None or restored is None:
        return replace(_parse_typed(text, keeps_separators=False), layout_known=False)
    return _parse_typed(restored, keeps_separators=scanner.separator is not None)


def parse_symbol(text: str, symbology: str, *, is_gs1: bool) -> Code | None:
    """Reads a matrix or GS1 symbol that the camera found. None if it is no pack code: a leaflet's link, say."""
    if len(text) > LONGEST_SCAN:
        return None
    # A printer that left out the mark of GS1 data may have left out the separators too.
    code = _parse_structured(text, symbology, Separators.KEPT if is_gs1 else Separators.LIKELY_KEPT, is_gs1=is_gs1)
    return code if code and (code.products or code.has_details) else None


def _parse_typed(text: str, keeps_separators: bool) -> Code:
    text = unicodedata.normalize("NFKC", text).strip(" " + LINE_ENDS)
    is_gs1 = text.lower().startswith(_GS1_IDENTIFIERS) and not _EAN_OR_UPC.fullmatch(text)
    if _SYMBOLOGY_IDENTIFIER.match(text):
        text = text[3:]
    if not text:
        raise InputError("the scan is empty")
    if re.search(r"[\x00\r\n\ud800-\udfff]", text):
        raise InputError("the scan must be one line of text")
    for control, spellings in _TYPED_CONTROLS.items():
        text = spellings.sub(control, text)

    if re.match(r"\([0-9]{2,4}\)", text):
        return parse_gs1(
            re.sub(r"\(([0-9]{2,4})\)", SEPARATOR + r"\1", text.replace(" ", "")), SCANNER, Separators.KEPT
        )
    if not is_gs1 and (numbers := spelled_numbers(text)):
        return Code(SCANNER, text, numbers)
    untested = Separators.LIKELY_KEPT if SEPARATOR in text.strip(SEPARATOR) else Separators.MAYBE_LOST
    if code := _parse_structured(text, SCANNER, Separators.KEPT if keeps_separators else untested, is_gs1=is_gs1):
        return code
    if re.fullmatch(r"[0-9]{8}|[0-9]{12,14}|-[0-9]{7,8}|A[0-9]{9}", text):
        return Code(SCANNER, text, problem=f"{text} has a wrong check digit")
    return Code(SCANNER, text, (other_number(text),))


def _parse_structured(text: str, symbology: str, separators: Separators, *, is_gs1: bool) -> Code | None:
    if is_ppn_message(text):
        return parse_ppn(text, symbology, separators)
    if text.lower().startswith(("http://", "https://")):
        return _parse_link(text, symbology)
    if not (is_gs1 or _GS1_START.match(text)):
        return None
    code = parse_gs1(text, symbology, separators)
    # Faulty text that only begins like a lot or a serial may be anything, such as a patient's label.
    by_chance = text.startswith(("10", "21")) and code.problem and not (code.products or code.expiry or code.readings)
    return None if by_chance and not is_gs1 else code


def _parse_link(text: str, symbology: str) -> Code | None:
    """The code in a GS1 Digital Link, or None.

    biip gives up a whole link for one bad date, which would then pass as a link to a leaflet.
    """
    try:
        address = urlsplit(text)
    except ValueError:
        return None
    path = re.search(r"/01/([0-9]{14}|[0-9]{12,13}|[0-9]{8})(/.*)?$", address.path)
    if path is None:
        return None
    steps = [unquote(step) for step in (path[2] or "").split("/") if step]
    fields = [("01", path[1].zfill(14)), *zip_longest(steps[::2], steps[1::2], fillvalue="")]
    for name, _, value in (pair.partition("=") for pair in re.split("[&;]", address.query)):
        if name.isdecimal() or name.lower() in _LINK_NAMES:
            fields.append((name, unquote(value)))
    message = SEPARATOR.join(_LINK_NAMES.get(name.lower(), name) + value for name, value in fields)
    return parse_gs1(message, symbology, Separators.KEPT) if message.replace(SEPARATOR, "").isprintable() else None
