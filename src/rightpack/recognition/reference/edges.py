"""Moves a reference's outline onto the edges of its face.

A survey grows the outline from the print. It may stop short of a pale margin, where a look-alike could have a word, or
take in some of the table, which differs in every picture.
"""

import functools
from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry

SIDE_PX, INWARD_PX, OUTWARD_PX, LEAN_PX = 160, 22, 44, 26  # each side is looked at with the outline as a square
MIN_SUPPORT = 0.62  # the share of a side along which an edge must show
INWARD_COST, OUTWARD_COST = 0.014, 0.008  # of support, for each pixel moved


def face_edges(photo: Picture, outline: Array, lines: Sequence[Array]) -> Array:
    """The face's four corners. A side stays where no straight edge shows, and never cuts a line of print."""
    sides = [_edge_near_top(photo, np.roll(outline, -turns, axis=0), lines) for turns in range(4)]
    meets = np.cross(np.roll(sides, 1, axis=0), sides)
    return np.asarray(meets[:, :2] / meets[:, 2:], np.float32)


@functools.cache
def _trial_edges() -> tuple[Array, Array, Array]:
    """Each straight edge that is tried: its middle row, its lean, and the flat indexes of its pixels in the band."""
    middles, leans = np.meshgrid(LEAN_PX + np.arange(OUTWARD_PX + INWARD_PX), np.arange(-LEAN_PX, LEAN_PX + 1))
    columns = np.arange(8, SIDE_PX - 8)
    rows = np.round(middles[..., None] + leans[..., None] * (columns / SIDE_PX - 0.5)).astype(int)
    return middles, leans, rows * SIDE_PX + columns


def _edge_near_top(photo: Picture, outline: Array, lines: Sequence[Array]) -> Array:
    """In homogeneous coordinates of the photo."""
    to_photo = geometry.onto(outline, SIDE_PX, SIDE_PX) @ geometry.shift(0, -OUTWARD_PX - LEAN_PX)
    height, usual = OUTWARD_PX + INWARD_PX + 2 * LEAN_PX, OUTWARD_PX + LEAN_PX
    band = cv2.blur(geometry.cut(photo, to_photo, SIDE_PX, height), (5, 1)).astype(np.float32)
    steps = geometry.strongest_channel(np.abs(cv2.Sobel(np.log(band + 20), -1, 0, 1, ksize=1)))
    ridges = cv2.dilate(steps * (steps >= cv2.dilate(steps, np.ones((3, 1), np.uint8))), np.ones((2, 1), np.uint8))
    support = np.minimum(ridges / 0.06, 1) + 0.15 * np.minimum(ridges / 0.5, 1)
    middles, leans, pixels = _trial_edges()
    shown = support.take(pixels).mean(axis=2)
    if lines:
        xs, ys = geometry.project(np.linalg.inv(to_photo), np.concatenate(lines)).T
        lowest = (ys - leans[:, :1] * (xs / SIDE_PX - 0.5)).min(axis=1, keepdims=True)
        shown[middles > lowest] = 0
    moved = middles - usual
    worth = shown - np.where(moved > 0, INWARD_COST * moved, -OUTWARD_COST * moved) - 0.004 * np.abs(leans)
    best = np.unravel_index(np.where(shown > MIN_SUPPORT, worth, -1).argmax(), worth.shape)
    middle, lean = (middles[best] - 0.5, leans[best]) if shown[best] > MIN_SUPPORT else (usual, 0)
    ends = geometry.project(to_photo, [(0, middle - lean / 2), (SIDE_PX, middle + lean / 2)]).astype(np.float64)
    return np.cross([*ends[0], 1], [*ends[1], 1])
