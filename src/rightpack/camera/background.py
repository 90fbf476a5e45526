"""Background subtraction that needs no picture of the empty rig.

A pixel is foreground only if it differs from two backgrounds. The *scene* remembers each pixel, and so knows rails and
fixtures. The *surface* is the plain colour of plate or belt: it explains a texture that moves, and the spot under a
pack that has lain there since the first frame.
"""

import math

import cv2
import numpy as np

from rightpack.camera.surface import LEAST_CONTRAST, BareSurface, contrast, find_surface, refit_surface
from rightpack.domain.picture import Array, Picture

SMALL_SIDE_PX = 256
_LEARNING_S = 2.0  # how fast the scene follows the light
_REFIT_EVERY_S = 1.0
_USUAL_LIGHT_S = 10.0
_LIGHT_RANGE = (0.45, 2.2)  # of the usual light; anything beyond is a cover or a lamp switched off
_WARM_UP_S = 3.0  # a camera's exposure may rise by any amount just after it starts
_REBASE_RANGE = (0.75, 1.33)
_COVERED_SHARE = 0.9
_NEW_VIEW_AFTER_S = 2.0
_BLACK = 10
_SOLID_SHARE = 0.75
_SPECK = np.ones((3, 3), np.uint8)
_PACK_CORE = np.ones((11, 11), np.uint8)


