"""The gate's registers, through a real Modbus connection on loopback."""

import socket
from contextlib import closing
from ipaddress import ip_network

import pytest

from rightpack.domain.errors import InputError
from rightpack.simulator.controller import ModbusLink, SimulatedController
from rightpack.station.gate import registers
from rightpack.station.gate.gate import Gate
from rightpack.station.gate.modbus import ModbusListener, controller_networks, listening_host
from rightpack.station.gate.outcomes import GateStatus
from rightpack.station.gate.registers import GateRegisters
from tests.camera.clocked import Line
from tests.camera.rig import Box, Order, draw, write_film


@pytest.fixture
def listener():
    with closing(ModbusListener(Gate(), port=0)) as listening:
        yield listening


def test_a_controller_reads_each_packs_answer():
    line = Line([Box("A"), Box("like A"), Box("B")], Order())
    with closing(ModbusListener(line.live.gate, port=0)) as listening, closing(ModbusLink(listening.port)) as link:
        line.controller = SimulatedController(link)
        line.run()
    assert (listening.host, line.through) == ("127.0.0.1", ["A", "B"])


@pytest.mark.parametrize(
    ("address", "values"), [(registers.slot_of(1), [1, 1]), (registers.DIVERTED, [0, 1]), (900, [1])]
)
def test_a_controller_can_write_only_its_own_registers(listener, address, values):
    with closing(ModbusLink(listener.port)) as link:
        with pytest.raises(ConnectionError):
            link.write(address, values)
        assert link.read(registers.slot_of(1), 2) == [0, 0]
        assert GateStatus.NO_HEARTBEAT in GateStatus(link.read(registers.STATUS, 1)[0])


@pytest.mark.slow
def test_a_controller_that_is_not_named_is_turned_away():
    listening = ModbusListener(Gate(), 0, ["127.0.0.2"])
    with closing(listening), closing(ModbusLink(listening.port)) as link, pytest.raises(ConnectionError):
        link.read(registers.STATUS, 1)


def test_a_web_request_is_not_taken_for_modbus(listener):
    with socket.create_connection(("127.0.0.1", listener.port), timeout=120) as connection:
        connection.sendall(b"POST / HTTP/1.1\r\n\r\n")
        assert connection.recv(100) == b""


def test_it_leaves_loopback_only_for_a_named_controller():
    assert [listening_host([ip_network(each)]) for each in ("127.0.0.1", "192.0.2.7")] == ["127.0.0.1", "0.0.0.0"]
    for controller in ("plc", "0.0.0.0/0"):
        with pytest.raises(InputError, match="--gate-controller"):
            controller_networks([controller])


def test_a_port_that_is_in_use_is_refused(listener):
    with pytest.raises(InputError, match="another --gate-port"):
        ModbusListener(Gate(), listener.port)


def test_a_controller_may_write_all_its_registers_in_every_cycle():
    gate = Gate(clock=lambda: 1.0)
    written = GateRegisters(gate)
    for heartbeat, announced in enumerate([41, 41, 41, 42, 42]):  # 41 is from before the station started
        written.write(0, [heartbeat, announced, 41, 40])
    assert list(gate.answers()) == [42]


def test_watch_answers_a_gate_only_when_asked_to(pharmacy, rightpack, tmp_path):
    film = write_film(tmp_path / "belt.avi", [draw()] * 3)
    assert "controller is answered on 127.0.0.1" in rightpack("watch", film, "--gate-port", 0).err
    assert "controller" not in rightpack("watch", film).err
    for options in ([film, "--gate-controller", "127.0.0.1"], [tmp_path, "--gate-port", 0]):
        ran = rightpack("watch", *options)
        assert (ran.status, "gate" in ran.err) == (2, True)
