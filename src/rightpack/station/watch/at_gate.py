"""Puts what happened at a gate on the record of its order."""

from collections.abc import Callable
from functools import partial

from rightpack.camera.health import CameraState
from rightpack.station.gate.gate import Gate
from rightpack.station.gate.outcomes import GateActed, GateOutcome, GateStatus, Unaccounted, Withdrawn
from rightpack.station.watch.bookkeeper import Bookkeeper
from rightpack.station.watch.jobs import Job, Jobs
from rightpack.station.watch.tally import CalledUp, Tally, order_of
from rightpack.station.watch_events import Event, NoticeKind

_STATUS_OF = {
    NoticeKind.BLURRED: GateStatus.BLURRED,
    NoticeKind.LIGHT: GateStatus.LIGHT,
    NoticeKind.COLOUR: GateStatus.COLOUR,
    NoticeKind.REFERRALS: GateStatus.REFERRALS,
    NoticeKind.CAMERA_SETTINGS: GateStatus.CAMERA_SETTINGS,
}


class AtGate:
    """Turns each of the gate's outcomes into a job, as the gate must never wait for the store."""

    def __init__(
        self, gate: Gate, orders: CalledUp, jobs: Jobs, books: Bookkeeper, tell: Callable[[Event], None]
    ) -> None:
        self._gate, self._orders, self._jobs, self._books, self._tell = gate, orders, jobs, books, tell
        gate.listen(self._queue)

    def under_way(self, tally: Tally) -> int:
        """How many packs of that order have yet to be reported by the controller."""
        return sum(tally.order_id in map(order_of, self._concerned(each)) for each in self._gate.unsettled())

    def troubles(self) -> dict[NoticeKind, str]:
        status = self._gate.status()
        if GateStatus.NO_HEARTBEAT in status:
            return {NoticeKind.NO_CONTROLLER: "The belt's controller sends no heartbeat: every pack is to be diverted"}
        if GateStatus.OUT_OF_STEP in status and GateStatus.BLIND not in status:
            return {NoticeKind.OUT_OF_STEP: "Camera and light barrier are out of step: hold packs back for 2 seconds"}
        return {}

    def show(self, state: CameraState, behind: bool, troubles: dict[NoticeKind, str]) -> None:
        """Tells the controller how the station is."""
        status = GateStatus(sum(bit for kind, bit in _STATUS_OF.items() if kind in troubles))
        status |= GateStatus.BLIND * (state is not CameraState.LIVE) | GateStatus.BEHIND * behind
        self._gate.set_status(status | GateStatus.NO_ORDER * (order_of(self._orders.latest) is None))

    def _queue(self, outcome: GateOutcome) -> None:
        match outcome:
            case Withdrawn(packs, reason):
                for pack in packs:
                    if pack.entry is not None and (tally := self._orders.named(pack.order_id)):
                        self._jobs.add(Job(partial(self._books.withdraw, pack.entry, reason, tally), tally))
            case Unaccounted():
                # Whatever went through is in the tote of the order that is called up now, if not in its own.
                concerned = {order_of(each): each for each in (*self._concerned(outcome), self._orders.latest)}
                for tally in [each for order_id, each in concerned.items() if order_id] or [None]:
                    self._jobs.add(Job(partial(self._books.gap, outcome.reason, tally), tally))
            case GateActed():
                if not (outcome.packs or outcome.passed) and (tally := self._orders.at(outcome.announced_s)):
                    reason = f"the controller's pack {outcome.number} was diverted: {outcome.answer.cause}"
                    self._jobs.add(Job(partial(self._books.note_unseen, outcome.number, reason, tally), tally))
                self._jobs.add(Job(partial(self._tell, outcome)))

    def _concerned(self, unaccounted: Unaccounted) -> list[Tally | None]:
        named = [self._orders.named(pack.order_id) for pack in unaccounted.packs]
        return named or [self._orders.at(unaccounted.at_s)]
