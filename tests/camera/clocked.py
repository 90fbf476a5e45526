"""A live camera, a belt's controller and a store in simulated time, which stands still while the station works."""

import threading
from dataclasses import dataclass

from rightpack.camera.frames import Frame, Medium
from rightpack.simulator.controller import SimulatedController
from rightpack.station.gate.gate import Gate, GateSettings
from rightpack.station.gate.registers import GateRegisters
from rightpack.station.watch import Watcher, WatchSetup
from tests.camera.rig import FPS, WIDTH, ByColour, Events, draw, noisy, until


@dataclass(frozen=True)
class Again:
    """The very same pixels as last time, as a camera that hangs sends them."""


class Live:
    """`script(live)` yields what arrives in each frame's time: a picture, None, `Again()`, or a list of pictures."""

    name, medium = "a camera", Medium.CAMERA

    def __init__(self, script, tally=None, recogniser=None, fps=FPS, gate=None, **setup):
        self.now_s, self.events, self.reconnections = 100.0, Events(), 0
        self._script, self._frame_s, self._burst, self._number, self._last = script(self), 1 / fps, [], 0, None
        self._held_until_s = None
        self._moved_on = threading.Condition()
        self.gate = gate and Gate(gate, self.clock)
        setup = WatchSetup(gate=self.gate, clock=self.clock, **setup)
        self.watcher = Watcher(self, recogniser or ByColour(), self.events.append, tally, setup)

    def run(self):
        self.watcher.start()
        self.watcher.wait()
        return self.events

    def clock(self):
        return self.now_s

    def spend(self, seconds):
        """For the judging thread: it gets on only when that much of the film has gone by."""
        with self._moved_on:
            self._held_until_s = self.now_s + seconds
            self._moved_on.wait_for(lambda: self._held_until_s is None)

    def read(self, timeout_s):
        until(lambda: self._held_until_s or self.watcher._fault or not self.watcher._jobs._jobs, every_s=0.0002)
        if not self._burst:
            self.now_s += self._frame_s
            if self._held_until_s and self.now_s >= self._held_until_s:
                self._release()
            arriving = next(self._script, EOFError)
            if arriving is EOFError:
                self._release()
                raise EOFError
            if arriving is None:
                return None
            self._burst = list(arriving) if isinstance(arriving, list) else [arriving]
        picture, self._number = self._burst.pop(0), self._number + 1
        self._last = self._last if isinstance(picture, Again) else noisy(picture, self._number)
        return Frame(self._last, self.now_s, self.now_s)

    def _release(self):
        with self._moved_on:
            self._held_until_s = None
            self._moved_on.notify_all()

    def reconnect(self):
        self.reconnections += 1

    def close(self):
        self._release()


class Cable:
    """Between a controller and the registers. It can be pulled."""

    def __init__(self, gate):
        self.registers, self.plugged_in = GateRegisters(gate), True

    def read(self, address, count):
        return self._reach().read(address, count)

    def write(self, address, values):
        self._reach().write(address, values)

    def _reach(self):
        if not self.plugged_in:
            raise ConnectionError
        return self.registers


class Line:
    """Boxes on a belt, three a second, past a camera, a light barrier and a gate.

    `fault(line, frame_number, picture)` gives what the camera delivers instead, and may do other harm. `hidden` boxes
    do not show in the picture, and `low` ones pass under the barrier.
    """

    def __init__(self, boxes, tally, fault=None, recogniser=None, *, spacing=135, hidden=(), low=(), **gate):
        self.boxes, self._fault, self._spacing, self._hidden, self._low = boxes, fault, spacing, hidden, low
        self.live = Live(self._film, tally, recogniser, gate=GateSettings(**gate))
        self.cable = Cable(self.live.gate)
        self.controller = SimulatedController(self.cable)
        self.halted = False
        self.statuses = []

    def run(self):
        return self.live.run()

    @property
    def through(self):
        return [self.boxes[place].label for place in self.controller.passed]

    def _film(self, _live):
        travel, number = -140, 0
        while travel < (len(self.boxes) - 1) * self._spacing + 3 * WIDTH:
            boxes = {
                place: box.at(box.x - WIDTH / 2 + travel - place * self._spacing)
                for place, box in enumerate(self.boxes)
            }
            fronts = {place: (box.x + box.width / 2) / WIDTH for place, box in boxes.items() if place not in self._low}
            picture = draw(*(box for place, box in boxes.items() if place not in self._hidden and -80 < box.x < 340))
            yield self._fault(self, number, picture) if self._fault else picture
            self.controller.cycle(fronts)
            self.statuses.append(self.controller.status)
            travel, number = travel + 16 * (not self.halted), number + 1
