"""The flat print of cartons, labels and foil."""

import random

import cv2
import numpy as np

from rightpack.domain.picture import Array
from training.finder import paint
from training.finder.paint import any_colour, as_plane, blank, greyish, ink_on, log_uniform, mixed, vivid


def face(rng: random.Random, width: int, height: int, ground: Array | None = None) -> Array:
    """A canvas with panels, shapes and lines of print. Some are all but blank, as a carton's side is."""
    if width < height or (rng.random() < 0.12 and width > height and ground is None):
        ground = _card(rng) if ground is None else ground
        if rng.random() < 0.7:
            return np.ascontiguousarray(np.rot90(_level_face(rng, height, width, ground)))
    return _level_face(rng, width, height, _card(rng) if ground is None else ground)


def foil_print(rng: random.Random, width: int, height: int, ground: Array) -> Array:
    """Print that repeats, or that runs in blocks between bands."""
    mask, size_px = blank(2 * width, 2 * height), rng.uniform(5, 12)
    lines = [paint.words(rng, rng.randint(6, 18)) + " " * rng.randint(1, 8) for _ in range(rng.randint(2, 6))]
    for row, baseline in enumerate(np.arange(0, 2 * height + size_px, size_px * rng.uniform(1.3, 2.8))):
        paint.write(rng, mask, lines[row % len(lines)] * 6, -rng.randrange(40), baseline, size_px)
    if rng.random() < 0.25:
        turn = cv2.getRotationMatrix2D((width, height), rng.choice((90, rng.uniform(-45, 45))), 1)
        mask = cv2.warpAffine(mask, turn, mask.shape[::-1], borderMode=cv2.BORDER_WRAP)
    if rng.random() < 0.4:
        mask[:, int(2 * width * rng.uniform(0.6, 0.85)) :] = 0
    ink = as_plane(cv2.resize(mask, (width, height), interpolation=cv2.INTER_AREA))
    canvas = mixed(paint.plain(ground, width, height), ink_on(rng, ground), ink * rng.uniform(0.5, 1))
    colour = vivid(rng)
    for _ in range(rng.choice((0, 0, 1, 2, 3))):
        x, y, thick_px = rng.randrange(width), rng.randrange(height), rng.randint(2, 12)
        canvas[rng.choice((np.s_[y : y + thick_px, : rng.choice((width, x))], np.s_[:, x : x + thick_px]))] = colour
    return canvas


def _card(rng: random.Random) -> Array:
    return rng.choice((greyish(rng, 0.75, 0.97), greyish(rng, 0.75, 0.97), 0.65 + 0.3 * vivid(rng), any_colour(rng)))


def _level_face(rng: random.Random, width: int, height: int, ground: Array) -> Array:
    canvas = paint.plain(ground, width, height)
    palette = [vivid(rng), vivid(rng), any_colour(rng)]
    for _ in range(rng.choice((0, 0, 1, 1, 2, 2, 3, 5))):
        canvas = mixed(canvas, rng.choice(palette), _shape(rng, width, height))
    if rng.random() < 0.06:
        return canvas
    left, baseline = rng.uniform(0.04, 0.35) * width, rng.uniform(0.03, 0.4) * height
    for size_px, count in ((log_uniform(rng, 3, max(4, 0.28 * height)), rng.randint(0, 2)), (3, rng.randint(1, 10))):
        mask = blank(2 * width, 2 * height)
        under = canvas[min(height - 1, int(baseline + size_px / 2)), width // 2]
        for _ in range(count):
            baseline += size_px * rng.uniform(1.3, 2.2)
            letters = max(2, int(rng.uniform(0.5, 1.1) * (width - left) / size_px))
            paint.write(rng, mask, paint.words(rng, letters), 2 * left, 2 * baseline, 2 * size_px)
        ink = as_plane(cv2.resize(mask, (width, height), interpolation=cv2.INTER_AREA))
        canvas = mixed(canvas, ink_on(rng, under), ink * rng.uniform(0.5, 1))
    for _ in range(rng.choice((0, 0, 1, 1, 2))):
        _code_or_sticker(rng, canvas)
    return canvas


def _shape(rng: random.Random, width: int, height: int) -> Array:
    mask = blank(width, height)
    x, y = rng.randrange(width), rng.randrange(height)
    match rng.randrange(8):
        case 0:
            mask[rng.choice((np.s_[:, :x], np.s_[:, x:], np.s_[:y], np.s_[y:]))] = 255
        case 1:
            mask[rng.choice((np.s_[y : y + rng.randint(1, 2 + height // 3)], np.s_[:, x : x + rng.randint(2, 25)]))] = (
                255
            )
        case 2:
            mask[y // 2 : y + height // 5, x // 2 : x + width // 4] = 255
        case 3:
            axes = int(log_uniform(rng, 0.05, 0.8) * width), int(log_uniform(rng, 0.1, 0.8) * height)
            cv2.ellipse(
                mask, (x, y), axes, rng.uniform(0, 180), 0, 360, (255,), rng.choice((-1, -1, 3, 8)), cv2.LINE_AA
            )
        case 4:
            corners = [(rng.choice((0, width, x)), rng.choice((0, height, y))) for _ in range(4)]
            cv2.fillPoly(mask, [np.array(corners)], (255,), cv2.LINE_AA)
        case 5:
            return np.clip(0.3 + 0.6 * paint.noise(rng, width, height, 150), 0, 1)
        case 6:
            cv2.circle(mask, (x, y), int(rng.uniform(0.15, 0.5) * height), (255,), -1)
            return as_plane(mask) * np.clip(0.5 + 2 * paint.noise(rng, width, height, rng.uniform(3, 12)), 0, 1)
        case _:
            for step in range(rng.randint(2, 5)):
                cv2.line(mask, (x + 6 * step, 0), (x + 6 * step + (y - height // 2) * (x % 2), height), (255,), 2)
    return as_plane(mask)


def _code_or_sticker(rng: random.Random, canvas: Array) -> None:
    height, width = canvas.shape[:2]
    x, y = rng.randrange(1 + 3 * width // 4), rng.randrange(1 + 3 * height // 4)
    patch = canvas[y : y + rng.randint(10, 28), x : x + rng.randint(12, 44)]
    patch[:] = rng.choice((greyish(rng, 0.85, 1), greyish(rng, 0.85, 1), 0.4 + 0.6 * vivid(rng)))
    marks = patch[2:-2, 2 : rng.choice((-2, len(patch)))]
    if marks.size:
        marks[paint.noise(rng, *marks.shape[1::-1], 1, rng.choice((1, 1000))) > 0.1] *= rng.uniform(0.15, 0.6)
