"""Inspects a blister: one clear view of the name, the space beside it and the strength, and no repeat that differs."""

import dataclasses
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
from rightpack.recognition import align, colour, compare, limits, terms
from rightpack.recognition.align import Placement
from rightpack.recognition.compare import Pattern
from rightpack.recognition.inspection import Inspection
from rightpack.recognition.lines import contradicts, judge_identifying, judge_other, needs_reading
from rightpack.recognition.motifs import Motif
from rightpack.recognition.repeats import MIN_TO_FOLD, Repeat, find_repeats, fold
from rightpack.recognition.roles import Name
from rightpack.recognition.sighting import Sighting

MAX_KEY_MOTIFS = 4  # for each thing that must be seen
MAX_SINGLE_VIEWS = 3
CREASE_REACH = 18  # how far crumpling may move a line, in patch pixels


@dataclass(frozen=True, eq=False)
class _Views:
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
            smooth = self.folded.comparison.roughness < limits.SMOOTH_FOLD_ROUGHNESS
            yield finding, finding.outcome is Outcome.FAILED and (smooth or contradicts(self.folded))
        for sighting in self.singles[:MAX_SINGLE_VIEWS]:
            finding = judge_identifying(sighting)
            if finding.outcome is not Outcome.FAILED:
                yield finding, False
            elif _is_that_line(sighting):
                yield finding, contradicts(sighting)

    def odd_repeat(self) -> Finding | None:
        """One repeat with another dose or a suffix, which a median would outvote: a second sheet may lie underneath."""
        smooth = self.folded is not None and self.folded.comparison.roughness < limits.SMOOTH_FOLD_ROUGHNESS
        if smooth and self.motif.area.role is AreaRole.NAME:
            return None
        if smooth:
            poorer = [each for each in self.repeats if each.likeness < self.repeats[0].likeness - 0.04]
            views = [
                self._sighting(compare.settle(self.pattern, self.picture, each.to_picture, rounds=2)) for each in poorer
            ]
        else:
            views = self.singles
        for sighting in views:
            seen = sighting.comparison
            if smooth:
                odd = seen.mismatch > limits.ODD_REPEAT_MISMATCH and sighting.stands_out and not sighting.obstacle
            else:
                odd = seen.likeness > 0.55 and (
                    sighting.is_crowded
                    or (not sighting.looks_the_same and (sighting.stands_out or sighting in views[:2]))
                )
            if odd and contradicts(sighting) and (finding := judge_identifying(sighting)).outcome is Outcome.FAILED:
                return finding
        return None


def _judge_need(subject: str, group: list[_Views]) -> Finding:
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


class BlisterInspection(Inspection):
    def __init__(self, placement: Placement, picture: Picture, sheet: Array) -> None:
        super().__init__(placement, picture)
        self.sheet = sheet
        self._views = [_Views(motif, placement, picture, sheet) for motif in self.face.motifs]

    @property
    def outline(self) -> Array:
        return self.sheet

    @property
    def alignment(self) -> Array:
        """By the best repeat of the strength, which the placement may have put off the sheet."""
        views = self._needs[0][1]
        if not views or not views[0].repeats or not views[0].is_folded:
            return self.placement.to_picture
        return np.asarray(views[0].repeats[0].to_picture @ np.linalg.inv(views[0].pattern.to_photo))

    @cached_property
    def _needs(self) -> list[tuple[str, list[_Views]]]:
        """Each thing that must be seen, with the motifs that would show it."""
        names, strengths = (
            [views for views in self._views if role in self.face.roles_at(views.motif.area)]
            for role in (AreaRole.NAME, AreaRole.STRENGTH)
        )
        by_dose = [
            [views for views in strengths if any(map(dose.equals, terms.quantities(views.motif.area.text)))]
            for dose in Name.parse(self.face.reference.product_name).doses
        ]
        doses = by_dose if by_dose and all(by_dose) else [[views] for views in strengths]
        details = [[views] for views in self._views if views.motif.area.role is AreaRole.DETAIL]
        needs = [*(("strength", group) for group in doses), ("name", names), *(("detail", group) for group in details)]
        return [(subject, group[:MAX_KEY_MOTIFS]) for subject, group in needs]

    def _look(self) -> Iterator[Sighting | None]:
        for _, group in self._needs:
            yield max(
                filter(None, (views.best for views in group)), key=lambda each: each.comparison.likeness, default=None
            )

    @cached_property
    def colour_findings(self) -> list[Finding]:
        clear = [each for each in self.sightings if each.comparison.likeness > limits.FOUND_LIKENESS]
        checks = [check(each) for each in clear for check in (colour.check_ink_colour, colour.check_foil_colour)]
        if not all(views.is_folded for _, group in self._needs for views in group):
            checks.append(colour.check_face_colours(self._overlap(), self.face.features.own))
        return [each for each in checks if each.outcome is not Outcome.PASSED] or checks[:1]

    def _overlap(self) -> align.Views:
        """The part of the reference that the sheet shows too, for its panels of colour."""
        pair = align.views(self.face, self.picture, self.placement.to_picture, 180)
        sheet = geometry.project(np.linalg.inv(self.placement.to_picture @ pair.to_photo), self.sheet)
        return dataclasses.replace(pair, in_picture=pair.in_picture & geometry.filled([sheet], pair.known.shape))

    def _checks(self) -> Iterator[Finding]:
        given = set()
        for subject, group in self._needs:
            finding = _judge_need(subject, group)
            if finding not in given:
                given.add(finding)
                yield finding
        yield from self.colour_findings or [Finding("colour", Outcome.NOT_VISIBLE, "the colours cannot be checked")]
        yield from self._check_other_print()

    def _check_other_print(self) -> list[Finding]:
        """Dense small print is too crumpled to compare; what states a dose or stands out is not."""
        used = [views for _, group in self._needs for views in group]
        # Pieces of the name, where the sheet's edge cut it, are no other print.
        key_text = terms.fold(" ".join(views.motif.area.text for views in used))
        others = [
            views
            for views in self._views
            if views not in used and terms.fold(views.motif.area.text).strip() not in key_text
        ]
        dosed = [views for views in others if terms.has_dose(views.motif.area.text)]
        repeating = [views for views in others if views.is_folded and views.motif.count >= MIN_TO_FOLD]
        endless = all(views.is_folded for views in used)
        for views in dict.fromkeys([*dosed[:6], *(repeating if endless else others)[:2]]):
            if (
                views.motif.count >= MIN_TO_FOLD
                and views.is_folded
                and not views.repeats
                and self._shows_many_repeats()
            ):
                return [
                    Finding(
                        "print",
                        Outcome.NOT_VISIBLE,
                        f'the print "{views.motif.area.text}" is missing',
                        views.motif.area.corners,
                    )
                ]
            sighting = views.best if views.is_folded else views.expected
            if not sighting or sighting.comparison.likeness < 0.55 or not needs_reading(sighting):
                continue
            if (views.folded or contradicts(sighting)) and (finding := judge_other(sighting)):
                return [finding]
        return []

    def _shows_many_repeats(self) -> bool:
        return all(any(len(views.repeats) > MIN_TO_FOLD for views in group) for _, group in self._needs)
