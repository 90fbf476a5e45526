"""Keeps the views of one pack, so that their evidence adds up."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from rightpack.domain.codes import Code
from rightpack.domain.picture import Picture, Point
from rightpack.domain.results import LocatedItem, Pack, Recognition, Verdict
from rightpack.imaging import geometry
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.pack_view import PackView
from rightpack.recognition.settings import VIEWS
from rightpack.recognition.stopwatch import Stopwatch
from rightpack.recognition.threads import on_all_cores, serial_matrices


class _Stages(Protocol):
    """Those of the pipeline."""

    shelf: Shelf

    def locate(self, picture: Picture, stopwatch: Stopwatch) -> list[PackView]: ...

    def judge(self, views: Sequence[PackView], side_codes: Sequence[Code] = ()) -> Pack: ...


class Viewing:
    """The pictures of one pack. The caller vouches that they show the same pack."""

    def __init__(self, recogniser: _Stages) -> None:
        self._recogniser = recogniser
        self._views: list[PackView] = []
        self._others: list[Pack] = []  # the other items of the picture that has most
        self._cameras: list[int] = []  # which one took each picture

    @property
    def is_spent(self) -> bool:
        """Whether no further view could settle a doubt."""
        return sum(each.counts and bool(each.sighted.fits) for each in self._views) >= VIEWS.most

    def add(self, picture: Picture, within: Sequence[Point] | None = None) -> Recognition:
        """The verdict of all pictures so far, followed by those on any other items.

        Items whose middle is not `within` that outline are left to the caller. A picture in which several enrolled
        packs are in view adds nothing, since nobody knows which of them is meant.
        """
        recogniser, stopwatch = self._recogniser, Stopwatch()
        with serial_matrices(), recogniser.shelf.up_to_date():
            position = self._next_position(camera=0)
            located = lying_within(recogniser.locate(picture, stopwatch), within)
            found = [replace(each, position=position) for each in located]
            meant = [each for each in found if each.sighted.fits] or sorted(found, key=_likely_meant)[-1:]
            with stopwatch.stage("compare"):
                if len(meant) == 1:
                    found.remove(meant[0])
                    self._keep(meant[0])
                if len(found) > len(self._others):
                    self._others = on_all_cores(recogniser.judge, [[each] for each in found])
                    if len(meant) > 1:
                        self._others = [_one_of_several(each) for each in self._others]
                packs = [self._verdict()] if self._views else []
        return Recognition((*packs, *self._others), dict(stopwatch.stage_ms))

    def add_item(self, item: LocatedItem, camera: int = 0) -> Pack:
        """The verdict of all views so far. The item is one of the recogniser's `items_in`."""
        assert isinstance(item, PackView)
        with serial_matrices(), self._recogniser.shelf.up_to_date():
            position = self._next_position(camera)
            if not _is_still_enrolled(item, self._recogniser.shelf):
                outline = geometry.as_quad(item.outline)
                return Pack(Verdict.REVIEW, None, "the catalogue has just changed", (), outline, view=position)
            self._keep(replace(item, position=position))
            return self._verdict()

    def _next_position(self, camera: int) -> int:
        self._views = [each for each in self._views if _is_still_enrolled(each, self._recogniser.shelf)]
        self._cameras.append(camera)
        return len(self._cameras) - 1

    def _keep(self, view: PackView) -> None:
        """One that does not count is kept only until the next, unless it shows a difference."""
        differing = [each for each in self._views if not each.counts and each.has_shown_a_difference]
        self._views = [each for each in self._views if each.counts or each in differing[:1]]
        counts = not self.is_spent and not any(view.lies_as(each) for each in self._views)
        self._views.append(replace(view, counts=counts))

    def _verdict(self) -> Pack:
        """Where one camera sees an enrolled face, another that sees none gives only its codes."""
        facing = {self._cameras[each.position] for each in self._views if each.sighted.fits}
        sides = [each for each in self._views if facing and self._cameras[each.position] not in facing]
        side_codes = [code for each in sides for code in each.codes]
        return self._recogniser.judge([each for each in self._views if each not in sides], side_codes)


def lying_within(views: list[PackView], outline: Sequence[Point] | None) -> list[PackView]:
    if outline is None:
        return views
    polygon = geometry.hull(np.array(outline, np.float32))
    return [each for each in views if geometry.holds_middle(polygon, each.outline)]


def _likely_meant(view: PackView) -> tuple[bool, float]:
    return view.sighted.printed, geometry.area(view.outline)


def _is_still_enrolled(view: PackView, shelf: Shelf) -> bool:
    """False once the catalogue has changed under an earlier view, whose evidence then no longer holds."""
    return all(shelf.references.get(each.face.reference.id) == each.face.reference for each in view.sighted.fits)


def _one_of_several(pack: Pack) -> Pack:
    reason = "several packs are in one view: show one at a time"
    return (
        replace(pack, verdict=Verdict.REVIEW, product_id=None, reason=reason, units=None) if pack.product_id else pack
    )
