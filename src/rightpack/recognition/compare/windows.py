"""Covers some cells with a few rectangles, so that a network sees little else."""

import cv2
import numpy as np

from rightpack.domain.picture import Array

Window = tuple[slice, slice]
"""Rows and columns."""

CALL_BLOCKS = 16  # one more window takes as long as so many more blocks of 2 x 2 cells


def windows_around(wanted: Array, context: int) -> list[Window]:
    """Each wanted cell lies in one of them, with so many cells of context. All bounds are even."""
    blocks = cv2.resize(wanted.view(np.uint8) * 255, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    count, patches = cv2.connectedComponents(cv2.dilate(blocks, np.ones((context + 1, context + 1), np.uint8)))
    places = np.array(np.nonzero(blocks))
    in_patch, windows = patches[places[0], places[1]], []
    for group in (each for patch in range(1, count) for each in _groups(places[:, in_patch == patch], context)):
        (top, left), (bottom, right) = (2 * group.min(axis=1)).tolist(), (2 * group.max(axis=1) + 2).tolist()
        rows = slice(max(0, top - context), min(wanted.shape[0], bottom + context))
        windows.append((rows, slice(max(0, left - context), min(wanted.shape[1], right + context))))
    return windows


def _groups(places: Array, margin: int) -> list[Array]:
    """Cuts 2 x N places in two, again and again, while the boxes around the parts are cheaper than the whole's."""
    rows, columns = (np.ptp(places, axis=1) + margin + 1).tolist()
    if min(rows, columns) < 2 * margin and rows * columns < 8 * (margin + 1) ** 2:
        return [places]
    cuts = []
    for axis in range(2):
        ordered = places[:, np.argsort(places[axis], kind="stable")]
        before, after = _areas(ordered, margin), _areas(ordered[:, ::-1], margin)[::-1]
        costs = np.where(np.diff(ordered[axis]) > 0, before[:-1] + after[1:], np.inf)
        cuts.append((costs.min(), np.split(ordered, [costs.argmin() + 1], axis=1)))
    cost, parts = min(cuts, key=lambda each: each[0])
    return (
        [each for part in parts for each in _groups(part, margin)] if cost + CALL_BLOCKS < rows * columns else [places]
    )


def _areas(places: Array, margin: int) -> Array:
    """Of the box around the first place, the first two, and so on."""
    rows, columns = np.maximum.accumulate(places, axis=1) - np.minimum.accumulate(places, axis=1) + margin + 1
    return np.asarray(rows * columns)
