"""Answers a belt's controller for each pack, and accounts for what it then did."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from rightpack.camera.places import BeltAxis
from rightpack.camera.track import Track
from rightpack.station.gate.outcomes import (
    GateActed,
    GateAnswer,
    GateOutcome,
    GateStatus,
    JudgedPack,
    Unaccounted,
    Withdrawn,
)
from rightpack.station.gate.pairing import Announcement, Pairing, Passage

DEADLINE_S = 0.3  # from a pack's last frame to its answer
CONTROLLER_LOST_AFTER_S = 1.5
REPORT_WITHIN_S = 60.0
SLOTS = 32  # the most packs between barrier and gate
_NOT_READY = GateStatus.NO_ORDER | GateStatus.BLIND | GateStatus.NO_HEARTBEAT | GateStatus.OUT_OF_STEP


@dataclass(frozen=True, slots=True)
class GateSettings:
    barrier: float = 0.5  # where the beam crosses the view: 0 where the belt enters it, and 1 where it leaves
    camera_lag_s: float = 0.0  # by which a frame reaches the station later than an announcement
    deadline_s: float = DEADLINE_S


class Gate:
    """Decides whether each announced pack passes.

    The controller, the camera and the judge each call it from a thread of their own. No call waits for the store.

    A pack is passed only if it was paired beyond doubt, and an order took it in time. An answer never changes.
    """

    def __init__(self, settings: GateSettings | None = None, clock: Callable[[], float] = time.monotonic) -> None:
        self.settings = settings or GateSettings()
        self._clock, self._axis = clock, BeltAxis()
        self._pairing = Pairing(self.settings.barrier, self.settings.camera_lag_s)
        self._on_outcome: Callable[[GateOutcome], None] = lambda _outcome: None
        self._station_status = GateStatus.BLIND
        self._beat_s = -math.inf
        self._lock = threading.RLock()

    # For the controller

    def hear_heartbeat(self) -> None:
        with self._step() as now_s:
            self._beat_s = now_s

    def announce(self, number: int) -> None:
        """A pack's front has just reached the barrier."""
        with self._step() as now_s:
            if self._is_controlled(now_s):
                for earlier in [each for each in self._unreported() if (each.number - number) % SLOTS == 0]:
                    self._give_up(earlier, "the controller announced further packs, and never reported one")
                self._pairing.announcements.append(Announcement(number, now_s))

    def answers(self) -> dict[int, GateAnswer]:
        """The answer for each pack that is announced and not yet reported, by its number."""
        with self._step():
            return {each.number: each.answer for each in self._unreported()}

    def report(self, number: int, passed: bool) -> None:
        with self._step() as now_s:
            announcement = next((each for each in self._unreported() if each.number == number), None)
            if announcement:
                announcement.passed, announcement.answer = passed, announcement.answer or GateAnswer.LATE
            allowed = announcement and announcement.answer is GateAnswer.PASS
            if passed and not allowed and self._is_controlled(now_s):
                packs, at_s = (announcement.packs, announcement.at_s) if announcement else ((), now_s)
                self._on_outcome(Unaccounted(packs, at_s, "the gate let a pack through that was not passed"))

    def status(self) -> GateStatus:
        with self._lock:
            now_s, status = self._clock(), self._station_status
            if now_s - self._pairing.followed_s > CONTROLLER_LOST_AFTER_S:
                status |= GateStatus.BLIND
            if not self._is_controlled(now_s):
                status |= GateStatus.NO_HEARTBEAT
            if not self._pairing.is_in_step(now_s):
                status |= GateStatus.OUT_OF_STEP
            return status if status & _NOT_READY else status | GateStatus.READY

    @property
    def followed_s(self) -> float:
        """The time up to which frames have been followed. It stands still when the watcher does."""
        return self._pairing.followed_s

    # For the watcher

    def listen(self, on_outcome: Callable[[GateOutcome], None]) -> None:
        """Has `on_outcome` told of each outcome. It is called from any thread, and must not block."""
        self._on_outcome = on_outcome

    def set_status(self, status: GateStatus) -> None:
        self._station_status = status

    def see(self, tracks: Sequence[Track], arrived_s: float) -> None:
        """What is in view in the frame that arrived at that time."""
        with self._step():
            self._pairing.see(self._axis.places(tracks), {track.id for track in tracks}, arrived_s)

    def lose_sight(self, at_s: float) -> None:
        """Frames are missing up to that time, so one pack may be taken for another."""
        with self._step():
            self._pairing.lose_sight(at_s)
            self._pairing.followed_s = max(at_s, self._pairing.followed_s)

    def expect(self, track_id: int, at_s: float) -> None:
        """A look at that track is on its way, and `offer` will follow."""
        with self._lock:
            passage = self._pairing.passages.setdefault(track_id, Passage(at_s))
            passage.looks_due, passage.looked_at = passage.looks_due + 1, True

    def offer(self, track_id: int, packs: Sequence[JudgedPack]) -> GateAnswer:
        """The new packs that the look found. Gives their answer as far as it is known."""
        with self._lock:
            with self._step():
                passage = self._pairing.passages[track_id]
                was_passed = any(each.answer is GateAnswer.PASS for each in passage.announcements)
                if packs and was_passed:
                    reason = "the camera found a further pack with one that was passed"
                    self._on_outcome(Withdrawn(tuple(packs), reason))
                    self._on_outcome(Unaccounted(tuple(packs), passage.seen_s, reason))
                else:
                    passage.packs += packs
                passage.looks_due -= 1
            if was_passed or passage.unannounced or passage.muddled or len(passage.packs) > 1:
                return GateAnswer.UNSURE
            return max((each.answer for each in passage.announcements), default=GateAnswer.WAIT)

    def unsettled(self) -> list[Unaccounted]:
        """The packs of which it is not yet known whether they went through."""
        with self._step():
            waiting = [Unaccounted(each.packs, each.at_s) for each in self._pairing.announcements]
            unpaired = (each for each in self._pairing.passages.values() if not each.announcements)
            return waiting + [Unaccounted(tuple(p.packs), p.seen_s) for p in unpaired if p.withdrawn < len(p.packs)]

    def close(self) -> None:
        """Watching has ended, and whatever is still on its way goes unaccounted."""
        with self._lock:
            for each in self.unsettled():
                self._on_outcome(Unaccounted(each.packs, each.at_s, "watching ended before the gate had reported"))
            self._pairing = Pairing(self.settings.barrier, self.settings.camera_lag_s)
            self._station_status, self._on_outcome = GateStatus.BLIND, lambda _outcome: None

    @contextmanager
    def _step(self) -> Iterator[float]:
        """Holds the lock and gives the time. Time alone decides much, so all is brought up to date before and after."""
        with self._lock:
            now_s = self._clock()
            self._advance(now_s)
            yield now_s
            self._advance(now_s)

    def _advance(self, now_s: float) -> None:
        pairing = self._pairing
        pairing.pair(now_s)
        for announcement in self._unreported():
            if not self._is_controlled(now_s):
                self._give_up(announcement, "the controller fell silent with packs on their way to the gate")
            elif now_s - announcement.at_s > REPORT_WITHIN_S:
                self._give_up(announcement, "the controller did not report what it did with a pack")
            elif announcement.answer is GateAnswer.WAIT:
                announcement.answer = self._answer(announcement, now_s)
        for passage in pairing.passages.values():
            self._withdraw_if_diverted(passage)
        for announcement in list(pairing.announcements):
            self._conclude(announcement)
        pairing.passages = {track: each for track, each in pairing.passages.items() if not _is_over(each)}

    def _answer(self, announcement: Announcement, now_s: float) -> GateAnswer:
        deadline_s = self.settings.deadline_s
        if announcement.passages is None:
            heard_s = max(announcement.at_s + self.settings.camera_lag_s, self._pairing.followed_s)
            return GateAnswer.LATE if now_s - heard_s > deadline_s else GateAnswer.WAIT
        if not announcement.passages:
            return GateAnswer.UNSEEN
        passage = announcement.passages[0]
        if passage.muddled or not announcement.is_sure or len(passage.packs) > 1:
            return GateAnswer.UNSURE
        if now_s - passage.seen_s > deadline_s:
            return GateAnswer.LATE
        if passage.looks_due or (passage.in_view and not passage.is_fixed):
            return GateAnswer.WAIT
        if not passage.packs:
            return GateAnswer.UNSEEN
        return GateAnswer.PASS if passage.packs[0].may_pass else GateAnswer.REFUSED

    def _withdraw_if_diverted(self, passage: Passage) -> None:
        """Withdraws a diverted pack at once, so that the order has room for the next.

        If the gate lets it through, a recount follows.
        """
        packs = tuple(passage.packs[passage.withdrawn :])
        diverted = [each for each in passage.announcements if each.answer > GateAnswer.PASS or each.passed is False]
        if packs and diverted:
            passage.withdrawn += len(packs)
            self._on_outcome(Withdrawn(packs, f"diverted: {diverted[0].answer.cause}"))
        elif packs and passage.unannounced:
            passage.withdrawn += len(packs)
            reason = "the camera saw a pack that the controller did not announce"
            self._on_outcome(Withdrawn(packs, reason))
            self._on_outcome(Unaccounted(packs, passage.seen_s, reason))

    def _conclude(self, announcement: Announcement) -> None:
        passages = announcement.passages
        if announcement.passed is None or passages is None or any(each.looks_due for each in passages):
            return
        self._pairing.announcements.remove(announcement)
        lag_s = announcement.camera_lag_s
        self._on_outcome(
            GateActed(
                announcement.number,
                announcement.passed,
                announcement.answer,
                announcement.packs,
                announcement.at_s,
                None if lag_s is None else 1000 * lag_s,
            )
        )

    def _give_up(self, announcement: Announcement, reason: str) -> None:
        """Drops an announcement that was never reported. Silence means divert, so its pack is withdrawn."""
        self._pairing.announcements.remove(announcement)
        announcement.answer = GateAnswer.LATE
        for passage in announcement.passages or ():
            if packs := tuple(passage.packs[passage.withdrawn :]):
                passage.withdrawn += len(packs)
                self._on_outcome(Withdrawn(packs, reason))
        self._on_outcome(Unaccounted(announcement.packs, announcement.at_s, reason))

    def _unreported(self) -> list[Announcement]:
        return [each for each in self._pairing.announcements if each.passed is None]

    def _is_controlled(self, now_s: float) -> bool:
        return now_s - self._beat_s <= CONTROLLER_LOST_AFTER_S


def _is_over(passage: Passage) -> bool:
    if passage.in_view or passage.looks_due:
        return False
    is_done = all(each.passed is not None or each.answer > GateAnswer.PASS for each in passage.announcements)
    return passage.unannounced or (bool(passage.announcements) and is_done)
