"""Repeats a change wherever a strip repeats that print, as it would be on another product's foil."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry

CONTEXT_HEIGHTS = 2  # of the line, to each side of the change, by which its repeats are found
SAME_PRINT = 0.6  # the least correlation of a repeat
MOST_GAIN = 2  # by which the light may change its contrast


def in_every_repeat(picture: Picture, altered: Picture, line: Array, sheet: Array) -> Picture | None:
    """`altered` is the picture with a change in that line. None if the sheet shows that print only once."""
    line_px = geometry.sides(line)[1]
    bounds = geometry.grown(geometry.bounds_along(sheet, geometry.heading(line)), CONTEXT_HEIGHTS * line_px, line_px)
    (before, to_picture), (after, _) = (geometry.straighten(each, bounds) for each in (picture, altered))
    change = after.astype(np.float32) - before
    left, top, width, height = cv2.boundingRect((np.abs(change).max(axis=2) > 1).view(np.uint8))
    along, across = round(CONTEXT_HEIGHTS * line_px), round(max(0, line_px - height / 2))
    left, top, width, height = max(0, left - along), max(0, top - across), width + 2 * along, height + 2 * across
    grey = cv2.GaussianBlur(geometry.grey(before).astype(np.float32), (0, 0), line_px / 16)
    strokes = grey - cv2.blur(grey, (round(line_px) | 1, 1))  # or any line would correlate with any other
    own = np.s_[top : top + height, left : left + width]
    likeness = cv2.matchTemplate(strokes, strokes[own], cv2.TM_CCOEFF_NORMED)
    peaks = (likeness > SAME_PRINT) & (likeness == cv2.dilate(likeness, np.ones((round(line_px) | 1, along), np.uint8)))
    peaks[top, left] = False
    repeated = np.zeros_like(change)
    for row, column in np.argwhere(peaks):
        there = np.s_[row : row + len(change[own]), column : column + change[own].shape[1]]
        if 1 / MOST_GAIN < (gain := strokes[there].std() / strokes[own].std()) < MOST_GAIN:
            repeated[there] += gain * change[own]
    if not repeated.any():
        return None
    on_picture = cv2.warpPerspective(repeated, to_picture, geometry.sides_px(picture), flags=cv2.INTER_CUBIC)
    return cv2.add(altered, on_picture, dtype=cv2.CV_8U)
