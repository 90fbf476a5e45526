"""Which cells of a reference's face hold what. Each mask covers the whole of its view."""

import math
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Kind
from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.networks import CELL_PX, quick_differences
from rightpack.recognition.reference.face import Face
from rightpack.recognition.settings import LEGIBILITY, OUTLINE, READER
from rightpack.recognition.text import batch, terms
from rightpack.recognition.text.reader import Reading
from rightpack.recognition.threads import computed_once

IDENTIFYING = AreaRole.STRENGTH, AreaRole.NAME, AreaRole.DETAIL
LANE_GAP_HEIGHTS = 3
_FACES_KEPT = 64


class FaceParts:
    def __init__(self, face: Face) -> None:
        self.face = face
        self.shape = face.size_px[1] // CELL_PX, face.size_px[0] // CELL_PX
        self.rim_px = max(OUTLINE.rim_px, OUTLINE.rim_share * (face.size_px[0] * face.size_px[1]) ** 0.5)
        self.on_foil = face.survey.kind is Kind.BLISTER
        self.has_many_repeats = len(face.features.repeat_steps) > LEGIBILITY.many_repeats
        self.boxes = {area: face.in_view(area) for area in face.survey.areas}

    def of_lines(self, areas: Sequence[Area], along: float = 0, across: float = 0) -> Array:
        """The cells of those lines, with a margin that is given in heights of each."""
        boxes = [self.boxes[area] for area in areas]
        heights = [geometry.sides(box)[1] for box in boxes]
        grown = [geometry.grown(box, along * each, across * each) for box, each in zip(boxes, heights, strict=True)]
        return cells.within(grown, self.shape)

    @computed_once
    def own(self) -> Array:
        """The face without its rim, but for lines of print that stand there. All of it must be accounted for."""
        return self._within_rims(1)

    @computed_once
    def inner(self) -> Array:
        """Where neither a fold nor the table can show."""
        return self._without_table(self.clear_of_edge)

    @computed_once
    def clear_of_edge(self) -> Array:
        return self._within_rims(OUTLINE.near_rims)

    @computed_once
    def coloured(self) -> Array:
        """Where colours are measured."""
        return self._without_table(self._within_rims(OUTLINE.colour_rims))

    @computed_once
    def printed(self) -> Array:
        """Where the survey found lines, without the room that their boxes leave around the letters."""
        boxes = [box for area, box in self.boxes.items() if Reading.of(area).weight > 1]
        return cells.within([geometry.grown(box, *[-0.2 * min(geometry.sides(box))] * 2) for box in boxes], self.shape)

    @computed_once
    def inked(self) -> Array:
        """The cells at a stroke."""
        return cells.grown(np.abs(self.face.strokes[::2, ::2]) > 1.2, 1)

    @computed_once
    def identifying(self) -> Array:
        """Name, strength and details, with room for one more character at each end."""
        return self.of_lines(self.face.lines(*IDENTIFYING), 0.5, -0.15)

    @computed_once
    def vital(self) -> Array:
        """The letters of the identifying lines, other than batch print. Nothing excuses a difference in them."""
        return self.of_lines(
            [area for area in self.face.lines(*IDENTIFYING) if not batch.is_labelled(area.text)], 0, -0.2
        )

    @computed_once
    def number_lines(self) -> list[Area]:
        """The strength, and the identifying lines that hold a number."""
        lines = self.face.lines(*IDENTIFYING)
        return [area for area in lines if area.role is AreaRole.STRENGTH or terms.numbers(area.text)]

    @computed_once
    def unteachable(self) -> Array:
        """The identifying lines, and any other with a number. No learnt view makes a difference there pass."""
        numbered = [area for area in self.face.lines(AreaRole.OTHER) if terms.numbers(area.text)]
        return np.asarray(self.identifying | self.of_lines(numbered, 0.5, -0.15))

    @computed_once
    def number_boxes(self) -> list[tuple[Area, Array]]:
        """Those lines, each with a box around its numbers and their units."""
        return [(area, self._around_numbers(area, across=-0.15)) for area in self.number_lines]

    @computed_once
    def small_number_boxes(self) -> list[tuple[Area, Array]]:
        """The same for other small lines whose digits were read surely. A poor line counts only with a dose."""
        return [
            (area, self._around_numbers(area, across=0))
            for area in self.face.lines(AreaRole.OTHER)
            if terms.numbers(area.text)
            and len(area.text) > 3
            and geometry.sides(self.boxes[area])[1] < READER.small_line_px
            and not any(area.text[at].isdigit() for at in area.unsure)
            and (area not in self.poor_lines or terms.has_dose(area.text))
            and area not in self.face.batch_lines
        ]

    @computed_once
    def numbers(self) -> Array:
        return cells.within([box for _, box in self.number_boxes], self.shape)

    @computed_once
    def poor_lines(self) -> list[Area]:
        """Small lines that the reader cannot make out on the reference itself. Many repeats make up for a poor one."""
        if self.has_many_repeats:
            return []
        return [
            area
            for area in self.face.lines(AreaRole.OTHER)
            if len(area.text) > 3
            and not terms.pack_counts(area.text)
            and min(geometry.sides(area.corners)) < _protected_from_px(area)
        ]

    @computed_once
    def in_poor_lines(self) -> Array:
        return np.asarray(self.of_lines(self.poor_lines) & ~self.identifying)

    @computed_once
    def lanes(self) -> Array:
        """Print that runs along a strip, beside print that repeats across it: a side stripe, or a stamp.

        It has a pitch of its own, so it is out of step at every other repeat.
        """
        steps = self.face.features.repeat_steps[1:] @ np.array([1, 1j])
        if not len(steps) or np.abs(np.sin(np.angle(steps / steps[0]))).max() > 0.1:
            return np.zeros(self.shape, bool)
        along = [
            area for area, box in self.boxes.items() if abs(math.cos(geometry.heading(box) - np.angle(steps[0]))) > 0.9
        ]
        is_beside = 2 * np.count_nonzero(self.of_lines(along) & self.printed) < np.count_nonzero(self.printed)
        return self.of_lines(along if is_beside else [], LANE_GAP_HEIGHTS, 0.2)

    def illegible(self, wanted: Array) -> Array:
        """Of about the wanted cells, those whose print the reference itself shows too poorly to be required."""
        poor = quick_differences(self.face.view, self.face.view, wanted).illegible > LEGIBILITY.unprotected
        return np.asarray(cells.grown(poor, 1) & ~self.of_lines(self.face.lines(*IDENTIFYING), 0, -0.15))

    def _around_numbers(self, area: Area, across: float) -> Array:
        digits = [at for at, char in enumerate(area.text) if char.isdigit()] or [0, len(area.text)]
        width, height = geometry.sides(self.boxes[area])
        # Glyphs are not all of one width, so their places are rough.
        start, end = (np.array([digits[0] - 2, digits[-1] + 6]) * width / max(len(area.text), 1)).clip(0, width)
        part = geometry.grown(geometry.rectangle(end - start, height, start), 0.2 * height, across * height)
        return geometry.project(geometry.onto(self.boxes[area], width, height), part)

    def _within_rims(self, rims: float) -> Array:
        face, rim_px = self.face, rims * self.rim_px
        edges = geometry.project(face.from_photo, face.outline)
        inner = cells.within([geometry.grown(edges, -rim_px, -rim_px)], self.shape)
        return np.asarray((cells.rounded(inner) if self.on_foil else inner | self._print_on_face) & self._in_photo)

    @computed_once
    def _print_on_face(self) -> Array:
        edges = geometry.project(self.face.from_photo, self.face.outline)
        return np.asarray(self.printed & cells.within([geometry.grown(edges, -CELL_PX, -CELL_PX)], self.shape))

    @computed_once
    def _in_photo(self) -> Array:
        frame = geometry.project(self.face.from_photo, self.face.features.photo_frame)
        return cells.shrunk(cells.within([frame], self.shape), 1)

    def _without_table(self, inner: Array) -> Array:
        """A sheet that was not outlined on a plain background takes in some table, which has another colour."""
        if not self.on_foil or self.face.survey.frame_px or not self.printed.any():
            return inner
        hull = cv2.convexHull(cv2.findNonZero(self.printed.view(np.uint8)))
        among_print = cells.grown(geometry.filled([hull], self.shape), 2)
        colours = cv2.medianBlur(cv2.resize(self.face.view, self.shape[::-1], interpolation=cv2.INTER_AREA), 5)
        like_foil = np.abs(colours - np.median(colours[among_print], axis=0)).max(axis=2) < OUTLINE.foil_levels
        margins = cells.joined_to(cells.shrunk(like_foil, 2), among_print, 0)
        return np.asarray(inner & (among_print | margins))


parts_of = lru_cache(_FACES_KEPT)(FaceParts)


def _protected_from_px(area: Area) -> int:
    is_unsure = any(area.text[at].isalnum() for at in area.unsure)
    return LEGIBILITY.unsure_line_px if is_unsure else LEGIBILITY.sure_line_px
