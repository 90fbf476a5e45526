"""A further camera on a belt, and which of the things that it sees is which of the first camera's.

Two things are one pack only if they crossed the middles of their views together, and neither did so with another. A
camera that is out by one pack would pair every pack with its neighbour, and the only sign is one without a partner. So
after such a pack nothing is paired until both middles have been clear for a while.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rightpack.camera.appearances import View
from rightpack.camera.frames import Frame, FrameSource, Medium
from rightpack.camera.track import Track
from rightpack.camera.tracker import Tracker
from rightpack.domain.errors import InputError

CLEAR_S = 2.0
_STALE_S = 0.2  # an older frame says nothing of where a pack is now
_SAME_FRAME_S = 0.015
_LEAST_JOURNEY_SHARE = 0.03  # of the view


@dataclass(slots=True, eq=False)
class _Crossing:
    """A thing on its way over the middle of one camera's view."""

    track: Track
    partners: "set[_Crossing]" = field(default_factory=set)  # what crossed the other's middle meanwhile
    views: tuple[View, ...] = ()  # of its last look

    @property
    def partner(self) -> "_Crossing | None":
        return next((each for each in self.partners if self.partners == {each} and each.partners == {self}), None)


class OtherCamera:
    """Tracks a further camera's frames beside the first's. Only the thread that follows the first may use it."""

    def __init__(self, source: FrameSource) -> None:
        self.source = source
        self.in_step = True
        self._tracker = Tracker()
        self._frame: Frame | None = None
        self._ended = False
        self._firsts: dict[Track, _Crossing] = {}
        self._own: dict[Track, _Crossing] = {}
        self._crossing: set[_Crossing] = set()
        self._busy_s = -math.inf  # when something last crossed either middle

    def keep_up(self, frame: Frame, tracks: Sequence[Track]) -> None:
        """Reads on as far as the first camera's `frame`, and pairs its own tracks with that camera's `tracks`."""
        self._read_until(frame)
        own = self._frame
        is_fresh = own is not None and not self._ended and not self._tracker.covered
        if own and self.source.medium is not Medium.FILM:
            is_fresh &= frame.arrived_s - own.arrived_s < _STALE_S
        firsts = _at_middle(tracks, frame, self._firsts)
        others = _at_middle(self._tracker.tracks, own, self._own) if own and is_fresh else set()
        for these, those in ((firsts, others), (others, firsts)):
            for each in these:
                each.partners |= those
        done, self._crossing = self._crossing - firsts - others, firsts | others
        if any(each.partner is None for each in done):
            self.in_step = False
        elif frame.time_s - self._busy_s > CLEAR_S:
            self.in_step = True
        if self._crossing:
            self._busy_s = frame.time_s

    def views_of(self, track_id: int) -> tuple[View, ...]:
        """This camera's views of the first camera's track, best first. Empty unless they surely show the same thing."""
        first = next((each for track, each in self._firsts.items() if track.id == track_id), None)
        partner = first.partner if first and self.in_step else None
        if partner is None or first is None or first.track.touched or partner.track.touched:
            return ()
        return partner.track.best_views() if partner.track.views else partner.views

    def forget_all_but(self, tracks: Sequence[Track]) -> None:
        """Drops what is known of ended tracks. `tracks` are those that the first camera still follows."""
        self._firsts = {track: each for track, each in self._firsts.items() if track in tracks}
        self._own = {track: each for track, each in self._own.items() if track in self._tracker.tracks}

    def _read_until(self, frame: Frame) -> None:
        is_film = self.source.medium is Medium.FILM
        while not (self._ended or (is_film and self._frame and self._frame.time_s > frame.time_s - _SAME_FRAME_S)):
            try:
                own = self.source.read(0)
            except EOFError:
                self._ended = True
                return
            if own is None:
                return
            self._follow(own)

    def _follow(self, frame: Frame) -> None:
        if frame.dropped_before and self._frame:
            self._tracker.interrupt(frame.arrived_s)
            self.in_step = False
        self._frame, before = frame, self._tracker.tracks
        for appearance in self._tracker.update(frame):
            self._tracker.settle(appearance.id)
            if not appearance.riding:
                self._tracker.dismiss(appearance.id)
            for track in (each for each in {*before, *self._tracker.tracks} if each.id == appearance.track_id):
                self._own.setdefault(track, _Crossing(track)).views = appearance.views


def require_one_belt(sources: Sequence[FrameSource]) -> None:
    """Refuses sources whose frames cannot be of the same moments."""
    if len(sources) > 1 and any(each.medium is Medium.PHOTOS for each in sources):
        raise InputError("a folder of photos cannot be watched together with another source")
    if len({each.medium is Medium.CAMERA for each in sources}) > 1:
        raise InputError("give either cameras or video files of one belt, not both")
    names = [each.name for each in sources if "://" not in each.name]  # one host may serve several streams
    if len(set(names)) < len(names):
        raise InputError("the same source is given twice")


def _at_middle(tracks: Sequence[Track], frame: Frame, crossings: dict[Track, _Crossing]) -> set[_Crossing]:
    riding = (each for each in tracks if each.seen_s == frame.time_s and _covers_middle(each))
    return {crossings.setdefault(track, _Crossing(track)) for track in riding}


def _covers_middle(track: Track) -> bool:
    """Whether it lies over the view's middle, give or take half a step, so that no short, fast pack jumps that."""
    if not track.journey.is_straight(_LEAST_JOURNEY_SHARE * max(track.blob.mask.shape)):
        return False
    axis = int(np.abs(track.journey.travel).argmax())
    (start, end), reach = track.blob.box[axis::2], abs(track.step[axis]) / 2
    return bool(start - reach <= track.blob.mask.shape[1 - axis] / 2 <= end + reach)
