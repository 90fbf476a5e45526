"""What happens to a pack between the press and the lens. Pictures are float32 RGB, from 0 to 1."""

import math
import random

import cv2
import numpy as np

from rightpack.domain.picture import Array
from training.comparator.artwork import hsv, log_uniform
from training.comparator.lettering import Wording
from training.comparator.pair import SIDE_PX

YS, XS = np.mgrid[:SIDE_PX, :SIDE_PX].astype(np.float32)


def blotches(rng: random.Random, cells: int) -> Array:
    """Smooth noise with a deviation of about 1."""
    noise = np.random.default_rng(rng.getrandbits(32)).standard_normal((cells, cells), np.float32)
    return cv2.resize(noise, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_CUBIC)


def from_line(rng: random.Random) -> Array:
    """Each pixel's signed distance from a random straight line."""
    turn = rng.choice((rng.uniform(0, math.tau), rng.randrange(4) * math.pi / 2 + rng.gauss(0, 0.03)))
    return (XS - rng.uniform(10, 86)) * math.cos(turn) + (YS - rng.uniform(10, 86)) * math.sin(turn)


def flat(colour: Array) -> Array:
    """A picture of one colour. A picture stays as it is."""
    return colour if colour.ndim == 3 else np.tile(np.tile(colour, (SIDE_PX, 1)), (SIDE_PX, 1, 1))


def laid(picture: Array, cover: Array, colour: Array) -> Array:
    return cv2.blendLinear(flat(colour), picture, cover, 1 - cover)


def _canvas() -> Array:
    return np.zeros((2 * SIDE_PX, 2 * SIDE_PX), np.uint8)


