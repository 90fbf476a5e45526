"""Finds where something lies in a picture whose background is not plain."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.locating.cutouts import MIN_SHARE_OF_PICTURE, Cutout, cutouts_of

WORKING_SIDE_PX = 400


class Clutter:
    """The parts of a picture that are enclosed by edges or dense with them. Packs are, and so is much else."""

    def __init__(self, picture: Picture, least_edge: float = 25) -> None:
        small, self._to_picture = geometry.shrink(picture, WORKING_SIDE_PX)
        soft = cv2.GaussianBlur(small, (3, 3), 0.8)
        least_edge = max(least_edge, 0.85 * _grain(soft))
        self._edges: Array = cv2.Canny(soft, least_edge, 2.4 * least_edge)
        closed = cv2.morphologyEx(self._edges, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
        # Gaps that edges enclose are filled, but for the table itself when its rim runs all round the picture.
        _, gaps, stats, _ = cv2.connectedComponentsWithStats((closed == 0).astype(np.uint8), connectivity=4)
        background = stats[:, cv2.CC_STAT_AREA] > 0.25 * closed.size
        background[np.concatenate([gaps[0], gaps[-1], gaps[:, 0], gaps[:, -1]])] = True
        background[0] = False
        self._mask = (~background[gaps]).astype(np.uint8)

    @property
    def is_bare(self) -> bool:
        return cv2.countNonZero(self._edges) < 0.004 * self._edges.size

    @property
    def is_everywhere(self) -> bool:
        return bool(self._mask.mean() > 0.4)

    def regions(self, without: list[Array]) -> list[Cutout]:
        """Largest first, after taking away those polygons."""
        rest = self._mask & (1 - self._filled(without))
        return cutouts_of(
            cv2.morphologyEx(rest, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8)),
            self._to_picture,
            MIN_SHARE_OF_PICTURE / 2,
        )

    def busy_bounds(self, regions: Sequence[Cutout]) -> list[Array]:
        """Upright bounds around the regions, joined where they nearly touch; those with the most edges first."""
        merged: list[Array] = []
        for region in regions:
            margin = 0.08 * min(geometry.sides(region.corners)) + 6 * self._to_picture[0, 0]
            bounds = geometry.grown(geometry.bounds_along(region.contour, 0), margin, margin)
            touches = [geometry.shared_area(each, bounds) > 0 for each in merged]
            joined = np.concatenate([bounds, *itertools.compress(merged, touches)])
            merged = [
                *(each for each, touch in zip(merged, touches, strict=True) if not touch),
                geometry.bounds_along(joined, 0),
            ]
        return sorted(merged, key=lambda bounds: -np.count_nonzero(self._edges & self._filled([bounds])))

    def may_hold_print(self, region: Cutout) -> bool:
        """Print has edges inside it; a reflection or a coin has none, and a table's rim is a sliver."""
        width, height = geometry.sides(region.corners)
        if region.cut_off and width > 5 * height and height < 0.1 * min(self._mask.shape) * self._to_picture[0, 0]:
            return False
        inner: Array = cv2.erode(self._filled([region.contour]), np.ones((7, 7), np.uint8))
        return bool(np.count_nonzero(self._edges & inner) > 0.02 * np.count_nonzero(inner) + 20)

    def _filled(self, polygons: list[Array]) -> Array:
        to_small = np.linalg.inv(self._to_picture)
        return geometry.filled(
            [cv2.convexHull(geometry.project(to_small, polygon)) for polygon in polygons], self._mask.shape
        )


def _grain(picture: Picture) -> float:
    """The edges of wood or cloth, on Canny's scale: those that even the quieter parts of the picture have."""
    slopes = [cv2.convertScaleAbs(cv2.Sobel(picture, cv2.CV_16S, x, 1 - x)) for x in (0, 1)]
    strength = geometry.strongest_channel(cv2.add(slopes[0], slopes[1]))
    strongest_nearby = cv2.dilate(strength, np.ones((5, 5), np.uint8))
    return float(np.quantile(strongest_nearby[::4, ::4], 0.25))
