"""The register map that docs/belt.md gives. Controllers rely on these addresses, which count from 0."""

import math
from collections.abc import Sequence

from rightpack.station.gate.gate import SLOTS, Gate

# The controller writes these.
CONTROLLER_HEARTBEAT, ANNOUNCED, PASSED, DIVERTED = range(4)
# And reads these.
STATION_HEARTBEAT, STATUS = 10, 11
_FIRST_SLOT = 100
REGISTERS = _FIRST_SLOT + 2 * SLOTS
WRITABLE = range(DIVERTED + 1)
LARGEST_VALUE = 0xFFFF


def slot_of(number: int) -> int:
    """The address of the two registers that hold a pack's number and its answer."""
    return _FIRST_SLOT + 2 * (number % SLOTS)


class GateRegisters:
    """A gate as registers. Only a change of value means anything, so a controller may write the same in every cycle."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._written: dict[int, int] = {}

    def write(self, address: int, values: Sequence[int]) -> None:
        # The heartbeat comes last: what a controller sends with its first beat is old, and the gate ignores it.
        for register, value in reversed(list(enumerate(values, address))):
            before, self._written[register] = self._written.get(register), value
            if value == before:
                continue
            if register == CONTROLLER_HEARTBEAT:
                if before is not None:
                    self._gate.hear_heartbeat()
            elif value and register == ANNOUNCED:
                self._gate.announce(value)
            elif value:
                self._gate.report(value, passed=register == PASSED)

    def read(self, address: int, count: int) -> list[int]:
        followed_s = self._gate.followed_s
        values = {
            **self._written,
            STATION_HEARTBEAT: int(10 * followed_s) & LARGEST_VALUE if math.isfinite(followed_s) else 0,
            STATUS: int(self._gate.status()),
        }
        for number, answer in self._gate.answers().items():
            values[slot_of(number)], values[slot_of(number) + 1] = number, int(answer)
        return [values.get(register, 0) for register in range(address, address + count)]
