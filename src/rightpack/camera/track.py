"""One thing followed from frame to frame, and the moment at which it is ready for a look."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from rightpack.camera.appearances import Occasion, View
from rightpack.camera.blobs import Blob, Side
from rightpack.camera.surface import contrast
from rightpack.domain.picture import Array

SETTLE_S = 0.3  # a pack lies still for this long before it is looked at
OVERHANG_S = 2.0  # and for this long if it reaches an edge, as a resting hand does
KEPT_VIEWS = 5
_APART_SHARE = 0.03  # of the view, between two frames that are worth keeping both
_STILL_PX = 1.2
_JITTER_PX = 0.15
_RIDE_SHARE = 0.06  # of the view, travelled in a straight line
_STRAIGHT = 0.85  # distance over path
_PAST_MIDDLE_SHARE = 0.12  # late enough to have had its best frame, early enough to answer before it leaves
_REPRINT_CONTRAST = 30  # one changed glyph is enough for a second look


@dataclass(slots=True)
class Path:
    travel: Array = field(default_factory=lambda: np.zeros(2))
    length: float = 0.0
    steps: int = 0

    def add(self, step: Array) -> None:
        self.travel = self.travel + step
        self.length += float(np.hypot(*step))
        self.steps += bool(np.hypot(*step) > _JITTER_PX)

    def is_straight(self, least_px: float) -> bool:
        return self.steps >= 2 and float(np.hypot(*self.travel)) >= max(least_px, _STRAIGHT * self.length)


@dataclass(slots=True, eq=False)
class Track:
    id: int
    blob: Blob
    seen_s: float
    came_s: float | None  # by time.monotonic(); None while all that it holds has had its look
    entry: Side
    from_start: bool = False
    step: Array = field(default_factory=lambda: np.zeros(2))  # its last movement
    step_s: float = 0.0  # and the time that took
    run: Path = field(default_factory=Path)  # since it last rested or touched something
    journey: Path = field(default_factory=Path)  # since it came
    looks: set[int] = field(default_factory=set)  # the appearances whose packs it may hold
    answered_by: int | None = None  # the appearance that shows it as it is now
    last_look: int | None = None
    dismissed: bool = False  # its last look showed no pack
    touched: bool = False  # it has met or parted from something
    spanned: bool = False  # it has reached from where it came in to the far side
    overhang_seen: bool = False
    views: list[View] = field(default_factory=list)
    latest: View | None = None
    rest: View | None = None  # the first frame of its present stillness
    rest_look: Array | None = None  # the shrunk frame at that time
    shifted: bool = False  # since it last settled
    carried: bool = False  # the belt brought it to this rest
    wants_view: bool = False  # its look may have left a doubt, which moving it can settle

    @property
    def riding(self) -> bool:
        return self.run.is_straight(_RIDE_SHARE * max(self.blob.mask.shape))

    @property
    def moving(self) -> bool:
        return bool(np.hypot(*self.step) > _JITTER_PX)

    @property
    def as_answered(self) -> bool:
        """Nothing but a belt has moved or touched it since its look."""
        return self.answered_by is not None and (self.riding or self.carried or not self.shifted)

    @property
    def still_s(self) -> float:
        return self.seen_s - self.rest.frame.time_s if self.rest else 0.0

    @property
    def crossed(self) -> bool:
        """It is leaving by the side opposite to the one where it came in. An arm goes back the way it came."""
        way_in = self.entry & ~self.blob.sides
        return bool(way_in.opposite & self.blob.sides) and self.journey.is_straight(0.0)

    def disturb(self, arrived_s: float) -> None:
        """Forgets its frames and verdict, as something may have been added, swapped or taken."""
        self.answered_by, self.rest, self.views, self.run = None, None, [], Path()
        self.carried = self.overhang_seen = self.dismissed = False
        self.last_look = None
        if self.came_s is None:
            self.came_s = arrived_s

    def move_to(self, blob: Blob, time_s: float, arrived_s: float) -> None:
        step = self.blob.step_to(blob)
        resized = self.blob.whole and blob.whole and abs(blob.area - self.blob.area) > 0.2 * self.blob.area
        reached_for = self.blob.whole and not blob.whole and blob.area > 1.08 * self.blob.area
        came_back = blob.whole and not self.blob.whole and self.answered_by is not None
        if resized or reached_for or came_back:
            self.disturb(arrived_s)
        if not (resized or reached_for):
            self.run.add(step)
            self.journey.add(step)
            self.step, self.step_s = step, time_s - self.seen_s

    def observe(self, view: View, levelled: Array) -> None:
        self.latest, self.blob, self.seen_s = view, view.blob, view.frame.time_s
        self.spanned |= bool((self.entry & self.blob.sides).opposite & self.blob.sides)
        if self.rest and (self._has_moved(self.rest.blob) or self._looks_different(levelled)):
            self.rest, self.shifted = None, True
            self.overhang_seen = self.dismissed = False
        if self.rest is None:
            self.rest, self.rest_look, self.carried = view, levelled, self.riding
        elif self.still_s >= SETTLE_S:
            if self.shifted and (self.wants_view or not self.carried) and self.answered_by is not None:
                # It may be another pack that lies there now.
                self.answered_by, self.came_s = None, view.frame.arrived_s
            self.run, self.shifted = Path(), False
        if self.answered_by is None:
            best_at = {_stretch(each): each for each in sorted([*self.views, view], key=lambda kept: kept.merit)}
            self.views = sorted(best_at.values(), key=lambda kept: -kept.merit)[:KEPT_VIEWS]

    def ready(self, at_middle: bool) -> Occasion | None:
        """With `at_middle`, what a halted belt has not yet brought that far has its turn later."""
        if self.answered_by is not None:
            return None
        if self.blob.whole:
            if self.still_s >= SETTLE_S and not (at_middle and self.carried and self._before_middle()):
                return Occasion.FOUND if self.from_start and not self.carried else Occasion.PRESENTED
            if self.riding and self.moving and (self._past_middle() or self._about_to_leave()):
                return Occasion.PRESENTED
        elif self.crossed:
            return Occasion.GLIMPSED if self.touched and not self.riding else Occasion.PRESENTED
        elif self.carried or self.overhang_seen:
            return None  # what a halted belt has brought half in has its turn later
        elif self.still_s >= (SETTLE_S if self.from_start else OVERHANG_S):
            return Occasion.OVERHANGING
        return None

    def last_chance(self) -> Occasion | None:
        """The occasion for a look at a track that is about to be lost without one. None if it is worth none."""
        if self.answered_by is not None or not self.views:
            return None
        if self.views[0].blob.whole:
            return Occasion.PRESENTED if self.riding or self.carried else Occasion.GLIMPSED
        return Occasion.GLIMPSED if self.from_start and not self.touched else None

    def best_views(self) -> tuple[View, ...]:
        """The views to recognise.

        Only a belt gives several, as only there do other frames surely show the same packs.
        """
        assert self.latest is not None
        ridden = [view for view in self.views if view.blob.whole]
        if self.still_s >= SETTLE_S:
            return _apart([self.latest, *ridden]) if self.carried and self.blob.whole else (self.latest,)
        if self.looks and (self.latest.blob.whole or not ridden):
            return (self.latest,)  # the one frame for which the places of packs already answered are known
        return _apart(ridden) if ridden and self.riding else (self.views[0],)

    def note_look(self, appearance_id: int, final: bool) -> None:
        self.looks = {appearance_id} if final else {appearance_id, *self.looks}
        self.last_look = appearance_id
        if final:
            self.answered_by, self.came_s, self.views, self.spanned = appearance_id, None, [], False
        else:
            self.overhang_seen = True

    def _has_moved(self, rested: Blob) -> bool:
        shifted = self.blob.whole and np.hypot(*(self.blob.centre - rested.centre)) > _STILL_PX
        return bool(shifted) or not self.blob.coincides(rested)

    def _looks_different(self, levelled: Array) -> bool:
        assert self.rest_look is not None
        left, top, right, bottom = self.blob.box
        before, now = self.rest_look[top:bottom, left:right], levelled[top:bottom, left:right]
        inside = cv2.erode(self.blob.mask[top:bottom, left:right].astype(np.uint8), np.ones((3, 3), np.uint8))
        # White paper shows a drift of the light far more than a dark belt does.
        gain = cv2.mean(now, inside)[1] / max(1.0, cv2.mean(before, inside)[1])
        changed = contrast(now, before * np.float32(np.clip(gain, 0.7, 1.4))) > _REPRINT_CONTRAST
        return int(np.count_nonzero(changed & inside.view(bool))) >= 2

    def _past_middle(self) -> bool:
        size = np.array(self.blob.mask.shape[::-1])
        heading = self.run.travel / np.hypot(*self.run.travel)
        axis = int(np.abs(heading).argmax())
        return bool((self.blob.centre[axis] / size[axis] - 0.5) * np.sign(heading[axis]) > _PAST_MIDDLE_SHARE)

    def _before_middle(self) -> bool:
        axis = int(np.abs(self.journey.travel).argmax())
        start, end = self.blob.box[axis::2] - self.blob.mask.shape[1 - axis] / 2
        return bool(end < 0 if self.journey.travel[axis] > 0 else start > 0)

    def _about_to_leave(self) -> bool:
        ahead = self.blob.box + np.tile(self.step, 2)
        height, width = self.blob.mask.shape
        return bool(min(ahead[0], ahead[1], width - ahead[2], height - ahead[3]) < 1)


def _stretch(view: View) -> tuple[float, ...]:
    """A key for the thing's rough place, which is the same for frames in which it has hardly moved."""
    return (view.blob.whole, *(view.blob.centre // (_APART_SHARE * max(view.blob.mask.shape))))


def _apart(views: list[View]) -> tuple[View, ...]:
    """Frames of a pack that has not moved share their glare, and are one view."""
    kept: list[View] = []
    for view in views:
        least_px = _APART_SHARE * max(view.blob.mask.shape) / 2
        if all(np.hypot(*(view.blob.centre - each.blob.centre)) > least_px for each in kept):
            kept.append(view)
    return tuple(kept[:KEPT_VIEWS])
