"""Finds every item in a picture, and then the references that each resembles.

An item is looked up by its layout, from its own edge on a plain background or else from the finder's outline. Failing
that it goes by its keypoints, and last by the name that it shows.
One that resembles nothing is reported all the same.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.describe import keypoints
from rightpack.recognition.describe.keypoints import Keypoints
from rightpack.recognition.locate.busy import busy_places
from rightpack.recognition.locate.cutouts import Cutout
from rightpack.recognition.locate.inventory import Inventory, left_over, with_sides
from rightpack.recognition.match.align.placement import MIN_INLIERS
from rightpack.recognition.match.doubles import as_one_pack
from rightpack.recognition.match.headlines import headlines
from rightpack.recognition.match.matcher import OTHER_ARTWORK_LIKENESS, Matcher
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.match.sighted import Sighted
from rightpack.recognition.stopwatch import Stopwatch
from rightpack.recognition.text.lines import Line
from rightpack.recognition.threads import Errand, on_all_cores

MAX_PACKS = 40  # any more are reported, though not examined
# The side of a square with the area of the view in which keypoints are sought.
ITEM_VIEW_PX, SCENE_VIEW_PX = 250, 480
GRAZE_SHARE = 0.01  # of the picture, by which a corner may lie outside it
WHOLE_FACE_LIKENESS = 0.7  # a side that repeats the name does not fit the face so well


class Search:
    def __init__(self, picture: Picture, shelf: Shelf, stopwatch: Stopwatch) -> None:
        self._picture = picture
        self._matcher = Matcher(picture, shelf, stopwatch)
        self._stopwatch = stopwatch
        self._found: list[Sighted] = []
        self._seen: dict[Cutout, Keypoints] = {}
        self._headlines: dict[Cutout, Errand[list[Line]]] = {}

    def run(self, inventory: Inventory) -> list[Sighted]:
        found_items = None if inventory.is_bare else Errand(inventory.find_items)
        whole = [each for each in inventory.cutouts[:MAX_PACKS] if not each.cut_off or self._only_grazes_edge(each)]
        self._found += filter(None, on_all_cores(self._matcher.by_layout, whole))
        if inventory.is_bare and len(self._found) == len(inventory.cutouts):
            return self._found
        with self._stopwatch.stage("locate"):
            items = found_items.result if found_items else inventory.find_items()
        shapes = Errand(lambda: inventory.shapes)
        beside = None if inventory.is_plain else Errand(partial(self._keypoints_beside, items))
        rough = [each for each in items[:MAX_PACKS] if each not in inventory.cutouts and self._left_over(each) is each]
        by_rough_layout = partial(self._matcher.by_rough_layout, regions=lambda: shapes.result)
        for sighted in filter(None, on_all_cores(by_rough_layout, rough)):
            self._add(sighted)
        left = [each for each in items[:MAX_PACKS] if self._left_over(each)]
        if inventory.is_bare:  # what no layout fits there is mostly unknown, so a spare core reads it meanwhile
            self._headlines = {each: Errand(partial(headlines, self._picture, each.corners)) for each in left}
        self._seen = dict(zip(left, on_all_cores(partial(self._keypoints_of, inventory), left), strict=True))
        for item in (each for each in left if self._left_over(each)):
            regions = [item] if item in inventory.cutouts else [*shapes.result, item]
            self._by_keypoints(self._seen[item], regions, item)
        for seen in beside.result if beside else ():
            self._by_keypoints(seen, shapes.result)
        unmatched = [rest for item in items if (rest := self._left_over(item))]
        unmatched = [each for each in unmatched if each in items or not inventory.is_background(each)]
        for reading in self._headlines.values():
            reading.put_off()
        for item in unmatched[:MAX_PACKS]:
            self._add(self._by_name(item))
        return [*self._found, *(Sighted(item.corners, ()) for item in unmatched[MAX_PACKS:])]

    def _only_grazes_edge(self, cutout: Cutout) -> bool:
        """With a corner, so that all four of its sides are its own."""
        frame, corners = geometry.frame_of(self._picture), cutout.corners
        slack_px, middles = GRAZE_SHARE * max(self._picture.shape), (corners + np.roll(corners, 1, axis=0)) / 2
        outer, inner = (geometry.grown(frame, each, each) for each in (slack_px, -2 * slack_px))
        return bool(geometry.inside(outer, corners).all() and geometry.inside(inner, middles).all())

    def _keypoints_beside(self, items: Sequence[Cutout]) -> list[Keypoints]:
        """Of each place where the finder may have missed a pack."""
        places = busy_places(self._picture, [_with_margin(each.corners) for each in items])
        whole = geometry.area(geometry.frame_of(self._picture))
        views_px = (SCENE_VIEW_PX * math.sqrt(geometry.area(each) / whole) for each in places)
        return [keypoints.keypoints_in(self._picture, *each) for each in zip(places, views_px, strict=True)]

    def _left_over(self, item: Cutout) -> Cutout | None:
        return left_over(item, [each.outline for each in self._found])

    def _keypoints_of(self, inventory: Inventory, item: Cutout) -> Keypoints:
        return self._keypoints_in(
            item.corners if item in inventory.cutouts else _with_margin(item.corners), ITEM_VIEW_PX
        )

    def _by_name(self, item: Cutout) -> Sighted:
        seen = self._seen.get(item) or self._keypoints_in(item.corners, ITEM_VIEW_PX)
        with self._stopwatch.stage("locate"):
            lines = early.result if (early := self._headlines.get(item)) else headlines(self._picture, item.corners)
        if lines:
            return self._matcher.by_name(item, lines, seen)
        return Sighted(item.corners, (), self._matcher.shortlist(seen), printed=False)

    def _by_keypoints(self, seen: Keypoints, shapes: Sequence[Cutout], item: Cutout | None = None) -> None:
        """Takes packs out of the keypoints one after another, until nothing of the item is left."""
        for sighted in self._found:
            seen = _outside(seen, sighted.outline)
        misses = 0
        while len(self._found) < MAX_PACKS and len(seen) >= 2 * MIN_INLIERS and misses < 2:
            found, lead = self._matcher.by_keypoints(seen, lambda: shapes)
            if lead is None:
                break
            matched = geometry.bounds_along(lead.points, geometry.heading(lead.outline))
            seen = _outside(seen, geometry.grown(matched, 3, 3))
            if found and not self._is_side_of_another(found):
                if item and _shares_only_words(found, item):
                    found = replace(found, outline=item.corners)
                self._add(found)
                seen = _outside(seen, geometry.grown(found.outline, 6, 6))
            elif item and _spans(lead.outline, item.corners):
                break
            else:
                misses += 1

    def _add(self, sighted: Sighted) -> None:
        """One pack is never reported twice, although a sheet's print fits its reference at every repeat."""
        for position, other in enumerate(self._found):
            if joined := as_one_pack(other, sighted):
                self._found[position] = joined
                return
        self._found.append(sighted)

    def _keypoints_in(self, region: Array, view_px: float) -> Keypoints:
        with self._stopwatch.stage("keypoints"):
            return keypoints.keypoints_in(self._picture, region, view_px)

    def _is_side_of_another(self, sighted: Sighted) -> bool:
        """A carton's side repeats its name, and keypoints take that for a second pack."""
        best = sighted.fits[0]
        return best.likeness < WHOLE_FACE_LIKENESS and any(
            geometry.inside(with_sides(other.outline), best.placement.points).mean() > 0.8 for other in self._found
        )


def _shares_only_words(sighted: Sighted, item: Cutout) -> bool:
    """Whether the item has other artwork than the reference, whose outline then says nothing of its edges."""
    best = sighted.fits[0]
    on_item = geometry.inside(item.corners, best.placement.points).mean() > 0.8
    return bool(on_item and not best.on_foil and not sighted.region and best.likeness < OTHER_ARTWORK_LIKENESS)


def _with_margin(outline: Array) -> Array:
    """The finder's outlines are rough."""
    box = geometry.bounds_along(outline, geometry.heading(outline))
    return geometry.grown(box, *[0.1 * min(geometry.sides(box))] * 2)


def _spans(outline: Array, region: Array) -> bool:
    return geometry.shared_area(outline, region) > 0.8 * geometry.area(region)


def _outside(seen: Keypoints, outline: Array) -> Keypoints:
    return seen.select(~geometry.inside(outline, seen.points))
