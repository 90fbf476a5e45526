"""The slow half of watching: recognise, record, tell. It works through its jobs strictly in order."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from rightpack.camera.appearances import Appearance, Occasion
from rightpack.camera.frames import Frame
from rightpack.checking.sightings import refer, screened
from rightpack.domain.errors import RightpackError, StoreError
from rightpack.domain.results import Pack, Recogniser, Verdict
from rightpack.station.gate.outcomes import GateAnswer, JudgedPack
from rightpack.station.watch.bookkeeper import Bookkeeper
from rightpack.station.watch.looks import Look, Looker, unrecognised
from rightpack.station.watch.reported import ReportedPacks
from rightpack.station.watch.setup import WatchSetup
from rightpack.station.watch.tally import Counted, Tally, order_of
from rightpack.station.watch.together import SeenTogether
from rightpack.station.watch_events import Event, Notice, NoticeKind, PackLeft, PackSeen

RIDING_BUDGET_S = 0.4  # a further frame is tried only if its verdict should come within this time
RESTING_BUDGET_S = 1.0
GIVE_UP_AFTER_S = 3.0  # a riding pack that has waited this long is referred unseen, so that the station catches up

logger = logging.getLogger(__name__)


class Judge:
    def __init__(
        self, recogniser: Recogniser, tell: Callable[[Event], None], books: Bookkeeper, setup: WatchSetup, hurried: bool
    ) -> None:
        self.reported = ReportedPacks()
        self.in_photo: tuple[PackSeen, ...] = ()  # of the newest still photo
        self._recogniser, self._looker = recogniser, Looker(recogniser)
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
        look = self._look(appearance, others_wait)
        must_be_moved = appearance.occasion is Occasion.OVERHANGING and look.confirmed < len(look.packs)
        if must_be_moved and not self._on_belt:
            self._tell(Notice(NoticeKind.PARTLY_IN_VIEW, "A pack lies partly out of view: move it to the middle"))
        events = [] if must_be_moved else self._record_news(appearance, look, tally)
        has_deadline = self._hurried and (appearance.riding or self._on_belt)
        if has_deadline and self._setup.clock() - seen_s() > self._setup.deadline_s:
            events = [replace(event, late=True) for event in events]
        events = self._answered(appearance, events, tally)
        for event in events:
            self.reported.add(event, appearance, look)
            self._tell(event)
        if events and self._setup.drift:
            confirmed = [event.pack.verdict is Verdict.CONFIRMED for event in events]
            self._setup.drift.see_packs(look.view, appearance.empty_view, confirmed)
        return None if must_be_moved else self.reported.holds(appearance.id)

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
        for sequence in self.reported.release(appearance_ids):
            self._tell(PackLeft(sequence))

    def _record_news(self, appearance: Appearance, look: Look, tally: Tally | None) -> list[PackSeen]:
        news, run = self.reported.sort_out(appearance, look), self._books.run
        events: list[PackSeen] = []
        if news and appearance.occasion is Occasion.PRESENTED:
            self._on_belt = appearance.riding or self._setup.gate is not None
        beside, was_found = self.reported.in_view_with(appearance, look), appearance.occasion is Occasion.FOUND
        for sequence, pack in enumerate(news, self._sequence + 1):
            if was_found and pack.product_id in self._counted_before(appearance, tally):
                pack = refer(pack, "it was in view when watching began, and may have been counted already")
            together = None
            if not (appearance.riding or self._on_belt):
                new_run = run if was_found else f"{run}/{sequence}"  # what was found may be on a belt that stands
                together = self._together.run_of(pack, sequence, order_of(tally), beside, new_run)
            beside.add(sequence)
            events += self._record([pack], look.view.frame, appearance.due_s, tally, run, together)
        return events

    def _answered(self, appearance: Appearance, events: list[PackSeen], tally: Tally | None) -> list[PackSeen]:
        """A gate settles what becomes of its packs. Without one, nobody knows where a late pack has gone."""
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
        """What the order held before the first frame. A restart must not count what still lies on the plate again."""
        if self._before_start is None or self._before_start[0] != appearance.came_s:
            try:
                self._before_start = appearance.came_s, tally.products() if tally else ()
            except RightpackError:
                return ()  # counting it will fail too, and say why
        return self._before_start[1]

    def _look(self, appearance: Appearance, others_wait: Callable[[], bool]) -> Look:
        started_s = self._setup.clock()

        def has_time() -> bool:
            now_s = self._setup.clock()
            budget_s = RIDING_BUDGET_S if appearance.riding else RESTING_BUDGET_S
            return not self._hurried or (not others_wait() and 2 * now_s - started_s - appearance.due_s < budget_s)

        if self._hurried and appearance.riding and started_s - appearance.due_s > GIVE_UP_AFTER_S:
            reason = "not looked at: the station had fallen behind"
        else:
            try:
                return self._looker.look(appearance, has_time)
            except Exception as error:
                reason = self._fault(error)
        return Look(appearance.views[0], (unrecognised(appearance.views[0], reason, Verdict.REVIEW),))

    def _fault(self, error: Exception) -> str:
        """One bad frame must not stop a belt, nor pass unnoticed."""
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
    ) -> tuple[PackSeen, ...]:
        first = self._sequence + 1
        self._sequence += len(packs)
        counts, recorded = list(map(Counted, packs)), True
        if tally and packs:
            self._books.catch_up()
            try:
                counts = tally.count(packs, frame.picture, run, together)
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
