"""The demo's belt, which feeds a workstation as a camera would, and brings what the called-up order asks for."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count, takewhile

from rightpack.camera.push import PushSource
from rightpack.checking.steps import Origin
from rightpack.checking.view import ProblemKind, State
from rightpack.domain.picture import Picture
from rightpack.simulator import demo
from rightpack.simulator.blister import Sheet
from rightpack.simulator.controller import SimulatedController
from rightpack.simulator.designs import Design, Difference, look_alike
from rightpack.simulator.face import DrawnFace
from rightpack.simulator.films import Belt
from rightpack.simulator.shots import face_of
from rightpack.station.orders import Orders
from rightpack.station.watch_order import CheckTally
from rightpack.station.workstation import Workstation

_FPS = 15  # the film is shown slower than it was made, so that each verdict can be read
_SPEED_MM_S = 125
_GAP_MM = 220
DEADLINE_S = 3.0  # the belt is slow
_BUNDLE = Sheet(banded=True)  # from above, only its top sheet shows
_PAUSE_S = 8.0  # with nothing called up, before the next order comes


class DemoBelt(threading.Thread):
    """A belt of invented packs.

    It runs only while `watched`. It begins with wrong packs, and makes the order up once they are out.

    With a `controller`, its gate throws them off. Otherwise a person must take them out.
    """

    def __init__(
        self,
        workstation: Workstation,
        source: PushSource,
        watched: Callable[[], bool],
        controller: SimulatedController | None = None,
    ) -> None:
        super().__init__(name="demo belt", daemon=True)
        self._workstation, self._source, self._watched = workstation, source, watched
        self._controller = controller
        self._stopping = threading.Event()
        self._busy_s = time.monotonic()
        self._take_up(self._unfinished_order())

    def run(self) -> None:
        due_s = time.monotonic()
        for number, frame in enumerate(self._frames()):
            if self._stopping.wait(max(0.0, due_s - time.monotonic())):
                return
            self._source.push(frame, number / _FPS)  # the belt waits while its next frames are drawn
            due_s = time.monotonic() + 1 / _FPS

    def stop(self) -> None:
        self._stopping.set()
        self.join()

    def next_packs(self) -> Iterator[Design | DrawnFace]:
        """The packs to bring for the order that is called up. They stop coming as soon as it no longer is."""
        if (order_id := self._workstation.order_id) is None:
            return iter(())
        return takewhile(lambda _: self._is_being_checked(order_id), self._wanted_by(order_id))

    def _wanted_by(self, order_id: str) -> Sequence[Design | DrawnFace]:
        checks = self._workstation.checks
        if self._workstation.camera.unanswered(CheckTally(checks, order_id, self._workstation.attendant)):
            return ()
        view = checks.view(order_id)
        if any(problem.kind is not ProblemKind.MISSING for problem in view.problems):
            return ()
        is_untouched = all(pack.origin is Origin.GAP for pack in view.packs) and not view.sequel_of
        if order_id.startswith(demo.PRESCRIPTION_PREFIX):
            lacking_tablets = sum(line.ordered - line.confirmed for line in view.lines)
            if is_untouched:  # the piece is counted, and the station must ask about the two sheets under their band
                return demo.sheet_with(lacking_tablets % demo.SHEET.count), face_of(demo.SHEET, sheet=_BUNDLE)
            return [demo.sheet_with(lacking_tablets)] if lacking_tablets > 0 else []
        if is_untouched:
            if order_id.startswith(demo.ORDER_PREFIX):
                return (demo.PICKED[0], look_alike(demo.TABLETS, Difference.STRENGTH), *demo.PICKED[1:])
            if order_id.startswith(demo.DELIVERY_PREFIX):
                return demo.DELIVERED
        lacking = {line.product_id for line in view.lines if line.confirmed < line.ordered}
        return [design for design in demo.STOCK if design.product_id in lacking][:1]

    def _is_being_checked(self, order_id: str) -> bool:
        is_up = self._watched() and self._workstation.order_id == order_id
        return is_up and self._workstation.checks.view(order_id).state is State.OPEN

    def _frames(self) -> Iterator[Picture]:
        packs = 0
        for seed in count():
            if self._workstation.order_id is not None:
                self._busy_s = time.monotonic()
            elif time.monotonic() - self._busy_s > _PAUSE_S and self._unfinished_order() is None:
                self._take_up(None)
            belt = Belt(self.next_packs(), seed, _SPEED_MM_S, _GAP_MM, first_number=packs)
            while not belt.is_over or (self._controller and self._controller.has_packs_on_their_way):
                yield belt.picture()
                if self._controller:
                    self._controller.cycle(belt.fronts())
                belt.advance()
            packs = belt.next_number

    def _unfinished_order(self) -> str | None:
        """The id of an open order of the belt's own.

        The one that `rightpack demo` checked from a photo is left alone.
        """
        for order in Orders(self._workstation.station.store).list(State.OPEN):
            if order.order_id.startswith(demo.ORDER_PREFIX) and not order.sequel_of:
                packs = self._workstation.checks.view(order.order_id).packs
                if not packs or packs[0].origin is not Origin.PHOTO:
                    return order.order_id
        return None

    def _take_up(self, order_id: str | None) -> None:
        """Calls up that order, or else places a new one."""
        station = self._workstation.station
        demo.keep_work_waiting(station)
        self._workstation.call_up(order_id or demo.place_order(station), self._workstation.attendant)
