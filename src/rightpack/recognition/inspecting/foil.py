"""Judges one motif of a blister from all its views on the sheet."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry
from rightpack.recognition import limits
from rightpack.recognition.inspecting import compare
from rightpack.recognition.inspecting.align import Placement
from rightpack.recognition.inspecting.lines import contradicts, judge_identifying
from rightpack.recognition.inspecting.motifs import Motif
from rightpack.recognition.inspecting.pattern import BESIDE, HEIGHT, Pattern
from rightpack.recognition.inspecting.repeats import MIN_TO_FOLD, Repeat, find_repeats, fold
from rightpack.recognition.inspecting.sighting import Sighting
from rightpack.recognition.reading import terms

MAX_SINGLE_VIEWS = 3
WELL_PLACED = 0.8  # a line that correlates less may lie on a bend
SURELY_THAT_LINE = 0.7  # a correlation that other print does not reach
CREASE_REACH = 18  # how far crumpling may move a line, in patch pixels


@dataclass(frozen=True, eq=False)
class MotifViews:
    """Where one motif is seen on the sheet."""

    motif: Motif
    placement: Placement
    picture: Picture
    sheet: Array

    @property
    def pattern(self) -> Pattern:
        return self.placement.face.pattern(self.motif.area)

    @property
    def is_folded(self) -> bool:
        """On the reference."""
        return self.motif.area in self.placement.face.folds

    @property
    def to_picture(self) -> Array:
        return np.asarray(self.placement.to_picture @ self.pattern.to_photo)

    @cached_property
    def repeats(self) -> list[Repeat]:
        return find_repeats(self.pattern, self.picture, self.to_picture, self.sheet, limits.FOUND_LIKENESS)

    @cached_property
    def folded(self) -> Sighting | None:
        if not self.is_folded or len(self.repeats) < MIN_TO_FOLD:
            return None
        pattern = self.pattern
        comparison = compare.settle(pattern, fold(pattern, self.picture, self.repeats), np.eye(3), rounds=2)
        return Sighting(self.motif.area, pattern, comparison, None, self.repeats[0].to_picture, repeats_beside=True)

    @cached_property
    def expected(self) -> list[Sighting]:
        """The motif where the placement puts its repeats, as far as it is there; best first."""
        centre = np.mean(self.motif.area.corners, axis=0)
        offsets = sorted((np.mean(each.corners, axis=0) - centre for each in self.motif.repeats), key=np.linalg.norm)
        poses = [self.placement.to_picture @ geometry.shift(*offset) @ self.pattern.to_photo for offset in offsets]
        found = [self._find_near(pose) for pose in poses[:MAX_SINGLE_VIEWS]]
        there = [each for each in found if each.likeness > 0.3 and self._is_on_sheet(each)]
        return [self._sighting(each) for each in sorted(there, key=lambda each: -each.likeness)]

    def _find_near(self, to_picture: Array) -> compare.Comparison:
        found = compare.find_line(self.pattern, self.picture, to_picture, CREASE_REACH)
        if found.likeness > WELL_PLACED or not self.placement.support or not self.motif.area.role.identifying:
            return found
        bent = compare.find_bent_line(self.pattern, self.picture, to_picture, 2 * CREASE_REACH)
        return max(found, bent, key=lambda each: each.likeness)

    def _is_on_sheet(self, found: compare.Comparison) -> bool:
        """A word may start at the sheet's very edge. A number may not: it could be the end of a longer one."""
        left = BESIDE + (HEIGHT if self.motif.area.text.strip()[:3].isalpha() else 0)
        line = geometry.rectangle(self.pattern.width - BESIDE - left, 8, left, self.pattern.height / 2 - 4)
        return bool(geometry.inside(geometry.grown(self.sheet, 4, 4), geometry.project(found.to_picture, line)).all())

    @cached_property
    def singles(self) -> list[Sighting]:
        """Best first."""
        found = [self._sighting(compare.settle(self.pattern, self.picture, each.to_picture)) for each in self.repeats]
        found += [] if self.is_folded else self.expected
        distinct: list[tuple[Sighting, Array]] = []
        for sighting in sorted(found, key=lambda each: -each.comparison.likeness):
            box = geometry.project(sighting.comparison.to_picture, self.pattern.box())
            if not any(geometry.shared_area(box, other) > 0.6 * geometry.area(box) for _, other in distinct):
                distinct.append((sighting, box))
        return [sighting for sighting, _ in distinct]

    def _sighting(self, comparison: compare.Comparison) -> Sighting:
        return Sighting(self.motif.area, self.pattern, comparison, self.picture, repeats_beside=self.is_folded)

    @property
    def best(self) -> Sighting | None:
        return self.folded or next(iter(self.singles), None)

    @cached_property
    def glimpse(self) -> Sighting | None:
        """A repeat too near the sheet's edge to prove anything, which still tells candidates apart."""
        margin = 0.8 * geometry.sides(geometry.project(self.to_picture, self.pattern.box()))[1]
        beyond = geometry.grown(self.sheet, margin, margin)
        repeats = find_repeats(self.pattern, self.picture, self.to_picture, beyond, 0.25)
        found = [compare.settle(self.pattern, self.picture, each.to_picture) for each in repeats[:1]]
        return self._sighting(found[0]) if found else None

    def judged(self) -> Iterator[tuple[Finding, bool]]:
        """A finding for each view, best view first, and whether a failure there outweighs a clear view elsewhere."""
        if self.folded:
            finding = judge_identifying(self.folded)
            yield finding, finding.outcome is Outcome.FAILED and (self._is_smooth or contradicts(self.folded))
        for sighting in self.singles[:MAX_SINGLE_VIEWS]:
            finding = judge_identifying(sighting)
            if finding.outcome is not Outcome.FAILED:
                yield finding, False
            elif is_that_line(sighting):
                yield finding, contradicts(sighting)

    def odd_repeat(self) -> Finding | None:
        """One repeat with another dose or a suffix, which a median would outvote: a second sheet may lie underneath."""
        for sighting in self._odd_views():
            if contradicts(sighting) and (finding := judge_identifying(sighting)).outcome is Outcome.FAILED:
                return finding
        return None

    @property
    def _is_smooth(self) -> bool:
        return self.folded is not None and self.folded.comparison.roughness < limits.SMOOTH_FOLD_ROUGHNESS

    def _odd_views(self) -> Iterator[Sighting]:
        if not self._is_smooth:
            for rank, each in enumerate(self.singles):
                doubtful = not each.is_plain and (rank < 2 or each.stands_out or each.is_crowded)
                if doubtful and each.comparison.likeness > limits.RESEMBLING_LIKENESS:
                    yield each
        elif self.motif.area.role is AreaRole.STRENGTH:
            for repeat in self.repeats:
                if repeat.likeness < self.repeats[0].likeness - 0.04:
                    each = self._sighting(compare.settle(self.pattern, self.picture, repeat.to_picture, rounds=2))
                    if each.comparison.mismatch > limits.ODD_REPEAT_MISMATCH and each.stands_out and not each.obstacle:
                        yield each


def judge_need(subject: str, group: list[MotifViews]) -> Finding:
    """One clear view is enough, unless another says otherwise."""
    doubts = []
    for finding, decisive in itertools.chain.from_iterable(views.judged() for views in group):
        if finding.outcome is Outcome.PASSED:
            return next(filter(None, (views.odd_repeat() for views in group)), finding)
        if finding.outcome is Outcome.FAILED and decisive:
            return finding
        doubts.append(finding)
    return (
        doubts[0] if doubts else Finding(subject, Outcome.NOT_VISIBLE, f"no whole repeat of the {subject} is in view")
    )


def is_that_line(sighting: Sighting) -> bool:
    """A search may land on other print that merely has the same rhythm."""
    return (
        sighting.comparison.likeness > SURELY_THAT_LINE
        or fuzz.ratio(terms.fold(sighting.reading.text), terms.fold(sighting.area.text)) > 55
    )