def shrink(picture: Picture) -> Array:
    """The float32 picture on which packs are followed."""
    height, width = picture.shape[:2]
    factor = max(1, round(max(height, width) / SMALL_SIDE_PX))  # OpenCV is far quicker with a whole number
    whole = picture[: max(factor, height - height % factor), : max(factor, width - width % factor)]
    size = (max(1, width // factor), max(1, height // factor))
    return cv2.resize(whole, size, interpolation=cv2.INTER_AREA).astype(np.float32)


def is_black(small: Array) -> bool:
    return bool(np.percentile(small, 99.5) < _BLACK)


class Background:
    def __init__(self, small: Array, time_s: float) -> None:
        self._learn(small, time_s)

    def _learn(self, small: Array, time_s: float) -> None:
        self._surface = find_surface(small)
        differs = contrast(small, self._surface.colour) > self._surface.tolerance
        self._free = _tidy(differs) == 0
        self._scene = np.where(_possible_packs(differs)[..., None], self._surface.colour, small)
        self._light = np.ones(3, np.float32)  # relative to the light in which both backgrounds are kept
        self._usual_light = self._light
        self._time_s = self._refitted_s = self._learnt_s = time_s
        self._strange_since_s: float | None = None
        self.levelled = small  # the last frame, with the change of light taken out

    def foreground(self, small: Array, time_s: float) -> Array | None:
        """A uint8 mask of what is not background, or None while the view is covered."""
        elapsed_s, self._time_s = time_s - self._time_s, time_s
        light = self._measure_light(small)
        levelled = cv2.transform(small, np.diag(1 / light))
        off_scene = contrast(levelled, self._scene) > LEAST_CONTRAST
        differs = off_scene & (contrast(levelled, self._surface.colour) > self._surface.tolerance)
        if time_s - self._learnt_s < _WARM_UP_S:
            self._usual_light = np.maximum(self._usual_light, np.minimum(light, 2 * self._light))
        change = float((light / self._usual_light).mean())
        if differs.mean() > _COVERED_SHARE or not _LIGHT_RANGE[0] < change < _LIGHT_RANGE[1]:
            self._wait_for_view(small, time_s)
            return None

        mask = _tidy(differs)
        self._free = cv2.dilate(mask, _SPECK, iterations=2) == 0
        self._light, self.levelled, self._strange_since_s = light, levelled, None
        self._usual_light = self._usual_light + (light - self._usual_light) * min(0.1, elapsed_s / _USUAL_LIGHT_S)
        cv2.accumulateWeighted(levelled, self._scene, min(0.1, elapsed_s / _LEARNING_S), self._free.view(np.uint8))
        if time_s - self._refitted_s >= _REFIT_EVERY_S:
            self._surface, self._refitted_s = refit_surface(levelled, self._surface, self._free), time_s
        if not _REBASE_RANGE[0] < light.mean() < _REBASE_RANGE[1]:
            self._rebase()
        return mask

    def absorb(self, spot: Array) -> None:
        """Take what the boolean mask covers for part of the rig."""
        spot = cv2.dilate(spot.astype(np.uint8), _SPECK) > 0
        self._scene[spot] = self.levelled[spot]

    def empty_view(self) -> Picture:
        """The rig with nothing on it, shrunk, in the present light."""
        return np.clip(self._scene * self._light, 0, 255).astype(np.uint8)

    def _rebase(self) -> None:
        """Keep both backgrounds near the present light, so that the limits of contrast mean the same all day."""
        light = self._light
        tolerance = max(LEAST_CONTRAST, self._surface.tolerance * float(light.mean()))
        self._scene, self._surface = self._scene * light, BareSurface(self._surface.colour * light, tolerance)
        self.levelled, self._usual_light = self.levelled * light, self._usual_light / light
        self._light, self._refitted_s = np.ones(3, np.float32), -math.inf

    def _measure_light(self, small: Array) -> Array:
        """The gain of each channel against the background.

        It follows drift and automatic exposure, also under packs.
        """
        free = self._free[::6, ::6]
        if free.mean() < 0.1:
            return self._light
        now, before = small[::6, ::6][free], self._scene[::6, ::6][free]
        # A large pack that has just come must not pass for a change of light while enough else is unchanged.
        unchanged = np.abs(now - before * self._light).max(axis=1) < self._surface.tolerance
        if unchanged.mean() > 0.25:
            now, before = now[unchanged], before[unchanged]
        # Near black a ratio is mostly noise; the offset pulls it towards the last one.
        gain = np.median((now + _BLACK * self._light) / (before + _BLACK), axis=0)
        if (colour_shift := gain / self._light).max() > 1.25 * colour_shift.min():
            return self._light  # lamps do not change colour from one frame to the next
        return np.asarray(np.maximum(gain, 0.02), np.float32)

    def _wait_for_view(self, small: Array, time_s: float) -> None:
        """Learns a strange view as the new background once it has lasted, if it has sharp edges.

        A cover is dark or out of focus. A sharp view means a new lamp, plate or camera position.
        """
        edges = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, _SPECK).max(axis=2) > 3 * LEAST_CONTRAST
        if edges.mean() < 0.003:
            self._strange_since_s = None
        elif self._strange_since_s is None:
            self._strange_since_s = time_s
        elif time_s - self._strange_since_s >= _NEW_VIEW_AFTER_S:
            self._learn(small, time_s)


def _possible_packs(differs: Array) -> Array:
    """A mask of what may be packs in a first frame. What is thin, ragged or as long as the view is the rig."""
    things = _tidy(differs)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(cv2.morphologyEx(things, cv2.MORPH_OPEN, _PACK_CORE))
    packs = np.zeros_like(things)
    for label in range(1, count):
        short = boxes[label, cv2.CC_STAT_WIDTH] < things.shape[1] and boxes[label, cv2.CC_STAT_HEIGHT] < things.shape[0]
        if short and differs[labels == label].mean() > _SOLID_SHARE:
            packs[labels == label] = 1
    with_corners = cv2.dilate(packs, _PACK_CORE, iterations=2) & things
    return np.asarray(cv2.dilate(with_corners, _SPECK) > 0)


def _tidy(differs: Array) -> Array:
    """Close cracks, drop specks and lines, and fill print that happens to have the colour of the surface."""
    mask = cv2.morphologyEx(differs.astype(np.uint8), cv2.MORPH_CLOSE, _SPECK)
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, _SPECK)
    contours, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for number, contour in enumerate(contours):
        # A large hole is the plate itself, inside its rim.
        if nesting[0, number, 3] >= 0 and cv2.contourArea(contour) < 0.1 * mask.size:
            cv2.drawContours(mask, [contour], -1, 1, cv2.FILLED)
    return mask
