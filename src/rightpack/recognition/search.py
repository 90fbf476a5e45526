"""Finds every pack in a picture and the references that it resembles.

There are two ways in. A pack that lies alone on a plain background is cut out and looked up by its layout. Anything
else goes by keypoints, and what they leave unexplained is searched for print.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from rightpack.domain.catalogue import Kind
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition import align, keypoints, limits, strangers
from rightpack.recognition.align import Placement
from rightpack.recognition.decide import Sighted, inspect, inspect_like, until_proven
from rightpack.recognition.inspection import Inspection
from rightpack.recognition.keypoints import Keypoints
from rightpack.recognition.layout import layout_of
from rightpack.recognition.locate import Cutout, find_cutouts, stand_alone
from rightpack.recognition.regions import Clutter
from rightpack.recognition.sheets import region_at, sheet_outline, upright_sheet
from rightpack.recognition.shelf import Shelf
from rightpack.recognition.stopwatch import Stopwatch

MAX_PACKS = 40
SHORTLIST = 8
MAX_CONTENDERS = 4
MAX_NAMESAKES = 24
PACK_VIEW_PX = 280  # the side of a square with the area of the view in which keypoints are sought
SCENE_VIEW_PX = 400


class Search:
    def __init__(self, picture: Picture, shelf: Shelf, stopwatch: Stopwatch) -> None:
        self._picture = picture
        self._shelf = shelf
        self._stopwatch = stopwatch
        self._found: list[Sighted] = []

    def run(self) -> list[Sighted]:
        with self._stopwatch.stage("locate"):
            cutouts = find_cutouts(self._picture) or []
            alone = bool(cutouts) and all(each.is_rectangle for each in cutouts) and stand_alone(self._picture, cutouts)
        if not alone:
            self._search_scene(cutouts)
            return self._found
        for cutout in cutouts[:MAX_PACKS]:
            self._search_cutout(cutout)
        if any(self._explained_share(each.corners) < 0.8 for each in cutouts[:MAX_PACKS]):
            self._search_leftovers(Clutter(self._picture), cutouts)
        return self._found

    def _search_cutout(self, cutout: Cutout) -> None:
        by_layout = None if cutout.cut_off else self._by_layout(cutout)
        if (
            by_layout
            and by_layout.inspections[0].likeness > limits.LAYOUT_LIKENESS
            and by_layout.inspections[0].resembles
        ):
            self._found.append(by_layout)
            return
        seen = self._keypoints_in(cutout.corners, PACK_VIEW_PX)
        if self._by_keypoints(seen, [cutout]):
            return
        with self._stopwatch.stage("locate"):
            lines = strangers.largest_lines(self._picture, strangers.line_boxes(self._picture, cutout.corners))
        if lines:
            self._name_stranger(strangers.Stranger(cutout, lines), seen)
        elif strangers.is_blank_pack(self._picture, cutout, plain_background=True):
            self._found.append(Sighted(cutout.corners, (), printed=False))

    def _search_scene(self, cutouts: Sequence[Cutout]) -> None:
        with self._stopwatch.stage("locate"):
            clutter = Clutter(self._picture)
            regions = clutter.regions([])
            busy = [each for each in regions if clutter.may_hold_print(each)]
        shapes = [*(each for each in cutouts if each.is_rectangle), *regions]
        for bounds in clutter.busy_bounds(busy)[:MAX_PACKS]:
            within = [each for each in busy if geometry.inside(bounds, each.corners.mean(axis=0)[None])[0]]
            # Beside a pack, scribbles and seams are cheaper to search for print than for keypoints.
            if not self._found or any(each.is_rectangle for each in within):
                large = geometry.area(bounds) > 0.3 * geometry.area(geometry.frame_of(self._picture))
                self._by_keypoints(self._keypoints_in(bounds, SCENE_VIEW_PX if large else 1.1 * PACK_VIEW_PX), shapes)
        self._search_leftovers(clutter, cutouts)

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
                    self._found.append(Sighted(shape.corners, (), self._shortlist(seen), printed=False))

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
            self._name_stranger(stranger, seen)

    def _name_stranger(self, stranger: strangers.Stranger, seen: Keypoints) -> None:
        region = stranger.region
        placements = strangers.place_by_name(stranger.lines, self._shelf)
        shortlist = self._shortlist(seen)
        with self._stopwatch.stage("inspect"):
            tried = [
                each for each in until_proven(self._inspect(each, [region]) for each in placements) if each.resembles
            ]
        self._found.append(Sighted(region.corners, tried, shortlist, region if region.is_rectangle else None))

    def _by_layout(self, cutout: Cutout) -> Sighted | None:
        with self._stopwatch.stage("shortlist"):
            matches = self._layout_matches(cutout.corners, Kind.CARTON)
            if not matches or matches[0][0] < 0.8:
                matches = max(
                    matches,
                    self._layout_matches(cutout.corners, Kind.BLISTER),
                    key=lambda each: each[0][0] if each else 0,
                )
        if not matches or matches[0][0] < limits.LAYOUT_SCORE:
            return None

        def inspections() -> Iterator[Inspection]:
            for score, reference_id, corners in matches:
                if score > matches[0][0] - limits.CLOSE_LAYOUT:
                    face = self._shelf.face(reference_id)
                    if face.survey.kind is Kind.BLISTER:
                        corners = upright_sheet(face, self._picture, corners)
                    yield inspect(align.place_corners(face, corners), self._picture, corners)

        with self._stopwatch.stage("inspect"):
            tried = until_proven(self._with_namesakes(inspections()))
        # Layouts of one maker are all close, so their standing falls off steeply.
        shortlist = [(reference_id, max(0.0, score / matches[0][0]) ** 6) for score, reference_id, _ in matches]
        return Sighted(cutout.corners, tried, shortlist, cutout)

    def _layout_matches(self, corners: Array, kind: Kind) -> list[tuple[float, int, Array]]:
        """Scores, references, and the corners in the order that matches each; best first."""
        width, height = geometry.sides(corners)
        poses = [corners, np.roll(corners, -1, axis=0)][: 1 + (width < 1.06 * height)]
        matches = [
            (score, reference_id, np.roll(pose, 2 * turned, axis=0))
            for pose in poses
            for reference_id, turned, score in self._shelf.index.by_layout(
                layout_of(self._picture, pose, kind), kind, width / height, SHORTLIST
            )
        ]
        return sorted(matches, key=lambda match: -match[0])[:SHORTLIST]

    def _by_keypoints(self, seen: Keypoints, regions: Sequence[Cutout]) -> bool:
        """Takes packs out of the keypoints one after another. True if there was any."""
        before = len(self._found)
        for sighted in self._found:
            seen = seen.select(~geometry.inside(sighted.outline, seen.points))
        misses = 0
        while len(self._found) < MAX_PACKS and len(seen) >= 2 * limits.MIN_INLIERS and misses < 2:
            shortlist = self._shortlist(seen)
            with self._stopwatch.stage("align"):
                placements = self._place([each for each, standing in shortlist if standing > 0.35], seen)
            if not placements:
                break
            lead = placements[0]
            with self._stopwatch.stage("inspect"):
                found = self._sighted(
                    until_proven(self._with_namesakes(self._contenders(placements, regions))), shortlist, regions
                )
            if found and not self._is_side_of_another(found):
                self._found.append(found)
                taken = geometry.inside(geometry.grown(found.outline, 6, 6), seen.points)
            else:
                misses += 1
                taken = np.zeros(len(seen), bool)
            seen = seen.select(
                ~(
                    taken
                    | geometry.inside(
                        geometry.grown(geometry.bounds_along(lead.points, geometry.heading(lead.outline)), 3, 3),
                        seen.points,
                    )
                )
            )
        return len(self._found) > before

    def _keypoints_in(self, region: Array, view_px: float) -> Keypoints:
        with self._stopwatch.stage("keypoints"):
            return keypoints.keypoints_in(self._picture, region, view_px)

    def _shortlist(self, seen: Keypoints) -> list[tuple[int, float]]:
        with self._stopwatch.stage("shortlist"):
            votes = self._shelf.index.by_keypoints(seen.codes, SHORTLIST)
            return [(reference_id, count / votes[0][1]) for reference_id, count in votes]

    def _place(self, reference_ids: Sequence[int], seen: Keypoints) -> list[Placement]:
        """Best supported first."""
        faces = map(self._shelf.face, reference_ids)
        placements = (align.place(face, seen, 4 if face.survey.kind is Kind.BLISTER else 2) for face in faces)
        return sorted(filter(None, placements), key=lambda each: -each.support)

    def _contenders(self, placements: Sequence[Placement], regions: Sequence[Cutout]) -> Iterator[Inspection]:
        """The references that claim the same place as the best one."""
        lead = placements[0]
        yield self._inspect(lead, regions)
        where = geometry.grown(self._extent(lead, regions), 8, 8)
        for placement in placements[1:MAX_CONTENDERS]:
            if placement.support > 0.6 * lead.support and geometry.inside(where, placement.points).mean() > 0.6:
                yield self._inspect(placement, regions)

    def _with_namesakes(self, inspections: Iterator[Inspection]) -> Iterator[Inspection]:
        """Those, and then the best one's other strengths and sizes, which a shortlist cannot tell apart."""
        tried = []
        for inspection in inspections:
            tried.append(inspection)
            yield inspection
        best = max(tried, key=lambda each: each.score)
        if best.name_likeness > limits.RESEMBLING_LIKENESS:
            done = {each.face.reference.id for each in tried}
            missed = [each for each in self._shelf.index.namesakes(best.face.reference.id) if each not in done]
            yield from filter(None, (inspect_like(best, self._shelf.face(each)) for each in missed[:MAX_NAMESAKES]))

    def _extent(self, placement: Placement, regions: Sequence[Cutout]) -> Array:
        return sheet_outline(placement, regions) if placement.face.survey.kind is Kind.BLISTER else placement.outline

    def _inspect(self, placement: Placement, regions: Sequence[Cutout]) -> Inspection:
        if placement.face.survey.kind is Kind.CARTON:
            placement = align.refine(placement, self._picture)
        return inspect(placement, self._picture, self._extent(placement, regions))

    def _sighted(
        self, tried: Sequence[Inspection], shortlist: Sequence[tuple[int, float]], regions: Sequence[Cutout]
    ) -> Sighted | None:
        if not tried or not tried[0].resembles:
            return None
        best = tried[0]
        region = region_at(best.placement, regions)
        if region and region.is_rectangle and 0.8 < geometry.area(region.corners) / geometry.area(best.outline) < 1.3:
            return Sighted(region.corners, tried, shortlist, region)
        return Sighted(best.outline, tried, shortlist)

    def _is_side_of_another(self, sighted: Sighted) -> bool:
        """A carton's side repeats its name, and keypoints take that for a second pack."""
        best = sighted.inspections[0]
        return any(
            geometry.inside(_with_sides(other.outline), best.placement.points).mean() > 0.8 and not best.passed
            for other in self._found
        )

    def _explained_share(self, polygon: Array) -> float:
        return sum(geometry.shared_area(polygon, each.outline) for each in self._found) / max(geometry.area(polygon), 1)


def _with_sides(outline: Array) -> Array:
    """A face with room for the sides of its carton, which a camera at a slant sees too."""
    margin = 0.3 * min(geometry.sides(outline))
    return geometry.grown(outline, margin, margin)
