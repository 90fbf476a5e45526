"""Two printings of a random patch of artwork, which may differ in a glyph, a shape or an ink."""

import colorsys
import math
import random
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array
from training.comparator.lettering import BASELINE_PX, EM_PX, ROW_PX, Wording
from training.comparator.pair import SIDE_PX

NO_INK = np.zeros((SIDE_PX, SIDE_PX), np.float32)


@dataclass(slots=True)
class Layer:
    """One ink. Each field has the reference's printing first."""

    covers: tuple[Array, Array]  # 0 to 1
    colours: tuple[Array, Array]  # RGB, 0 to 1
    font_px: float = 0  # 0 for a shape
    screen_cells: int = 0  # how many dots of a halftone screen lie across the patch; 0 for solid ink

    @property
    def is_changed(self) -> bool:
        return self.covers[0] is not self.covers[1]

    @property
    def is_recoloured(self) -> bool:
        return self.colours[0] is not self.colours[1]


def hsv(hue: float, saturation: float, value: float) -> Array:
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value), np.float32)


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def any_colour(rng: random.Random) -> Array:
    pale, dark = hsv(rng.random(), rng.uniform(0, 0.1), rng.uniform(0.85, 1)), hsv(0.6, 0.15, rng.uniform(0.08, 0.25))
    return rng.choice((pale, dark, *(hsv(rng.random(), rng.uniform(0.2, 1), rng.uniform(0.35, 1)) for _ in range(2))))


def ink_on(rng: random.Random, ground: Array, bold: bool = False) -> Array:
    if (chance := rng.uniform(0.08, 0.65) if bold else rng.random()) < 0.08:  # grey on white, or black on a dark colour
        return ground * rng.uniform(0.35, 0.7)
    if chance < 0.5:
        return hsv(0.6, 0.08, rng.uniform(0.08, 0.3) if ground.mean() > 0.5 else 0.97)
    least = 0.5 if bold else rng.choice((0.12, 0.25, 0.25, 0.4, 0.5))
    while np.abs((ink := any_colour(rng)) - ground).max() < least or abs(np.mean(ink - ground)) < 0.15 * least:
        least *= 0.97
    return ink


def draw_artwork(rng: random.Random, ground: Array, dense: bool, on_foil: bool = False) -> list[Layer]:
    odds = rng.choice((0, 0.4, 0.55, 0.7, 0.7)) * (0.6 if dense else 1)  # that a layer is changed
    layers = [_shape_layer(rng, ground, odds / 2) for _ in range(rng.choice((0, 0, 0, 0, 1, 1, 2, 3)))]
    top_px = rng.uniform(-8, 12 if dense else 45)
    font_px = (
        log_uniform(rng, 11 if on_foil else 9, 24) if dense else log_uniform(rng, 10, rng.choice((24, 36, 40, 130)))
    )
    ink = ink_on(rng, ground, on_foil)
    while top_px + 0.5 * font_px < SIDE_PX or len(layers) < 1:
        middle = min(max(round(top_px + font_px / 2), 0), SIDE_PX - 1), SIDE_PX // 2
        under = next((each.colours[0] for each in reversed(layers) if each.covers[0][middle] > 0.9), ground)
        ink = ink if dense and under is ground else ink_on(rng, under, on_foil)
        length = rng.randint(1, 6) if rng.random() < 1 / 3 else round(260 / font_px) + 2
        layers.append(_line_layer(rng, font_px, min(top_px, SIDE_PX - font_px / 2), ink, odds, length))
        top_px += font_px * rng.uniform(0.95, 1.4) + (0 if dense else rng.choice((0, 0, 8, 30, 90)))
        font_px = font_px if dense or rng.random() < 0.4 else log_uniform(rng, 10, 40)
    if rng.random() < 0.15 * odds:
        word, ink = stray_word(rng), ink_on(rng, ground)
        layers.append(Layer(tuple(rng.sample([word.covers[0], NO_INK], 2)), (ink, ink), word.font_px))
    if rng.random() < 0.12:
        layer = rng.choice(layers)
        if not layer.is_changed:
            layer.colours = layer.colours[0], _other_ink(rng, layer.colours[0])
    return layers


def stray_word(rng: random.Random) -> Layer:
    """A few glyphs anywhere, on blank ground or across other print, as a suffix or a stamp has them."""
    font_px = log_uniform(rng, 10, 44)
    return _line_layer(rng, font_px, rng.uniform(4, SIDE_PX - font_px - 4), hsv(0, 0, 0), 0, rng.randint(1, 4))


def _other_ink(rng: random.Random, ink: Array) -> Array:
    hue, saturation, value = colorsys.rgb_to_hsv(*ink.tolist())
    vivid = hsv(rng.random(), rng.uniform(0.75, 1), rng.uniform(0.55, 0.9))
    if saturation * value < 0.2:
        return vivid
    return hsv(hue + rng.uniform(0.14, 0.86), saturation, value) if rng.random() < 0.8 else hsv(0, 0, 0.12)


