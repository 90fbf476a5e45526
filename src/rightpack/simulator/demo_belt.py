"""The demo's belt, which feeds a workstation as a camera would, and brings what its order asks for."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from rightpack.camera.push import PushSource
from rightpack.domain.picture import Picture
from rightpack.orders.view import ProblemKind, State
from rightpack.simulator import demo
from rightpack.simulator.designs import Design, Difference, look_alike
from rightpack.simulator.films import belt_film
from rightpack.station.workstation import Workstation

_FPS = 15  # the film is shown slower than it was made, so that each verdict can be read
_SPEED_MM_S = 125
_GAP_MM = 220
_PAUSE_S = 8.0  # after a finished order


class DemoBelt(threading.Thread):
    """It runs only while `watched`. Each order begins with two wrong packs, and is made up once they are out."""

    def __init__(self, workstation: Workstation, source: PushSource, watched: Callable[[], bool]) -> None:
        super().__init__(name="demo belt", daemon=True)
        self._workstation, self._source, self._watched = workstation, source, watched
        self._stopping = threading.Event()
        self._finished_s: float | None = None
        self._place_order()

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

    def next_packs(self) -> Sequence[Design]:
        view = self._workstation.checks.view(self._order_id)
        if view.state is State.FINISHED:
            self._finished_s = self._finished_s or time.monotonic()
            if time.monotonic() - self._finished_s > _PAUSE_S and self._workstation.order_id is None:
                self._place_order()
            return ()
        if not self._watched() or self._workstation.order_id != self._order_id:
            return ()
        if not view.packs:
            return (demo.PICKED[0], look_alike(demo.TABLETS, Difference.STRENGTH), *demo.PICKED[1:])
        if any(problem.kind is not ProblemKind.MISSING for problem in view.problems):
            return ()
        stock = {design.product_id: design for design in demo.STOCK}
        return [stock[line.product_id] for line in view.lines if line.confirmed < line.ordered][:1]

    def _frames(self) -> Iterator[Picture]:
        for seed in count():
            yield from belt_film(self.next_packs(), seed, speed_mm_s=_SPEED_MM_S, gap_mm=_GAP_MM)

    def _place_order(self) -> None:
        self._order_id, self._finished_s = demo.place_order(self._workstation.station), None
        self._workstation.call_up(self._order_id, self._workstation.attendant)
