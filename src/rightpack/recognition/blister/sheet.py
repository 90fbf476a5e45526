"""A reference's sheet, straightened at the low resolution at which tablets are counted."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.blister.planes import levels_of
from rightpack.recognition.reference.face import Face

AREA_OF_TEN_PX = 36_000  # about 3 pixels to the millimetre. Sheets of more tablets are larger
SHEETS_IN_MEMORY = 32


@dataclass(frozen=True, slots=True, eq=False)
class FlatSheet:
    """The sheet fills `view`. Every length in this package is in the view's pixels."""

    view: Picture
    to_photo: Array
    repeat_steps: Array  # N x 2 moves that bring the print onto itself, shortest first
    has_round_corners: bool
    scores: tuple[Array, Array]  # for each column and each row, the depth of a dark line that runs all along it

    @property
    def size_px(self) -> tuple[int, int]:
        return geometry.sides_px(self.view)

    @property
    def score_depths(self) -> Array:
        """Of the deepest score in any column, and in any row."""
        return np.array([each[6:-6].max() for each in self.scores])


@lru_cache(SHEETS_IN_MEMORY)
def flat_sheet(face: Face) -> FlatSheet:
    sides = geometry.sides(geometry.project(face.from_photo, face.outline))
    area_px = AREA_OF_TEN_PX * float(np.clip((face.reference.units_per_pack or 10) / 10, 0.4, 2)) ** 0.6
    width, height = (max(24, round(side * math.sqrt(area_px / math.prod(sides)))) for side in sides)
    to_photo = geometry.onto(face.outline, width, height)
    to_view = face.from_photo @ to_photo
    wider = geometry.softly_cut(face.view, to_view @ geometry.shift(-2, -2), width + 4, height + 4)
    steps = face.features.repeat_steps * np.divide((width, height), sides)
    view = np.ascontiguousarray(wider[2:-2, 2:-2])
    return FlatSheet(view, to_photo, steps, _has_round_corners(wider), _scores(view))


def _has_round_corners(wider: Picture) -> bool:
    """Whether the table shows in every corner of the sheet's rectangle, which has a margin of 2 pixels here."""
    corners = np.array([wider[::y, ::x][:10, :10] for x in (1, -1) for y in (1, -1)], np.float32)
    table, tip, foil = corners[:, 0, 0], corners[:, 3, 3], corners[:, 9, 9]
    return bool((np.abs(tip - table).max(axis=1) < 0.4 * np.abs(tip - foil).max(axis=1)).all())


def _scores(view: Picture) -> tuple[Array, Array]:
    levels = levels_of(geometry.grey(view))

    def down_columns(plane: Array) -> Array:
        depths = cv2.morphologyEx(plane, cv2.MORPH_BLACKHAT, np.ones((1, 5), np.uint8))
        return np.asarray(np.sort(depths, axis=0)[len(plane) // 4])  # print never runs so far

    return down_columns(levels), down_columns(np.ascontiguousarray(levels.T))
