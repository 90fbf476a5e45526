"""Photographic artwork for print to stand on: invented pictures with the statistics of natural ones."""

import math
import random

import cv2
import numpy as np

from rightpack.domain.picture import Array
from training.comparator.artwork import any_colour, log_uniform
from training.comparator.pair import SIDE_PX
from training.comparator.wear import XS, YS, blotches, flat, from_line, laid


def gradient(rng: random.Random, colour: Array) -> Array:
    """One colour that fades into another."""
    share = np.clip(0.5 + from_line(rng) / rng.uniform(60, 400), 0, 1)
    return laid(flat(colour), share, any_colour(rng))


def photograph(rng: random.Random) -> Array:
    """Overlapping leaves of all sizes, shaded, textured and partly out of focus."""
    palette = [any_colour(rng) for _ in range(rng.randint(2, 4))]
    picture = cv2.resize(flat(palette[0]), None, fx=2, fy=2)
    least_px = log_uniform(rng, 2, 14)
    radii = sorted((least_px / math.sqrt(rng.uniform(0.002, 1)) for _ in range(rng.choice((8, 30, 120)))), reverse=True)
    for radius in radii:
        colour = (rng.choice(palette) * rng.uniform(0.45, 1.1)).tolist()
        axes = round(radius * rng.choice((1, 1, 4))), max(1, round(radius * rng.uniform(0.2, 1)))
        cv2.ellipse(picture, (rng.randrange(192), rng.randrange(192)), axes, rng.uniform(0, 180), 0, 360, colour, -1)
    picture = cv2.resize(picture, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)
    xs, ys = (each + rng.uniform(0, 5) * blotches(rng, rng.randint(4, 14)) for each in (XS, YS))
    picture = cv2.remap(picture, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    focus = np.clip(rng.random() + blotches(rng, 3), 0, 1)
    picture = cv2.blendLinear(picture, cv2.GaussianBlur(picture, (0, 0), rng.uniform(1.5, 5)), focus, 1 - focus)
    shading = 1 + sum(
        rng.uniform(0, depth) * blotches(rng, cells) for cells, depth in ((4, 0.3), (12, 0.15), (40, 0.1))
    )
    return np.clip(picture * shading[..., None], 0.02, 1)
