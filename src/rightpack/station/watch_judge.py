"""The slow half of watching: recognise, record, tell. It works through its jobs strictly in order."""

import logging
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from rightpack.camera.frames import Frame
from rightpack.camera.sightings import Occasion, Sighting
from rightpack.domain.errors import RightpackError, StoreError
from rightpack.domain.picture import Picture
from rightpack.domain.results import Pack, Recogniser, Verdict
from rightpack.station.watch_events import Event, Notice, NoticeKind, PackLeft, PackSeen
from rightpack.station.watch_ledger import Ledger
from rightpack.station.watch_looks import Look, Looker, unrecognised

RIDING_BUDGET_S = 0.4  # a further frame is tried only if its verdict should come within this time
RESTING_BUDGET_S = 1.0
GIVE_UP_AFTER_S = 3.0  # a riding pack that has waited this long is referred unseen, so that the station catches up

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Counted:
    entry: int | None = None
    problems: tuple[str, ...] = ()
    refused: bool = False  # it fills no line of the order


class Tally(Protocol):
    """The check of one order, as far as watching needs it. A method that fails raises RightpackError."""

    @property
    def order_id(self) -> str | None:
        """None if packs are only recorded."""

    def count(self, packs: Sequence[Pack], picture: Picture, tracked: bool) -> list[Counted]:
        """`tracked` is False for a still photo, which may show a pack that has been counted before."""

    def products(self) -> Collection[str]:
        """Those of which the order already holds a pack."""

    def note_gap(self, reason: str) -> None:
        """Packs may have passed unseen."""


class Judge:
    def __init__(self, recogniser: Recogniser, tell: Callable[[Event], None], hurried: bool) -> None:
        self.ledger = Ledger()
        self.in_photo: tuple[PackSeen, ...] = ()  # of the newest still photo
        self.last_rode: bool | None = None  # whether the last pack came by belt; None before the first
        self._recogniser = recogniser
        self._looker = Looker(recogniser)
        self._tell = tell
        self._hurried = hurried  # a film waits, so that its verdicts do not depend on the machine's speed
        self._sequence = 0
        self._before_start: tuple[float, Collection[str]] | None = None
        self._unrecorded_gaps: dict[Tally, str] = {}

    def sighting(self, sighting: Sighting, tally: Tally | None, others_wait: Callable[[], bool]) -> bool | None:
        """Report its new packs. Returns whether it holds any, or None if it holds one that must first be moved."""
        if sighting.too_long:
            self.gap("packs passed in a row that is longer than the view: leave gaps between them", tally)
        look = self._look(sighting, others_wait)
        if sighting.occasion is Occasion.OVERHANGING and look.confirmed < len(look.packs):
            if not self.last_rode:
                self._tell(Notice(NoticeKind.PARTLY_IN_VIEW, "A pack lies partly out of view: move it to the middle"))
            return None
        for pack in self.ledger.sort_out(sighting, look):
            if sighting.occasion is Occasion.FOUND and pack.product_id in self._counted_before(sighting, tally):
                reason = "it was in view when watching began, and may have been counted already"
                pack = replace(pack, verdict=Verdict.REVIEW, product_id=None, reason=reason)
            (event,) = self._record([pack], look.view.frame, sighting.due_s, tally, tracked=True)
            if sighting.occasion is Occasion.PRESENTED:
                self.last_rode = sighting.riding
            self.ledger.add(event, sighting, look)
            self._tell(event)
        return self.ledger.holds(sighting.id)

    def photo(self, frame: Frame, tally: Tally | None) -> None:
        before, self.in_photo = self.in_photo, ()
        for event in before:
            self._tell(PackLeft(event.sequence))
        try:
            packs = self._recogniser.recognise(frame.picture).packs
        except Exception as error:
            self.gap(self._fault(error), tally)
            return
        self.in_photo = self._record(packs, frame, frame.arrived_s, tally, tracked=False)
        for event in self.in_photo:
            self._tell(event)

    def out_of_view(self, sighting_ids: Collection[int]) -> None:
        for sequence in self.ledger.release(sighting_ids):
            self._tell(PackLeft(sequence))

    def gap(self, reason: str, tally: Tally | None) -> None:
        if tally:
            self._unrecorded_gaps.setdefault(tally, reason)
            self.record_gaps()
        self._tell(Notice(NoticeKind.MISSED, f"Packs may have passed unseen: {reason}"))

    def record_gaps(self) -> None:
        """One that the store cannot take now is tried again, until it does."""
        for tally, reason in list(self._unrecorded_gaps.items()):
            try:
                tally.note_gap(reason)
            except StoreError:
                continue
            except RightpackError as error:
                self._tell(Notice(NoticeKind.NOT_RECORDED, f"Order {tally.order_id}: {error}"))
            del self._unrecorded_gaps[tally]

    def owes_gap(self, tally: Tally) -> bool:
        return tally in self._unrecorded_gaps

    def _counted_before(self, sighting: Sighting, tally: Tally | None) -> Collection[str]:
        """What the order held before the first frame. A restart must not count what still lies on the plate again."""
        if self._before_start is None or self._before_start[0] != sighting.came_s:
            try:
                self._before_start = sighting.came_s, tally.products() if tally else ()
            except RightpackError:
                return ()  # counting it will fail too, and say why
        return self._before_start[1]

    def _look(self, sighting: Sighting, others_wait: Callable[[], bool]) -> Look:
        started_s = time.monotonic()

        def has_time() -> bool:
            now_s = time.monotonic()
            budget_s = RIDING_BUDGET_S if sighting.riding else RESTING_BUDGET_S
            return not self._hurried or (not others_wait() and 2 * now_s - started_s - sighting.due_s < budget_s)

        if self._hurried and sighting.riding and started_s - sighting.due_s > GIVE_UP_AFTER_S:
            reason = "not looked at: the station had fallen behind"
        else:
            try:
                return self._looker.look(sighting, has_time)
            except Exception as error:
                reason = self._fault(error)
        return Look(sighting.views[0], (unrecognised(sighting.views[0], reason, Verdict.REVIEW),))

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
        counts, recorded = [Counted()] * len(packs), True
        if tally and packs:
            self.record_gaps()
            try:
                counts = tally.count(packs, frame.picture, tracked)
            except RightpackError as error:
                recorded = False
                self._tell(Notice(NoticeKind.NOT_RECORDED, f"Pack {first} was not recorded: {error}"))
                if isinstance(error, StoreError):
                    self._unrecorded_gaps.setdefault(tally, f"pack {first} could not be recorded")
        order_id = tally.order_id if tally else None
        latency_ms = 1000 * (time.monotonic() - due_s)
        return tuple(
            PackSeen(
                sequence=sequence,
                pack=pack,
                picture=frame.picture,
                order_id=order_id,
                recorded=recorded,
                latency_ms=latency_ms,
                entry=count.entry,
                problems=count.problems,
                refused=count.refused,
                time_s=frame.time_s,
            )
            for sequence, (pack, count) in enumerate(zip(packs, counts, strict=True), first)
        )
