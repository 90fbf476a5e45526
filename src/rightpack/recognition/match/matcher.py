"""Finds the references that one pack resembles: by its layout, by keypoints, or by the name that it shows."""

import itertools
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from rapidfuzz import fuzz, process

from rightpack.domain.catalogue import AreaRole, Kind
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.describe.keypoints import Keypoints, keypoints_in
from rightpack.recognition.describe.layout import layout_of
from rightpack.recognition.describe.tint import tints_apart
from rightpack.recognition.locate.cutouts import Cutout
from rightpack.recognition.match.align.placement import Placement, place, place_corners, place_line
from rightpack.recognition.match.align.sheets import place_sheet, region_at, sheet_outline
from rightpack.recognition.match.fit import WITHIN_VIEW_PX, Fit, fit_like, fit_of
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.match.sighted import Sighted
from rightpack.recognition.reference.features import name_key
from rightpack.recognition.settings import CANDIDATES
from rightpack.recognition.stopwatch import Stopwatch
from rightpack.recognition.text import reader, terms
from rightpack.recognition.text.lines import Line
from rightpack.recognition.threads import on_all_cores

_Job = TypeVar("_Job")
_Ranked = tuple[list[Fit], Callable[[], list[Fit]]]
Regions = Callable[[], Sequence[Cutout]]
"""Gives the shapes in a picture that have an edge all round. A spare core may still be finding them."""

SHORTLIST = 8
MAX_CONTENDERS = 4
MAX_NAMESAKES = 24
# Layouts that agree less are different artworks; those within CLOSE_LAYOUT of the best may be its other strengths.
LAYOUT_SCORE, CLOSE_LAYOUT = 0.55, 0.2
# Of those, the ones in the pack's own colours are tried first. Any that then lag by this much are put off.
TINT_WEIGHT, UNLIKELY_GAP = 0.5, 0.06
CLEAR_LAYOUT_SCORE = 0.8  # from here on a layout is a carton's, and blisters are not looked up
LAYOUT_LIKENESS = 0.68  # a pack found by its layout is searched for again by keypoints unless it is this alike
ROUGH_LAYOUT_SCORE, ROUGH_LAYOUT_LIKENESS = 0.36, 0.72  # the same, from the finder's outline
OTHER_ARTWORK_LIKENESS = 0.35
SAME_ARTWORK_VOTES = 0.07  # of a reference's keypoints, as a share of those for itself, that go to another photo of it
PLAIN_MISFIT = 0.16  # other candidates are put off until this one has failed
# A name that correlates this well is that medicine's or its look-alike's. With many keypoints, less will do.
NAMESAKE_LIKENESS, SUPPORTED_LIKENESS, SUPPORTING_INLIERS = 0.68, 0.45, 16
SAME_NAME_LIKENESS = 0.93  # it need not be read
NAMESAKE_SPELLING = 78  # a percentage of letters


class _LayoutMatch(NamedTuple):
    score: float
    reference_id: int
    corners: Array  # of the pack, in the order that matches
    promise: float  # the score, less what the colour of its print says against it


