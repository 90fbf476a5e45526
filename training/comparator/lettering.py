"""Random lines of print in many fonts and scripts, and the smallest changes to them."""

import functools
import os
import random
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from rightpack.domain.picture import Array

EM_PX, ROW_PX, BASELINE_PX = 48, 72, 52
FONT_FOLDER = Path(os.environ.get("RIGHTPACK_TRAINING_FONTS", "/usr/share/fonts"))
FONT_PATTERNS = (
    "Liberation*.ttf", "DejaVuS*.ttf", "OpenSans*.ttf", "Lato-[BHIMRS]*.ttf", "Roboto*-[BIMR]*.ttf", "Free*.ttf",
    "Nimbus*.otf", "URW*.otf", "C059*.otf", "P052*.otf", "Z003*.otf", "Carlito*.ttf", "Caladea*.ttf", "Cantarell*.otf",
    "Comfortaa*.ttf", "PT*.ttf", "Cabin*.otf", "ipag*.ttf", "NotoSans-*.ttf", "NotoSerif-*.ttf", "NotoSansArabic-*.ttf",
    "NotoNaskhArabic-*.ttf", "NotoSansThai-*.ttf", "NotoSansDevanagari-*.ttf", "NotoSansHebrew-*.ttf",
)  # fmt: skip


