"""From the frames of an appearance to the packs in it, each with the evidence of all its views."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from rightpack.camera.appearances import Appearance, Occasion, View
from rightpack.camera.blobs import Blob, find_blobs
from rightpack.camera.frames import Frame
from rightpack.domain.picture import Array
from rightpack.domain.results import LocatedItem, Pack, Verdict, ViewRecogniser
from rightpack.imaging import geometry
from rightpack.recognition.verdict.overlaps import each_proven_once
from rightpack.station.watch.thumbnails import thumbnail
from rightpack.station.watch.tracked import TrackedPack

_BELONGS_SHARE = 0.5
_LEFT_OVER_SHARE = 0.4  # of a blob; its shadow and a carton's side faces are less
_SPECK = np.ones((5, 5), np.uint8)


@dataclass(frozen=True, slots=True, eq=False)
class Footprint:
    """Where a pack lay, in pixels of the shrunk frame."""

    mask: Array
    blob_area: int  # with whatever touched it
    other_tracks: frozenset[int]  # under it: print in the belt's own colour can cut one pack into several
    thumbnail: Array  # of what lay there

    def is_vacated(self, blob: Blob) -> bool:
        """Whether that later blob is only what the pack touched: its place is bare, and its area is missing."""
        if blob.mask.shape != self.mask.shape:
            return False
        lost_share = (self.blob_area - blob.area) / max(1, int(np.count_nonzero(self.mask)))
        return _share(self.mask, blob.mask) < _BELONGS_SHARE < lost_share


@dataclass(frozen=True, slots=True, eq=False)
class Look:
    view: View  # the one that the packs' places are in
    packs: tuple[TrackedPack, ...]

    def footprint(self, pack: TrackedPack) -> Footprint:
        mask = self.view.mask_of(pack.place)
        under = {track for track, blob in self.view.neighbours.items() if _share(blob.mask, mask) > _BELONGS_SHARE}
        return Footprint(mask, self.view.blob.area, frozenset(under), thumbnail(self.view.frame.picture, pack.place))


class Looker:
    def __init__(self, recogniser: ViewRecogniser, note_seconds: Callable[[float], None]) -> None:
        """`note_seconds` is told how long each frame took."""
        self._recogniser, self._note_seconds = recogniser, note_seconds
        self._last: tuple[Frame, Sequence[LocatedItem]] | None = None  # packs that lie together share a frame

    def look(
        self, appearance: Appearance, followed: dict[TrackedPack, Array], has_time: Callable[[float], bool]
    ) -> Look:
        """The packs in an appearance.

        Adds one view after another, while a doubt is left and there is time for one as slow as the first.

        `followed` holds the packs of earlier looks that want a further view, and where each surely is now.
        """
        first, *further = appearance.views
        started_s = time.perf_counter()
        packs = self._add_view(first, appearance, followed, np.zeros(2))
        took_s = time.perf_counter() - started_s
        if len(packs) == 1 and not appearance.earlier:  # of several, nobody knows which another camera shows
            for camera, views in enumerate(appearance.of_other_cameras, 1):
                self._add_other_camera(packs[0], camera, views, lambda: has_time(took_s))
        for view in further:
            if (packs and not any(each.wants_frame for each in packs)) or not has_time(took_s):
                break
            shift = first.blob.step_to(view.blob) * first.scale
            seen = self._add_view(view, appearance, {each: each.place + shift for each in packs}, shift)
            packs += [each for each in seen if each not in packs]
        placed = each_proven_once([replace(each.pack, outline=geometry.as_quad(each.place)) for each in packs])
        for each, pack in zip(packs, placed, strict=True):
            each.pack = replace(pack, outline=each.pack.outline)
        if (heading := appearance.heading) is not None:
            packs.sort(key=lambda each: -float(each.place.mean(axis=0) @ heading))
        return _complete(Look(first, tuple(packs)), appearance.occasion)

    def _add_view(
        self, view: View, appearance: Appearance, expected: dict[TrackedPack, Array], shift: Array
    ) -> list[TrackedPack]:
        """The packs that it shows. `shift` is how far the belt has moved them from the first view."""
        started_s, is_first = time.perf_counter(), view is appearance.views[0]
        items = [each for each in self._items_in(view, appearance) if _belongs(view.mask_of(each.outline), view)]
        near = [[each for each, place in expected.items() if _overlap(item.outline, place)] for item in items]
        packs = []
        for item, candidates in zip(items, near, strict=True):
            is_sure = len(candidates) == 1 and sum(candidates[0] in each for each in near) == 1
            if is_sure:
                pack = candidates[0]
                pack.add(item, view.frame)
            elif is_first or not candidates:
                pack = TrackedPack.seen(self._recogniser.viewing(), item, view.frame)
            else:
                continue  # a view that may be another pack's counts for none
            if is_first or not is_sure:
                pack.place = (item.outline - shift).astype(np.float32)
            packs.append(pack)
        self._note_seconds(time.perf_counter() - started_s)
        return packs

    def _add_other_camera(
        self, pack: TrackedPack, camera: int, views: Sequence[View], has_time: Callable[[], bool]
    ) -> None:
        """Adds another camera's views to the pack.

        The best is always weighed, since it may show an expiry or a difference. Only a cutting is recognised: the rig's
        calibration and fixtures, which go by a frame's size, are not its own.
        """
        for view in views:
            frame, outline = view.cutting()
            items = [each for each in self._recogniser.items_in(frame.picture) if _overlap(each.outline, outline)]
            if len(items) == 1:
                pack.add(items[0], frame, camera)
            if not (pack.wants_frame and has_time()):
                return

    def _items_in(self, view: View, appearance: Appearance) -> Sequence[LocatedItem]:
        if view.blob.whole and self._last and self._last[0] is view.frame:
            return self._last[1]
        items = self._recogniser.items_in(view.tidied(appearance.empty_view))
        self._last = (view.frame, items) if view.blob.whole else None
        return items


def unrecognised(view: View, reason: str, verdict: Verdict = Verdict.UNKNOWN) -> TrackedPack:
    place = cv2.boxPoints(cv2.minAreaRect(np.array(view.outline(), np.float32)))
    return TrackedPack(Pack(verdict, None, reason, (), view.outline()), place, [view.frame])


def _complete(look: Look, occasion: Occasion) -> Look:
    """Drop what may be a hand, and give a verdict to what was presented but not recognised."""
    view, packs = look.view, look.packs
    if occasion in (Occasion.OVERHANGING, Occasion.GLIMPSED):
        return Look(view, tuple(each for each in packs if each.pack.verdict is not Verdict.UNKNOWN))
    if not packs and occasion is Occasion.PRESENTED:
        return Look(view, (unrecognised(view, "something is there, but no pack could be made out"),))
    if packs and (rest := _left_over(view, packs)):
        return Look(view, (*packs, unrecognised(rest, "something touches the pack, and could not be made out")))
    return look


def _left_over(view: View, packs: Sequence[TrackedPack]) -> View | None:
    explained = np.any([view.mask_of(each.place) for each in packs], axis=0)
    rest = cv2.morphologyEx((view.blob.mask & ~explained).view(np.uint8), cv2.MORPH_OPEN, _SPECK)
    largest = max(find_blobs(rest), key=lambda blob: blob.area, default=None)
    if largest is None or largest.area < _LEFT_OVER_SHARE * view.blob.area:
        return None
    return replace(view, blob=largest)


def _overlap(first: Array, second: Array) -> bool:
    first, second = first.astype(np.float32), second.astype(np.float32)
    return geometry.shared_area(first, second) > _BELONGS_SHARE * min(geometry.area(first), geometry.area(second))


def _belongs(mask: Array, view: View) -> bool:
    return max(_share(mask, view.blob.mask), _share(view.blob.mask, mask)) > _BELONGS_SHARE


def _share(mask: Array, within: Array) -> float:
    return int(np.count_nonzero(mask & within)) / max(1, int(np.count_nonzero(mask)))