class Matcher:
    def __init__(self, picture: Picture, shelf: Shelf, stopwatch: Stopwatch) -> None:
        self._picture = picture
        self._shelf = shelf
        self._stopwatch = stopwatch
        self._votes: dict[Keypoints, list[tuple[int, float]]] = {}

    def by_layout(self, cutout: Cutout) -> Sighted | None:
        """For a pack whose own corners are known."""
        with self._stopwatch.stage("shortlist"):
            matches = self._layout_matches(cutout.corners, Kind.CARTON)
            if not matches or matches[0].score < CLEAR_LAYOUT_SCORE:
                sheets = self._layout_matches(cutout.corners, Kind.BLISTER)
                matches = max(matches, sheets, key=lambda each: each[0].score if each else 0)
        if not (ranked := self._laid_by_layout(matches, LAYOUT_SCORE, LAYOUT_LIKENESS)):
            return None
        # Layouts of one maker are all close, so their standing falls off steeply.
        shortlist = [(each.reference_id, max(0.0, each.score / matches[0].score) ** 6) for each in matches]
        return Sighted(cutout.corners, ranked[0], shortlist, cutout, more_fits=ranked[1])

    def by_rough_layout(self, item: Cutout, regions: Regions) -> Sighted | None:
        """For a carton that only the finder has outlined. It spares most of them the search by keypoints."""
        with self._stopwatch.stage("shortlist"):
            matches = self._layout_matches(item.corners, Kind.CARTON, rough=True)
        if not (ranked := self._laid_by_layout(matches, ROUGH_LAYOUT_SCORE, ROUGH_LAYOUT_LIKENESS)):
            return None
        # So rough a layout may miss another product of the same artwork. The reference's own keypoints do not.
        features = ranked[0][0].face.features
        near = self.shortlist(features.keypoints.select(features.indexed).select(np.s_[::2]))
        return _sighted(ranked, [(each, min(1, standing / SAME_ARTWORK_VOTES)) for each, standing in near], regions)

    def by_keypoints(self, seen: Keypoints, regions: Regions) -> tuple[Sighted | None, Placement | None]:
        """The pack that most keypoints agree on, if it resembles a reference; and that placement, if any."""
        shortlist = self.shortlist(seen)

        def placed(reference_id: int) -> Placement | None:
            face = self._shelf.face(reference_id)
            return place(face, seen, repeats=4 if face.survey.kind is Kind.BLISTER else 2)

        with self._stopwatch.stage("align"):
            found = on_all_cores(placed, [each for each, standing in shortlist if standing > 0.35])
            if not (placements := sorted(filter(None, found), key=lambda each: -each.support)):
                return None, None
            ranked = _ranked(self._with_namesakes(self._contenders(placements, found[0], regions)))
            return _sighted(ranked, shortlist, regions) if _resembles(ranked[0][0]) else None, placements[0]

    def by_name(self, region: Cutout, lines: Sequence[Line], seen: Keypoints) -> Sighted:
        """The last resort: crumpled foil and new artwork may share nothing with their reference but the name."""
        with self._stopwatch.stage("align"):
            placements = list(self._place_by_name(lines))
            if sheets := {each.face: None for each in placements if each.face.survey.kind is Kind.BLISTER}:
                # One line places a creased sheet poorly, and its fine print may need a closer look for keypoints.
                closer = keypoints_in(self._picture, region.corners, WITHIN_VIEW_PX)
                placements += filter(None, (place(face, closer, repeats=4) for face in sheets))
                placements += (place_sheet(face, self._picture, geometry.clockwise(region.corners)) for face in sheets)
            tried = _best_first(lambda each: self._fit(each, lambda: [region]), placements)
            resembling = [each for each in tried if each.likeness > SUPPORTED_LIKENESS / 2 or _resembles(each)]
        return Sighted(region.corners, resembling, self.shortlist(seen), region if region.is_rectangle else None)

    def shortlist(self, seen: Keypoints) -> list[tuple[int, float]]:
        with self._stopwatch.stage("shortlist"):
            votes = self._votes[seen] = self._votes.get(seen) or self._shelf.index.by_keypoints(seen.codes, SHORTLIST)
            return [(reference_id, count / votes[0][1]) for reference_id, count in votes]

    def _laid_by_layout(
        self, matches: Sequence[_LayoutMatch], least_score: float, least_likeness: float
    ) -> _Ranked | None:
        if not matches or matches[0].score < least_score:
            return None
        close = [each for each in matches if each.score > matches[0].score - CLOSE_LAYOUT]
        close.sort(key=lambda each: -each.promise)
        likely = sum(each.promise > close[0].promise - UNLIKELY_GAP for each in close)
        with self._stopwatch.stage("align"):
            tried, more = _ranked(self._with_namesakes(self._fits_by_layout(close, likely)), likely)
            return (tried, more) if tried[0].likeness >= least_likeness and _resembles(tried[0]) else None

    def _layout_matches(self, corners: Array, kind: Kind, rough: bool = False) -> list[_LayoutMatch]:
        """Best first."""
        (width, height), index = geometry.sides(corners), self._shelf.index
        matches = []
        for pose in [corners, np.roll(corners, -1, axis=0)][: 1 + (width < (1.2 if rough else 1.06) * height)]:
            layout = layout_of(self._picture, pose, kind)
            for each, turned, score in index.by_layout(layout.cells, kind, width / height, SHORTLIST, rough):
                promise = score - TINT_WEIGHT * tints_apart(layout.tint, index.entries[each].tint)
                matches.append(_LayoutMatch(score, each, pose[[2, 3, 0, 1]] if turned else pose, promise))
        return sorted(matches, key=lambda each: -each.score)[:SHORTLIST]

    def _place_by_name(self, lines: Sequence[Line]) -> Iterator[Placement]:
        keys = self._shelf.index.name_keys()
        matches = [
            (match[1], line.part(word.start(), len(line.reading.text)), match[0])
            for line in lines
            for word in itertools.islice(re.finditer(r"[^\W\d_]{4,}", line.reading.text), 3)
            if (match := process.extractOne(terms.fold(word[0]), keys, scorer=fuzz.ratio, score_cutoff=86))
        ]
        matches.sort(key=lambda match: -match[0])
        pairs = [(line, each) for _, line, key in matches for each in self._shelf.index.named(key)]
        for line, reference_id in pairs[:SHORTLIST]:
            face = self._shelf.face(reference_id)
            names = face.lines(AreaRole.NAME)
            area = max(names, key=lambda each: fuzz.ratio(terms.fold(each.text), terms.fold(line.text)))
            name = line.part(0, min(len(area.text), len(line.reading.text)))
            yield place_line(face, area, name.corners, same_length=fuzz.ratio(area.text, name.text) > 85)

    def _contenders(
        self, placements: Sequence[Placement], favourite: Placement | None, regions: Regions
    ) -> Iterator[Fit]:
        """The references that claim the same place as the best one.

        The shortlist's `favourite` always contends: a maker's other medicines may have more keypoints to agree on.
        """
        lead = self._fit(placements[0], regions)
        yield lead
        where = geometry.grown(lead.outline, 8, 8)
        rivals = [
            each
            for rank, each in enumerate(placements[1:], start=1)
            if (each is favourite or (rank < MAX_CONTENDERS and each.support > 0.6 * placements[0].support))
            and geometry.inside(where, each.points).mean() > 0.6
        ]
        yield from _best_first(lambda each: self._fit(each, regions), rivals)

    def _with_namesakes(self, fits: Iterator[Fit]) -> Iterator[Fit]:
        """Those, and then the best one's other strengths and sizes, which a shortlist cannot tell apart."""
        tried = []
        for fit in fits:
            tried.append(fit)
            yield fit
        best = max(tried, key=lambda each: each.score)
        if best.name_likeness > SUPPORTED_LIKENESS:
            done = {each.face.reference.id for each in tried}
            missed = [each for each in self._shelf.index.namesakes(best.face.reference.id) if each not in done]
            for start in range(0, min(len(missed), MAX_NAMESAKES), 2):
                yield from _best_first(lambda each: fit_like(best, self._shelf.face(each)), missed[start : start + 2])

    def _fits_by_layout(self, matches: Sequence[_LayoutMatch], likely: int) -> Iterator[Fit]:
        """Two at a time, unless the first is likely to do. Once a name fits, other medicines are dropped.

        If the first two have other artwork, the rest are left to the keypoints.
        """
        likenesses: list[float] = []
        count = 1 + (likely > 1 and self._are_named_alike(matches[0].reference_id, matches[1].reference_id))
        while matches and not (len(likenesses) > 1 and max(likenesses) < OTHER_ARTWORK_LIKENESS):
            fits = _best_first(self._fit_cutout, matches[:count])
            yield from fits
            matches, count = matches[count:], 2
            likenesses += [each.likeness for each in fits]
            if fits[0].name_likeness > SAME_NAME_LIKENESS and fits[0].face.lines(AreaRole.NAME):
                named = fits[0].face.reference.id
                matches = [each for each in matches if self._are_named_alike(each.reference_id, named)]

    def _are_named_alike(self, *reference_ids: int) -> bool:
        """As they are listed, or as they were read."""
        listed = (name_key(self._shelf.references[each].product_name) for each in reference_ids)
        read = (self._shelf.index.entries[each].name_key for each in reference_ids)
        return max(fuzz.ratio(*listed), fuzz.ratio(*read)) > CANDIDATES.lookalike_spelling

    def _fit_cutout(self, match: _LayoutMatch) -> Fit:
        face, corners = self._shelf.face(match.reference_id), match.corners
        on_foil = face.survey.kind is Kind.BLISTER
        placement = place_sheet(face, self._picture, corners) if on_foil else place_corners(face, corners)
        return fit_of(placement, self._picture, corners)

    def _fit(self, placement: Placement, regions: Regions) -> Fit:
        on_foil = placement.face.survey.kind is Kind.BLISTER
        return fit_of(placement, self._picture, sheet_outline(placement, regions()) if on_foil else None)


