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
from rightpack.recognition.inspecting.compare import Pattern
from rightpack.recognition.inspecting.lines import contradicts, judge_identifying
from rightpack.recognition.inspecting.motifs import Motif
from rightpack.recognition.inspecting.repeats import MIN_TO_FOLD, Repeat, find_repeats, fold
from rightpack.recognition.inspecting.sighting import Sighting
from rightpack.recognition.reading import terms

MAX_SINGLE_VIEWS = 3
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
    def expected(self) -> Sighting | None:
        """Where the placement puts the motif, if it is there."""
        found = compare.find_line(self.pattern, self.picture, self.to_picture, CREASE_REACH)
        on_sheet = geometry.inside(
            geometry.grown(self.sheet, 4, 4), geometry.project(found.to_picture, self.pattern.box())
        ).all()
        return self._sighting(found) if on_sheet and found.likeness > 0.3 else None

    @cached_property
    def singles(self) -> list[Sighting]:
        """Best first."""
        pattern = self.pattern
        found = [compare.settle(pattern, self.picture, repeat.to_picture) for repeat in self.repeats]
        if not self.is_folded and (expected := self.expected):
            box = geometry.project(expected.comparison.to_picture, pattern.box())
            if not any(
                geometry.shared_area(box, geometry.project(each.to_picture, pattern.box())) > 0.7 * geometry.area(box)
                for each in found
            ):
                found.append(expected.comparison)
        found.sort(key=lambda each: -each.likeness)
        return list(map(self._sighting, found))

    def _sighting(self, comparison: compare.Comparison) -> Sighting:
        return Sighting(self.motif.area, self.pattern, comparison, self.picture, repeats_beside=self.is_folded)

    @property
    def best(self) -> Sighting | None:
        return self.folded or next(iter(self.singles), None)

    def judged(self) -> Iterator[tuple[Finding, bool]]:
        """A finding for each view, best view first, and whether a failure there outweighs a clear view elsewhere."""
        if self.folded:
            finding = judge_identifying(self.folded)
            yield finding, finding.outcome is Outcome.FAILED and (self._is_smooth or contradicts(self.folded))
        for sighting in self.singles[:MAX_SINGLE_VIEWS]:
            finding = judge_identifying(sighting)
            if finding.outcome is not Outcome.FAILED:
                yield finding, False
            elif _is_that_line(sighting):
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


def _is_that_line(sighting: Sighting) -> bool:
    """A search may land on other print that merely has the same rhythm."""
    return (
        sighting.comparison.likeness > 0.7
        or fuzz.ratio(terms.fold(sighting.reading.text), terms.fold(sighting.area.text)) > 55
    )
