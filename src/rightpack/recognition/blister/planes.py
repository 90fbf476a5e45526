"""Small steps on planes of levels and on masks. A level is the log of brightness, so 0.1 is about a tenth."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture

_LEVELS = np.log(np.arange(256, dtype=np.float32) + 16)  # the offset keeps the noise of black small
_LEVEL_AND_TINTS = np.array([[1 / 3, 1 / 3, 1 / 3], [0.5, -0.5, 0], [0.25, 0.25, -0.5]], np.float32)


def levels_of(picture: Array) -> Array:
    """Float32, in which a change of light adds the same to foil and ink."""
    return cv2.LUT(picture, _LEVELS)


def level_and_tints(picture: Picture) -> Array:
    """Three channels: the level, red against green, and yellow against blue."""
    return cv2.transform(levels_of(picture), _LEVEL_AND_TINTS)


def square(side_px: int) -> Array:
    return np.ones((side_px, side_px), np.uint8)


def steps_of(level: Array) -> Array:
    """The range of the level among each pixel and its neighbours."""
    return cv2.morphologyEx(level, cv2.MORPH_GRADIENT, square(3))


def wider_than(mask: Array, side_px: int) -> Array:
    """The parts of a mask that hold a square of that side, as uint8."""
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, square(side_px))


def larger_than(mask: Array, area_px: float) -> Array:
    """The connected parts of a boolean mask that have that area, as uint8."""
    if np.count_nonzero(mask) < area_px:
        return np.zeros(mask.shape, np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return np.asarray((stats[:, cv2.CC_STAT_AREA] >= area_px)[np.asarray(labels, np.intp)] & mask, np.uint8)
