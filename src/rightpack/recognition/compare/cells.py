"""Masks over a view's cells, which are boolean planes with one entry for CELL_PX x CELL_PX pixels."""

from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from rightpack.recognition.compare.networks import CELL_PX

TO_PX = geometry.zoom(CELL_PX)
_FROM_PX = np.linalg.inv(TO_PX)
ROUND_CORNER_CELLS = 15


def within(polygons: Sequence[Array], shape: tuple[int, ...]) -> Array:
    """The cells of convex polygons that are given in pixels."""
    return np.asarray(geometry.filled([geometry.project(_FROM_PX, each) for each in polygons], shape) > 0)


def wholly_in(half_scale: Array) -> Array:
    """The cells that a mask at half the view's scale fills."""
    return np.asarray(cv2.erode(half_scale, np.ones((2, 2), np.uint8), anchor=(0, 0))[::2, ::2] > 0)


def grown(cells: Array, by: int) -> Array:
    return cv2.dilate(cells.astype(np.uint8), np.ones((2 * by + 1, 2 * by + 1), np.uint8)) > 0


def shrunk(cells: Array, by: int) -> Array:
    return ~grown(~cells, by)


def holding(cells: Array, rows: int, columns: int) -> Array:
    """The parts that have room for a box of that size, level or upright."""
    plane = cells.astype(np.uint8)
    level, upright = (
        cv2.morphologyEx(plane, cv2.MORPH_OPEN, np.ones(size, np.uint8), borderValue=(0,))
        for size in ((rows, columns), (columns, rows))
    )
    return np.asarray(cv2.bitwise_or(level, upright) > 0)


def clusters(cells: Array, gap: int, least: int = 1) -> list[Array]:
    """Groups of cells that lie within twice the gap of each other; largest first."""
    count, labels = cv2.connectedComponents(grown(cells, gap).astype(np.uint8))
    sizes = np.bincount(labels[cells], minlength=count)
    return [cells & (labels == label) for label in np.argsort(-sizes, kind="stable") if sizes[label] >= least]


def joined_to(cells: Array, seeds: Array, gap: int) -> Array:
    """The clusters of cells that reach a seed."""
    if not seeds.any():
        return np.zeros_like(cells)
    labels = cv2.connectedComponents(grown(cells, gap).astype(np.uint8))[1]
    return np.asarray(cells & np.isin(labels, np.unique(labels[seeds])))


def bounds_px(cells: Array) -> Array:
    left, top, width, height = (CELL_PX * each for each in cv2.boundingRect(cells.astype(np.uint8)))
    return geometry.rectangle(width, height, left, top)


def shifted(plane: Array, step_px: Array, shape: tuple[int, ...] | None = None) -> Array:
    """Moved by x and y, to the nearest cell, onto a plane of that shape."""
    return geometry.shifted(plane, step_px / CELL_PX, shape)


def rounded(sheet: Array) -> Array:
    """Without the corners that a blister lacks."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (ROUND_CORNER_CELLS, ROUND_CORNER_CELLS))
    return cv2.morphologyEx(sheet.astype(np.uint8), cv2.MORPH_OPEN, disc, borderValue=(0,)) > 0


def summed_over(planes: Array, steps_px: Array) -> Array:
    """Rows x columns x planes: the sum of their copies at each step of a sheet's endless print."""
    return geometry.summed_over(planes, steps_px / CELL_PX)


def spread(margins: Array) -> Array:
    """Each cell's worst neighbour: two views, or two repeats, seldom put one difference in quite the same cell."""
    return cv2.dilate(margins, np.ones((3, 3), np.uint8))


def at(point_px: Array, shape: tuple[int, ...]) -> tuple[int, int]:
    """The row and column of the cell that is nearest to a point."""
    column, row = (int(each) // CELL_PX for each in point_px)
    return min(max(row, 0), shape[0] - 1), min(max(column, 0), shape[1] - 1)
