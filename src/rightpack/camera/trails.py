"""Follows the print of a resting thing while a hand moves it, to show that it is still the same pack.

Outlines cannot show that: a hand joins the thing's blob, and may leave another pack of the same shape behind.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from rightpack.camera.appearances import Trail, View
from rightpack.camera.frames import Frame
from rightpack.domain.picture import Array
from rightpack.imaging import geometry

_LONG_SIDE_PX = 640
_MOST_POINTS = 150
_WINDOW_PX = (13, 13)
_PYRAMID_LEVELS = 3
_RETURN_PX = 1.0  # a point that is followed back must come this near to where it was
_MOST_CHANGE = 18.0  # grey levels, over its window. With more, something has covered it
_ANCHOR_SHARE = 0.5  # of the points. While more stay in sight, the others may come out from a finger or a glare
_POSE_SHARE = 0.15  # that must move as one to show where the others are
_ANCHOR_PX = 2.0
_LONGEST_PAUSE_S = 0.4  # between two frames: in a longer one, a pack can be swapped


@dataclass(frozen=True, slots=True, eq=False)
class _Grey:
    pixels: Array
    scale: float  # frame pixels to one of these
    time_s: float


class Trails:
    """A trail for each appearance that may want a further view."""

    def __init__(self) -> None:
        self.of_looks: dict[int, Trail] = {}  # replaced, and never altered
        self._last: _Grey | None = None

    def begin(self, look: int, view: View) -> None:
        """Starts a trail from corners of the thing's print. The view must be of the newest frame."""
        self._last = grey = _grey(view.frame)
        thing = cv2.fillConvexPoly(np.zeros(view.blob.mask.shape, np.uint8), view.blob.hull(), 1)
        mask = cv2.resize(thing, grey.pixels.shape[::-1], interpolation=cv2.INTER_NEAREST)
        spacing_px = max(3.0, float(np.sqrt(np.count_nonzero(mask) / _MOST_POINTS)) / 2)
        corners = cv2.goodFeaturesToTrack(grey.pixels, _MOST_POINTS, 0.03, spacing_px, mask=mask)
        if corners is not None:
            points = corners.reshape(-1, 2) * grey.scale
            self.of_looks = {**self.of_looks, look: Trail(grey.pixels, points, points, np.ones(len(points), bool))}

    def keep(self, looks: set[int]) -> None:
        self.of_looks = {look: trail for look, trail in self.of_looks.items() if look in looks}

    def follow(self, frame: Frame) -> None:
        if not self.of_looks or self._last is None:
            return
        before, now = self._last, _grey(frame)
        self._last = now
        if now.pixels.shape != before.pixels.shape or now.time_s - before.time_s > _LONGEST_PAUSE_S:
            self.of_looks = {}
        self.of_looks = {look: _followed(each, before, now) for look, each in self.of_looks.items() if each.kept.any()}


def _grey(frame: Frame) -> _Grey:
    grey = cv2.cvtColor(frame.picture, cv2.COLOR_RGB2GRAY)
    scale = max(1, round(max(grey.shape) / _LONG_SIDE_PX))
    small = cv2.resize(grey, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
    return _Grey(cv2.GaussianBlur(small, (3, 3), 0), scale, frame.time_s)


def _followed(trail: Trail, before: _Grey, now: _Grey) -> Trail:
    moved = _moved(trail, before, now)
    return _regained(moved, now) if trail.kept.mean() > _ANCHOR_SHARE else moved


def _moved(trail: Trail, before: _Grey, now: _Grey) -> Trail:
    start = (trail.now[trail.kept] / before.scale).astype(np.float32)
    end, sure = _flow(before.pixels, now.pixels, start, _PYRAMID_LEVELS)
    # A hand or a glare close by drags the coarse levels along, so the rest are sought where most have gone.
    step = np.median((end - start)[sure], axis=0) if sure.any() else np.zeros(2)
    shifted = cv2.warpAffine(before.pixels, geometry.shift(*step)[:2], before.pixels.shape[::-1])
    near, is_near = _flow(shifted, now.pixels, (start + step).astype(np.float32), 0)
    end[~sure], sure = near[~sure], sure | is_near
    points, kept = trail.now.copy(), trail.kept.copy()
    points[trail.kept], kept[trail.kept] = end * now.scale, sure
    return replace(trail, now=points, kept=kept)


def _regained(trail: Trail, now: _Grey) -> Trail:
    """The trail with those lost points restored that look as they first did, just where the others place them."""
    needed = max(3, _POSE_SHARE * len(trail.kept))
    if trail.kept.all() or trail.kept.sum() < needed:
        return trail
    then, lost = trail.then / now.scale, ~trail.kept
    move, agree = cv2.estimateAffine2D(then[~lost], trail.now[~lost] / now.scale, ransacReprojThreshold=_ANCHOR_PX)
    if move is None or agree.sum() < needed:
        return trail
    expected = cv2.transform(then[lost][None], move)[0].astype(np.float32)
    end, sure = _flow(cv2.warpAffine(trail.first, move, now.pixels.shape[::-1]), now.pixels, expected, 0)
    points, kept = trail.now.copy(), trail.kept.copy()
    points[lost], kept[lost] = end * now.scale, sure & (np.hypot(*(end - expected).T) < _ANCHOR_PX)
    return replace(trail, now=points, kept=kept)


def _flow(before: Array, now: Array, start: Array, levels: int) -> tuple[Array, Array]:
    """Where the points went, and which of them surely did."""
    end, found, change = cv2.calcOpticalFlowPyrLK(before, now, start, start.copy(), winSize=_WINDOW_PX, maxLevel=levels)
    back, returned, _ = cv2.calcOpticalFlowPyrLK(now, before, end, end.copy(), winSize=_WINDOW_PX, maxLevel=levels)
    is_clear = np.all([found, returned, change < _MOST_CHANGE], axis=0).ravel()
    return end, is_clear & (np.hypot(*(back - start).T) < _RETURN_PX)
