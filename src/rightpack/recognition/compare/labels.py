"""Outlines what is put on a pack after its artwork: the paper of a sticker, and a batch's barcode."""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks


@dataclass(frozen=True, slots=True)
class Paper:
    corners: Array
    fill: float  # the share of `corners` that it covers
    shade: float  # as a share of the view's white
    has_dark_ink: bool


def paper_under(view: Picture, line: Array) -> Paper | None:
    """The ground that a line of print stands on, as far as its colour reaches."""
    view, on_line = cv2.GaussianBlur(view, (3, 3), 0), geometry.filled([line], view.shape) > 0
    if not on_line.any():
        return None
    grey = geometry.grey(view)
    colour = ranks.median_colour(view[on_line & (grey >= np.median(grey[on_line]))])
    alike = geometry.strongest_channel(cv2.absdiff(view, np.array([*colour, 0], np.float64))) < 0.1 * colour.max()
    labels = cv2.connectedComponents(alike.astype(np.uint8), connectivity=4)[1]
    if not (on_line & alike).any():
        return None
    hull = cv2.convexHull(cv2.findNonZero((labels == np.bincount(labels[on_line & alike]).argmax()).astype(np.uint8)))
    corners = geometry.clockwise(cv2.boxPoints(cv2.minAreaRect(hull)))
    return Paper(
        corners,
        fill=cv2.contourArea(hull) / max(geometry.area(corners), 1),
        shade=float(colour.max()) / max(ranks.quantile(geometry.strongest_channel(view), 0.95), 1),
        has_dark_ink=bool(np.median(grey[on_line]) > grey[on_line].mean()),
    )


def symbol_around(view: Picture, centre: Array) -> Array:
    """The square of modules that has this centre. It ends at the first ring that is as plain as a quiet zone."""
    steps = cv2.morphologyEx(geometry.grey(view), cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    rows, columns = np.indices(steps.shape)
    rings = np.maximum(np.abs(columns - centre[0]), np.abs(rows - centre[1])).astype(int).ravel()
    busy = np.bincount(rings, steps.ravel(), 16) / np.maximum(np.bincount(rings, minlength=16), 1)
    reach_px = 12 + int(np.argmax(busy[12:] < 0.5 * busy[:12].mean()))
    return geometry.rectangle(2 * reach_px, 2 * reach_px, *(centre - reach_px))
