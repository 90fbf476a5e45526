"""The slow half of watching: recognise, record, tell. It works through its jobs strictly in order."""

import logging
import secrets
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from rightpack.camera.appearances import Appearance, Occasion
from rightpack.camera.frames import Frame
from rightpack.checking.sightings import refer, screened
from rightpack.domain.errors import RightpackError, StoreError
from rightpack.domain.results import Pack, Recogniser, Verdict
from rightpack.station.watch.looks import Look, Looker, unrecognised
from rightpack.station.watch.reported import ReportedPacks
from rightpack.station.watch.tally import Counted, Tally
from rightpack.station.watch_events import Event, Notice, NoticeKind, PackLeft, PackSeen

RIDING_BUDGET_S = 0.4  # a further frame is tried only if its verdict should come within this time
RESTING_BUDGET_S = 1.0
GIVE_UP_AFTER_S = 3.0  # a riding pack that has waited this long is referred unseen, so that the station catches up

logger = logging.getLogger(__name__)


class Judge:
    def __init__(self, recogniser: Recogniser, tell: Callable[[Event], None], hurried: bool) -> None:
        self.reported = ReportedPacks()
        self.in_photo: tuple[PackSeen, ...] = ()  # of the newest still photo
        self.last_rode: bool | None = None  # whether the last pack came by belt; None before the first
        self._recogniser = recogniser
        self._looker = Looker(recogniser)
        self._tell = tell
        self._hurried = hurried  # a film waits, so that its verdicts do not depend on the machine's speed
        self._sequence = 0
        self._before_start: tuple[float, Collection[str]] | None = None
        self._unrecorded_gaps: dict[Tally, str] = {}
        self._stalls: dict[Tally | None, str] = {}  # they matter only if there turns out to be a belt
        self._run = secrets.token_hex(8)
        self._wanted: Tally | None = None
        self._watched: Tally | None = None  # as the store has it

    def appearance(self, appearance: Appearance, tally: Tally | None, others_wait: Callable[[], bool]) -> bool | None:
        """Report its new packs. Returns whether it holds any, or None if it holds one that must first be moved."""
        if appearance.too_long:
            self.gap("packs passed in a row that is longer than the view: leave gaps between them", tally)
        look = self._look(appearance, others_wait)
        if appearance.occasion is Occasion.OVERHANGING and look.confirmed < len(look.packs):
            if not self.last_rode:
                self._tell(Notice(NoticeKind.PARTLY_IN_VIEW, "A pack lies partly out of view: move it to the middle"))
            return None
        for pack in self.reported.sort_out(appearance, look):
            if appearance.occasion is Occasion.FOUND and pack.product_id in self._counted_before(appearance, tally):
                pack = refer(pack, "it was in view when watching began, and may have been counted already")
            (event,) = self._record([pack], look.view.frame, appearance.due_s, tally, tracked=True)
            if appearance.occasion is Occasion.PRESENTED:
                self._note_arrival(appearance.riding)
            self.reported.add(event, appearance, look)
            self._tell(event)
        return self.reported.holds(appearance.id)

    def photo(self, frame: Frame, tally: Tally | None) -> None:
        before, self.in_photo = self.in_photo, ()
        for event in before:
            self._tell(PackLeft(event.sequence))
        try:
            packs = screened(self._recogniser.recognise(frame.picture)).packs
        except Exception as error:
            self.gap(self._fault(error), tally)
            return
        self.in_photo = self._record(packs, frame, frame.arrived_s, tally, tracked=False)
        for event in self.in_photo:
            self._tell(event)

    def out_of_view(self, appearance_ids: Collection[int]) -> None:
        for sequence in self.reported.release(appearance_ids):
            self._tell(PackLeft(sequence))

    def gap(self, reason: str, tally: Tally | None) -> None:
        if tally:
            self._unrecorded_gaps.setdefault(tally, reason)
            self.catch_up()
        self._tell(Notice(NoticeKind.MISSED, f"Packs may have passed unseen: {reason}"))

    def stall(self, reason: str, tally: Tally | None) -> None:
        """The frames paused. A pack on a plate waits for its verdict, but one on a belt does not."""
        if self.last_rode:
            self.gap(reason, tally)
        else:
            self._stalls.setdefault(tally, reason)

    def watch_for(self, tally: Tally | None) -> None:
        self._wanted = tally
        self._stalls = {each: why for each, why in self._stalls.items() if _order_of(each) == _order_of(tally)}
        self.catch_up()

    def catch_up(self) -> None:
        """Records gaps, and which order is watched. What the store cannot take now is tried again, until it does."""
        for tally, reason in list(self._unrecorded_gaps.items()):
            try:
                tally.note_gap(reason)
            except StoreError:
                continue
            except RightpackError as error:
                self._tell(Notice(NoticeKind.NOT_RECORDED, f"Order {tally.order_id}: {error}"))
            del self._unrecorded_gaps[tally]
        if _order_of(self._watched) != _order_of(self._wanted) and not self._unrecorded_gaps:
            with suppress(RightpackError):
                if self._watched:
                    self._watched.end(self._run)
                self._watched = None
                if self._wanted:
                    self._wanted.begin(self._run)
                self._watched = self._wanted

    def owes_gap(self, tally: Tally) -> bool:
        return tally in self._unrecorded_gaps

    def _note_arrival(self, rode: bool) -> None:
        stalls, self._stalls, self.last_rode = self._stalls, {}, rode
        for tally, reason in stalls.items() if rode else ():
            self.gap(reason, tally)

    def _counted_before(self, appearance: Appearance, tally: Tally | None) -> Collection[str]:
        """What the order held before the first frame. A restart must not count what still lies on the plate again."""
        if self._before_start is None or self._before_start[0] != appearance.came_s:
            try:
                self._before_start = appearance.came_s, tally.products() if tally else ()
            except RightpackError:
                return ()  # counting it will fail too, and say why
        return self._before_start[1]

    def _look(self, appearance: Appearance, others_wait: Callable[[], bool]) -> Look:
        started_s = time.monotonic()

        def has_time() -> bool:
            now_s = time.monotonic()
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
        self, packs: Sequence[Pack], frame: Frame, due_s: float, tally: Tally | None, tracked: bool
    ) -> tuple[PackSeen, ...]:
        first = self._sequence + 1
        self._sequence += len(packs)
        counts, recorded = list(map(Counted, packs)), True
        if tally and packs:
            self.catch_up()
            try:
                counts = tally.count(packs, frame.picture, self._run if tracked else None)
            except RightpackError as error:
                recorded = False
                self._tell(Notice(NoticeKind.NOT_RECORDED, f"Pack {first} was not recorded: {error}"))
                if isinstance(error, StoreError):
                    self._unrecorded_gaps.setdefault(tally, f"pack {first} could not be recorded")
        latency_ms = 1000 * (time.monotonic() - due_s)
        return tuple(
            PackSeen(
                sequence=sequence,
                pack=count.pack,
                picture=frame.picture,
                order_id=_order_of(tally),
                recorded=recorded,
                latency_ms=latency_ms,
                entry=count.entry,
                problems=count.problems,
                refused=count.refused,
                time_s=frame.time_s,
            )
            for sequence, count in enumerate(counts, first)
        )


def _order_of(tally: Tally | None) -> str | None:
    return tally.order_id if tally else None
