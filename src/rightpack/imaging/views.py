"""Straightened parts of photos, for people to look at."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture, Point, Quad
from rightpack.imaging import geometry
from rightpack.imaging.lettering import Colour

BEYOND_PHOTO: Colour = (214, 218, 224)


@dataclass(frozen=True, slots=True, eq=False)
class Window:
    """Where to look in a photo, and how large to show it."""

    to_photo: Array  # 3 x 3, from pixels of the view
    size_px: tuple[int, int]

    @classmethod
    def onto(
        cls, corners: Array | Quad, within_px: tuple[int, int], margin: tuple[float, float] = (0.06, 0.06)
    ) -> "Window":
        """Shows the quad upright. The margins along and across it are shares of its shorter side."""
        short_px = min(geometry.sides(corners))
        if short_px < 1:
            corners, short_px = geometry.rectangle(2, 2, *(np.mean(corners, axis=0) - 1)), 2
        shown = geometry.grown(corners, margin[0] * short_px, margin[1] * short_px)
        width, height = geometry.sides(shown)
        scale = min(within_px[0] / width, within_px[1] / height)
        size_px = max(1, round(width * scale)), max(1, round(height * scale))
        return cls(geometry.onto(shown, *size_px), size_px)

    @classmethod
    def onto_all(cls, picture: Picture, within_px: tuple[int, int]) -> "Window":
        return cls.onto(geometry.frame_of(picture), within_px, (0, 0))

    @classmethod
    def around(cls, outline: Sequence[Point], within_px: tuple[int, int]) -> "Window":
        """Shows a shape whose top is not known with its long side across, turned as little as that allows."""
        corners = geometry.clockwise(cv2.boxPoints(cv2.minAreaRect(np.array(outline, np.float32))))
        return cls.onto(corners if corners[1][0] >= corners[0][0] else np.roll(corners, 2, axis=0), within_px)

    def carried(self, to_other: Array) -> "Window":
        """The same view of another photo, given the mapping from this photo to that one."""
        return Window(to_other @ self.to_photo, self.size_px)

    def centred_on(self, outline: Sequence[Point]) -> "Window":
        points = self.place(outline)
        x, y = (points.min(axis=0) + points.max(axis=0) - self.size_px) / 2
        return Window(self.to_photo @ geometry.shift(x, y), self.size_px)

    def place(self, points: Array | Sequence[Point]) -> Array:
        """Where points of the photo are in the view."""
        return geometry.project(np.linalg.inv(self.to_photo), points)

    def view(self, photo: Picture) -> Picture:
        """What lies beyond the photo's edge is plain grey, so that it cannot pass for part of the pack."""
        view = geometry.cut(photo, self.to_photo, *self.size_px)
        columns, rows = np.meshgrid(*map(range, self.size_px))
        x, y = geometry.project(self.to_photo, np.dstack((columns, rows))).T
        beyond = (x < -1) | (y < -1) | (x > photo.shape[1]) | (y > photo.shape[0])
        view[beyond.reshape(rows.shape)] = BEYOND_PHOTO
        return view

    def mark(self, view: Picture, outline: Array | Sequence[Point], colour: Colour, thickness_px: int = 3) -> None:
        """Draws just outside the outline, so as to hide no print, with a white edge that shows on any ink."""
        points = self.place(outline)
        points += np.sign(points - points.mean(axis=0)) * thickness_px
        polygon = [np.rint(np.clip(points, -1e5, 1e5)).astype(np.int32)]
        cv2.polylines(view, polygon, True, (255, 255, 255), thickness_px + 1, cv2.LINE_AA)
        cv2.polylines(view, polygon, True, colour, thickness_px - 1, cv2.LINE_AA)
