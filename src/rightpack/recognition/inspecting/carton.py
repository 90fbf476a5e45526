"""Inspects a carton: all identifying print must be seen and be the same."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry
from rightpack.recognition import limits
from rightpack.recognition.inspecting import align, colour
from rightpack.recognition.inspecting.added_print import check_added_print
from rightpack.recognition.inspecting.compare import find_line
from rightpack.recognition.inspecting.inspection import Inspection
from rightpack.recognition.inspecting.lines import judge_identifying, judge_other, needs_reading
from rightpack.recognition.inspecting.sighting import Sighting
from rightpack.recognition.reading import terms
from rightpack.recognition.reading.reader import Reading


class CartonInspection(Inspection):
    def __init__(self, placement: align.Placement, picture: Picture) -> None:
        super().__init__(placement, picture)
        self._sighted: dict[Area, Sighting] = {}

    def _look(self) -> Iterator[Sighting]:
        # The name comes last, since the likeliest candidates share it.
        return map(self._sight, sorted(self._identifying, key=lambda area: area.role is AreaRole.NAME))

    @property
    def _identifying(self) -> list[Area]:
        return [area for area in self.face.lines if area.role.identifying]

    @property
    def _name(self) -> Sighting | None:
        names = (self._sight(area) for area in self.face.lines if AreaRole.NAME in self.face.roles_at(area))
        return max(names, key=lambda each: each.comparison.likeness, default=None)

    @cached_property
    def alignment(self) -> Array:
        """By the print, which a carton's edges are never quite in register with."""
        offsets = [
            geometry.project(each.comparison.to_picture, each.pattern.box()).mean(axis=0)
            - geometry.project(self.placement.to_picture, each.area.corners).mean(axis=0)
            for each in self.sightings
            if each.comparison.likeness > limits.CLOSE_LIKENESS
        ]
        return geometry.shift(*np.mean(offsets or [(0, 0)], axis=0)) @ self.placement.to_picture

    @cached_property
    def _views(self) -> align.Views:
        return align.views(self.face, self.picture, self.alignment)

    @cached_property
    def colour_findings(self) -> list[Finding]:
        inks = [
            colour.check_ink_colour(sighting)
            for sighting in self.sightings
            if sighting.area.role is not AreaRole.DETAIL and sighting.comparison.likeness > limits.CLOSE_LIKENESS
        ]
        return [
            colour.check_face_colours(self._views, self.face.features.own),
            *(each for each in inks if each.outcome is not Outcome.PASSED),
        ]

    def _sight(self, area: Area) -> Sighting:
        if area not in self._sighted:
            pattern = self.face.pattern(area)
            comparison = find_line(pattern, self.picture, self.placement.to_picture @ pattern.to_photo)
            self._sighted[area] = Sighting(area, pattern, comparison, self.picture)
        return self._sighted[area]

    def _checks(self) -> Iterator[Finding]:
        yield from (judge_identifying(self._sight(area)) for area in self._identifying)
        yield from self.colour_findings
        if added := check_added_print(self.face, self.picture, self.alignment, self._views):
            yield added
        others = [self._sight(area) for area in self.face.lines if area.role is AreaRole.OTHER]
        yield from filter(None, map(self._check_unread, others))
        doubtful = [sighting for sighting in others if needs_reading(sighting)]
        yield from filter(None, map(judge_other, doubtful[: limits.MAX_EXTRA_READINGS]))
        if len(doubtful) > limits.MAX_EXTRA_READINGS:
            yield Finding("print", Outcome.NOT_VISIBLE, "much of the small print looks different")

    def _check_unread(self, sighting: Sighting) -> Finding | None:
        """Reading shows neither print that is gone, nor a change in a script or lettering that the reader lacks."""
        name, area, seen = self._name, sighting.area, sighting.comparison
        if name is None or not sighting.in_picture or not self._is_on_front(area):
            return None
        legible = Reading.of(area).certainty > 0.9 and len(area.text) > 2
        if legible and seen.gain < limits.GONE_GAIN * name.comparison.gain and not sighting.obstacle:
            return sighting.finding(Outcome.NOT_VISIBLE, f'the print "{area.text}" is missing or covered')
        large = geometry.sides(area.corners)[1] > 0.5 * geometry.sides(name.area.corners)[1]
        alike = seen.likeness > limits.CLOSE_LIKENESS and seen.mismatch > limits.STROKE_STANDING_OUT * seen.roughness
        if (large or terms.numbers(area.text)) and not legible and alike and sighting.plainly_differs:
            return sighting.finding(Outcome.NOT_VISIBLE, "some print looks different from the enrolled one")
        return None

    def _is_on_front(self, area: Area) -> bool:
        """An outline that was not seen against a plain background may take in a side of the carton."""
        margin = 0 if self.face.survey.frame_px else -0.1 * min(geometry.sides(self.face.outline))
        front = geometry.grown(self.face.outline, margin, margin)
        return bool(geometry.inside(front, np.mean(area.corners, axis=0)[None])[0])
