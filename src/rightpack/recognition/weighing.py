"""Tries the candidate references on the views of one face, until one is proven."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rightpack.domain.catalogue import Calibration, Kind, Reference
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry
from rightpack.recognition.compare.comparison import Comparison, Depth
from rightpack.recognition.compare.evidence import Evidence, Obstacle
from rightpack.recognition.compare.parts import IDENTIFYING, parts_of
from rightpack.recognition.compare.places import side_turned_away
from rightpack.recognition.compare.reference_views import facts_lacking, show_one_face
from rightpack.recognition.match.fit import Fit
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.pack_view import PackView
from rightpack.recognition.reference.face import Face
from rightpack.recognition.settings import CANDIDATES, MARGINS
from rightpack.recognition.text import terms
from rightpack.recognition.verdict.adding_up import add_up
from rightpack.recognition.verdict.decide import ShownFace, is_same_pack
from rightpack.recognition.verdict.findings import findings_of, tells_apart
from rightpack.recognition.verdict.sizes import check_size


@dataclass(frozen=True, slots=True, eq=False)
class Trial:
    """One reference against all views of a face."""

    face: Face
    compared: Sequence[tuple[PackView, Comparison]]
    findings: tuple[Finding, ...]
    unsettled_share: float  # of the face

    @property
    def passed(self) -> bool:
        return all(each.outcome is Outcome.PASSED for each in self.findings)

    @property
    def differs(self) -> bool:
        return any(each.outcome is Outcome.FAILED for each in self.findings)

    @property
    def is_only_covered(self) -> bool:
        """Something lies on the name or numbers in every view, so no other candidate could be proven either."""
        return not self.differs and all(each.hides_what_it_is for _, each in self.compared) and bool(self.compared)


@dataclass(frozen=True, slots=True)
class Weighing:
    shelf: Shelf
    calibration: Calibration | None
    learnt: bool = True  # whether learnt views have a vote

    def by_face(self, views: Sequence[PackView]) -> list[list[PackView]]:
        """The views that resemble a reference, grouped by the face that they show. Each group's best view is first."""
        groups: list[list[PackView]] = []
        for view in sorted((each for each in views if each.sighted.fits), key=lambda each: -each.sighted.fits[0].score):
            group = next((each for each in groups if _shows(view, each[0].sighted.fits[0].face)), None)
            if group is None:
                groups.append([view])
            else:
                group.append(view)
        return groups

    def best_trial(self, views: Sequence[PackView], prefer: Reference | None = None) -> Trial | None:
        """A proven reference, or else the one that differs least. None if only retired products fit.

        Of references that fit alike, those of the same pack as `prefer` are tried first.
        """
        trials: dict[Face, Trial | None] = {}
        for fits in self._candidates(views):
            if prefer:
                fits.sort(key=lambda each: not is_same_pack(each.face.reference, prefer))
            for face in (each.face for each in fits if each.face not in trials):
                trials[face] = trial = None if _differs_at_a_glance(face, views) else self.trial(face, views)
                if trial and (trial.passed or trial.is_only_covered):
                    return trial
        if possible := [each for each in trials.values() if each]:
            return min(possible, key=lambda each: (each.differs, each.unsettled_share))
        return self._ruled_out(fits[0].face, views) or self.trial(fits[0].face, views) if trials else None

    def _ruled_out(self, face: Face, views: Sequence[PackView]) -> Trial | None:
        """By one square of the name or numbers. The rest of the face could not change the verdict."""
        for view, fit in _fits_of(face, views):
            if (comparison := view.ruled_out(fit, self.shelf, self.learnt)) and comparison.evidence.differences:
                return Trial(face, [(view, comparison)], comparison.evidence.differences, 1.0)
        return None

    def trial(self, face: Face, views: Sequence[PackView], depth: Depth = Depth.USUAL) -> Trial:
        parts, compared = parts_of(face), []
        counted: list[Evidence] = []
        findings: list[Finding] = []
        total = None
        for view in sorted(views, key=lambda each: each.position):
            if (fit := view.fit_of(face)) is None:
                findings.append(Finding("print", Outcome.NOT_VISIBLE, "another view could not be laid on this one"))
                continue
            comparison = view.compared_with(fit, self.shelf, total.unsettled if total else None, self.learnt, depth)
            compared.append((view, comparison))
            findings += self._size(view, fit)
            if view.counts or not counted:
                counted.append(comparison.evidence)
                total = add_up(counted)
            else:
                findings += comparison.evidence.differences
        if total is None:
            return Trial(face, compared, tuple(findings), 1.0)
        findings = [
            *findings_of(parts, counted, total, side_turned_away(compared[-1][1].fit)),
            *dict.fromkeys(findings),
        ]
        unsettled = np.count_nonzero(total.print_margins[parts.own & (total.obstacles == Obstacle.NONE)] >= 0)
        return Trial(face, compared, tuple(findings), int(unsettled) / max(1, int(parts.own.sum())))

    def shown_face(self, trial: Trial, views: Sequence[PackView], all_rivals: bool) -> ShownFace:
        rivals = self._rivals(trial, views) if trial.passed or (all_rivals and not trial.differs) else iter(())
        found = tuple(rivals) if all_rivals else tuple(filter(None, [next(rivals, None)]))
        return ShownFace(
            replace(trial.face.reference, kind=trial.face.survey.kind, lacks=facts_lacking(trial.face, self.shelf)),
            trial.findings,
            found,
        )

    def _candidates(self, views: Sequence[PackView]) -> Iterator[list[Fit]]:
        """Those that are worth comparing, best first; and then the same with those that the search put off."""
        lead = views[0]
        fits = [*lead.sighted.fits, *filter(None, (lead.fit_of(each.sighted.fits[0].face) for each in views[1:]))]
        for more in (tuple, lead.more_fits):
            fits = sorted({*fits, *more()}, key=lambda each: (-each.score, each.face.reference.id))
            active = [each for each in fits if each.face.reference.active]
            sized = [each for each in active if not _has_failed(self._size(lead, each))] or active
            yield [
                each
                for each in sized[: CANDIDATES.most_compared]
                if each.score >= sized[0].score - CANDIDATES.close_score
                or each.name_likeness > CANDIDATES.namesake_likeness
                or each.face.reference.product_id == sized[0].face.reference.product_id
            ]

    def _size(self, view: PackView, fit: Fit) -> list[Finding]:
        own_edge = view.sighted.region if fit.face.survey.kind is Kind.CARTON else None
        outline = own_edge.corners if own_edge else fit.face_outline
        return check_size(fit.face.survey, geometry.sides_px(view.picture), outline, self.calibration)

    def _rivals(self, proven: Trial, views: Sequence[PackView]) -> Iterator[Reference]:
        """Other products, retired ones too, or other pack sizes of this one, that nothing in the pictures rules out."""
        face, (lead, comparison), shelf = proven.face, proven.compared[0], self.shelf
        printed_numbers = {number for area in face.survey.areas for number in terms.numbers(area.text)}
        excused = any(each.evidence.excused for _, each in proven.compared)
        close = [each for each, standing in lead.sighted.shortlist if standing > CANDIDATES.rival_standing]
        tried = [each.face.reference.id for each in lead.sighted.fits]
        for reference_id in dict.fromkeys([*shelf.index.namesakes(face.reference.id), *close, *tried]):
            other = shelf.references[reference_id]
            if other.product_id == face.reference.product_id and (
                is_same_pack(other, face.reference) or not other.active
            ):
                continue
            # A number that the rival has and the proven face lacks rules it out, unless it may lie under a sticker.
            if not excused and not set(shelf.index.entries[reference_id].numbers.split()) <= printed_numbers:
                continue
            rival = lead.fit_of(shelf.face(reference_id))
            if (
                rival
                and rival.likeness > comparison.fit.likeness - CANDIDATES.rival_likeness_gap
                and all(_worst_margin(*each, excused) < MARGINS.unoutvoted for each in _fits_of(rival.face, views))
                and not any(
                    map(tells_apart, self.trial(rival.face, views, Depth.USUAL if excused else Depth.BRIEF).findings)
                )
            ):
                yield other


def _fits_of(face: Face, views: Sequence[PackView]) -> Iterator[tuple[PackView, Fit]]:
    return ((each, fit) for each in views if (fit := each.fit_of(face)))


def _differs_at_a_glance(face: Face, views: Sequence[PackView]) -> bool:
    return any(glance.margin >= MARGINS.plain for view, fit in _fits_of(face, views) for glance in view.glances(fit))


def _worst_margin(view: PackView, fit: Fit, excused: bool) -> float:
    """At a glance. What stands beside the name tells nothing if it may be an excused sticker."""
    return view.glance(fit, fit.worst_place(*IDENTIFYING)[1]).margin if excused else view.margin_with_suffix(fit)


def _shows(view: PackView, face: Face) -> bool:
    """Whether the view shows that face or a look-alike of it, and not another face of the same pack."""
    own = view.sighted.fits[0].face
    if own.reference.product_id == face.reference.product_id:
        return show_one_face(face, own)
    fit = view.fit_of(face)
    return fit is not None and fit.likeness > view.sighted.fits[0].likeness - CANDIDATES.rival_likeness_gap


def _has_failed(findings: Sequence[Finding]) -> bool:
    return any(each.outcome is Outcome.FAILED for each in findings)
