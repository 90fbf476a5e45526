"""One example: two views, and what is true of each of their cells."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.recognition.compare.networks import CELL_PX, OUTPUTS

SIDE_PX = 96
CELLS = SIDE_PX // CELL_PX
CHANGED, RECOLOURED, COVERED, PEN, ILLEGIBLE = range(len(OUTPUTS))
YES, UNKNOWN = 100, -1  # a label is a percentage, or UNKNOWN where either answer will do
MOST_CHANGES = 3
INNER = np.pad(np.ones((CELLS - 4, CELLS - 4), bool), 2)  # nearer the rim, a change lacks its context


@dataclass(frozen=True, slots=True)
class Pair:
    known: Picture
    seen: Picture
    labels: Array  # outputs x CELLS x CELLS, int8
    changes: Array  # CELLS x CELLS, int8: each change's number from 1, so that every one must be found


def alike(rng: random.Random, make: Callable[..., Any], sources: Sequence[Any], *options: Any) -> list[Any]:
    """`make(rng, source, *options)` for each source, with the same random draws for all."""
    seed = rng.getrandbits(64)
    return [make(random.Random(seed), each, *options) for each in sources]


def blank_labels() -> tuple[Array, Array]:
    return np.zeros((len(OUTPUTS), CELLS, CELLS), np.int8), np.zeros((CELLS, CELLS), np.int8)


def cell_peaks(plane: Array) -> Array:
    return cv2.dilate(plane, np.ones((CELL_PX, CELL_PX), np.uint8), anchor=(0, 0))[::CELL_PX, ::CELL_PX]


def grown(cells: Array, by: int) -> Array:
    return cv2.dilate(cells.astype(np.uint8), np.ones((2 * by + 1, 2 * by + 1), np.uint8)) > 0


def mark(labels: Array, output: int, sure: Array, touched: Array) -> None:
    """Says yes in the sure cells, and nothing in the others that are near the touched ones."""
    plane = labels[output]
    plane[grown(touched, 2) & (plane <= 0)] = UNKNOWN
    plane[sure] = YES
