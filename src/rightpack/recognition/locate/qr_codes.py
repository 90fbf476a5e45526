"""Finds a QR code by its three corner marks. A label printer's code is often too poor for a decoder even to notice."""

import functools
import itertools

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry

LINE_PX, REACH_LINES = 18, 7
MODULES_PX = 1.5 * 1.17 ** np.arange(8)
MARK_LIKENESS, MOST_MARKS = 0.55, 12
# Between the middles of two marks, in codes that hold up to about 150 characters.
LEAST_MODULES, MOST_MODULES = 12, 42


def qr_code_near(picture: Picture, line: Array) -> Array | None:
    """The corners of the plainest one that lies square to that line of print."""
    line_px = geometry.sides(line)[1]
    region = geometry.grown(line, REACH_LINES * line_px, REACH_LINES * line_px)
    view, to_picture = geometry.straighten(picture, region, min(LINE_PX / line_px, 900 / geometry.sides(region)[0]))
    grey, found = geometry.grey(view), []
    for module_px in MODULES_PX:
        for marks in itertools.combinations(_marks(grey, module_px), 3):
            middles, likeness = np.array(marks)[:, :2], min(each[2] for each in marks)
            low, high = middles.min(axis=0), middles.max(axis=0)
            width, height = high - low
            at_corners = np.minimum(middles - low, high - middles).max() < 0.1 * width
            apart = min(np.abs(a - b).max() for a, b in itertools.combinations(middles, 2)) > 0.8 * width
            if (
                at_corners
                and apart
                and abs(width - height) < 0.12 * width
                and LEAST_MODULES < width / module_px < MOST_MODULES
            ):
                found.append((likeness, geometry.rectangle(*(high - low + 7 * module_px), *(low - 3.5 * module_px))))
    return geometry.project(to_picture, max(found, key=lambda each: each[0])[1]) if found else None


def _marks(grey: Array, module_px: float) -> list[tuple[float, float, float]]:
    """Middles and likenesses."""
    mark = _mark(module_px)
    if min(grey.shape) <= len(mark):
        return []
    likeness = cv2.matchTemplate(grey, mark, cv2.TM_CCOEFF_NORMED)
    rows, columns = np.nonzero((likeness > MARK_LIKENESS) & (likeness == cv2.dilate(likeness, np.ones_like(mark))))
    best, half = np.argsort(-likeness[rows, columns])[:MOST_MARKS], len(mark) // 2
    return [(columns[at] + half, rows[at] + half, likeness[rows[at], columns[at]]) for at in best]


@functools.cache
def _mark(module_px: float) -> Array:
    """Three dark modules in a pale, a dark and a pale ring, a little blurred."""
    steps = np.abs(np.arange(-round(4.3 * module_px), round(4.3 * module_px) + 1)) / module_px
    rings = np.maximum.outer(steps, steps)
    pale = np.clip((np.maximum(0.5 - np.abs(rings - 2), rings - 3.5)) * module_px + 0.5, 0, 1)
    return np.asarray(cv2.GaussianBlur((255 * pale).astype(np.uint8), (0, 0), 0.3 * module_px))
