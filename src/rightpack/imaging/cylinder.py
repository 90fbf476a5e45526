"""A label that is wrapped around a cylinder, and where a camera sees it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture, Point, Quad
from rightpack.imaging import geometry

_GRID_PX = 8  # between the places that are worked out exactly when a label is unrolled
# How much the fit holds back depth and perspective, which a narrow band of matches says little about.
_RESTRAINT = np.array([0, 0, 1e-4, 0, 0, 0, 1e-4, 0, 2e-3, 2e-3, 2e-3])
_ROLLS = np.radians(np.arange(-60, 61, 6))


@dataclass(frozen=True, slots=True, eq=False)
class Cylinder:
    """A place on its surface is an arc around the axis and a length along it, both in pixels of the flat label."""

    radius_px: float
    to_surface: Array  # 3 x 3, from the label
    camera: Array  # 3 x 4, from across, along and depth

    @classmethod
    def of_silhouette(cls, body: Array | Quad) -> "Cylinder":
        """The near half of a body whose corners start with one of its ends. The label starts at the first corner."""
        diameter_px, length_px = geometry.sides(body)
        radius_px = diameter_px / 2
        to_picture = geometry.onto(body, diameter_px, length_px) @ geometry.shift(radius_px, 0)
        return cls(radius_px, geometry.shift(-math.pi / 2 * radius_px, 0), np.insert(to_picture, 2, 0, axis=1))

    @classmethod
    def fitted(
        cls, on_label: Array, in_picture: Array, radius_px: float, to_surface: Array, tolerance_px: float
    ) -> tuple["Cylinder", float]:
        """The cylinder that fits matching points, some of them wrong, and the share of them that it explains."""
        solid = cls(radius_px, to_surface, np.eye(3, 4))._in_space(geometry.project(to_surface, on_label))
        middle, spread = solid.mean(axis=0) * (1, 1, 1, 0), float(solid[:, :2].std(axis=0).max()) + 1e-6
        from_space = np.diag([1 / spread] * 3 + [1]) @ (np.eye(4) - np.outer(middle, (0, 0, 0, 1)))
        centre, reach = in_picture.mean(axis=0), float(in_picture.std(axis=0).max()) + 1e-6
        source, target = solid @ from_space.T, (in_picture - centre) / reach
        rows = np.zeros((len(source), 2, 11))
        rows[:, 0, :4] = rows[:, 1, 4:8] = source
        rows[:, :, 8:] = -target[:, :, None] * source[:, None, :3]
        weights, known = np.ones(len(source)), np.zeros(11)
        for slack in (8, 4, 2, 1, 1):
            weighted = (rows * weights[:, None, None]).reshape(-1, 11).T
            normal = weighted @ rows.reshape(-1, 11) + np.diag(_RESTRAINT + 1e-9)
            known = np.linalg.solve(normal, weighted @ target.ravel())
            errors_px = reach * np.hypot(*(rows @ known - target).T)
            weights = 1 / (1 + (errors_px / (slack * tolerance_px)) ** 2) ** 2
        to_picture = geometry.shift(*centre) @ np.diag([reach, reach, 1])
        camera = to_picture @ np.append(known, 1).reshape(3, 4) @ from_space
        return cls(radius_px, to_surface, camera), float(weights.mean())

    @classmethod
    def from_afar(
        cls, on_label: Array, in_picture: Array, radius_px: float, to_surface: Array, tolerance_px: float
    ) -> tuple["Cylinder", float]:
        """As `fitted`, with no slant and no perspective. It is rougher, and wrong points cannot lead it far astray."""
        solid = cls(radius_px, to_surface, np.eye(3, 4))._in_space(geometry.project(to_surface, on_label))
        fits = []
        for roll in _ROLLS:
            turning = np.array([[math.cos(roll), 0, math.sin(roll), 0], [0, 1, 0, 0], [0, 0, 0, 1]])
            outline = (solid @ turning.T)[:, :2].astype(np.float32)
            placing = cv2.estimateAffinePartial2D(outline, in_picture, ransacReprojThreshold=3 * tolerance_px)[0]
            camera = (np.eye(3) if placing is None else np.vstack([placing, (0, 0, 1)])) @ turning
            errors_px = np.hypot(*((solid @ camera.T)[:, :2] - in_picture).T)
            fits.append((cls(radius_px, to_surface, camera), float(np.mean(1 / (1 + (errors_px / tolerance_px) ** 2)))))
        return max(fits, key=lambda each: each[1])

    def in_picture(self, on_label: Array | Sequence[Point]) -> Array:
        return self.seen_at(geometry.project(self.to_surface, on_label))

    def seen_at(self, on_surface: Array) -> Array:
        seen = self._in_space(on_surface) @ self.camera.T
        return np.asarray(seen[:, :2] / seen[:, 2:], np.float32)

    def on_label(self, in_picture: Array | Sequence[Point]) -> Array:
        """The inverse of `in_picture`, for a cylinder that was made from its silhouette."""
        across, along = geometry.project(np.linalg.inv(self.camera[:, [0, 1, 3]]), in_picture).T
        arcs = self.radius_px * np.arcsin(np.clip(across / self.radius_px, -1, 1))
        return geometry.project(np.linalg.inv(self.to_surface), np.column_stack([arcs, along]))

    def arcs_in_view(self, along_px: float, most_radians: float) -> tuple[float, float]:
        """The first and last arc at which the surface is turned no further than that from the camera."""
        arcs = self.radius_px * np.radians(np.arange(-180, 181))
        here = np.column_stack([arcs, np.full_like(arcs, along_px)])
        start, around, up = (self.seen_at(here + step) for step in ((0, 0), (4, 0), (0, 4)))
        areas = np.linalg.det(np.stack([around - start, up - start], axis=1))
        front = 90 + int(areas[90:-90].argmax())
        hidden = np.flatnonzero(~(areas > math.cos(most_radians) * areas[front]))
        return arcs[hidden[hidden <= front].max(initial=0)], arcs[hidden[hidden >= front].min(initial=360)]

    def silhouette(self, first_px: float, last_px: float) -> Array:
        """The rectangle around the part between two lengths along the axis."""
        arcs = self.radius_px * np.radians(np.arange(0, 360, 10))
        ends = [self.seen_at(np.column_stack([arcs, np.full_like(arcs, each)])) for each in (first_px, last_px)]
        axis = np.array([each.mean(axis=0) for each in ends])
        return geometry.bounds_along(np.concatenate(ends), geometry.heading(axis) - math.pi / 2)

    def unrolled(self, picture: Picture, patch_to_label: Array, width: int, height: int) -> Picture:
        """Samples a flat patch of the label, as `geometry.cut` does of a plane."""
        rows, columns = height // _GRID_PX + 3, width // _GRID_PX + 3
        nodes = np.indices((rows, columns))[::-1].reshape(2, -1).T
        to_label = patch_to_label @ geometry.shift(-_GRID_PX, -_GRID_PX) @ geometry.zoom(_GRID_PX)
        places = self.in_picture(geometry.project(to_label, nodes)).reshape(rows, columns, 2)
        step_px = max(float(np.median(np.hypot(*np.diff(places, axis=each).T))) for each in (0, 1)) / _GRID_PX
        # Fine print would alias.
        source, to_picture = geometry.shrink(picture, max(picture.shape) * 1.5 / max(step_px, 1.5))
        places = geometry.project(np.linalg.inv(to_picture), places).reshape(rows, columns, 2)
        places = cv2.resize(places, None, fx=_GRID_PX, fy=_GRID_PX)[_GRID_PX:, _GRID_PX:][:height, :width]
        return cv2.remap(source, places[..., 0], places[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    def _in_space(self, on_surface: Array) -> Array:
        radians, radius_px = on_surface[:, 0].astype(np.float64) / self.radius_px, self.radius_px
        across, depth = radius_px * np.sin(radians), radius_px * (1 - np.cos(radians))
        return np.column_stack([across, on_surface[:, 1], depth, np.ones(len(radians))])
