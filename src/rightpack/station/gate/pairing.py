"""Which of the camera's packs is the one that the light barrier announced.

They are paired by the moment at which a front edge reaches the barrier, and never by counting. A camera that lags by
one pack's distance would pair every pack with its neighbour, and the only sign is one pack without a partner. So after
such a pack nothing is trusted until the barrier has been quiet for longer than a camera lags.
"""

import math
from dataclasses import dataclass, field

from rightpack.camera.places import PlaceOnBelt
from rightpack.station.gate.outcomes import GateAnswer, JudgedPack

QUIET_S = 2.0
_TOLERANCE_S = 0.08  # besides the frames on either side of the barrier
_BARRIER_REACH = 0.04  # of the view, each way: shadows and perspective shift an edge


@dataclass(slots=True, eq=False)
class Announcement:
    """A pack as the controller knows it."""

    number: int
    at_s: float
    passages: "list[Passage] | None" = None  # None until the camera has been followed past that moment
    is_sure: bool = False  # it has one passage, which has no other announcement, and both sides were in step
    answer: GateAnswer = GateAnswer.WAIT
    passed: bool | None = None  # None until the controller reports
    camera_lag_s: float | None = None

    @property
    def packs(self) -> tuple[JudgedPack, ...]:
        return tuple(pack for passage in self.passages or () for pack in passage.packs)


@dataclass(slots=True, eq=False)
class Passage:
    """A thing as the camera follows it through the view."""

    seen_s: float
    in_view: bool = True
    before_s: float | None = None  # the last frame in which it had not reached the barrier
    reached: bool = False
    beyond_s: float | None = None  # the first frame in which its front was past the barrier
    muddled: bool = False  # it may not be alone, or not the same thing throughout
    awaits_look: bool = False
    looks_due: int = 0
    looked_at: bool = False
    packs: list[JudgedPack] = field(default_factory=list)
    withdrawn: int = 0  # how many of its packs have been
    announcements: list[Announcement] = field(default_factory=list)
    unannounced: bool = False

    @property
    def is_fixed(self) -> bool:
        """Both its moment at the barrier and its frames have been taken, so later frames cannot confuse them."""
        return self.beyond_s is not None and self.looked_at and not self.awaits_look


class Pairing:
    """Matches announcements with passages by their times.

    `barrier` is the beam's place, as a `PlaceOnBelt.front`. `camera_lag_s` is how late frames arrive.
    """

    def __init__(self, barrier: float, camera_lag_s: float) -> None:
        self.announcements: list[Announcement] = []
        self.passages: dict[int, Passage] = {}  # by track
        self.followed_s = -math.inf  # every frame that arrived until then has been seen
        self._barrier, self._lag_s = barrier, camera_lag_s
        self._slips_s: list[float] = []

    def see(self, places: list[PlaceOnBelt], tracked: set[int], arrived_s: float) -> None:
        self.followed_s = arrived_s
        for track_id, passage in self.passages.items():
            passage.in_view = track_id in tracked
            if not passage.in_view:
                passage.awaits_look = False
                if passage.reached and passage.beyond_s is None:
                    passage.beyond_s, passage.muddled = passage.seen_s, True
        for place in places:
            passage = self.passages.setdefault(place.track_id, Passage(arrived_s))
            passage.seen_s, passage.awaits_look = arrived_s, place.awaits_look
            if place.front < self._barrier - _BARRIER_REACH and not passage.reached:
                passage.before_s = arrived_s
            elif passage.before_s is not None and not passage.is_fixed:
                passage.reached = True
                passage.muddled |= place.crowded
                if passage.beyond_s is None and place.front > self._barrier + _BARRIER_REACH:
                    passage.beyond_s = arrived_s

    def lose_sight(self, now_s: float) -> None:
        self.slip(now_s)
        for passage in self.passages.values():
            passage.muddled |= not passage.is_fixed
            if passage.reached and passage.beyond_s is None:
                passage.beyond_s = now_s

    def slip(self, at_s: float) -> None:
        """The two sides may have got out of step at that time."""
        self._slips_s = [*(each for each in self._slips_s[-100:] if each < at_s - 0.1 or each > at_s), at_s]

    def is_in_step(self, at_s: float) -> bool:
        return not any(at_s - QUIET_S < slip_s <= at_s + _TOLERANCE_S for slip_s in self._slips_s)

    def pair(self, now_s: float) -> None:
        """Settles all that can no longer change."""
        for passage in self.passages.values():
            if not (passage.announcements or passage.unannounced) and self._is_missed(passage, now_s):
                passage.unannounced = True
                if passage.beyond_s is not None:
                    self.slip(passage.beyond_s - self._lag_s)
                    self._note_lag(passage)
        for announcement in self.announcements:
            if announcement.passages is None and not self._pair(announcement, now_s):
                break

    def _pair(self, announcement: Announcement, now_s: float) -> bool:
        """Gives the announcement the passages that fit it. False if it is too early to say."""
        at_s = announcement.at_s
        found = [passage for passage in self.passages.values() if self._fits(passage, at_s)]
        if self.followed_s < at_s + self._lag_s + _TOLERANCE_S or any(self._is_open(each, now_s) for each in found):
            return False
        announcement.passages = found
        for passage in found:
            passage.announcements.append(announcement)
            self._note_lag(passage)
        rivals = [each for each in self.announcements if any(self._fits(passage, each.at_s) for passage in found)]
        announcement.is_sure = len(found) == len(rivals) == len(found[0].announcements if found else ()) == 1
        announcement.is_sure &= self.is_in_step(at_s)
        if not announcement.is_sure:
            self.slip(at_s)
        return True

    def _note_lag(self, passage: Passage) -> None:
        """Gives a passage's time to the announcement nearest to it, paired or not, to show how to set the lag."""
        assert passage.before_s is not None and passage.beyond_s is not None
        crossed_s = (passage.before_s + passage.beyond_s) / 2
        waiting = [each for each in self.announcements if each.camera_lag_s is None]
        nearest = min(waiting, key=lambda each: abs(crossed_s - self._lag_s - each.at_s), default=None)
        if nearest and abs(crossed_s - nearest.at_s) < QUIET_S:
            nearest.camera_lag_s = crossed_s - nearest.at_s

    def _is_missed(self, passage: Passage, now_s: float) -> bool:
        if not passage.reached:
            return not passage.in_view
        waiting = (each for each in self.announcements if each.passages is None)
        return not (self._is_open(passage, now_s) or any(self._fits(passage, each.at_s) for each in waiting))

    def _is_open(self, passage: Passage, now_s: float) -> bool:
        """Whether an announcement that fits the passage may still come."""
        return passage.beyond_s is None or now_s + self._lag_s <= passage.beyond_s + _TOLERANCE_S

    def _fits(self, passage: Passage, announced_s: float) -> bool:
        if not passage.reached or passage.before_s is None or passage.unannounced:
            return False
        return passage.before_s - _TOLERANCE_S <= announced_s + self._lag_s and self._is_open(passage, announced_s)
