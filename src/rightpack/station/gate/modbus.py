"""Serves a gate's registers over Modbus TCP."""

import asyncio
import logging
import threading
from collections.abc import Sequence
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import Any

from pymodbus.constants import ExcCodes
from pymodbus.server import ModbusTcpServer
from pymodbus.server.requesthandler import ServerRequestHandler
from pymodbus.simulator import DataType, SimData, SimDevice

from rightpack.domain.errors import InputError
from rightpack.station.gate.gate import Gate
from rightpack.station.gate.registers import REGISTERS, WRITABLE, GateRegisters

MOST_CONNECTIONS = 8
IDLE_S = 30.0  # a controller that lost power never closes its connection
_REGISTER_FUNCTIONS = (3, 4, 6, 16, 23)
_ANY_UNIT = 0
_Networks = Sequence[IPv4Network | IPv6Network]

logger = logging.getLogger(__name__)


def controller_networks(controllers: Sequence[str]) -> _Networks:
    networks = []
    for controller in controllers:
        try:
            networks.append(ip_network(controller))
        except ValueError:
            raise InputError(f"--gate-controller takes an IP address or a network, not {controller}") from None
        if networks[-1].version != 4:
            raise InputError(f"--gate-controller takes an IPv4 address, not {controller}")
        if networks[-1].prefixlen == 0:
            raise InputError(f"--gate-controller {controller} would let any machine report packs: name the controller")
    return networks


def listening_host(networks: _Networks) -> str:
    """Loopback, unless a controller on another machine is named."""
    return "127.0.0.1" if all(network.is_loopback for network in networks) else "0.0.0.0"


class ModbusListener:
    """The Modbus server. It holds its port from the moment that it is made, and serves until it is closed."""

    def __init__(self, gate: Gate, port: int, controllers: Sequence[str] = ()) -> None:
        self._registers, self._networks = GateRegisters(gate), controller_networks(controllers)
        self.host = listening_host(self._networks)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="modbus", daemon=True)
        self._thread.start()
        try:
            self._server = asyncio.run_coroutine_threadsafe(self._listen(port), self._loop).result()
        except RuntimeError:
            self._end_loop()
            raise InputError(
                f"cannot listen for the gate on {self.host}, port {port}: it is in use, or needs privileges. "
                "Try another --gate-port"
            ) from None
        listening: Any = self._server.transport
        self.port = int(listening.sockets[0].getsockname()[1])

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._server.shutdown(), self._loop).result()
        self._end_loop()

    def _end_loop(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _listen(self, port: int) -> ModbusTcpServer:
        block = SimData(0, count=REGISTERS, values=0, datatype=DataType.REGISTERS)
        server = _ControllersOnly(
            SimDevice(_ANY_UNIT, [block], action=self._access),
            address=(self.host, port),
            max_connections=MOST_CONNECTIONS,
            max_silence=IDLE_S,
        )
        server.networks = self._networks
        await server.serve_forever(background=True)
        return server

    async def _access(
        self,
        function: int,
        _start: int,
        address: int,
        count: int,
        registers: list[int],
        written: list[int] | list[bool] | None,
    ) -> ExcCodes | None:
        if function not in _REGISTER_FUNCTIONS:
            return ExcCodes.ILLEGAL_FUNCTION
        if not written:
            registers[address : address + count] = self._registers.read(address, count)
        elif address + count - 1 in WRITABLE:
            self._registers.write(address, written)
        else:
            return ExcCodes.ILLEGAL_ADDRESS
        return None


class _ControllersOnly(ModbusTcpServer):
    networks: _Networks = ()
    turned_away: str | None = None

    def callback_new_connection(self) -> ServerRequestHandler:
        return _ControllerConnection(self, None, None, None)


class _ControllerConnection(ServerRequestHandler):
    server: _ControllersOnly

    def callback_connected(self) -> None:
        super().callback_connected()
        peer, networks = self.transport.get_extra_info("peername")[0], self.server.networks
        if networks and not any(ip_address(peer) in network for network in networks):
            if peer != self.server.turned_away:  # a controller tries again and again
                logger.warning("a Modbus connection was closed: %s is not named by --gate-controller", peer)
            self.server.turned_away = peer
            self.close()

    def callback_data(self, data: bytes, addr: tuple[Any, ...] | None = None) -> int:
        if any(data[2:4]):  # no Modbus header: a web page could otherwise reach the port, with frames in its request
            self.close()
            return len(data)
        return super().callback_data(data, addr)
