"""Watch a plate, a belt or a folder, and report each pack once."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from rightpack.camera.appearances import Appearance
from rightpack.camera.folder import FolderSource
from rightpack.camera.frames import Frame, FrameSource, Medium
from rightpack.camera.health import LOST_AFTER_S, RECONNECT_EVERY_S, CameraState, FreezeDetector, StallDetector
from rightpack.camera.other_camera import CLEAR_S, OtherCamera, require_one_belt
from rightpack.camera.tracker import Tracker
from rightpack.domain.errors import InputError
from rightpack.domain.results import ViewRecogniser
from rightpack.station.watch.at_gate import AtGate
from rightpack.station.watch.bookkeeper import Bookkeeper
from rightpack.station.watch.drift import DriftMonitor
from rightpack.station.watch.jobs import Job, Jobs
from rightpack.station.watch.judge import Judge
from rightpack.station.watch.setup import WatchSetup
from rightpack.station.watch.tally import CalledUp, Tally, order_of
from rightpack.station.watch.view import Thing, most_urgent, overlay
from rightpack.station.watch.waiting import advice_for
from rightpack.station.watch_events import CameraChanged, Event, LiveOutline, LiveView, Notice, NoticeKind

BEHIND_AFTER_S = 1.0
LAST_REPORTS_S = 5.0  # for which the controller is waited for when watching ends
_TICK_S = 0.1
_RECORDED_WITHIN_S = 10.0
_GATE_PAUSE_S = 0.2  # between two frames: after a longer one, a pack may be taken for its neighbour
_SURFACE_EVERY_S = 0.5
_BLIND = (CameraState.LOST, CameraState.FROZEN, CameraState.COVERED)


class Watcher:
    """Gives each pack of a source one verdict.

    One thread follows the frames and another judges the packs. Both call `on_event`, never at once.
    """

    def __init__(
        self,
        source: FrameSource,
        recogniser: ViewRecogniser,
        on_event: Callable[[Event], None],
        tally: Tally | None = None,
        setup: WatchSetup | None = None,
        other_sources: Sequence[FrameSource] = (),
    ) -> None:
        """`other_sources` see the same place of a belt from other sides. They add views, and never packs."""
        require_one_belt([source, *other_sources])
        self._others = [OtherCamera(each) for each in other_sources]
        setup = setup or WatchSetup()
        self._source, self._on_event, self._clock, self._gate = source, on_event, setup.clock, setup.gate
        self._hurried = source.medium in (Medium.CAMERA, Medium.PLAYBACK)
        self._tracker, self._freeze, self._stalls = Tracker(bool(other_sources)), FreezeDetector(), StallDetector()
        self._drift = setup.drift or DriftMonitor()
        self._books = Bookkeeper(self._tell, lambda tally: self._under_way(tally) > 0)
        self._judge = Judge(recogniser, self._tell, self._books, replace(setup, drift=self._drift), self._hurried)
        self._jobs = Jobs(16 if self._hurried else 3, self._clock)
        self._orders = CalledUp(tally)
        self._at_gate = self._gate and AtGate(self._gate, self._orders, self._jobs, self._books, self._tell)
        self._judged: deque[tuple[int, bool | None, bool]] = deque()  # on their way back to the tracker
        self._looks: set[int] = set()
        self._seen_s: dict[int, float] = {}  # when each appearance that waits for its verdict was last in view

        self._state = CameraState.STARTING
        self._shown: tuple[Frame | None, int, tuple[Thing, ...]] = (None, 0, ())
        self._started_s = self._heard_s = self._reconnected_s = 0.0
        self._surface_s = self._frame_s = -math.inf  # on the source's clock
        self._behind = False
        self._troubles: dict[NoticeKind, str] = {}
        self._shortfalls: tuple[str, ...] = ()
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
        self._books.watch_for(self._orders.latest)
        self._heard_s = self._started_s = self._clock()
        for thread in self._threads:
            thread.start()

    def wait(self) -> None:
        """Blocks until the source ends or `stop` is called, and every pack seen has its verdict.

        Raises what went wrong.
        """
        for thread in self._threads:
            while thread.is_alive():
                thread.join(0.5)  # on Windows, Ctrl-C does not end a join without a time-out
        fault, self._fault = self._fault, None
        if fault:
            raise fault

    def stop(self, *, cut_off: bool = False) -> None:
        """Stops watching, and waits for the last verdicts.

        `cut_off` says that nobody chose this moment, so that packs may go on passing and a recount is due.
        """
        self._cut_off |= cut_off
        self._stopping.set()
        if self._threads[0].ident is None:
            self._close_sources()
        self.wait()

    def switch_order(self, tally: Tally | None) -> None:
        """Counts later packs toward this tally. Those that are already in view keep the order that they came under."""
        self._orders.add(self._clock(), tally)
        self._jobs.add(Job(partial(self._books.watch_for, tally)))

    def unanswered(self, tally: Tally) -> int:
        """How many things that belong to this order still have to be judged, reported by the gate, or recorded."""
        return max(self._under_way(tally), self._jobs.waiting_for(tally)) + self._books.owes(tally)

    def refer_waiting(self, tally: Tally | None = None) -> None:
        """Puts the unclear packs that wait to be moved on record: those of that order, or else all."""
        if arrivals := self._judge.waiting.those(lambda each: not tally or order_of(each.tally) == tally.order_id):
            packs, done = [each.tracked for each in arrivals], threading.Event()
            self._jobs.add(Job(partial(self._judge.refer_waiting, lambda each: each.tracked in packs), tally))
            self._jobs.add(Job(done.set))
            done.wait(_RECORDED_WITHIN_S)

    def view(self) -> LiveView:
        state, (frame, number, things) = self._state, self._shown
        view = LiveView(state, state.describe(self._source.name), frame_number=number, behind=self._behind)
        view = replace(view, troubles=self._troubles, readings=self._drift.readings)
        stale = frame is not None and self._hurried and self._clock() - frame.arrived_s > LOST_AFTER_S
        if state is not CameraState.LIVE or frame is None or stale:
            return view
        unclear = self._judge.waiting.those()
        if self._source.medium is Medium.PHOTOS:
            events = [event for event in self._judge.in_photo if event.picture is frame.picture]
            outlines = tuple(
                LiveOutline(event.pack.outline, event.sequence, event.pack.verdict, True) for event in events
            )
            current = most_urgent(events)
        else:
            outlines, current = overlay(things, self._judge.reported, [each.look for each in unclear])
        advice = next((advice_for(each.tracked.pack) for each in unclear), None)
        return replace(view, picture=frame.picture, outlines=outlines, current=current, advice=advice)

    def _under_way(self, tally: Tally) -> int:
        """How many of the order's packs are in view, queued, unclear or before the gate.

        They are counted in the order in which a pack moves on, so that none slips between two counts.
        """
        waiting = [self._orders.at(thing.came_s) for thing in self._shown[2] if thing.came_s is not None]
        in_view = sum(order is not None and order.order_id == tally.order_id for order in waiting)
        queued = self._jobs.waiting_for(tally, only_with_frames=True)
        unclear = len(self._judge.waiting.those(lambda each: order_of(each.tally) == tally.order_id))
        return in_view + queued + unclear + (self._at_gate.under_way(tally) if self._at_gate else 0)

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
            self._jobs.work(when_idle=self._books.catch_up)
            self._judge.refer_waiting(lambda _: True)
            self._books.catch_up()
            if not (self._cut_off or self._fault):
                self._books.watch_for(None)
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
            self._pass_on(self._tracker.finish(self._clock()))
            self._shown = (None, self._shown[1], ())
            self._await_reports()
        finally:
            self._shown = (None, self._shown[1], ())
            if self._gate:
                self._gate.close()
            self._close_sources()

    def _close_sources(self) -> None:
        for source in (self._source, *(each.source for each in self._others)):
            source.close()

    def _await_reports(self) -> None:
        """Waits a while for the controller to report the packs that are between the view and the gate."""
        if not (self._gate and self._at_gate):
            return
        self._at_gate.show(CameraState.ENDED, self._behind, self._troubles)
        self._gate.see((), self._clock())
        for _ in range(round(LAST_REPORTS_S / _TICK_S)):
            if self._fault or not (self._jobs.with_frames() or self._gate.unsettled()):
                return
            time.sleep(_TICK_S)
            self._gate.lose_sight(self._clock())

    def _on_silence(self) -> None:
        if isinstance(self._source, FolderSource):
            self._enter(CameraState.LIVE if self._source.reachable else CameraState.LOST)
        elif (silent_s := self._clock() - self._heard_s) > LOST_AFTER_S:
            self._go_blind(CameraState.LOST)
        elif self._gate and silent_s > _GATE_PAUSE_S and self._shown[1] > 0:
            self._gate.lose_sight(self._clock())

    def _on_photo(self, frame: Frame) -> None:
        self._enter(CameraState.LIVE)
        self._shown = (frame, self._shown[1] + 1, ())
        tally = self._orders.at(frame.arrived_s)
        self._jobs.add(Job(partial(self._judge.photo, frame, tally), tally, holds_frames=True))

    def _on_frame(self, frame: Frame) -> None:
        self._heard_s, self._shortfalls = self._clock(), frame.shortfalls
        paused, self._frame_s = frame.time_s - self._frame_s > _GATE_PAUSE_S, frame.time_s
        if self._gate and self._shown[1] > 0 and (paused or frame.dropped_before):
            self._gate.lose_sight(frame.arrived_s)
        if (stall_s := self._stalls.stall_s(frame)) and not self._gap_noted_for:
            self._note_gap(f"the picture stalled for {stall_s:.1f} s", frame.arrived_s - stall_s)
        # A stream opens with a burst of what it buffered while it was probed. Nothing was being watched then.
        if frame.dropped_before and self._shown[1] > 0:
            self._fall_behind()
            self._note_gap(f"the station fell behind and dropped {frame.dropped_before} frames")
            self._pass_on(self._tracker.interrupt(frame.arrived_s))
        if self._source.medium is Medium.CAMERA and self._freeze.is_frozen(frame) and not self._tracker.covered:
            self._go_blind(CameraState.FROZEN)
            return
        while self._judged:
            appearance_id, holds_packs, wants_view = self._judged.popleft()
            del self._seen_s[appearance_id]
            if not wants_view:
                self._tracker.settle(appearance_id)
            if holds_packs is not None:
                (self._tracker.accept if holds_packs else self._tracker.dismiss)(appearance_id)
        due = self._tracker.update(frame)
        self._pass_on(self._with_other_cameras(due, frame), frame)
        in_view = (track for track in self._tracker.tracks if track.seen_s == frame.time_s and not track.dismissed)
        self._shown = (frame, self._shown[1] + 1, tuple(map(Thing.of, in_view)))
        self._enter(CameraState.COVERED if self._tracker.covered else CameraState.LIVE)
        if (
            frame.time_s - self._surface_s >= _SURFACE_EVERY_S
            and (empty_view := self._tracker.empty_view()) is not None
        ):
            self._surface_s = frame.time_s
            self._drift.see_surface(empty_view)

    def _with_other_cameras(self, appearances: list[Appearance], frame: Frame) -> list[Appearance]:
        for camera in self._others:
            try:
                camera.keep_up(frame, self._tracker.tracks)
            except InputError as error:
                self._tell(Notice(NoticeKind.UNREADABLE, str(error)))
        joined = [
            replace(each, of_other_cameras=tuple(camera.views_of(each.track_id) for camera in self._others))
            for each in appearances
        ]
        for camera in self._others:
            camera.forget_all_but(self._tracker.tracks)
        return joined

    def _go_blind(self, state: CameraState) -> None:
        if self._state is not state:
            self._pass_on(self._tracker.interrupt(self._clock()))
            self._shown = (None, self._shown[1], ())
            self._enter(state)

    def _keep_watch(self) -> None:
        now_s = self._clock()
        if self._state is CameraState.FROZEN and now_s - self._reconnected_s > RECONNECT_EVERY_S:
            self._reconnected_s = now_s
            self._source.reconnect()
        if self._state not in _BLIND:
            self._gap_noted_for = []
        elif self._source.medium is not Medium.PHOTOS:  # photos wait in their folder
            if self._gate:
                self._gate.lose_sight(now_s)
            if self._shown[1] > 0 and (tally := self._orders.at(now_s)) not in self._gap_noted_for:
                self._gap_noted_for = [tally]
                self._note_gap(f"the camera was {self._state}")
        if self._hurried:
            frame = self._shown[0]
            delay_s = max(self._jobs.delay_s(), self._heard_s - frame.arrived_s if frame else 0.0)
            if delay_s > BEHIND_AFTER_S:
                self._fall_behind()
            elif delay_s < BEHIND_AFTER_S / 4:
                self._behind = False
        self._note_troubles()

    def _note_troubles(self) -> None:
        with self._telling:
            troubles = dict(self._drift.troubles)
            if self._shortfalls:
                troubles[NoticeKind.CAMERA_SETTINGS] = f"The camera {', and '.join(self._shortfalls)}"
            if names := " and ".join(each.source.name for each in self._others if not each.in_step):
                troubles[NoticeKind.OTHER_CAMERA] = (
                    f"The packs in {names} do not pass with those in {self._source.name}, so their views do not count: "
                    f"aim all cameras at one place, and hold packs back for {CLEAR_S:.0f} seconds"
                )
            if self._at_gate:
                if self._clock() - self._started_s > LOST_AFTER_S:  # a controller needs a moment to connect
                    troubles |= self._at_gate.troubles()
                self._at_gate.show(self._state, self._behind, troubles)
            before, self._troubles = self._troubles, troubles
            for kind in [kind for kind in troubles if kind not in before]:
                self._tell(Notice(kind, troubles[kind]))

    def _fall_behind(self) -> None:
        if not self._behind:
            self._behind = True
            self._tell(Notice(NoticeKind.BEHIND, "The station is falling behind, and verdicts come late: slow down"))

    def _note_gap(self, reason: str, since_s: float = math.inf) -> None:
        """Queues a gap for the order that is called up, and for the one that was when the gap began."""
        for tally in dict.fromkeys((self._orders.at(since_s), self._orders.latest)):
            self._jobs.add(Job(partial(self._books.gap, reason, tally), tally))

    def _pass_on(self, appearances: list[Appearance], frame: Frame | None = None) -> None:
        """Queues the appearances for the judge. `frame` is the one that has just been followed, if any."""
        in_view = self._tracker.looks_in_view()
        for appearance in appearances:
            self._seen_s[appearance.id] = appearance.due_s
            if self._gate:
                self._gate.expect(appearance.track_id, appearance.due_s)
        if frame and not self._tracker.covered:
            self._seen_s |= dict.fromkeys(in_view.intersection(self._seen_s), frame.arrived_s)
            if self._gate:
                self._gate.see(self._tracker.tracks, frame.arrived_s)
        for appearance in appearances:
            tally = self._orders.at(appearance.came_s)
            self._jobs.add(Job(partial(self._judge_appearance, appearance, tally), tally, holds_frames=True))
        if gone := (self._looks | {appearance.id for appearance in appearances}) - in_view:
            self._jobs.add(Job(partial(self._judge.out_of_view, gone)))
        self._looks = in_view

    def _judge_appearance(self, appearance: Appearance, tally: Tally | None) -> None:
        holds_packs = self._judge.appearance(
            appearance,
            tally,
            others_wait=lambda: self._jobs.with_frames() > 1,
            seen_s=lambda: self._seen_s[appearance.id],
        )
        self._judged.append((appearance.id, holds_packs, self._judge.wants_view(appearance.id)))
        self._note_troubles()

    def _enter(self, state: CameraState) -> None:
        with self._telling:
            if self._state not in (state, CameraState.ENDED):
                self._state = state
                self._tell(CameraChanged(state, state.describe(self._source.name)))

    def _tell(self, event: Event) -> None:
        with self._telling:
            self._on_event(event)
