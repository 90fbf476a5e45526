"""Outlines a batch's barcode, which is put on a pack after its artwork."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry


def symbol_around(view: Picture, centre: Array) -> Array:
    """The square of modules that has this centre. It ends at the first ring that is as plain as a quiet zone."""
    steps = cv2.morphologyEx(geometry.grey(view), cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    rows, columns = np.indices(steps.shape)
    rings = np.maximum(np.abs(columns - centre[0]), np.abs(rows - centre[1])).astype(int).ravel()
    busy = np.bincount(rings, steps.ravel(), 16) / np.maximum(np.bincount(rings, minlength=16), 1)
    reach_px = 12 + int(np.argmax(busy[12:] < 0.5 * busy[:12].mean()))
    return geometry.rectangle(2 * reach_px, 2 * reach_px, *(centre - reach_px))
