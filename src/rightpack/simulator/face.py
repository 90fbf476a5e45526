"""One flat side of a pack, and a canvas that draws it in millimetres."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeAlias

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Point
from rightpack.simulator.designs import Colour, Sign, Typeface

FACE_PX_PER_MM = 12
_ROOM_PX = 10
WHITE: Colour = (250, 250, 247)
BLACK: Colour = (30, 32, 38)

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom, in millimetres."""


@dataclass(frozen=True, slots=True)
class PrintedLine:
    role: AreaRole
    text: str
    box_mm: Box


@dataclass(frozen=True, slots=True, eq=False)
class DrawnFace:
    pixels: Array  # height x width x RGBA, uint8, at FACE_PX_PER_MM
    lines: tuple[PrintedLine, ...] = ()
    thickness_mm: float = 18.0  # sets the shadow
    spare_mm: Box | None = None  # a place that is clear of identifying print

    @property
    def size_mm(self) -> tuple[float, float]:
        return self.pixels.shape[1] / FACE_PX_PER_MM, self.pixels.shape[0] / FACE_PX_PER_MM

    def boxes(self, role: AreaRole) -> list[Box]:
        return [line.box_mm for line in self.lines if line.role is role]


def tint(colour: Colour, whiteness: float) -> Colour:
    red, green, blue = (round(part + (white - part) * whiteness) for part, white in zip(colour, WHITE, strict=True))
    return red, green, blue


def to_px(lengths_mm: Sequence[float]) -> tuple[int, ...]:
    return tuple(round(length * FACE_PX_PER_MM) for length in lengths_mm)


def text_width_mm(text: str, size_mm: float, typeface: Typeface = Typeface.PLAIN) -> float:
    return (_lettering(text, round(size_mm * FACE_PX_PER_MM), typeface, False).width - 2 * _ROOM_PX) / FACE_PX_PER_MM


@lru_cache(512)
def _lettering(text: str, size_px: int, typeface: Typeface, bold: bool) -> Image.Image:
    """A line's ink, whose baseline starts at _ROOM_PX from the left and `size_px` from the top."""
    height_px = round(1.4 * size_px)
    if typeface in (Typeface.ROUND, Typeface.ITALIC):
        font = cv2.FontFace("sans"), round(0.85 * size_px), 600 if bold else 400
        ink = np.zeros((height_px, cv2.getTextSize((0, 0), text, (0, 0), *font)[2] + 2 * _ROOM_PX), np.uint8)
        cv2.putText(ink, text, (_ROOM_PX, size_px), (255,), *font)
        slant = 0.18 * (typeface is Typeface.ITALIC)
        return Image.fromarray(
            cv2.warpAffine(ink, np.array([[1, -slant, slant * size_px], [0, 1, 0]]), ink.shape[::-1])
        )
    image = Image.new("L", (round(_font(size_px).getlength(text)) + 2 * _ROOM_PX, height_px))
    ImageDraw.Draw(image).text(
        (_ROOM_PX, size_px), text, 255, _font(size_px), "ls", stroke_width=size_px / (48 if bold else 160)
    )
    return image.resize((round(0.8 * image.width), height_px)) if typeface is Typeface.NARROW else image


@cache
def _font(size_px: int) -> ImageFont.FreeTypeFont:
    font = ImageFont.load_default(size_px)
    assert isinstance(font, ImageFont.FreeTypeFont)
    # Only some installations have the other layout engine, and a seed must give the same pack everywhere.
    return font.font_variant(layout_engine=ImageFont.Layout.BASIC)


class Canvas:
    """Remembers where each line of print went, so that a scene can cover it or keep clear of it."""

    def __init__(self, image: Image.Image, typeface: Typeface = Typeface.PLAIN) -> None:
        self._typeface = typeface
        self.image = image
        self.lines: list[PrintedLine] = []
        self._draw = ImageDraw.Draw(image)

    @classmethod
    def blank(cls, size_mm: tuple[float, float], colour: Colour, typeface: Typeface = Typeface.PLAIN) -> "Canvas":
        width, height = to_px(size_mm)
        return cls(Image.new("RGBA", (width, height), colour), typeface)

    def box(self, box_mm: Box, colour: Colour, radius_mm: float = 0) -> None:
        self._draw.rounded_rectangle(to_px(box_mm), radius_mm * FACE_PX_PER_MM, fill=colour)

    def disc(self, centre_mm: Point, radius_mm: float, colour: Colour) -> None:
        self._draw.circle(to_px(centre_mm), radius_mm * FACE_PX_PER_MM, fill=colour)

    def polygon(self, points_mm: Sequence[Point], colour: Colour) -> None:
        self._draw.polygon([to_px(point) for point in points_mm], fill=colour)

    def sign(self, sign: Sign | None, centre_mm: Point, radius_mm: float, colour: Colour, ground: Colour) -> None:
        if sign:
            self.disc(centre_mm, radius_mm, colour)
        if sign is Sign.MOON:
            self.disc((centre_mm[0] + 0.5 * radius_mm, centre_mm[1] - 0.2 * radius_mm), 0.85 * radius_mm, ground)

    def text(
        self, at_mm: Point, text: str, size_mm: float, colour: Colour, role: AreaRole, *, bold: bool = False
    ) -> None:
        """`at_mm` is the left end of the baseline."""
        if not text:
            return
        size_px, (x, y) = round(size_mm * FACE_PX_PER_MM), to_px(at_mm)
        ink, corner = _lettering(text, size_px, self._typeface, bold), (x - _ROOM_PX, y - size_px)
        self._draw.bitmap(corner, ink, colour)
        box_px = np.add(ink.getbbox() or 0, corner * 2)
        if self._typeface is Typeface.PLAIN:  # by its metrics, in which all digits have one width
            box_px = np.array(self._draw.textbbox((x, y), text, _font(size_px), "ls"))
        left, top, right, bottom = (box_px / FACE_PX_PER_MM).tolist()
        self.lines.append(PrintedLine(role, text, (left, top, right, bottom)))

    def pixels(self) -> Array:
        return np.array(self.image)
