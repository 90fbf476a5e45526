"""Watch a plate, a belt or a folder, and report each pack once."""

import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial

from rightpack.camera.appearances import Appearance
from rightpack.camera.folder import FolderSource
from rightpack.camera.frames import Frame, Medium, Source
from rightpack.camera.health import LOST_AFTER_S, RECONNECT_EVERY_S, CameraState, FreezeDetector, StallDetector
from rightpack.camera.tracker import Tracker
from rightpack.domain.errors import InputError
from rightpack.domain.results import Recogniser
from rightpack.station.watch.jobs import Job, Jobs
from rightpack.station.watch.judge import Judge
from rightpack.station.watch.tally import Tally
from rightpack.station.watch.view import Thing, most_urgent, overlay
from rightpack.station.watch_events import CameraChanged, Event, LiveView, Notice, NoticeKind, Outline

BEHIND_AFTER_S = 1.0
_TICK_S = 0.1
_BLIND = (CameraState.LOST, CameraState.FROZEN, CameraState.COVERED)


class Watcher:
    """One thread follows the frames and another judges the packs. Both call `on_event`, never at once."""

    def __init__(
        self, source: Source, recogniser: Recogniser, on_event: Callable[[Event], None], tally: Tally | None = None
    ) -> None:
        self._source, self._on_event = source, on_event
        self._hurried = source.medium in (Medium.CAMERA, Medium.PLAYBACK)
        self._tracker, self._freeze, self._stalls = Tracker(), FreezeDetector(), StallDetector()
        self._judge = Judge(recogniser, self._tell, self._hurried)
        self._jobs = Jobs(most_with_frames=16 if self._hurried else 3)
        self._orders: deque[tuple[float, Tally | None]] = deque([(0.0, tally)], maxlen=100)  # each from when it holds
        self._judged: deque[tuple[int, bool | None]] = deque()  # on their way back to the tracker
        self._looks: set[int] = set()

        self._state = CameraState.STARTING
        self._shown: tuple[Frame | None, int, tuple[Thing, ...]] = (None, 0, ())
        self._heard_s = self._reconnected_s = 0.0
        self._behind = False
        self._gap_noted_for: list[Tally | None] = []

        self._telling = threading.RLock()
        self._stopping = threading.Event()
        self._cut_off = False
        self._fault: BaseException | None = None
        self._threads = [
            threading.Thread(target=self._guard, args=(work,), name=name, daemon=True)
            for name, work in (("follow", self._follow), ("judge", self._judge_all))
        ]

    def start(self) -> None:
        self._judge.watch_for(self._orders[-1][1])
        self._heard_s = time.monotonic()
        for thread in self._threads:
            thread.start()

    def wait(self) -> None:
        """Until the source ends or `stop` is called, and every pack seen has its verdict. Raises what went wrong."""
        for thread in self._threads:
            while thread.is_alive():
                thread.join(0.5)  # on Windows, Ctrl-C does not end a join without a time-out
        fault, self._fault = self._fault, None
        if fault:
            raise fault

    def stop(self, *, cut_off: bool = False) -> None:
        """`cut_off` says that nobody chose this moment, so that packs may go on passing and a recount is due."""
        self._cut_off |= cut_off
        self._stopping.set()
        if self._threads[0].ident is None:
            self._source.close()
        self.wait()

    def switch_order(self, tally: Tally | None) -> None:
        """Packs that are already in view keep the order that they came under."""
        self._orders.append((time.monotonic(), tally))
        self._jobs.add(Job(partial(self._judge.watch_for, tally)))

    def unanswered(self, tally: Tally) -> int:
        """How many things that belong to this order still have to be judged or recorded."""
        waiting = [self._order_at(thing.came_s) for thing in self._shown[2] if thing.came_s is not None]
        in_view = sum(order is not None and order.order_id == tally.order_id for order in waiting)
        return in_view + self._jobs.waiting_for(tally) + self._judge.owes_gap(tally)

    def view(self) -> LiveView:
        state, (frame, number, things) = self._state, self._shown
        message = state.describe(self._source.name)
        stale = frame is not None and self._hurried and time.monotonic() - frame.arrived_s > LOST_AFTER_S
        if state is not CameraState.LIVE or frame is None or stale:
            return LiveView(state, message, frame_number=number, behind=self._behind)
        if self._source.medium is Medium.PHOTOS:
            events = [event for event in self._judge.in_photo if event.picture is frame.picture]
            outlines = tuple(Outline(event.pack.outline, event.sequence, event.pack.verdict, True) for event in events)
            current = most_urgent(events)
        else:
            outlines, current = overlay(things, self._judge.reported)
        return LiveView(state, message, frame.picture, number, outlines, current, self._behind)

    def _guard(self, work: Callable[[], None]) -> None:
        try:
            work()
        except BaseException as error:
            self._fault = self._fault or error
            self._stopping.set()
        finally:
            self._jobs.close()

    def _judge_all(self) -> None:
        try:
            self._jobs.work(when_idle=self._judge.catch_up)
            self._judge.catch_up()
            if not (self._cut_off or self._fault):
                self._judge.watch_for(None)
        finally:
            self._enter(CameraState.ENDED)

    def _follow(self) -> None:
        try:
            while not self._stopping.is_set():
                try:
                    frame = self._source.read(_TICK_S)
                except EOFError:
                    break
                except InputError as error:
                    self._tell(Notice(NoticeKind.UNREADABLE, str(error)))
                    self._note_gap(str(error))
                    continue
                if frame is None:
                    self._on_silence()
                elif self._source.medium is Medium.PHOTOS:
                    self._on_photo(frame)
                else:
                    self._on_frame(frame)
                self._keep_watch()
            self._pass_on(self._tracker.finish(time.monotonic()))
        finally:
            self._shown = (None, self._shown[1], ())
            self._source.close()

    def _on_silence(self) -> None:
        if isinstance(self._source, FolderSource):
            self._enter(CameraState.LIVE if self._source.reachable else CameraState.LOST)
        elif time.monotonic() - self._heard_s > LOST_AFTER_S:
            self._go_blind(CameraState.LOST)

    def _on_photo(self, frame: Frame) -> None:
        self._enter(CameraState.LIVE)
        self._shown = (frame, self._shown[1] + 1, ())
        tally = self._order_at(frame.arrived_s)
        self._jobs.add(Job(partial(self._judge.photo, frame, tally), tally, holds_frames=True))

    def _on_frame(self, frame: Frame) -> None:
        self._heard_s = time.monotonic()
        if (stall_s := self._stalls.stall_s(frame)) and not self._gap_noted_for:
            tally = self._order_at(frame.arrived_s)
            self._jobs.add(Job(partial(self._judge.stall, f"the picture stalled for {stall_s:.1f} s", tally), tally))
        # A stream opens with a burst of what it buffered while it was probed. Nothing was being watched then.
        if frame.dropped_before and self._shown[1] > 0:
            self._fall_behind()
            self._note_gap(f"the station fell behind and dropped {frame.dropped_before} frames")
            self._pass_on(self._tracker.interrupt(frame.arrived_s))
        if self._source.medium is Medium.CAMERA and self._freeze.is_frozen(frame) and not self._tracker.covered:
            self._go_blind(CameraState.FROZEN)
            return
        while self._judged:
            appearance_id, holds_packs = self._judged.popleft()
            if holds_packs is not None:
                (self._tracker.accept if holds_packs else self._tracker.dismiss)(appearance_id)
        self._pass_on(self._tracker.update(frame))
        in_view = (track for track in self._tracker.tracks if track.seen_s == frame.time_s and not track.dismissed)
        self._shown = (frame, self._shown[1] + 1, tuple(map(Thing.of, in_view)))
        self._enter(CameraState.COVERED if self._tracker.covered else CameraState.LIVE)

    def _go_blind(self, state: CameraState) -> None:
        if self._state is not state:
            self._pass_on(self._tracker.interrupt(time.monotonic()))
            self._shown = (None, self._shown[1], ())
            self._enter(state)

    def _keep_watch(self) -> None:
        now_s = time.monotonic()
        if self._state is CameraState.FROZEN and now_s - self._reconnected_s > RECONNECT_EVERY_S:
            self._reconnected_s = now_s
            self._source.reconnect()
        if self._state not in _BLIND:
            self._gap_noted_for = []
        elif self._can_miss_packs() and (tally := self._order_at(now_s)) not in self._gap_noted_for:
            self._gap_noted_for = [tally]
            self._note_gap(f"the camera was {self._state}")
        if self._hurried:
            frame = self._shown[0]
            delay_s = max(self._jobs.delay_s(), self._heard_s - frame.arrived_s if frame else 0.0)
            if delay_s > BEHIND_AFTER_S:
                self._fall_behind()
            elif delay_s < BEHIND_AFTER_S / 4:
                self._behind = False

    def _can_miss_packs(self) -> bool:
        """Nothing passes a plate unanswered, and photos wait in their folder."""
        return self._source.medium is not Medium.PHOTOS and self._shown[1] > 0 and self._judge.last_rode is not False

    def _fall_behind(self) -> None:
        if not self._behind:
            self._behind = True
            self._tell(Notice(NoticeKind.BEHIND, "The station is falling behind, and verdicts come late: slow down"))

    def _note_gap(self, reason: str) -> None:
        tally = self._order_at(time.monotonic())
        self._jobs.add(Job(partial(self._judge.gap, reason, tally), tally))

    def _pass_on(self, appearances: list[Appearance]) -> None:
        for appearance in appearances:
            tally = self._order_at(appearance.came_s)
            self._jobs.add(Job(partial(self._judge_appearance, appearance, tally), tally, holds_frames=True))
        in_view = self._tracker.looks_in_view()
        if gone := (self._looks | {appearance.id for appearance in appearances}) - in_view:
            self._jobs.add(Job(partial(self._judge.out_of_view, gone)))
        self._looks = in_view

    def _judge_appearance(self, appearance: Appearance, tally: Tally | None) -> None:
        holds_packs = self._judge.appearance(appearance, tally, others_wait=lambda: self._jobs.with_frames() > 1)
        self._judged.append((appearance.id, holds_packs))

    def _order_at(self, time_s: float) -> Tally | None:
        orders = list(self._orders)
        return next((tally for since_s, tally in reversed(orders) if since_s <= time_s), orders[0][1])

    def _enter(self, state: CameraState) -> None:
        with self._telling:
            if self._state not in (state, CameraState.ENDED):
                self._state = state
                self._tell(CameraChanged(state, state.describe(self._source.name)))

    def _tell(self, event: Event) -> None:
        with self._telling:
            self._on_event(event)