def _sighted(ranked: _Ranked, shortlist: Sequence[tuple[int, float]], regions: Regions) -> Sighted:
    """With its own edge, if a rectangle of about its size lies there."""
    (tried, more), best = ranked, ranked[0][0]
    region = region_at(best.placement, regions())
    if region and region.is_rectangle and 0.8 < geometry.area(region.corners) / geometry.area(best.outline) < 1.3:
        return Sighted(region.corners, tried, shortlist, region, more_fits=more)
    return Sighted(best.outline, tried, shortlist, more_fits=more)


def _best_first(lay_on: Callable[[_Job], Fit | None], jobs: Sequence[_Job]) -> list[Fit]:
    """Their fits, laid on and scored side by side."""

    def scored(job: _Job) -> list[tuple[float, Fit]]:
        return [(fit.score, fit)] if (fit := lay_on(job)) else []

    return [fit for _, fit in sorted(itertools.chain(*on_all_cores(scored, jobs)), key=lambda each: -each[0])]


def _ranked(fits: Iterator[Fit], likely: int | None = None) -> _Ranked:
    """Best first, up to one that fits plainly; and a way to get the rest. The verdict looks for rivals by itself.

    After the `likely` ones, any that has the pack's artwork will do.
    """
    drawing = threading.Lock()

    def the_rest() -> list[Fit]:
        with drawing:
            rest.extend(fits)
        return rest

    rest: list[Fit] = []
    tried = []
    for fit in fits:
        tried.append(fit)
        alike = [each for each in tried if each.face.reference.active and each.likeness > LAYOUT_LIKENESS]
        if (alike and len(tried) == likely) or (fit in alike and _telling_misfit(fit) < PLAIN_MISFIT):
            break
    return sorted(tried, key=lambda each: -each.score), the_rest


