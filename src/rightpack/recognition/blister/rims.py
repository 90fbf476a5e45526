"""Measures how plainly the rim of a pocket shows on foil."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.blister.planes import levels_of, square, steps_of

STRIDE_PX = 2  # maps of rims have one value for so many pixels each way
RIM_POINTS, DIRECTIONS = 32, 16  # opposite points face the same direction
FAINT_SLOPE = 0.005  # of the log of brightness, for each pixel. Noise and the foil's sheen stay below it.
INK_STEP = 0.17  # a steeper step of brightness is probably the edge of print


@dataclass(frozen=True, slots=True)
class PocketShape:
    """An ellipse or, with a greater `squareness` than 2, the blunter shape of a capsule's pocket."""

    half_width_px: float
    half_height_px: float
    squareness: float = 2.0

    @property
    def least_radius_px(self) -> float:
        return min(self.half_width_px, self.half_height_px)

    def box(self, centre: Array) -> Array:
        width, height = self.half_width_px, self.half_height_px
        return geometry.rectangle(2 * width, 2 * height, centre[0] - width, centre[1] - height)


class Relief:
    """The directions in which the foil slopes. A rim is lit on one side and shaded on the other, so signs are lost."""

    def __init__(self, view: Picture, on_sheet: Array) -> None:
        levels = levels_of(geometry.grey(view))
        soft = cv2.GaussianBlur(levels, (5, 5), 0.7)
        along, down = (cv2.Sobel(soft, -1, x, 1 - x, scale=1 / 8) for x in (1, 0))
        near_print: Array = cv2.dilate(steps_of(levels), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) / INK_STEP
        inner = cv2.erode(on_sheet, square(5), borderValue=(0,))
        trust: Array = inner * (0.1 + 0.9 / (1 + cv2.pow(near_print, 6)))
        weight = trust / (along * along + down * down + FAINT_SLOPE**2)
        planes = cv2.merge([(along * along - down * down) * weight, 2 * along * down * weight, trust])
        cos, sin, self._trust = cv2.split(cv2.GaussianBlur(planes, (3, 3), 0.7)[::STRIDE_PX, ::STRIDE_PX])
        turns = np.arange(DIRECTIONS) * math.tau / DIRECTIONS
        self._facing = [cv2.addWeighted(cos, math.cos(turn), sin, math.sin(turn), 0) for turn in turns]
        self.shape = cos.shape

    def rims(self, shape: PocketShape) -> Array:
        """For a pocket centred at each place: about 0.5 where its rim shows, and about 0 where there is none."""
        points, directions = rim_points(shape)
        agreeing = ring_sum([self._facing[each] for each in directions], points)
        return np.asarray(agreeing / (ring_sum([self._trust] * len(points), points) + 0.15 * len(points)))


def ring_sum(planes: list[Array], points: Array) -> Array:
    """At each place, the sum of every plane at its own point from there. It is 0 where the ring leaves the planes."""
    height, width = planes[0].shape
    reach_x, reach_y = np.abs(points).max(axis=0).tolist()
    sums = np.zeros((height, width), np.float32)
    inner = sums[reach_y : max(0, height - reach_y), reach_x : max(0, width - reach_x)]
    for plane, (x, y) in zip(planes, np.add(points, (reach_x, reach_y)).tolist(), strict=True):
        inner += plane[y : y + inner.shape[0], x : x + inner.shape[1]]
    return sums


@lru_cache(1024)
def rim_points(shape: PocketShape) -> tuple[Array, list[int]]:
    """Points on the rim, in strides from its centre, and for each the number of the direction that it faces.

    They face all ways evenly. Otherwise the straight edges of a line of print would pass for a long pocket.
    """
    turns = np.arange(RIM_POINTS) * math.tau / RIM_POINTS
    halves = np.array([shape.half_width_px, shape.half_height_px])
    pulls = np.column_stack([np.cos(turns), np.sin(turns)]) * halves
    points = np.sign(pulls) * np.abs(pulls) ** (1 / (shape.squareness - 1))
    points *= halves / np.linalg.norm(points, shape.squareness, axis=1, keepdims=True)
    return np.round(points / STRIDE_PX).astype(int), [each % DIRECTIONS for each in range(RIM_POINTS)]


def peaks(rims: Array, shape: PocketShape) -> tuple[Array, Array]:
    """N x 2 centres in pixels, no two of whose pockets overlap much, and how plainly each shows. Best first."""
    window = [2 * round(1.5 * half / STRIDE_PX) + 1 for half in (shape.half_height_px, shape.half_width_px)]
    rows, columns = np.nonzero((rims >= cv2.dilate(rims, np.ones(window, np.uint8))) & (rims > 0))
    order = np.argsort(-rims[rows, columns], kind="stable")
    return STRIDE_PX * np.column_stack([columns, rows])[order].astype(np.float32), rims[rows, columns][order]
