"""Follows a rubber band across a sheet. Where it crosses print, the comparator may take it for another letter."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks
from rightpack.recognition.compare import cells
from rightpack.recognition.settings import BANDS


def band_through(known: Picture, seen: Picture, covered: Array) -> Array:
    """The cells of what joins the covered ones, has their colour, and is broader than a stroke of print."""
    if np.count_nonzero(covered) < BANDS.least_cells:
        return np.zeros_like(covered)
    ours, theirs = (cv2.resize(each, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for each in (known, seen))
    foil = ranks.median_colour(theirs[::8, ::8].reshape(-1, 3))
    on_cover = theirs[::2, ::2][covered]
    on_cover = on_cover[np.abs(on_cover - foil).max(axis=1) > 2 * BANDS.same_levels]
    if len(on_cover) < BANDS.least_cells:
        return np.zeros_like(covered)
    colour = np.array([*ranks.median_colour(on_cover), 0], np.float64)
    enrolled, alike = (
        geometry.strongest_channel(cv2.absdiff(each, colour)) < BANDS.same_levels for each in (ours, theirs)
    )
    brush = np.ones((BANDS.least_width_px // 2,) * 2, np.uint8)
    body = cv2.morphologyEx((alike & ~enrolled).view(np.uint8), cv2.MORPH_OPEN, brush)
    return cells.joined_to(body[::2, ::2] > 0, covered, 0)
