"""Finds every pack in a picture and the references that it resembles.

There are two ways in. A pack that lies alone on a plain background is cut out and looked up by its layout. Anything
else goes by keypoints, and what they leave unexplained is searched for print.
"""

from collections.abc import Callable, Sequence

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition import limits
from rightpack.recognition.decide import Sighted
from rightpack.recognition.locating import strangers
from rightpack.recognition.locating.cutouts import Backdrop, Cutout
from rightpack.recognition.locating.doubles import as_one_pack
from rightpack.recognition.locating.regions import Clutter
from rightpack.recognition.shortlisting import keypoints
from rightpack.recognition.shortlisting.keypoints import Keypoints
from rightpack.recognition.shortlisting.matcher import Matcher
from rightpack.recognition.shortlisting.shelf import Shelf
from rightpack.recognition.stopwatch import Stopwatch

MAX_PACKS = 40
PACK_VIEW_PX = 280  # the side of a square with the area of the view in which keypoints are sought
SCENE_VIEW_PX, SEVERAL_VIEW_PX = 330, 400
CLOSE_VIEW_PX = 1000
BOLD_EDGE = 100  # on Canny's scale


class Search:
    def __init__(
        self, picture: Picture, shelf: Shelf, stopwatch: Stopwatch, on_outline: Callable[[Array], None]
    ) -> None:
        """`on_outline` is told of a pack's edge as soon as that is known."""
        self._picture = picture
        self._on_outline = on_outline
        self._matcher = Matcher(picture, shelf, stopwatch)
        self._stopwatch = stopwatch
        self._found: list[Sighted] = []

    def run(self) -> list[Sighted]:
        with self._stopwatch.stage("locate"):
            backdrop = Backdrop(self._picture)
            cutouts = backdrop.cutouts
            alone = bool(cutouts) and all(each.is_rectangle for each in cutouts) and backdrop.shows_only(cutouts)
        if not alone:
            self._search_scene(cutouts)
            return self._found
        for cutout in cutouts[:MAX_PACKS]:
            self._search_cutout(cutout)
        self._found += [Sighted(each.corners, ()) for each in cutouts[MAX_PACKS:]]  # reported, though not examined
        if any(self._explained_share(each.corners) < 0.8 for each in cutouts):
            self._search_leftovers(Clutter(self._picture), cutouts)
        return self._found

    def _search_cutout(self, cutout: Cutout) -> None:
        self._on_outline(cutout.corners)
        if not cutout.cut_off and (sighted := self._matcher.by_layout(cutout)):
            self._found.append(sighted)
            return
        seen = self._keypoints_in(cutout.corners, PACK_VIEW_PX)
        if self._by_keypoints(seen, [cutout]):
            return
        with self._stopwatch.stage("locate"):
            lines = strangers.largest_lines(self._picture, strangers.line_boxes(self._picture, cutout.corners))
        if lines:
            self._found.append(self._matcher.by_name(cutout, lines, seen))
        elif strangers.is_blank_pack(self._picture, cutout, plain_background=True):
            self._found.append(Sighted(cutout.corners, (), printed=False))

    def _search_scene(self, cutouts: Sequence[Cutout]) -> None:
        with self._stopwatch.stage("locate"):
            clutter = Clutter(self._picture)
        self._search_clutter(clutter, cutouts)
        if not self._found and clutter.is_everywhere:  # a patterned table may have hidden a pack
            self._search_clutter(Clutter(self._picture, BOLD_EDGE), cutouts)
        if not self._found and not clutter.is_bare:
            self._search_for_any_print()

    def _search_for_any_print(self) -> None:
        """Before the view is called empty: a pack that lies across a lamp's reflection has no outline of its own."""
        with self._stopwatch.stage("locate"):
            printed = strangers.printed_packs(self._picture, [geometry.frame_of(self._picture)], [], [], CLOSE_VIEW_PX)
        for stranger in printed[:MAX_PACKS]:
            if self._explained_share(stranger.region.corners) < 0.8:
                self._search_stranger(stranger)

    def _search_clutter(self, clutter: Clutter, cutouts: Sequence[Cutout]) -> None:
        with self._stopwatch.stage("locate"):
            regions = clutter.regions([])
            busy = [each for each in regions if clutter.may_hold_print(each)]
        shapes = [*(each for each in cutouts if each.is_rectangle), *regions]
        for bounds in clutter.busy_bounds(busy)[:MAX_PACKS]:
            within = [each for each in busy if geometry.inside(bounds, each.corners.mean(axis=0)[None])[0]]
            # Beside a pack, scribbles and seams are cheaper to search for print than for keypoints.
            if not self._found or any(each.is_rectangle for each in within):
                self._by_keypoints(self._keypoints_in(bounds, self._view_px(bounds, within)), shapes)
        self._search_leftovers(clutter, cutouts)

    def _view_px(self, bounds: Array, regions: Sequence[Cutout]) -> float:
        if sum(geometry.area(each.corners) > 0.15 * geometry.area(bounds) for each in regions) > 1:
            return SEVERAL_VIEW_PX
        large = geometry.area(bounds) > 0.3 * geometry.area(geometry.frame_of(self._picture))
        return SCENE_VIEW_PX if large else 1.1 * PACK_VIEW_PX

    def _search_leftovers(self, clutter: Clutter, cutouts: Sequence[Cutout]) -> None:
        """No pack is dropped: whatever is left and has print, or has the plain shape of a pack, is reported."""
        with self._stopwatch.stage("locate"):
            taken = [_with_sides(each.outline) for each in self._found]
            regions = clutter.regions(taken)
            busy = clutter.busy_bounds([each for each in regions if clutter.may_hold_print(each)])
            if not busy and not taken and not clutter.is_bare:
                busy = [geometry.frame_of(self._picture)]
            shapes = [each for each in [*([] if taken else cutouts), *regions] if each.is_rectangle]
            printed = strangers.printed_packs(self._picture, busy, shapes, taken)
        for stranger in printed[:MAX_PACKS]:
            if self._explained_share(stranger.region.corners) < 0.8 and not self._is_rest_of_another(stranger):
                self._search_stranger(stranger)
        for shape in [*cutouts, *regions]:
            apart = not any(geometry.shared_area(_with_sides(each.outline), shape.corners) for each in self._found)
            if apart and strangers.is_blank_pack(self._picture, shape, plain_background=False):
                seen = self._keypoints_in(shape.corners, 1.3 * PACK_VIEW_PX)
                if not self._by_keypoints(seen, [shape]):
                    self._found.append(Sighted(shape.corners, (), self._matcher.shortlist(seen), printed=False))

    def _is_rest_of_another(self, stranger: strangers.Stranger) -> bool:
        """A white pack on a white table may have been enrolled with too small an outline."""
        corners = stranger.region.corners
        return any(
            strangers.same_pack(each.outline, corners)
            and geometry.shared_area(each.outline, corners)
            > 0.6 * geometry.area(each.outline)
            > 0.25 * geometry.area(corners)
            for each in self._found
        )

    def _search_stranger(self, stranger: strangers.Stranger) -> None:
        """Looks closer before giving up on keypoints."""
        region = stranger.region
        seen = self._keypoints_in(region.corners, 1.3 * PACK_VIEW_PX)
        if not self._by_keypoints(seen, [region]):
            self._add(self._matcher.by_name(region, stranger.lines, seen))

    def _by_keypoints(self, seen: Keypoints, regions: Sequence[Cutout]) -> bool:
        """Takes packs out of the keypoints one after another. True if there was any."""
        before = len(self._found)
        for sighted in self._found:
            seen = _outside(seen, sighted.outline)
        misses = 0
        while len(self._found) < MAX_PACKS and len(seen) >= 2 * limits.MIN_INLIERS and misses < 2:
            found, lead = self._matcher.by_keypoints(seen, regions)
            if lead is None:
                break
            matched = geometry.bounds_along(lead.points, geometry.heading(lead.outline))
            seen = _outside(seen, geometry.grown(matched, 3, 3))
            if found and not self._is_side_of_another(found):
                self._add(found)
                seen = _outside(seen, geometry.grown(found.outline, 6, 6))
            elif len(regions) == 1 and _spans(lead.outline, regions[0].corners):
                break  # no other pack is left to find
            else:
                misses += 1
        return len(self._found) > before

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
        best = sighted.inspections[0]
        return any(
            geometry.inside(_with_sides(other.outline), best.placement.points).mean() > 0.8 and not best.passed
            for other in self._found
        )

    def _explained_share(self, polygon: Array) -> float:
        return sum(geometry.shared_area(polygon, each.outline) for each in self._found) / max(geometry.area(polygon), 1)


def _spans(outline: Array, region: Array) -> bool:
    return geometry.shared_area(outline, region) > 0.8 * geometry.area(region)


def _outside(seen: Keypoints, outline: Array) -> Keypoints:
    return seen.select(~geometry.inside(outline, seen.points))


def _with_sides(outline: Array) -> Array:
    """A face with room for the sides of its carton, which a camera at a slant sees too."""
    margin = 0.3 * min(geometry.sides(outline))
    return geometry.grown(outline, margin, margin)
