"""Inspects a blister: one clear view of the name, the space beside it and the strength, and no repeat that differs."""

import dataclasses
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry
from rightpack.recognition import limits
from rightpack.recognition.inspecting import align, colour
from rightpack.recognition.inspecting.align import Placement
from rightpack.recognition.inspecting.foil import SURELY_THAT_LINE, MotifViews, is_that_line, judge_need
from rightpack.recognition.inspecting.inspection import Inspection
from rightpack.recognition.inspecting.lines import contradicts, judge_other, needs_reading
from rightpack.recognition.inspecting.repeats import MIN_TO_FOLD
from rightpack.recognition.inspecting.sighting import Sighting
from rightpack.recognition.reading import terms
from rightpack.recognition.surveying.roles import Name

MAX_KEY_MOTIFS = 4  # for each thing that must be seen


class BlisterInspection(Inspection):
    def __init__(self, placement: Placement, picture: Picture, sheet: Array) -> None:
        super().__init__(placement, picture)
        self.sheet = sheet
        self._views = [MotifViews(motif, placement, picture, sheet) for motif in self.face.motifs]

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

    @property
    def strength_places(self) -> Array:
        """The middle of each repeat of the strength that was found, in the picture: N x 2."""
        views = self._needs[0][1][:1]
        boxes = [geometry.project(repeat.to_picture, each.pattern.box()) for each in views for repeat in each.repeats]
        return np.array([box.mean(axis=0) for box in boxes]).reshape(-1, 2)

    @cached_property
    def _needs(self) -> list[tuple[str, list[MotifViews]]]:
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
        details: dict[str, list[MotifViews]] = {}
        for views in self._views:
            if views.motif.area.role is AreaRole.DETAIL:
                details.setdefault(terms.fold(views.motif.area.text), []).append(views)
        needs = [
            *(("strength", group) for group in doses),
            ("name", names),
            *(("detail", group) for group in details.values()),
        ]
        return [(subject, group[:MAX_KEY_MOTIFS]) for subject, group in needs]

    def _look(self) -> Iterator[Sighting | None]:
        return (_best_view(group) for _, group in self._needs)

    @property
    def _name(self) -> Sighting | None:
        return _best_view(dict(self._needs)["name"])

    @cached_property
    def colour_findings(self) -> list[Finding]:
        clear = [each for each in self.sightings if each.comparison.likeness > limits.FOUND_LIKENESS]
        checks = [
            finding
            for each in clear
            for finding in (colour.check_ink_colour(each), colour.check_foil_colour(each))
            if finding.outcome is Outcome.PASSED or each.picture is None or is_that_line(each)
        ]
        if not all(views.is_folded for _, group in self._needs for views in group):
            checks.append(colour.check_face_colours(self._overlap(), self.face.features.own, crumpled=True))
        return [each for each in checks if each.outcome is not Outcome.PASSED] or checks[:1]

    @property
    def _has_other_colour(self) -> bool:
        """Only where the lines are surely the right ones: for a mere ranking, it is not worth reading them."""
        return all(each.comparison.likeness > SURELY_THAT_LINE for each in self.sightings) and super()._has_other_colour

    def _overlap(self) -> align.Views:
        """The part of the reference that the sheet shows too, for its panels of colour."""
        pair = align.views(self.face, self.picture, self.placement.to_picture, 180)
        inner = geometry.grown(self.sheet, *(-0.03 * side for side in geometry.sides(self.sheet)))
        sheet = geometry.project(np.linalg.inv(self.placement.to_picture @ pair.to_photo), inner)
        return dataclasses.replace(pair, in_picture=pair.in_picture & geometry.filled([sheet], pair.known.shape))

    def _checks(self) -> Iterator[Finding]:
        given = set()
        for subject, group in self._needs:
            finding = judge_need(subject, group)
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
            area = views.motif.area
            if views in repeating and not views.repeats and self._shows_many_repeats():
                return [Finding("print", Outcome.NOT_VISIBLE, f'the print "{area.text}" is missing', area.corners)]
            sighting = views.best if views.is_folded else next(iter(views.expected), None)
            if not sighting or sighting.comparison.likeness < limits.RESEMBLING_LIKENESS or not needs_reading(sighting):
                continue
            if (views.folded or contradicts(sighting)) and (finding := judge_other(sighting)):
                return [finding]
        return []

    def _shows_many_repeats(self) -> bool:
        return all(any(len(views.repeats) > MIN_TO_FOLD for views in group) for _, group in self._needs)


def _best_view(group: list[MotifViews]) -> Sighting | None:
    seen = list(filter(None, (views.best for views in group))) or filter(None, (views.glimpse for views in group[:1]))
    return max(seen, key=lambda each: each.comparison.likeness, default=None)