def _cover(canvas: Array) -> Array:
    return cv2.resize(canvas, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def _lit(rng: random.Random, height: Array) -> Array:
    """The slope of a relief toward a lamp, scaled to at most 1."""
    turn = rng.uniform(0, math.tau)
    slope = cv2.Sobel(height, -1, 1, 0) * math.cos(turn) + cv2.Sobel(height, -1, 0, 1) * math.sin(turn)
    return slope / max(float(np.abs(slope).max()), 1e-6)


def card_shading(rng: random.Random) -> tuple[Array, Array]:
    """A factor and a sheen for card: uneven light, shadows, creases, braille and scuffs."""
    factor, sheen = 1 + rng.uniform(0, 0.05) * blotches(rng, 3), np.zeros_like(XS)
    if rng.random() < 0.15:
        factor *= 1 - rng.uniform(0.1, 0.45) * (0.5 + 0.5 * np.tanh(from_line(rng) / log_uniform(rng, 3, 25)))
    if rng.random() < 0.14:
        crease = np.exp(-(((from_line(rng) + rng.uniform(0, 2) * blotches(rng, 4)) / rng.uniform(0.7, 2.5)) ** 2))
        factor *= 1 - rng.uniform(0, 0.32) * crease
        sheen += rng.choice((0, 0.2 * rng.random())) * np.roll(crease, 2, (0, 1))
    if rng.random() < 0.14:
        canvas, pitch = _canvas(), log_uniform(rng, 16, 60)
        x, y, radius = rng.uniform(-30, 60), rng.uniform(-30, 90), round(pitch * rng.uniform(0.22, 0.33))
        for _ in range(rng.randint(4, 26)):
            cv2.circle(
                canvas, (round(x + pitch * rng.randrange(9)), round(y + pitch * rng.randrange(6))), radius, 255, -1
            )
        relief = _lit(rng, cv2.GaussianBlur(_cover(canvas), (0, 0), rng.uniform(0.6, 0.6 + radius / 6)))
        factor *= 1 + rng.uniform(0.08, 0.3) * np.minimum(relief, 0) + rng.uniform(0, 0.12) * np.maximum(relief, 0)
        sheen += rng.choice((0, 0.25 * rng.random())) * np.maximum(relief, 0) ** 2
    if rng.random() < 0.2:
        specks = np.clip(blotches(rng, rng.choice((16, 32, 48))) - rng.uniform(1.8, 2.8), 0, 1)
        factor *= 1 - rng.uniform(0, 0.22) * specks
        sheen += rng.uniform(0, 0.22) * np.roll(specks, 40, 0)
    return factor, sheen


def metallic(rng: random.Random) -> Array:
    """The factor by which metallic ink or card is lighter or darker from where the camera stands."""
    return np.clip(log_uniform(rng, 0.55, 1.35) * (1 + rng.uniform(0, 0.3) * blotches(rng, rng.randint(2, 4))), 0.35, 2)


def glare(rng: random.Random) -> Array:
    """Light that gloss adds: a lamp's halo or its image, a window, a row of LEDs, or the folds of a plastic wrap."""
    kind = rng.choice(("halo", "halo", "lamp", "lamp", "window", "leds", "wrap", "wrap"))
    if kind == "window":
        softness_px = log_uniform(rng, 1.5, 14)
        edges = [0.5 + 0.5 * np.tanh(from_line(rng) / softness_px) for _ in range(rng.randint(1, 3))]
        return rng.uniform(0.05, 0.4) * math.prod(edges)
    if kind == "wrap":
        winding = from_line(rng) / rng.uniform(10, 40) + rng.uniform(0.1, 1) * blotches(rng, rng.randint(3, 6))
        ridges = np.exp(-((np.sin(winding) / rng.uniform(0.03, 0.25)) ** 2))
        return rng.uniform(0.15, 1) * ridges * np.clip(blotches(rng, rng.randint(3, 9)) + rng.uniform(-0.5, 0.7), 0, 1)
    x, y = rng.uniform(0, 96), rng.uniform(0, 96)
    if kind == "leds":
        radius, turn, pitch = log_uniform(rng, 1.2, 6), rng.uniform(0, math.tau), rng.uniform(12, 40)
        middles = [
            (x + at * pitch * math.cos(turn), y + at * pitch * math.sin(turn)) for at in range(rng.randint(1, 4))
        ]
        spots = sum(1 / (1 + ((XS - u) ** 2 + (YS - v) ** 2) / radius**2) ** 1.5 for u, v in middles)
        return rng.uniform(0.4, 2) * spots
    radius, stretch = log_uniform(rng, 10, 80), rng.choice((1, 1, 0.3))
    light = rng.uniform(0.2, 1.2) * np.exp(-(((XS - x) * stretch) ** 2 + (YS - y) ** 2) / (2 * radius**2))
    if kind == "halo":
        return light
    # Varnish mirrors the lamp itself, with an edge that the grain of the card frays.
    grain = 1 + rng.uniform(0.08, 0.25) * blotches(rng, rng.choice((32, 48, 64)))
    return 0.15 * light + rng.uniform(0.4, 1) * np.clip(3 * (light / light.max()) ** 3 * grain - 0.8, 0, 1)


def with_dirt(rng: random.Random, picture: Array, near_print: Array) -> Array:
    """Specks and scratches that keep clear of the lines of print, where they could pass for a point."""
    canvas = _canvas()
    for _ in range(rng.randint(1, 4)):
        x, y, reach = rng.randrange(192), rng.randrange(192), rng.choice((1, 2, 3, 3, 14))
        path = np.cumsum([(x, y), *((rng.gauss(0, reach), rng.gauss(0, reach)) for _ in range(2))], axis=0)
        cv2.polylines(canvas, [np.int32(path)], False, 255, rng.randint(1, 4) if reach < 5 else 1)
    cover = _cover(canvas) * ~near_print * rng.uniform(0.3, 0.9)
    return laid(picture, cover, hsv(0.08, rng.uniform(0, 0.4), rng.choice((0.95, rng.uniform(0.15, 0.6)))))


def with_cover(rng: random.Random, picture: Array, on_foil: bool) -> tuple[Array, Array]:
    """A sticker, rubber band, finger or torn pocket; and where it lies."""
    kind = rng.choice(
        ("band", "band", "tear", "beyond", "sticker") if on_foil else ("sticker", "sticker", "finger", "beyond")
    )
    canvas, centre = _canvas(), (rng.uniform(0, 192), rng.uniform(0, 192))
    colour = hsv(rng.uniform(0.04, 0.12), rng.uniform(0.3, 0.75), rng.uniform(0.4, 0.9))
    if kind == "band":
        cover = np.clip(rng.uniform(4, 13) - np.abs(from_line(rng)), 0, 1)
        colour = colour if rng.random() < 0.7 else hsv(rng.random(), 0.8, 0.7)
    elif kind == "beyond":  # the pack ends, or another lies on it
        cover, colour = np.clip(from_line(rng), 0, 1), hsv(rng.random(), 0.5 * rng.random(), rng.uniform(0.08, 0.9))
    elif kind == "sticker":
        size, degrees = (rng.uniform(70, 260), rng.uniform(50, 160)), rng.choice((0, rng.gauss(0, 15)))
        cover = _cover(cv2.fillPoly(canvas, [np.int32(cv2.boxPoints((centre, size, degrees)))], 255))
        colour = hsv(rng.choice((0.14, rng.random())), rng.choice((0.03, rng.uniform(0.2, 0.7))), rng.uniform(0.9, 1))
    else:
        ragged = 14 * blotches(rng, 7) if kind == "tear" else 2 * blotches(rng, 3)
        cover = np.clip(rng.uniform(18, 45) - np.hypot(XS - centre[0] / 2, YS - centre[1] / 2) + ragged / 3, 0, 1)
        colour = colour if kind == "finger" else hsv(0.6, 0.1, rng.uniform(0.1, 0.5))
    cover = cover.astype(np.float32)
    shadow = 1 - rng.uniform(0, 0.35) * cv2.GaussianBlur(np.roll(cover, 1, (0, 1)), (0, 0), rng.uniform(0.6, 3))
    picture = laid(picture * shadow[..., None], cover, colour)
    if kind == "sticker":
        wording, scale = Wording(rng, 6), rng.uniform(0.25, 0.6)
        placing = np.float32([[scale, 0, centre[0] / 2 - 70 * scale], [0, scale, centre[1] / 2 - 36 * scale]])
        text = cv2.warpAffine(cv2.blur(wording.strip(wording.glyphs, -8, 200), (3, 3)), placing, (SIDE_PX, SIDE_PX))
        picture = laid(picture, cv2.erode(cover, np.ones((7, 7), np.uint8)) * text / 255, hsv(0, 0, 0.12))
    elif kind == "tear":
        picture = laid(picture, cover * np.clip(4 * blotches(rng, 5) - 1, 0, 1), hsv(0, 0, rng.uniform(0.6, 0.95)))
    return picture, cover


def with_pen_mark(rng: random.Random, picture: Array) -> tuple[Array, Array]:
    """A tick, a ring or a scribble; and where it lies."""
    size, steps = log_uniform(rng, 40, 190), np.linspace(0, 1, 24)
    kind = rng.choice(("tick", "tick", "ring", "scribble"))
    if kind == "tick":
        xs = np.interp(steps, (0, 0.3, 1), (0, rng.uniform(0.15, 0.35), rng.uniform(0.7, 1.1)))
        path = xs + 1j * np.interp(steps, (0, 0.3, 1), (0, rng.uniform(0.2, 0.45), -rng.uniform(0.4, 0.9)))
    elif kind == "ring":
        path = 0.5 * np.exp(1j * steps * rng.uniform(5, 8)) * (1 + steps * rng.uniform(0.15, 0.4)) + 0.2 * steps
    else:
        path = 1.3 * steps + 0.25 * np.exp(1j * steps * rng.uniform(6, 14)) * (
            1 + np.sin(steps * rng.uniform(3, 9)) / 2
        )
    path = path + rng.choice((0, 0.04)) * np.exp(1j * steps * rng.uniform(3, 8))
    path = (path - path.mean()) * size * np.exp(1j * rng.gauss(0, 0.3)) + complex(
        rng.uniform(30, 160), rng.uniform(30, 160)
    )
    points = np.int32(np.column_stack([path.real, path.imag]))
    cover = _cover(cv2.polylines(_canvas(), [points], False, 255, rng.randint(2, max(3, min(8, round(size / 16))))))
    blue = hsv(rng.uniform(0.6, 0.7), rng.uniform(0.5, 0.9), rng.uniform(0.35, 0.75))
    colour = rng.choice((blue, blue, blue, hsv(0.65, 0.2, 0.2), hsv(0.99, 0.8, 0.75)))
    pressure = np.clip(rng.uniform(0.7, 1.1) + rng.choice((0, 0.15)) * blotches(rng, 8), 0, 1)
    return laid(picture, cover * pressure, colour), cover
