"""Finds where something lies in a picture whose background is not plain."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.locate import MIN_SHARE_OF_PICTURE, Cutout, cutouts_of

WORKING_SIDE_PX = 400


class Clutter:
    """The parts of a picture that are enclosed by edges or dense with them. Packs are, and so is much else."""

    def __init__(self, picture: Picture) -> None:
        small, self._to_picture = geometry.shrink(picture, WORKING_SIDE_PX)
        self._edges = cv2.Canny(cv2.GaussianBlur(small, (3, 3), 0.8), 25, 60)
        closed = cv2.morphologyEx(self._edges, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
        contours = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        self._mask = cv2.drawContours(np.zeros(closed.shape, np.uint8), contours, -1, (1,), cv2.FILLED)

    def regions(self, without: list[Array]) -> list[Cutout]:
        """Largest first, after taking away those polygons."""
        rest = self._mask & (1 - self._filled(without))
        return cutouts_of(
            cv2.morphologyEx(rest, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8)),
            self._to_picture,
            MIN_SHARE_OF_PICTURE / 2,
        )

    def may_hold_print(self, region: Cutout, beside_pack: bool = False) -> bool:
        """Print has edges inside it; a reflection or a coin has none, and a table's rim is a sliver."""
        width, height = geometry.sides(region.corners)
        if beside_pack and region.cut_off and width > 4 * height:
            return False
        inner = cv2.erode(self._filled([region.contour]), np.ones((7, 7), np.uint8))
        return cv2.countNonZero(self._edges & inner) > 0.02 * cv2.countNonZero(inner) + 20

    def _filled(self, polygons: list[Array]) -> Array:
        to_small = np.linalg.inv(self._to_picture)
        return geometry.filled(
            [cv2.convexHull(geometry.project(to_small, polygon)) for polygon in polygons], self._mask.shape
        )
