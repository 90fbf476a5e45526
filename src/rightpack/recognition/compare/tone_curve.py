"""Gives a reference the look that another camera gives it. Only artwork with many colours shows that look."""

import itertools

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.recognition.compare.networks import CELL_PX
from rightpack.recognition.settings import COLOUR

# What cameras do. None of it turns one hue into another.
GAMMAS, SATURATIONS, MOST_HAZE = (0.6, 0.75, 0.87, 1, 1.15, 1.35, 1.65), (0.6, 0.8, 1, 1.25, 1.6), 0.25
_LEVELS_PER_BIN, _LEAST_CELLS, _FLAT_LEVELS = 26, 6, 30


def toned_like(known: Picture, seen: Picture, usable: Array) -> Picture | None:
    """None for a face of few colours, where a curve could explain away a real change of shade.

    Each colour has one vote, however large its patch, so a recoloured one is outvoted.
    """
    ours, theirs = (
        cv2.resize(each, None, fx=1 / CELL_PX, fy=1 / CELL_PX, interpolation=cv2.INTER_AREA) for each in (known, seen)
    )
    flat = usable & (cv2.morphologyEx(ours, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2) < _FLAT_LEVELS)
    flat &= np.maximum(ours, theirs).min(axis=2) < 250
    _, bins, counts = np.unique(
        ours[flat] // _LEVELS_PER_BIN @ np.array([1, 16, 256]), return_inverse=True, return_counts=True
    )
    if np.count_nonzero(counts >= _LEAST_CELLS) < COLOUR.rich_colours:
        return None
    source, target = (
        (np.column_stack([np.bincount(bins, channel) for channel in each[flat].T]) / counts[:, None] / 255)[
            counts >= _LEAST_CELLS
        ]
        for each in (ours, theirs)
    )
    fits = ((*_levelled(_curved(source, *look), target), look) for look in itertools.product(GAMMAS, SATURATIONS))
    _, gains, hazes, look = min(fits, key=lambda each: each[0])
    return np.asarray(np.clip(255 * (_curved(known.astype(np.float32) / 255, *look) * gains + hazes), 0, 255), np.uint8)


def _curved(colours: Array, gamma: float, saturation: float) -> Array:
    curved = colours**gamma
    grey = (curved @ np.array([0.3, 0.55, 0.15], np.float32))[..., None]
    return np.asarray(grey + saturation * (curved - grey))


def _levelled(source: Array, target: Array) -> tuple[float, Array, Array]:
    """The error that is left by the best gain and haze in each channel, and those."""
    ours, theirs = source - source.mean(axis=0), target - target.mean(axis=0)
    gains = (ours * theirs).sum(axis=0) / ((ours * ours).sum(axis=0) + 1e-3)
    gains = gains.clip(0.75 * gains.mean(), 1.33 * gains.mean())
    hazes = np.median(target - gains * source, axis=0).clip(-MOST_HAZE, MOST_HAZE)
    return float(np.abs(target - gains * source - hazes).mean()), gains, hazes
