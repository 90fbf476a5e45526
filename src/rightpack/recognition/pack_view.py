"""One picture of one pack, with what has been found out about it so far."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from rightpack.domain.codes import Code
from rightpack.domain.picture import Array, Picture, Point
from rightpack.imaging import geometry
from rightpack.recognition.blister.count import SheetCount, count_sheet
from rightpack.recognition.compare.comparison import Comparison, Depth, compare, compare_square
from rightpack.recognition.compare.glance import Glance, glance_at, margin_with_suffix
from rightpack.recognition.compare.parts import IDENTIFYING
from rightpack.recognition.compare.reference_views import further_views
from rightpack.recognition.match.fit import Fit, fit_like
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.match.sighted import Sighted
from rightpack.recognition.reference.face import Face
from rightpack.recognition.settings import CANDIDATES, VIEWS
from rightpack.recognition.threads import Errand


@dataclass(frozen=True, slots=True, eq=False)
class PackView:
    """Each reference is laid on it and compared once, however often the pack's views are weighed."""

    picture: Picture
    sighted: Sighted
    code_reading: Errand[tuple[Code, ...]]
    outlines: Sequence[Array]  # of all items in the picture
    position: int = 0  # among the pictures of its pack
    counts: bool = True  # if not, it can show a difference, and settles no doubt
    _fits: dict[Face, Fit | None] = field(default_factory=dict)
    _glances: dict[tuple[Face, Point], Glance] = field(default_factory=dict)
    _suffix_margins: dict[Face, float] = field(default_factory=dict)
    _comparisons: dict[Face, Comparison] = field(default_factory=dict)
    _counts: dict[Face, Errand[SheetCount]] = field(default_factory=dict)

    @property
    def outline(self) -> Array:
        return self.sighted.outline

    @property
    def codes(self) -> list[Code]:
        """Its own. Where outlines overlap, a code may be either pack's, and must confirm neither."""
        return [
            code
            for code in self.code_reading.result
            if not code.centre or sum(geometry.inside(each, np.array([code.centre]))[0] for each in self.outlines) < 2
        ]

    def outline_by(self, fit: Fit) -> Array:
        """The pack's own edge if that was seen, or else where the reference puts it."""
        other_artwork = not fit.on_foil and fit.likeness < CANDIDATES.same_artwork
        return self.sighted.outline if self.sighted.region or other_artwork else fit.outline

    def counting(self, fit: Fit) -> Errand[SheetCount]:
        """Of a sheet's tablets. A spare core begins when this is first asked for."""
        if fit.face not in self._counts:
            places = fit.placement.to_picture, self.outline_by(fit), self.sighted.region
            self._counts[fit.face] = Errand(partial(count_sheet, fit.face, self.picture, *places))
        return self._counts[fit.face]

    def fit_of(self, face: Face) -> Fit | None:
        """The reference as the search laid it on, or else by way of the one that fits best."""
        if face not in self._fits:
            found = next((each for each in self.sighted.fits if each.face is face), None)
            self._fits[face] = found or fit_like(self.sighted.fits[0], face)
        return self._fits[face]

    def more_fits(self) -> list[Fit]:
        """Those that the search put off."""
        fits = list(self.sighted.more_fits())
        for fit in fits:
            self._fits[fit.face] = self._fits.get(fit.face) or fit
        return fits

    def glance(self, fit: Fit, place: Point) -> Glance:
        if (fit.face, place) not in self._glances:
            self._glances[fit.face, place] = glance_at(fit, place)
        return self._glances[fit.face, place]

    def glances(self, fit: Fit) -> Iterator[Glance]:
        """At the place that fits worst in the strength, then in the name, then in the details, if it fits badly."""
        worst = map(fit.worst_place, IDENTIFYING)
        return (self.glance(fit, place) for misfit, place in worst if misfit > CANDIDATES.glance_misfit)

    def margin_with_suffix(self, fit: Fit) -> float:
        if fit.face not in self._suffix_margins:
            self._suffix_margins[fit.face] = margin_with_suffix(fit)
        return self._suffix_margins[fit.face]

    def ruled_out(self, fit: Fit, shelf: Shelf, learnt: bool) -> Comparison | None:
        """A comparison of one square, if that settles it."""
        if (known := self._comparisons.get(fit.face)) and known.evidence.differences:
            return known
        for glance in (each for each in self.glances(fit) if each.is_conclusive):
            if fit.on_foil:
                self.counting(fit)
            if comparison := compare_square(fit, glance, lambda: further_views(fit.face, shelf, learnt)):
                return self._comparisons.setdefault(fit.face, comparison)
        return None

    def compared_with(self, fit: Fit, shelf: Shelf, asked: Array | None, learnt: bool, depth: Depth) -> Comparison:
        if fit.face not in self._comparisons:
            if fit.on_foil and not self._comparisons:
                self.counting(fit)
            self._comparisons[fit.face] = compare(fit, lambda: further_views(fit.face, shelf, learnt), asked, depth)
        return self._comparisons[fit.face]

    @property
    def has_shown_a_difference(self) -> bool:
        """From the reference that it fits best."""
        best = self.sighted.fits[0].face if self.sighted.fits else None
        return any(face is best and each.evidence.differences for face, each in self._comparisons.items())

    def lies_as(self, other: "PackView") -> bool:
        """Whether the pack has not moved between the two pictures. A container that is turned has."""
        if not (self.sighted.fits and other.sighted.fits):
            return False
        ours, theirs = self.sighted.fits[0], other.fit_of(self.sighted.fits[0].face)
        if theirs is None or self.picture.shape != other.picture.shape:
            return False
        here, there = (each.face_middle for each in (ours, theirs))
        return bool(np.abs(here - there).max() < 2 * VIEWS.least_move_share * np.ptp(here, axis=0).max())