def _letters(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


# Each script's letters, and its share of the lines.
SCRIPTS = {
    "aaabccddeeeefghiiijkllmmnnoooppqrrssttuuvwxyzäéñö": 80,
    _letters(0x430, 0x44F): 6,
    _letters(0x3B1, 0x3C9): 2,
    _letters(0x30A1, 0x30F3) + "錠剤薬用内服注射液散": 5,
    _letters(0xFE8D, 0xFEF4): 3,
    _letters(0xE01, 0xE2E): 2,
    _letters(0x915, 0x939): 1,
    _letters(0x5D0, 0x5EA): 1,
}
DIGITS, SIGNS = "0123456789", ".,.+-/%"
MARKS = "__———\xb4\xb4¨˙....,"  # laid on a line as it stands: underlining, striking out, accents and points
CHANGES = {"swap": 58, "reset": 8, "erase": 7, "insert": 6, "append": 9, "lead": 5, "all": 7, "mark": 32}
UNITS = ("mg", "mg", "ml", "mcg", "g", "%", "IU", "")
CONFUSABLE = (
    "38", "35", "56", "68", "08", "06", "09", "89", "17", "27", "14", "39", "58", "23", "ce", "co", "eo", "ao", "ae",
    "as", "nu", "nh", "nr", "mn", "hb", "il", "it", "lt", "ft", "ij", "vy", "uv", "gq", "pq", "EF", "OQ", "CG", "OD",
    "PR", "BR", "MN", "HN", "IL", "IT", "UV", "VY", "CO", "BD", "ий", "шщ", "нп", "ьъ", "シツ", "ソン", "バパ", "カガ",
    "aä", "aá", "eé", "eè", "ií", "oö", "oó", "uü", "nñ", "cç", "AÄ", "EÉ", "OÖ", "UÜ", "её",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Glyph:
    char: str
    left_px: float
    squeeze: float = 1.0


@functools.cache
def fonts_with(letters: str) -> list[Path]:
    found = [path for path, known in _fonts().items() if set(letters) <= known]
    if not found:
        raise SystemExit(
            f"no font in {FONT_FOLDER} has {letters[:8]}: install those that docs/contributing/comparator.md lists"
        )
    return found


@functools.cache
def _fonts() -> dict[Path, set[str]]:
    paths = sorted({path for pattern in FONT_PATTERNS for path in FONT_FOLDER.rglob(pattern)})
    return {path: set(map(chr, TTFont(path, lazy=True).getBestCmap())) for path in paths}


@functools.cache
def _font(path: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, EM_PX, layout_engine=ImageFont.Layout.BASIC)


@functools.cache
def _ink(path: Path, char: str) -> tuple[Array, float]:
    """A glyph with 8 pixels of room on each side, and its advance."""
    advance_px = _font(path).getlength(char)
    image = Image.new("L", (round(advance_px) + 16, ROW_PX))
    ImageDraw.Draw(image).text((8, BASELINE_PX), char, 255, _font(path), "ls")
    return np.asarray(image), advance_px


class Wording:
    """One line, as glyphs at a size of EM_PX."""

    def __init__(self, rng: random.Random, length: int) -> None:
        self._rng = rng
        letters = rng.choices(list(SCRIPTS), list(SCRIPTS.values()))[0]
        self._font = rng.choice(fonts_with(letters))
        self._letters = letters
        self._tracking_px = rng.choice((0, 0, rng.uniform(-2, 3), rng.uniform(0, 9)))
        words: list[str] = []
        while len(" ".join(words)) < length:
            words.append(self._word())
        self.glyphs = self._set(self._printable(" ".join(words)[:length]).strip() or letters[0], 0)

    def _printable(self, text: str) -> str:
        return "".join(char for char in text if char in _fonts()[self._font])

    def _word(self) -> str:
        rng = self._rng
        if rng.random() < 0.35:
            number = "".join(rng.choices(DIGITS + "0512", k=rng.randint(1, 3)))
            return number + rng.choice(("", "", "", ".5", "/5")) + rng.choice(("", " ")) + rng.choice(UNITS)
        word = "".join(rng.choices(self._letters, k=rng.randint(2, 9)))
        return rng.choice((word, word, word.title(), word.upper())) + rng.choice(("",) * 12 + (",", ":", ")"))

    def _set(self, text: str, left_px: float) -> list[Glyph]:
        glyphs = []
        for char in text:
            glyphs.append(Glyph(char, left_px))
            left_px += _ink(self._font, char)[1] + self._tracking_px
        return glyphs

    def end_px(self, glyph: Glyph) -> float:
        return glyph.left_px + _ink(self._font, glyph.char)[1] * glyph.squeeze + self._tracking_px

    def changed(self) -> tuple[list[Glyph], float]:
        """The glyphs after one change, and where along the line that is."""
        rng, glyphs = self._rng, self.glyphs
        at = rng.choice([at for at, glyph in enumerate(glyphs) if glyph.char != " "])
        old, rest = glyphs[at], "".join(glyph.char for glyph in glyphs[at + 1 :])
        kind = rng.choices(list(CHANGES), list(CHANGES.values()))[0]
        added = self._printable(rng.choice((rng.choice(SIGNS), rng.choice(DIGITS), self._word()[: rng.randint(1, 4)])))
        if kind == "swap":  # in the old glyph's room, so that nothing else moves
            char = self._other(old.char)
            room_px, needed_px = (_ink(self._font, each)[1] for each in (old.char, char))
            squeeze = min(1.0, 1.15 * room_px / max(needed_px, 1))
            new = Glyph(char, old.left_px + (room_px - needed_px * squeeze) / 2, squeeze)
            return [*glyphs[:at], new, *glyphs[at + 1 :]], old.left_px + room_px / 2
        if kind == "mark":
            mark = self._printable(rng.choice(MARKS)) or "."
            left_px = old.left_px
            if mark in ".,":  # a point matters most beside a digit
                old = rng.choice([each for each in glyphs if each.char.isdigit()] or [old])
                left_px = rng.choice((self.end_px(old), old.left_px)) - rng.uniform(5, 12)
            step_px = _ink(self._font, mark)[1] - 2  # so that dashes join into a rule
            count = rng.randint(1, 6) if mark in "_—" else 1
            return [*glyphs, *(Glyph(mark, left_px + at * step_px) for at in range(count))], left_px + 8
        if kind == "erase":
            return [*glyphs[:at], *glyphs[at + 1 :]], old.left_px
        if kind == "append":
            end_px = self.end_px(glyphs[-1])
            return [*glyphs, *self._set(added, end_px + rng.choice((0, 13)))], end_px + 10
        if kind == "lead":
            lead = self._set(added[:1], 0)
            return [*(Glyph(each.char, -self.end_px(each)) for each in lead), *glyphs], -8
        if kind == "all":
            return [], old.left_px
        text = self._other(old.char) if kind == "reset" else added[:1] + old.char
        return [*glyphs[:at], *self._set(text + rest, old.left_px)], old.left_px + 10

    def _other(self, char: str) -> str:
        alike = self._printable("".join(pair.replace(char, "") for pair in CONFUSABLE if char in pair))
        same_case = self._letters.upper() if char.isupper() else self._letters
        others = self._printable(DIGITS if char.isdigit() else same_case).replace(char, "") or self._letters
        return self._rng.choice(alike if alike and self._rng.random() < 0.55 else others)

    def strip(self, glyphs: list[Glyph], left_px: int, width_px: int) -> Array:
        """The ink of that stretch of the line: ROW_PX high, uint8."""
        strip = np.zeros((ROW_PX, width_px), np.uint8)
        for glyph in glyphs:
            ink = _ink(self._font, glyph.char)[0]
            if glyph.squeeze < 1:
                ink = cv2.resize(
                    ink, (max(2, round(ink.shape[1] * glyph.squeeze)), ROW_PX), interpolation=cv2.INTER_AREA
                )
            start = round(glyph.left_px - 8 * glyph.squeeze) - left_px
            first, last = max(0, start), min(width_px, start + ink.shape[1])
            if first < last:
                np.maximum(strip[:, first:last], ink[:, first - start : last - start], out=strip[:, first:last])
        return strip
