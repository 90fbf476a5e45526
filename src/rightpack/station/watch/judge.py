"""The slow half of watching: recognise, record, tell. It works through its jobs strictly in order."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from rightpack.camera.appearances import Appearance, Occasion
from rightpack.camera.frames import Frame
from rightpack.checking.sightings import refer, screened
from rightpack.domain.errors import RightpackError, StoreError
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Pack, Verdict, ViewRecogniser
from rightpack.station.gate.outcomes import GateAnswer, JudgedPack
from rightpack.station.watch.bookkeeper import Bookkeeper
from rightpack.station.watch.looks import Look, Looker, unrecognised
from rightpack.station.watch.reported import ReportedPacks
from rightpack.station.watch.setup import WatchSetup
from rightpack.station.watch.tally import TalliedPack, Tally, order_of
from rightpack.station.watch.together import SeenTogether
from rightpack.station.watch.tracked import TrackedPack
from rightpack.station.watch.waiting import WaitingPack, WaitingPacks, advice_for
from rightpack.station.watch_events import Event, Notice, NoticeKind, PackLeft, PackSeen

GIVE_UP_AFTER_S = 3.0  # a riding pack that has waited this long is referred unseen, so that the station catches up

logger = logging.getLogger(__name__)


class Judge:
    def __init__(
        self,
        recogniser: ViewRecogniser,
        tell: Callable[[Event], None],
        books: Bookkeeper,
        setup: WatchSetup,
        hurried: bool,
    ) -> None:
        self.reported, self.waiting = ReportedPacks(), WaitingPacks()
        self.in_photo: tuple[PackSeen, ...] = ()  # of the newest still photo
        self._recogniser, self._looker = recogniser, Looker(recogniser, setup.note_recognition)
        self._tell, self._books, self._setup = tell, books, setup
        self._hurried = hurried  # a film waits, so that its verdicts do not depend on the machine's speed
        self._on_belt = setup.gate is not None  # as far as the last pack showed
        self._together = SeenTogether()
        self._sequence = 0
        self._before_start: tuple[float, Collection[str]] | None = None

    def appearance(
        self, appearance: Appearance, tally: Tally | None, others_wait: Callable[[], bool], seen_s: Callable[[], float]
    ) -> bool | None:
        """Report its new packs. Returns whether it holds any, or None if it holds one that must first be moved.

        `seen_s` gives the time at which it was last in view.
        """
        if appearance.too_long:
            self._books.gap("packs passed in a row that is longer than the view: leave gaps between them", tally)
        followed = self.waiting.followed_into(appearance)
        look = self._look(appearance, followed, others_wait, seen_s)
        self.refer_waiting(
            lambda each: each.look in appearance.earlier and each.tracked not in followed,
            " (it was lost from sight while it was moved, and may be the next pack)",
        )
        unseen_before = [each for each in look.packs if each not in followed]
        is_cut = appearance.occasion is Occasion.OVERHANGING
        must_be_moved = is_cut and not all(each.pack.product_id for each in unseen_before)
        if must_be_moved and not self._on_belt:
            self._tell(Notice(NoticeKind.PARTLY_IN_VIEW, "A pack lies partly out of view: move it to the middle"))
        news = [] if must_be_moved else self.reported.sort_out(appearance, look, unseen_before)
        if news and appearance.occasion is Occasion.PRESENTED:
            self._on_belt = appearance.riding or self._setup.gate is not None
        if news and self._on_belt:
            self.refer_waiting(lambda each: each.tracked not in look.packs)  # verdicts keep the order of the belt

        shown = [each for each in look.packs if each in followed or each in news]
        settled = self._hold_back([self._arrival(each, appearance, look, tally) for each in shown], appearance)
        events = self._record_arrivals(settled)
        if len(look.packs) == 1 and not appearance.earlier:
            best = [look.view, *(views[0] for views in appearance.of_other_cameras if views)]
            events = [replace(event, faces=[each for each in best if each.blob.whole]) for event in events]
        has_deadline = self._hurried and not all(each.on_plate for each in settled)
        if has_deadline and self._setup.clock() - seen_s() > self._setup.deadline_s:
            events = [replace(event, late=True) for event in events]
        self._report(settled, self._answered(appearance, events, tally))
        if events and self._setup.drift:
            confirmed = [event.pack.verdict is Verdict.CONFIRMED for event in events]
            self._setup.drift.see_packs(look.view, appearance.empty_view, confirmed)
        return None if must_be_moved else self.reported.holds(appearance.id) or self.wants_view(appearance.id)

    def wants_view(self, appearance_id: int) -> bool:
        return bool(self.waiting.those(lambda each: each.look == appearance_id))

    def refer_waiting(self, is_meant: Callable[[WaitingPack], bool], remark: str = "") -> None:
        """Puts waiting packs on record with their doubt, for a person. One with a `remark` is no longer in sight."""
        arrivals = [replace(each, due_s=self._setup.clock()) for each in self.waiting.those(is_meant)]
        for each in arrivals:
            each.tracked.pack = replace(each.tracked.pack, reason=each.tracked.pack.reason + remark)
        self._report(arrivals, self._record_arrivals(arrivals), in_sight=not remark)

    def photo(self, frame: Frame, tally: Tally | None) -> None:
        before, self.in_photo = self.in_photo, ()
        for event in before:
            self._tell(PackLeft(event.sequence))
        try:
            packs = screened(self._recogniser.recognise(frame.picture)).packs
        except Exception as error:
            self._books.gap(self._fault(error), tally)
            return
        self.in_photo = self._record(packs, frame, frame.arrived_s, tally, run=None)
        for event in self.in_photo:
            self._tell(event)

    def out_of_view(self, appearance_ids: Collection[int]) -> None:
        self.refer_waiting(lambda each: each.look in appearance_ids)
        for sequence in self.reported.release(appearance_ids):
            self._tell(PackLeft(sequence))

    def _arrival(self, tracked: TrackedPack, appearance: Appearance, look: Look, tally: Tally | None) -> WaitingPack:
        on_plate = not (appearance.riding or self._on_belt)
        counted = self._counted_before(appearance, tally) if appearance.occasion is Occasion.FOUND else None
        for earlier in self.waiting.those(lambda each: each.tracked is tracked):
            tally, on_plate, counted = earlier.tally, earlier.on_plate, earlier.counted_before
        place, beside = look.footprint(tracked), frozenset(self.reported.in_view_with(appearance, look))
        due_s = appearance.due_s
        return WaitingPack(tracked, appearance.id, appearance.track_id, place, due_s, tally, on_plate, counted, beside)

    def _hold_back(self, arrivals: list[WaitingPack], appearance: Appearance) -> list[WaitingPack]:
        """Those that go on record now. The others wait for a further view, and a person is told what to do."""
        settled = []
        for each in arrivals:
            if each.on_plate and each.tracked.wants_view and appearance.occasion is not Occasion.GLIMPSED:
                self.waiting.keep(each)
                self._tell(Notice(NoticeKind.UNCLEAR, advice_for(each.tracked.pack)))
            else:
                settled.append(each)
        return settled

    def _record_arrivals(self, arrivals: list[WaitingPack]) -> list[PackSeen]:
        events: list[PackSeen] = []
        for each in arrivals:
            pack, sequence, run, together = each.tracked.pack, self._sequence + 1, self._books.run, None
            if pack.product_id in (each.counted_before or ()):
                pack = refer(pack, "it was in view when watching began, and may have been counted already")
            if each.on_plate:
                # What was found may be on a belt that stands.
                new_run = f"{run}/{sequence}" if each.counted_before is None else run
                same_look = (
                    seen.sequence for seen, its in zip(events, arrivals, strict=False) if its.look == each.look
                )
                beside = each.beside.union(same_look)
                together = self._together.run_of(pack, sequence, order_of(each.tally), beside, new_run)
            frame, views = each.tracked.frame, [frame.picture for frame in each.tracked.frames]
            events += self._record([pack], frame, each.due_s, each.tally, run, together, views)
        return events

    def _report(self, arrivals: list[WaitingPack], events: list[PackSeen], in_sight: bool = True) -> None:
        for each, event in zip(arrivals, events, strict=True):
            if in_sight:
                self.reported.add(event, each.look, each.track_id, each.footprint)
            self.waiting.remove(each.tracked)
            self._tell(event)
            if not in_sight:
                self._tell(PackLeft(event.sequence))

    def _answered(self, appearance: Appearance, events: list[PackSeen], tally: Tally | None) -> list[PackSeen]:
        """The events, marked with the gate's answer.

        Without a gate, a late pack is withdrawn and calls for a recount.
        """
        if gate := self._setup.gate:
            packs = [JudgedPack(each.sequence, each.may_pass, each.order_id, each.entry) for each in events]
            answer = gate.offer(appearance.track_id, packs)
            return [replace(event, diverted=answer > GateAnswer.PASS) for event in events]
        for event in events:
            if event.late and event.is_sound and event.order_id is not None and tally and event.entry is not None:
                self._books.gap(f"the verdict on pack {event.entry} came too late for a gate", tally)
                self._books.withdraw(event.entry, GateAnswer.LATE.cause, tally)
        return events

    def _counted_before(self, appearance: Appearance, tally: Tally | None) -> Collection[str]:
        """The products that the order held before the first frame, so that a restart counts none of them again."""
        if self._before_start is None or self._before_start[0] != appearance.came_s:
            try:
                self._before_start = appearance.came_s, tally.products() if tally else ()
            except RightpackError:
                return ()  # counting it will fail too, and say why
        return self._before_start[1]

    def _look(
        self,
        appearance: Appearance,
        followed: dict[TrackedPack, Array],
        others_wait: Callable[[], bool],
        seen_s: Callable[[], float],
    ) -> Look:
        def has_time(needed_s: float) -> bool:
            left_s = seen_s() + self._setup.deadline_s - self._setup.clock()
            return not self._hurried or (not others_wait() and needed_s < left_s)

        if self._hurried and appearance.riding and self._setup.clock() - appearance.due_s > GIVE_UP_AFTER_S:
            reason = "not looked at: the station had fallen behind"
        else:
            try:
                return self._looker.look(appearance, followed, has_time)
            except Exception as error:
                reason = self._fault(error)
        return Look(appearance.views[0], (unrecognised(appearance.views[0], reason, Verdict.REVIEW),))

    def _fault(self, error: Exception) -> str:
        """Reports an error and gives it as a reason. One bad frame must not stop a belt, nor pass unnoticed."""
        if not isinstance(error, RightpackError):
            logger.error("Recognition failed", exc_info=error)
        reason = f"recognition failed: {error if isinstance(error, RightpackError) else type(error).__name__}"
        self._tell(Notice(NoticeKind.FAULT, reason[0].upper() + reason[1:]))
        return reason

    def _record(
        self,
        packs: Sequence[Pack],
        frame: Frame,
        due_s: float,
        tally: Tally | None,
        run: str | None,
        together: str | None = None,
        views: Sequence[Picture] = (),
    ) -> tuple[PackSeen, ...]:
        first = self._sequence + 1
        self._sequence += len(packs)
        counts, recorded = list(map(TalliedPack, packs)), True
        if tally and packs:
            self._books.catch_up()
            try:
                counts = tally.count(packs, frame.picture, run, together, views)
            except RightpackError as error:
                recorded = False
                self._tell(Notice(NoticeKind.NOT_RECORDED, f"Pack {first} was not recorded: {error}"))
                if isinstance(error, StoreError):
                    self._books.owe_gap(f"pack {first} could not be recorded", tally)
        latency_ms = 1000 * (self._setup.clock() - due_s)
        return tuple(
            PackSeen(
                sequence=sequence,
                pack=count.pack,
                picture=frame.picture,
                order_id=order_of(tally),
                recorded=recorded,
                latency_ms=latency_ms,
                entry=count.entry,
                problems=count.problems,
                refused=count.refused,
                time_s=frame.time_s,
            )
            for sequence, count in enumerate(counts, first)
        )
