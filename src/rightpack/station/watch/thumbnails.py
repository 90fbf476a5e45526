"""Small upright pictures of packs, which tell a pack that was moved from another that was put in its place."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture

_SIDE_PX, _CUT_SIDE_PX = 24, 144
_RIM_PX = 2  # left out, since two outlines of one pack take in different amounts of the plate
_SLACK_PX = 1
_MOST_UNSHARED = 0.25  # of the two pictures' variance
_NOISE_LEVELS = 4.0


def thumbnail(picture: Picture, outline: Array) -> Array:
    """The rectangle around an outline as a float32 square, at one level of light."""
    corners = cv2.boxPoints(cv2.minAreaRect(outline.astype(np.float32)))
    square = np.array([(0, _CUT_SIDE_PX), (0, 0), (_CUT_SIDE_PX, 0)], np.float32)
    cut = cv2.warpAffine(picture, cv2.getAffineTransform(corners[:3], square), (_CUT_SIDE_PX, _CUT_SIDE_PX))
    small = cv2.resize(cut, (_SIDE_PX, _SIDE_PX), interpolation=cv2.INTER_AREA).astype(np.float32)
    return np.asarray(small * np.float32(128 / max(1.0, float(small.mean()))))


def look_the_same(one: Array, other: Array) -> bool:
    """In any of four turns. It sees artwork and colour, and is too coarse to read a strength."""
    window = one[_RIM_PX - _SLACK_PX : _SLACK_PX - _RIM_PX, _RIM_PX - _SLACK_PX : _SLACK_PX - _RIM_PX]
    middle = other[_RIM_PX:-_RIM_PX, _RIM_PX:-_RIM_PX]
    turns = (np.ascontiguousarray(np.rot90(middle, turn)) for turn in range(4))
    difference = min(float(cv2.matchTemplate(window, each, cv2.TM_SQDIFF).min()) for each in turns) / middle.size
    return difference < _MOST_UNSHARED * float(window.var() + middle.var()) + _NOISE_LEVELS**2
