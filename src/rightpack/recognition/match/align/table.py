"""Tells the table from the foil, within the rectangle around a sheet."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks

SAME_LEVELS, APART_LEVELS, PLAIN_SHARE = 24, 70, 0.6
_SAMPLES = np.dstack(np.meshgrid(*[np.linspace(0, 1, 7)] * 2)).reshape(-1, 2)
_ON_RIM = np.isin(_SAMPLES, (0, 1)).any(axis=1)


def table_around(picture: Picture, sheet: Array) -> Array | None:
    """Its colour. None if it is not plain, or much like the foil."""
    margin = 0.12 * min(geometry.sides(sheet))
    places = geometry.project(geometry.onto(geometry.grown(sheet, margin, margin), 1, 1), _SAMPLES)
    xs, ys = np.clip(places, 0, np.subtract(geometry.sides_px(picture), 1)).astype(int).T
    around, foil = picture[ys, xs][_ON_RIM], picture[ys, xs][~_ON_RIM]
    colour = ranks.median_colour(around)
    is_plain = np.mean(np.abs(around - colour).max(axis=1) < SAME_LEVELS) > PLAIN_SHARE
    return colour if is_plain and np.abs(ranks.median_colour(foil) - colour).max() > APART_LEVELS else None


def shows_table(seen: Picture, known: Picture, table: Array) -> Array:
    """1 where a view has the table's colour, unless the reference has print of that colour there."""
    theirs, ours = (
        geometry.strongest_channel(cv2.absdiff(each, np.array([*table, 0], np.float64))) for each in (seen, known)
    )
    return np.asarray((theirs < SAME_LEVELS) & (ours > 2 * SAME_LEVELS), np.uint8)
