"""A belt's controller with its light barrier and reject gate, written as docs/belt.md tells an engineer to."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Protocol

from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ModbusException

from rightpack.station.gate import registers
from rightpack.station.gate.outcomes import GateAnswer, GateStatus

_SILENT_AFTER_CYCLES = 25


class RegisterLink(Protocol):
    """A way to the station's registers. Each method raises ConnectionError if the station does not answer."""

    def read(self, address: int, count: int) -> list[int]: ...

    def write(self, address: int, values: Sequence[int]) -> None: ...


class ModbusLink:
    """A Modbus connection to a station on this machine."""

    def __init__(self, port: int) -> None:
        self._client = ModbusTcpClient("127.0.0.1", port=port, timeout=10, retries=0)

    def read(self, address: int, count: int) -> list[int]:
        with suppress(ModbusException):
            if not (answer := self._client.read_holding_registers(address, count=count)).isError():
                return list(answer.registers)
        raise ConnectionError(f"register {address} could not be read")

    def write(self, address: int, values: Sequence[int]) -> None:
        with suppress(ModbusException):
            if not self._client.write_registers(address, list(values)).isError():
                return
        raise ConnectionError(f"register {address} could not be written")

    def close(self) -> None:
        self._client.close()


class SimulatedController:
    """Announces each pack at the barrier, and passes or diverts it at the gate.

    Places are shares of the camera's view, from where the belt enters it. Packs go by their place in the row.
    """

    def __init__(self, link: RegisterLink, barrier: float = 0.5, gate: float = 2.5) -> None:
        self.link, self._barrier, self._gate = link, barrier, gate
        self.status = GateStatus(0)  # with no bit set while the station is silent
        self.answers: dict[int, GateAnswer] = {}  # the first that was read for each pack
        self.passed: list[int] = []
        self.diverted: list[int] = []
        self._on_its_way: dict[int, int] = {}  # the number under which each was announced
        self._latest_pack, self._number, self._cycles = -1, 0, 0
        self._beat, self._beat_cycle = 0, 0

    @property
    def has_packs_on_their_way(self) -> bool:
        return bool(self._on_its_way)

    def cycle(self, fronts: Mapping[int, float]) -> None:
        """Call it at least once for each frame, with the place of each pack's front edge."""
        self._cycles += 1
        self._write(registers.CONTROLLER_HEARTBEAT, self._cycles & registers.LARGEST_VALUE)
        beat, status = self._read(registers.STATION_HEARTBEAT)
        if beat != self._beat:
            self._beat, self._beat_cycle = beat, self._cycles
        self.status = GateStatus(status if self._cycles - self._beat_cycle < _SILENT_AFTER_CYCLES else 0)
        for pack, front in fronts.items():
            if pack > self._latest_pack and front >= self._barrier:
                self._latest_pack, self._number = pack, self._number % registers.LARGEST_VALUE + 1
                self._on_its_way[pack] = self._number
                self._write(registers.ANNOUNCED, self._number)
        for pack, number in list(self._on_its_way.items()):
            answered, answer = self._read(registers.slot_of(number))
            if answered == number and answer:
                self.answers.setdefault(pack, GateAnswer(answer))
            if fronts[pack] >= self._gate:
                passes = (answered, answer) == (number, GateAnswer.PASS)
                (self.passed if passes else self.diverted).append(pack)
                self._write(registers.PASSED if passes else registers.DIVERTED, self._on_its_way.pop(pack))

    def _read(self, address: int) -> list[int]:
        """The values of two registers. Silence reads as zeros, which pass nothing."""
        try:
            return self.link.read(address, 2)
        except ConnectionError:
            return [0, 0]

    def _write(self, address: int, value: int) -> None:
        with suppress(ConnectionError):
            self.link.write(address, [value])
