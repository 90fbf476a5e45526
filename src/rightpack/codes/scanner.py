"""What one scanner on one computer does to text, learnt from its scan of a known code."""

import re
import string
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import zxingcpp

from rightpack.codes.gs1 import SEPARATOR
from rightpack.domain.errors import InputError
from rightpack.domain.picture import Picture

_SIGNS = "-./_"  # other signs are dead keys in some layouts, and would swallow what follows
_FIRST, _SECOND = "91" + string.digits + string.ascii_uppercase, "92" + string.digits + string.ascii_lowercase + _SIGNS
TEST_TEXT = _FIRST + SEPARATOR + _SECOND
# Both fields begin with the same digits, which finds them whatever the digits have become.
_TYPED_TEST = re.compile(
    r"(?P<prefix>.{0,12}?)(?P<first>(?P<nine>.).(?P<digits>.{10}).{26})(?P<separator>.{0,12}?)"
    r"(?P<second>(?P=nine).(?P=digits).{30})(?P<suffix>.{0,12})",
    re.DOTALL,
)
_GS1_TEXT = re.compile(r"[!%-?A-Z_a-z\"]*")
LINE_ENDS = "\t\r\n\x02\x03"
_MODULE_PX = 8


@dataclass(frozen=True, slots=True)
class Scanner:
    characters: Mapping[str, str]  # what arrives, and what the symbol holds
    separator: str | None  # what arrives for it; None if nothing does, or only what a field may hold too
    prefix: str = ""
    suffix: str = ""

    def restore(self, typed: str) -> str | None:
        """The symbol's own text, or None if this scanner would not have typed that."""
        text = typed.removeprefix(self.prefix).removesuffix(self.suffix)
        parts = text.split(self.separator) if self.separator else [text]
        if self._exchanges_characters() and not set("".join(parts)) <= self.characters.keys():
            return None
        return SEPARATOR.join(part.translate(str.maketrans(dict(self.characters))) for part in parts)

    def findings(self) -> list[str]:
        """What it does wrong and is corrected, in words for its user."""
        letters = {typed: meant for typed, meant in self.characters.items() if typed.upper() == meant.upper()}
        checks = {
            "It types with another keyboard layout than this computer's.": self._exchanges_characters(),
            "It changes the case of letters, as Caps Lock does.": any(a != b for a, b in letters.items()),
            f"It types {self.separator!r} for the separator.": self.separator not in (None, SEPARATOR),
            "It adds characters before or after the code.": bool(self.prefix.strip(SEPARATOR) or self.suffix),
        }
        return [finding for finding, holds in checks.items() if holds]

    def advice(self) -> str | None:
        """How to set the scanner, if it does something that cannot be corrected."""
        if self.separator:
            return None
        return (
            "The separator between the fields of a code does not arrive, so some scans will stay in doubt. "
            'In the scanner\'s manual, find "GS", "FNC1" or "group separator", set it to be typed as | or ~, '
            "and test again."
        )

    def _exchanges_characters(self) -> bool:
        return any(typed.upper() != meant.upper() for typed, meant in self.characters.items())


def learn_scanner(typed: str) -> Scanner:
    found = _TYPED_TEST.fullmatch(typed.strip(LINE_ENDS))
    if found is None or not _is_in_step(found):
        raise InputError(
            "that is not the whole test code: scan the code on the screen. If you did, characters were lost: "
            "give the scanner this computer's keyboard layout, and a delay between keys"
        )
    arrived = found["first"] + found["second"]
    characters: dict[str, str] = {}
    for character, meant in zip(arrived, _FIRST + _SECOND, strict=True):
        if characters.setdefault(character, meant).upper() != meant.upper():
            raise InputError(
                f"the scanner types {character!r} for both {characters[character]!r} and {meant!r}: "
                "give it this computer's keyboard layout, and test again"
            )
    own_marks = [mark for mark in found["separator"] if mark not in characters and not _GS1_TEXT.fullmatch(mark)]
    is_plain = own_marks or found["separator"] == "<GS>"
    prefix = found["prefix"]
    if prefix[1:].translate(str.maketrans(characters)).lower() == "d2":  # an identifier, which differs by symbology
        characters.setdefault(prefix[0], "]")
        prefix = ""
    return Scanner(characters, found["separator"] if is_plain else None, prefix, found["suffix"])


def _is_in_step(found: re.Match[str]) -> bool:
    """Whether the test code's capitals and small letters still pair up. A lost character moves all that follows it."""
    pairs = zip(found["first"], found["second"], strict=False)
    letters = ((capital, small) for capital, small in pairs if capital.isalpha() and small.isalpha())
    return (found["first"] + found["second"]).isprintable() and all(a.upper() == b.upper() for a, b in letters)


def draw_test_code() -> Picture:
    content = f"[91]{_FIRST[2:]}[92]{_SECOND[2:]}"
    symbol = zxingcpp.create_barcode(content, zxingcpp.BarcodeFormat.DataMatrix, gs1=True, force_square=True)
    grey = np.pad(np.array(symbol.to_image(scale=_MODULE_PX)), 3 * _MODULE_PX, constant_values=255)
    return np.dstack([grey] * 3)
