"""Colours, noise and print. A canvas is float32 RGB from 0 to 1, and a plane is one such channel."""

import math
import random
import string

import cv2
import numpy as np

from rightpack.domain.picture import Array

_NOISE = np.random.default_rng(0).standard_normal((1024, 1024), np.float32)
_FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_TRIPLEX, cv2.FONT_HERSHEY_PLAIN)


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def vivid(rng: random.Random) -> Array:
    hsv = np.array([[[rng.uniform(0, 360), rng.uniform(0.3, 1), rng.uniform(0.25, 0.95)]]], np.float32)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0]


def greyish(rng: random.Random, low: float, high: float) -> Array:
    warmth = rng.gauss(0.01, 0.035)
    return rng.uniform(low, high) * np.array([1 + warmth, rng.gauss(1, 0.015), 1 - warmth], np.float32)


def any_colour(rng: random.Random) -> Array:
    return rng.choice((vivid(rng), vivid(rng), greyish(rng, 0.7, 0.97), greyish(rng, 0.04, 0.7)))


def ink_on(rng: random.Random, ground: Array) -> Array:
    if ground.mean() < 0.4:
        return rng.choice((greyish(rng, 0.7, 1), 0.5 + 0.5 * vivid(rng)))
    return rng.choice((greyish(rng, 0.05, 0.4), 0.8 * vivid(rng)))


def plain(colour: Array, width: int, height: int) -> Array:
    return cv2.merge([np.full((height, width), each, np.float32) for each in colour])


def noise(rng: random.Random, width: int, height: int, grain_px: float, tall_px: float | None = None) -> Array:
    """A plane of smooth noise with a deviation of about 1, whose blobs are `grain_px` wide and `tall_px` high."""
    columns, rows = int(width / grain_px) + 2, int(height / (tall_px or grain_px)) + 2
    x, y = rng.randrange(len(_NOISE) - columns), rng.randrange(len(_NOISE) - rows)
    return cv2.resize(_NOISE[y : y + rows, x : x + columns], (width, height), interpolation=cv2.INTER_CUBIC)


def lit(canvas: Array, gain: Array) -> Array:
    return canvas * cv2.cvtColor(gain.astype(np.float32, copy=False), cv2.COLOR_GRAY2RGB)


def mixed(canvas: Array, over: Array, opacity: Array) -> Array:
    """`over` is a colour or a canvas."""
    return canvas + lit((plain(over, *opacity.shape[::-1]) if over.ndim == 1 else over) - canvas, opacity)


def blank(width: int, height: int) -> Array:
    """A uint8 mask, since OpenCV draws smooth edges on nothing else."""
    return np.zeros((height, width), np.uint8)


def as_plane(mask: Array, blur_px: float = 0) -> Array:
    plane = mask.astype(np.float32) * (1 / 255)
    return cv2.GaussianBlur(plane, (0, 0), blur_px) if blur_px else plane


def rounded(width: int, height: int, radius_px: float) -> Array:
    """The plane of a rectangle with round corners."""
    radius_px = max(1.0, min(radius_px, width / 2, height / 2))
    xs, ys = (
        np.maximum(np.abs(np.arange(side) - (side - 1) / 2) - side / 2 + radius_px, 0) for side in (width, height)
    )
    return np.asarray(np.clip(radius_px + 0.5 - np.hypot(xs, ys[:, None]), 0, 1), np.float32)


def words(rng: random.Random, letters: int) -> str:
    text = "".join(rng.choices(string.ascii_lowercase + "aeio    0125", k=letters))
    return rng.choice((text.title(), text.title(), text.upper()))


def write(rng: random.Random, mask: Array, text: str, left: float, baseline: float, height_px: float) -> None:
    font = rng.choice(_FONTS)
    scale = height_px / (11 if font == cv2.FONT_HERSHEY_PLAIN else 22)
    thickness = max(1, round(height_px / rng.uniform(5, 14)))
    cv2.putText(mask, text, (int(left), int(baseline)), font, scale, (255,), thickness, cv2.LINE_AA)
