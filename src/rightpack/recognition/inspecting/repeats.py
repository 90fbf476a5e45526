"""Finds the repeats of a line on foil and folds them into one.

Pockets, knurling, glare and rubber bands fall differently on each repeat, so their median shows the print alone.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks
from rightpack.recognition.inspecting.pattern import NEAR, Pattern

MAX_REPEATS = 7
MAX_VIEW_PIXELS = 600_000
MIN_TO_FOLD = 3


@dataclass(frozen=True, slots=True)
class Repeat:
    to_picture: Array  # from the pattern's patch
    likeness: float
    on_sheet: Array  # for each column of the patch


class SheetView:
    """A sheet at half the scale of a line's patch and in its direction, for searching that line."""

    def __init__(self, pattern: Pattern, picture: Picture, to_picture: Array, sheet: Array) -> None:
        self.sheet = geometry.project(np.linalg.inv(to_picture), sheet)
        self.origin = self.sheet.min(axis=0)
        width, height = np.ceil(np.ptp(self.sheet, axis=0) / 2).astype(int)
        rows, columns = pattern.core
        self._template = _half(pattern.ink[rows, columns.start : columns.stop - (columns.stop - columns.start) % 2])
        self._ink = None
        if (
            width * height < MAX_VIEW_PIXELS
            and width > self._template.shape[1] + 2
            and height > self._template.shape[0] + 2
        ):
            view = geometry.cut(picture, to_picture @ geometry.shift(*self.origin) @ geometry.zoom(2), width, height)
            self._ink = pattern.ink_of(view, half_size=True)

    def scores(self, half_turned: bool = False) -> Array:
        if self._ink is None:
            return np.zeros((3, 3), np.float32)
        return cv2.matchTemplate(
            self._ink, cv2.flip(self._template, -1) if half_turned else self._template, cv2.TM_CCOEFF_NORMED
        )

    def best_likeness(self, half_turned: bool = False) -> float:
        return float(self.scores(half_turned).max())


def find_repeats(
    pattern: Pattern, picture: Picture, to_picture: Array, sheet: Array, min_likeness: float
) -> list[Repeat]:
    """Best first. `to_picture` gives scale and direction; a repeat needs room for a character on each side."""
    view = SheetView(pattern, picture, to_picture, sheet)
    scores, sheet_in_patch, (left, top), (rows, columns) = view.scores(), view.sheet, view.origin, pattern.core
    peaks = (scores >= cv2.dilate(scores, np.ones((11, 21), np.uint8))) & (scores > min_likeness)
    peaks[[0, -1]] = peaks[:, [0, -1]] = False
    ys, xs = np.divmod(np.flatnonzero(peaks), peaks.shape[1])
    room = geometry.grown(pattern.box(NEAR * 0.8), 0, -3)
    repeats: list[Repeat] = []
    for at in np.argsort(-scores[ys, xs], kind="stable"):
        x, y = xs[at], ys[at]
        offset = np.array([
            left + 2 * (x + _vertex(scores[y, x - 1 : x + 2])) - columns.start,
            top + 2 * (y + _vertex(scores[y - 1 : y + 2, x])) - rows.start,
        ])  # fmt: skip
        if repeats and scores[y, x] < 0.7 * repeats[0].likeness:
            break
        if geometry.inside(sheet_in_patch, room + offset).all():
            on_sheet = pattern.columns_within(sheet_in_patch - offset, 3)
            repeats.append(Repeat(to_picture @ geometry.shift(*offset), float(scores[y, x]), on_sheet))
        if len(repeats) == MAX_REPEATS:
            break
    return repeats


def fold(pattern: Pattern, picture: Picture, repeats: Sequence[Repeat]) -> Picture:
    """The median of the repeats. Where none lies on the sheet, the pattern's own pixels stand, and prove nothing."""
    level = cv2.mean(pattern.patch[pattern.core])[:3]
    layers = [geometry.cut(picture, repeat.to_picture, pattern.width, pattern.height) for repeat in repeats]
    brightness = np.array([cv2.mean(layer[pattern.core])[:3] for layer in layers]) + 1
    usual = ranks.median_colour(brightness)
    for position, repeat in enumerate(repeats):
        layers[position] = cv2.convertScaleAbs(layers[position], alpha=usual.sum() / brightness[position].sum())
        layers[position][:, ~repeat.on_sheet] = 255
    for sweep in range(len(layers)):  # odd-even sort, a whole patch at a time
        for at in range(sweep % 2, len(layers) - 1, 2):
            layers[at], layers[at + 1] = cv2.min(layers[at], layers[at + 1]), cv2.max(layers[at], layers[at + 1])
    counts = np.sum([repeat.on_sheet for repeat in repeats], axis=0)
    folded = cv2.transform(pattern.patch, np.diag(usual / (np.array(level) + 1)))
    edges = [0, *(np.flatnonzero(counts[1:] != counts[:-1]) + 1).tolist(), pattern.width]
    for left, right in itertools.pairwise(edges):
        if count := counts[left]:
            lower, upper = (layers[rank][:, left:right] for rank in ((count - 1) // 2, count // 2))
            folded[:, left:right] = cv2.addWeighted(lower, 0.5, upper, 0.5, 0)
    return folded


def _half(plane: Array) -> Array:
    return cv2.resize(plane, (plane.shape[1] // 2, plane.shape[0] // 2), interpolation=cv2.INTER_AREA)


def _vertex(three: Array) -> float:
    curve = float(three[0] - 2 * three[1] + three[2])
    return float(three[0] - three[2]) / (2 * curve) if curve < 0 else 0.0
