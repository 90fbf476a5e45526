"""Follows a rubber band across a sheet, and tells it from a printed stripe."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks
from rightpack.recognition.compare import cells
from rightpack.recognition.settings import BANDS


def band_through(known: Picture, seen: Picture, covered: Array) -> Array:
    """The cells of what joins the covered ones, has their colour, and is broader than a stroke of print.

    Where a band crosses print, the comparator may take it for another letter.
    """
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
    brush = cv2.getStructuringElement(cv2.MORPH_CROSS, (BANDS.least_width_px // 2,) * 2)
    body = cv2.morphologyEx((alike & ~enrolled).view(np.uint8), cv2.MORPH_OPEN, brush)
    return cells.joined_to(body[::2, ::2] > 0, covered, 1)


def has_new_stripe(known: Picture, seen: Picture, usable: Array, marked: Array) -> bool:
    """Whether the marked cells hold edges that run right across the usable ones, square to the print.

    A band seldom lies so with all its strands.
    """
    planes = [
        *(
            np.log(cv2.resize(each, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) + np.float32(16))
            for each in (known, seen)
        ),
        *(each.repeat(2, axis=0).repeat(2, axis=1).view(np.uint8) for each in (usable, cells.grown(marked, 2))),
    ]
    return _has_upright_stripe(*planes) or _has_upright_stripe(*map(cv2.transpose, planes))


def _has_upright_stripe(known: Array, seen: Array, usable: Array, marked: Array) -> bool:
    ours, theirs = (_steps_across(each) & usable for each in (known, seen))
    lengths = usable.sum(axis=0)
    enrolled, shown = (each.sum(axis=1) / lengths.clip(1) for each in (ours, theirs))
    is_long = lengths > max(BANDS.least_stripe_px / 2, lengths.max() / 2)
    is_new = cv2.dilate(enrolled, np.ones((1, 7), np.uint8)) < BANDS.stripe_share / 2
    straight = cv2.dilate((is_long & is_new & (shown > BANDS.stripe_share)).view(np.uint8), np.ones((1, 3), np.uint8))
    added = ((theirs & marked) > [cv2.dilate(each, np.ones((3, 5), np.uint8)) for each in ours]).sum(axis=1)
    return bool((added * straight).sum() > BANDS.straight_share * added.sum())


def _steps_across(levels: Array) -> Array:
    """2 x rows x columns: where a colour grows darker to the right, and where to the left. A thin line makes none."""
    broad = cv2.morphologyEx(levels, cv2.MORPH_CLOSE, np.ones((1, BANDS.least_width_px // 2), np.uint8))
    steps = cv2.Sobel(broad, -1, 1, 0, ksize=1)
    planes = [geometry.strongest_channel(each) for each in (-steps, steps)]
    peaks = [(each > BANDS.stripe_step) & (each == cv2.dilate(each, np.ones((1, 5), np.uint8))) for each in planes]
    # An edge between two columns falls now to one and now to the other.
    return np.array([cv2.dilate(each.view(np.uint8), np.ones((1, 2), np.uint8)) for each in peaks])