def _telling_misfit(fit: Fit) -> float:
    """A sticker or glare is the worst place for every candidate, so name and numbers are asked where they are known."""
    if fit.on_foil or not fit.face.lines(AreaRole.STRENGTH):
        return fit.misfit
    return fit.worst_place(AreaRole.NAME, AreaRole.STRENGTH, AreaRole.DETAIL)[0]


def _resembles(fit: Fit) -> bool:
    """Whether the pack may be this medicine. A maker's other medicines share all but the name, and are not."""
    if fit.name_likeness > SAME_NAME_LIKENESS:
        return True
    supported = fit.placement.support >= SUPPORTING_INLIERS
    if max(fit.likeness, fit.name_likeness) < (SUPPORTED_LIKENESS if supported else NAMESAKE_LIKENESS):
        return False
    boxes = [(area, geometry.project(fit.placement.to_picture, area.corners)) for area in fit.face.lines(AreaRole.NAME)]
    outline = geometry.frame_of(fit.unrolled.picture) if fit.unrolled else geometry.clockwise(fit.outline)
    whole = [(area, box) for area, box in boxes if geometry.inside(outline, box).all()]
    for area, box in whole[:2]:
        reading = reader.read_line(fit.overlay.picture, box)
        seen, known = ("".join(terms.words(text)) for text in (reading.text, area.text))
        if reading.certainty > 0.9 and len(seen) > 3:
            return fuzz.partial_ratio(seen, known) > NAMESAKE_SPELLING
    return True
