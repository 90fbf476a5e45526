"""Sections 2.2 and 2.3.1: the normalised box, and its colour, appearance and edge vectors."""

from typing import NamedTuple

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.papers.pujol.locate import Box

SIDE_PX = 32
COLOUR_BINS = 6
SQUARE_WITHIN = 0.04  # sides this close in length may be measured in either order


class Descriptors(NamedTuple):
    """float32 vectors of one picture of a box, or matrices with a row for each of several."""

    colour: Array
    appearance: Array
    edges: Array


def normalise(picture: Picture, box: Box) -> Picture:
    """The box at 32 x 32. It is straightened at about its own size first, so that fine print does not alias."""
    width, height = (SIDE_PX * int(np.ceil(side / SIDE_PX)) for side in (box.long_px, box.short_px))
    target = np.array([[0, 0], [width, 0], [width, height]], np.float32) - 0.5
    warp = cv2.getAffineTransform(box.corners[:3].astype(np.float32), target)
    upright = cv2.warpAffine(picture, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(upright, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)


def half_turn_invariant(image: Array) -> Array:
    """F: the upper half holds the difference from the half-turned image, the lower half the mean of the two."""
    image = image.astype(np.float32)
    turned = image[::-1, ::-1]
    middle = len(image) // 2
    return np.concatenate([np.abs(image - turned)[:middle], (image + turned)[middle:] / 2])


def colour_histogram(normalised: Picture) -> Array:
    counts = cv2.calcHist([normalised], [0, 1, 2], None, [COLOUR_BINS] * 3, [0, 256] * 3)
    return np.log1p(counts.ravel())


def edge_projections(normalised: Picture) -> Array:
    grey = cv2.cvtColor(normalised, cv2.COLOR_RGB2GRAY)
    edges = half_turn_invariant(np.hypot(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)))
    return np.concatenate([edges.mean(axis=1), edges.mean(axis=0)])


def describe(normalised: Picture) -> Descriptors:
    appearance = half_turn_invariant(normalised).ravel()
    return Descriptors(colour_histogram(normalised), appearance, edge_projections(normalised))


def representations(normalised: Picture, long_px: float, short_px: float) -> list[Descriptors]:
    """What is stored of one view: a square box is stored a second time, turned by a quarter."""
    square = long_px - short_px <= SQUARE_WITHIN * long_px
    return [describe(np.ascontiguousarray(np.rot90(normalised, quarters))) for quarters in range(2 if square else 1)]
