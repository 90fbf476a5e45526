"""One flat side of a pack, and a canvas that draws it in millimetres."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Point
from rightpack.simulator.designs import Colour

FACE_PX_PER_MM = 12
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
class Face:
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


def text_width_mm(text: str, size_mm: float) -> float:
    return _font(round(size_mm * FACE_PX_PER_MM)).getlength(text) / FACE_PX_PER_MM


@cache
def _font(size_px: int) -> ImageFont.FreeTypeFont:
    font = ImageFont.load_default(size_px)
    assert isinstance(font, ImageFont.FreeTypeFont)
    # Only some installations have the other layout engine, and a seed must give the same pack everywhere.
    return font.font_variant(layout_engine=ImageFont.Layout.BASIC)


class Canvas:
    """Remembers where each line of print went, so that a scene can cover it or keep clear of it."""

    def __init__(self, image: Image.Image) -> None:
        self.image = image
        self.lines: list[PrintedLine] = []
        self._draw = ImageDraw.Draw(image)

    @classmethod
    def blank(cls, size_mm: tuple[float, float], colour: Colour) -> "Canvas":
        width, height = to_px(size_mm)
        return cls(Image.new("RGBA", (width, height), colour))

    def box(self, box_mm: Box, colour: Colour, radius_mm: float = 0) -> None:
        self._draw.rounded_rectangle(to_px(box_mm), radius_mm * FACE_PX_PER_MM, fill=colour)

    def disc(self, centre_mm: Point, radius_mm: float, colour: Colour) -> None:
        self._draw.circle(to_px(centre_mm), radius_mm * FACE_PX_PER_MM, fill=colour)

    def polygon(self, points_mm: Sequence[Point], colour: Colour) -> None:
        self._draw.polygon([to_px(point) for point in points_mm], fill=colour)

    def text(
        self, at_mm: Point, text: str, size_mm: float, colour: Colour, role: AreaRole, *, bold: bool = False
    ) -> None:
        """`at_mm` is the left end of the baseline."""
        if not text:
            return
        font = _font(round(size_mm * FACE_PX_PER_MM))
        x, y = to_px(at_mm)
        self._draw.text((x, y), text, colour, font, "ls", stroke_width=font.size / (48 if bold else 160))
        left, top, right, bottom = (edge / FACE_PX_PER_MM for edge in self._draw.textbbox((x, y), text, font, "ls"))
        self.lines.append(PrintedLine(role, text, (left, top, right, bottom)))

    def pixels(self) -> Array:
        return np.array(self.image)
