"""What the packs lie on."""

from enum import StrEnum
from functools import lru_cache

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture


class Surface(StrEnum):
    BELT = "belt"  # dark rubber
    DESK = "desk"  # wood, with a scribbled note that is the same in every picture


@lru_cache(maxsize=6)
def surface_picture(surface: Surface, size_px: tuple[int, int]) -> Picture:
    """A picture of the bare surface. Callers share it, so it is read-only."""
    rng = np.random.default_rng(0)
    if surface is Surface.BELT:
        shade = 1 + 0.035 * _mottle(rng, size_px, (3, 3)) + 0.025 * _mottle(rng, size_px, (400, 5))
        picture = (shade[..., None] * np.array((44, 54, 58), np.float32)).astype(np.uint8)
    else:
        shade = 1 + 0.045 * _mottle(rng, size_px, (500, 14)) + 0.02 * _mottle(rng, size_px, (60, 2))
        picture = (shade[..., None] * np.array((168, 128, 88), np.float32)).astype(np.uint8)
        _scribble(picture, rng)
    picture.flags.writeable = False
    return picture


def _mottle(rng: np.random.Generator, size_px: tuple[int, int], grain_px: tuple[int, int]) -> Array:
    coarse = rng.standard_normal((size_px[1] // grain_px[1] + 2, size_px[0] // grain_px[0] + 2), np.float32)
    return cv2.resize(coarse, size_px, interpolation=cv2.INTER_CUBIC)


def _scribble(picture: Picture, rng: np.random.Generator) -> None:
    height, width = picture.shape[:2]
    for left, top in ((0.04, 0.06), (0.04, 0.11), (0.05, 0.16), (0.68, 0.88), (0.7, 0.93)):
        turns = np.linspace(0, rng.uniform(50, 75), 500)
        loops = np.interp(turns, np.linspace(0, turns[-1], 24), rng.uniform(3, 17, 24))
        xs = left * width + 4 * turns + 8 * np.cos(turns)
        ys = top * height + loops * np.sin(turns)
        cv2.polylines(picture, [np.column_stack((xs, ys)).astype(np.int32)], False, (36, 40, 96), 2, cv2.LINE_AA)
