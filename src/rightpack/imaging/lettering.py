"""Text on pictures, in the font that is built into OpenCV, so that no system font is needed."""

import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from threading import local
from typing import TypeAlias

import cv2
import numpy as np

from rightpack.domain.picture import Picture

Colour: TypeAlias = tuple[int, int, int]

LEFT_OUT = "[…]"
"""Stands for characters that the font lacks. It has Latin and Cyrillic, but no Japanese."""

_per_thread = local()


@dataclass(frozen=True, slots=True)
class Pen:
    size_px: int
    colour: Colour
    weight: int = 400

    @property
    def line_px(self) -> int:
        return round(self.size_px * 1.35)

    def width_px(self, text: str) -> int:
        return int(cv2.getTextSize((0, 0), text, (0, 0), _font(), self.size_px, self.weight)[2])

    def wrap(self, text: str, width_px: int, most_lines: int) -> list[str]:
        """Drawable lines. Text that does not fit ends in an ellipsis."""
        # No character is narrower than a pixel, so the rest of a huge text need not be looked at.
        rest = drawable(text[: width_px * most_lines])
        lines: list[str] = []
        while rest and len(lines) < most_lines:
            fitting = self._fitting(rest, width_px)
            cut = fitting < len(rest) and len(lines) == most_lines - 1
            if cut:
                fitting = self._fitting(rest, width_px - self.width_px("…"))
            # Breaking between words keeps "250" from showing as "25".
            if fitting < len(rest) and " " in rest[: fitting + 1]:
                fitting = rest.rindex(" ", 0, fitting + 1)
            lines.append(rest[:fitting] + ("…" if cut else ""))
            rest = rest[fitting:].lstrip()
        return lines

    def write(self, picture: Picture, text: str, left: int, top: int, width_px: int, most_lines: int = 1) -> int:
        """Returns the row below the last line."""
        for line in self.wrap(text, width_px, most_lines):
            cv2.putText(picture, line, (left, top + self.size_px), self.colour, _font(), self.size_px, self.weight)
            top += self.line_px
        return top

    def _fitting(self, text: str, width_px: int) -> int:
        return max(
            1, bisect_right(range(1, min(len(text), width_px) + 1), width_px, key=lambda end: self.width_px(text[:end]))
        )


def drawable(text: str) -> str:
    """The text on one line, with LEFT_OUT for each run of characters that cannot be drawn."""
    one_line = " ".join(unicodedata.normalize("NFC", text).split())
    return re.sub("\0+", LEFT_OUT, "".join(map(_drawable_character, one_line)))


@lru_cache(maxsize=4096)
def _drawable_character(character: str) -> str:
    # Japanese packs print doses in full-width forms, which have plain equivalents.
    for form in (character, unicodedata.normalize("NFKC", character)):
        if all(map(_has_glyph, form)):
            return form
    return "\0"


def _has_glyph(character: str) -> bool:
    # OpenCV draws a question mark for what it lacks.
    return character.isprintable() and (character.isascii() or _stamp(character) != _stamp("?"))


def _stamp(character: str) -> bytes:
    tile = np.zeros((32, 32), np.uint8)
    cv2.putText(tile, character, (4, 24), (255,), _font(), 20)
    return tile.tobytes()


def _font() -> cv2.FontFace:
    """This thread's font. Drawing sets the size and weight on it, so threads cannot share one."""
    if not hasattr(_per_thread, "font"):
        _per_thread.font = cv2.FontFace("sans")
    font: cv2.FontFace = _per_thread.font
    return font
