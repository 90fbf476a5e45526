"""Cuts packs out of a plain background, such as a belt or a plate."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks

WORKING_SIDE_PX = 320
MIN_SHARE_OF_PICTURE = 0.004
MIN_BACKGROUND_SHARE_OF_BORDER = 0.8
FAINT_EDGE, MOST_SPECK_PX = 11, 8  # on Canny's scale, about 11 grey levels; and in pixels of the working picture


@dataclass(frozen=True, slots=True, eq=False)
class Cutout:
    """A patch that is not background: one pack, a pile, a hand or a reflection."""

    corners: Array  # clockwise, long side first
    contour: Array
    fill: float  # the share of `corners` that the patch covers
    cut_off: bool  # it runs out of the picture

    @property
    def is_rectangle(self) -> bool:
        return self.fill > 0.93

    @property
    def bounds(self) -> Array:
        """A rectangle around all of it."""
        return (
            self.corners if self.is_rectangle else geometry.bounds_along(self.contour, geometry.heading(self.corners))
        )


class Backdrop:
    """A picture, taken as things that lie on a plain background."""

    def __init__(self, picture: Picture) -> None:
        self._small, self._to_picture = geometry.shrink(picture, WORKING_SIDE_PX)
        mask = _foreground(self._small) if min(self._small.shape[:2]) >= 16 else None
        self.is_plain = mask is not None
        self.cutouts = [] if mask is None else cutouts_of(mask, self._to_picture, MIN_SHARE_OF_PICTURE)  # largest first

    def shows_only(self, cutouts: Sequence[Cutout]) -> bool:
        """False if there is more to see beside them: a coloured panel on a pale pack is cut out too."""
        beside, everywhere = self._edges_beside(cutouts, geometry.grey(self._small), 50)
        return beside < 0.05 * everywhere

    def is_bare_beside(self, cutouts: Sequence[Cutout]) -> bool:
        """Whether all else is surely background: it has not even a faint edge."""
        return (
            self._edges_beside(cutouts, cv2.GaussianBlur(geometry.grey(self._small), (5, 5), 1.3), FAINT_EDGE)[0]
            < MOST_SPECK_PX
        )

    def _edges_beside(self, cutouts: Sequence[Cutout], grey: Array, least_edge: int) -> tuple[int, int]:
        """How many pixels of edges lie outside them, and how many in the whole picture."""
        to_small = np.linalg.inv(self._to_picture)
        panels = [geometry.grown(geometry.project(to_small, each.bounds), 5, 5) for each in cutouts]
        edges = cv2.Canny(grey, least_edge, 2.4 * least_edge)
        return cv2.countNonZero(edges & (1 - geometry.filled(panels, self._small.shape))), cv2.countNonZero(edges)


def cutouts_of(mask: Array, to_picture: Array, min_share: float) -> list[Cutout]:
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    large = [contour for contour in contours if cv2.contourArea(contour) > min_share * mask.size]
    large.sort(key=cv2.contourArea, reverse=True)
    return [_cutout(contour.reshape(-1, 2), mask.shape, to_picture) for contour in large]


def _foreground(small: Picture) -> Array | None:
    height, width = small.shape[:2]
    ys, xs = np.mgrid[1 : height - 1 : 12j, 1 : width - 1 : 16j].astype(int)
    rim = np.ones(ys.shape, bool)
    rim[1:-1, 1:-1] = False
    smooth = cv2.blur(small, (3, 3))
    border = smooth[ys[rim], xs[rim]].astype(np.float32)
    colour = ranks.median_colour(border)
    spread = np.abs(border - colour).max(axis=1)
    if np.mean(spread < 22) < MIN_BACKGROUND_SHARE_OF_BORDER:
        return None
    distance = geometry.strongest_channel(cv2.absdiff(small, np.array([*colour, 0], np.float64)))
    mask = (distance > max(17, int(2.5 * ranks.quantile(spread, 0.75)) + 8)).astype(np.uint8)
    return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))


def _cutout(contour: Array, shape: tuple[int, ...], to_picture: Array) -> Cutout:
    box = geometry.clockwise(cv2.boxPoints(cv2.minAreaRect(contour)))
    corners = _fit_sides(contour.astype(np.float32), box)
    body = geometry.filled([corners], shape)
    patch = cv2.fillPoly(np.zeros(shape, np.uint8), [contour], (1,))
    covered = cv2.countNonZero(body & patch)
    # A halo of glare may spill over one side; a second pack or a hand spills much more.
    fill = covered / max(cv2.countNonZero(body), 1) - max(0.0, 0.9 - covered / cv2.countNonZero(patch))
    cut_off = bool(contour.min() < 1 or (contour.max(axis=0) > (shape[1] - 2, shape[0] - 2)).any())
    return Cutout(geometry.project(to_picture, corners), geometry.project(to_picture, contour), fill, cut_off)


def _fit_sides(contour: Array, box: Array) -> Array:
    """Corners from the straight parts of the contour, so that round corners and bulges do not count."""
    steps = np.roll(contour, -5, axis=0) - np.roll(contour, 5, axis=0)
    angles = np.arctan2(steps[:, 1], steps[:, 0])
    rough = np.angle(np.exp(4j * angles).sum()) / 4
    lines = []
    for side in range(4):
        # The contour runs anticlockwise, and the box clockwise.
        along = geometry.heading(box[[side, (side + 1) % 4]]) + np.pi
        along = rough + round((along - rough) / (np.pi / 2)) * np.pi / 2
        points = contour[np.cos(angles - along) > 0.96]
        if len(points) < 6:
            return box
        depth = points @ np.array([-np.sin(along), np.cos(along)])
        points = points[np.abs(depth - ranks.quantile(depth, 0.5)) < 2 + 0.04 * len(points)]
        if len(points) < 4:
            return box
        dx, dy, x, y = cv2.fitLine(points, cv2.DIST_HUBER, 0.5, 0.1, 0.01).ravel()
        lines.append((dy, -dx, dx * y - dy * x))
    meets = np.cross(np.roll(lines, 1, axis=0), lines)
    if np.abs(meets[:, 2]).min() < 0.5:
        return box
    corners = (meets[:, :2] / meets[:, 2:]).astype(np.float32)
    return geometry.clockwise(corners) if geometry.area(corners) > 0.3 * geometry.area(box) else box
