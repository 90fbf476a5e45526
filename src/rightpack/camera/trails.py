"""Follows the print of a resting thing while a hand moves it, to show that it is still the same pack.

Outlines cannot show that: a hand joins the thing's blob, and may leave another pack of the same shape behind.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.camera.appearances import Trail, View
from rightpack.camera.frames import Frame
from rightpack.domain.picture import Array

_LONG_SIDE_PX = 640
_MOST_POINTS = 150
_WINDOW_PX = (13, 13)
_PYRAMID_LEVELS = 3
_RETURN_PX = 1.0  # a point that is followed back must come this near to where it was
_MOST_CHANGE = 18.0  # grey levels, over its window. With more, something has covered it
_LONGEST_PAUSE_S = 0.4  # between two frames: in a longer one, a pack can be swapped


@dataclass(frozen=True, slots=True, eq=False)
class _Grey:
    pixels: Array
    scale: float  # frame pixels to one of these
    time_s: float


class Trails:
    """A trail for each appearance that may want a further view. A point that is lost once stays lost."""

    def __init__(self) -> None:
        self.of_looks: dict[int, Trail] = {}  # replaced, and never altered
        self._last: _Grey | None = None

    def begin(self, look: int, view: View) -> None:
        """The view must be of the newest frame."""
        self._last = grey = _grey(view.frame)
        thing = cv2.fillConvexPoly(np.zeros(view.blob.mask.shape, np.uint8), view.blob.hull(), 1)
        mask = cv2.resize(thing, grey.pixels.shape[::-1], interpolation=cv2.INTER_NEAREST)
        spacing_px = max(3.0, float(np.sqrt(np.count_nonzero(mask) / _MOST_POINTS)) / 2)
        corners = cv2.goodFeaturesToTrack(grey.pixels, _MOST_POINTS, 0.03, spacing_px, mask=mask)
        if corners is not None:
            points = corners.reshape(-1, 2) * grey.scale
            self.of_looks = {**self.of_looks, look: Trail(points, points, np.ones(len(points), bool))}

    def keep(self, looks: set[int]) -> None:
        self.of_looks = {look: trail for look, trail in self.of_looks.items() if look in looks}

    def follow(self, frame: Frame) -> None:
        if not self.of_looks or self._last is None:
            return
        before, now = self._last, _grey(frame)
        self._last = now
        if now.pixels.shape != before.pixels.shape or now.time_s - before.time_s > _LONGEST_PAUSE_S:
            self.of_looks = {}
        self.of_looks = {look: _moved(trail, before, now) for look, trail in self.of_looks.items() if trail.kept.any()}


def _grey(frame: Frame) -> _Grey:
    grey = cv2.cvtColor(frame.picture, cv2.COLOR_RGB2GRAY)
    scale = max(1, round(max(grey.shape) / _LONG_SIDE_PX))
    return _Grey(cv2.resize(grey, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA), scale, frame.time_s)


def _moved(trail: Trail, before: _Grey, now: _Grey) -> Trail:
    start = (trail.now[trail.kept] / before.scale).astype(np.float32)
    end, sure = _flow(before, now, start, _PYRAMID_LEVELS)
    # A hand that passes close by drags the coarse levels along, although the pack lies still.
    near, is_near = _flow(before, now, start, 0)
    end[~sure], sure = near[~sure], sure | is_near
    points, kept = trail.now.copy(), trail.kept.copy()
    points[trail.kept], kept[trail.kept] = end * now.scale, sure
    return Trail(trail.then, points, kept)


def _flow(before: _Grey, now: _Grey, start: Array, levels: int) -> tuple[Array, Array]:
    """Where the points went, and which of them surely did."""
    end, found, change = cv2.calcOpticalFlowPyrLK(
        before.pixels, now.pixels, start, start.copy(), winSize=_WINDOW_PX, maxLevel=levels
    )
    back, returned, _ = cv2.calcOpticalFlowPyrLK(
        now.pixels, before.pixels, end, end.copy(), winSize=_WINDOW_PX, maxLevel=levels
    )
    is_clear = np.all([found, returned, change < _MOST_CHANGE], axis=0).ravel()
    return end, is_clear & (np.hypot(*(back - start).T) < _RETURN_PX)