def _line_layer(rng: random.Random, font_px: float, top_px: float, ink: Array, odds: float, length: int) -> Layer:
    wording = Wording(rng, length)
    across, along = font_px / EM_PX, font_px / EM_PX * rng.choice((1, 1, rng.uniform(0.55, 1.2)))
    other, place_px = wording.changed()
    left_px, width_px = round(place_px - rng.uniform(14, SIDE_PX - 6) / along), math.ceil((SIDE_PX + 8) / along)
    slope = rng.choice((rng.gauss(0, 0.015),) * 9 + (rng.uniform(-0.5, 0.5),))
    placing = np.float32(
        [[1, 0, rng.random() - 4], [slope, 1, top_px + 0.8 * font_px - BASELINE_PX * across - 48 * slope]]
    )

    def cover(glyphs: list) -> Array:
        size = round(width_px * along), max(2, round(ROW_PX * across))
        strip = cv2.resize(
            wording.strip(glyphs, left_px, width_px),
            size,
            interpolation=cv2.INTER_AREA if across < 1 else cv2.INTER_CUBIC,
        )
        placed = cv2.warpAffine(strip, placing, (SIDE_PX, SIDE_PX), flags=cv2.INTER_CUBIC).astype(np.float32) / 255
        return placed if across < 1 else np.clip((placed - 0.5) * across + 0.5, 0, 1)

    first = cover(wording.glyphs)
    covers = rng.sample([first, cover(other)], 2) if rng.random() < odds else (first, first)
    return Layer((covers[0], covers[1]), (ink, ink), font_px)


def _shape_layer(rng: random.Random, ground: Array, odds: float) -> Layer:
    ink = ink_on(rng, ground) if rng.random() < 0.8 else 0.6 * ground + 0.4 * any_colour(rng)
    first = random_shape(rng)
    if rng.random() > odds:
        return Layer((first, first), (ink, ink), screen_cells=rng.choice((0,) * 8 + (32, 56)))
    rows, columns = np.nonzero(first > 0.5)
    if rng.random() < 0.5 or not len(rows):
        other = NO_INK
    else:  # a bite out of it, or a piece more
        at = rng.randrange(len(rows))
        piece = random_shape(rng, (float(columns[at]), float(rows[at])), "sign")
        other = rng.choice((first * (1 - piece), np.maximum(first, piece)))
    covers = rng.sample([first, other], 2)
    return Layer((covers[0], covers[1]), (ink, ink))


def random_shape(rng: random.Random, centre: tuple[float, float] | None = None, kind: str | None = None) -> Array:
    kind = kind or rng.choice(("panel", "panel", "stripes", "sign", "sign", "curve", "modules"))
    canvas = np.zeros((2 * SIDE_PX, 2 * SIDE_PX), np.uint8)
    x, y = (round(2 * each) for each in centre or (rng.uniform(8, 88), rng.uniform(8, 88)))
    radius, pen = round(log_uniform(rng, 7, 70)), rng.choice((-1, -1, -1, rng.randint(2, 8)))
    if kind == "panel":
        width, height = (rng.choice((rng.randint(16, 120), 400)) for _ in range(2))
        cv2.rectangle(canvas, (x, y), (x + rng.choice((-1, 1)) * width, y + rng.choice((-1, 1)) * height), 255, pen)
    elif kind == "stripes":
        thickness, gap, rise = rng.randint(2, 16), rng.randint(4, 20), rng.choice((0, 0, 0, rng.randint(-200, 200)))
        for step in range(rng.randint(1, 5)):
            level = y + step * (thickness + gap)
            cv2.line(canvas, (rng.choice((-20, -20, x)), level), (220, level + rise), 255, thickness)
    elif kind == "curve":
        cv2.ellipse(canvas, (x, y + 150), (rng.randint(90, 400), 150), rng.uniform(-30, 30), 0, 360, 255, pen)
    elif kind == "modules":  # a barcode, or a chequered band
        size, count = rng.randint(3, 9), rng.randint(8, 24)
        modules = np.random.default_rng(rng.getrandbits(32)).random((rng.choice((1, count)), count)) < 0.5
        block = cv2.resize(modules.astype(np.uint8) * 255, (size * count,) * 2, interpolation=cv2.INTER_NEAREST)
        room = canvas[y // 2 :, x // 2 :]
        room[: len(block), : len(block)] = block[: room.shape[0], : room.shape[1]]
    elif rng.random() < 0.35:
        cv2.ellipse(
            canvas, (x, y), (radius, round(radius * rng.choice((1, 1, 0.5)))), rng.uniform(0, 180), 0, 360, 255, pen
        )
    else:
        corners, star, ragged = rng.choice((3, 4, 4, 5, 6, 10, 16)), rng.choice((1, 1, 0.45)), rng.choice((0, 0, 0.5))
        turns = np.arange(corners) * math.tau / corners + rng.choice((0, math.pi / 4, rng.random()))
        reach = radius * np.array([(star if at % 2 else 1) * (1 - ragged * rng.random()) for at in range(corners)])
        points = np.int32(np.column_stack([x + reach * np.cos(turns), y + reach * np.sin(turns)]))
        if pen < 0:
            cv2.fillPoly(canvas, [points], 255)
        else:
            cv2.polylines(canvas, [points], True, 255, pen)
    return cv2.resize(canvas, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
