"""The demo's belt, as `rightpack demo --serve` runs it."""

from contextlib import contextmanager

import pytest

from rightpack.camera.push import PushSource
from rightpack.checking.view import State
from rightpack.simulator import demo
from rightpack.simulator.demo_belt import DemoBelt
from rightpack.station.workstation import Workstation
from tests.catalogues import add_product
from tests.web import rig
from tests.web.rig import LOCAL, wait_until


def start(station):
    workstation = Workstation(station, attendant=LOCAL)
    return workstation, DemoBelt(workstation, PushSource(), watched=lambda: True)


@pytest.fixture
def stocked(station):
    for design in demo.STOCK:
        add_product(station.store, design.product_id, design.name, units_per_pack=design.units_per_pack)
    return station


def test_it_makes_up_the_order_once_the_wrong_pack_is_out(stocked):
    workstation, belt = start(stocked)
    assert set(demo.PICKED) < set(belt.next_packs())
    for design in demo.PICKED:
        workstation.checks.add_by_hand("DEMO-1", design.product_id, LOCAL, "test")
    assert list(belt.next_packs()) == []
    workstation.checks.take_out("DEMO-1", demo.PICKED.index(demo.HIGH_DOSE) + 1, LOCAL, "not ordered")
    assert list(belt.next_packs()) == [demo.LOW_DOSE]


def test_each_order_gets_only_its_own_packs(stocked):
    workstation, belt = start(stocked)
    coming = belt.next_packs()
    assert next(coming) == demo.TABLETS
    workstation.call_up("NOTE-1", LOCAL)
    assert list(coming) == []
    assert tuple(belt.next_packs()) == demo.DELIVERED
    workstation.call_up("WARD-1-owed", LOCAL)
    assert list(belt.next_packs()) == [demo.CAPSULES]


def test_the_prescription_comes_as_a_piece_and_a_bundle(stocked):
    workstation, belt = start(stocked)
    workstation.call_up("RX-1", LOCAL)
    piece, bundle = belt.next_packs()
    assert piece.size_mm[0] < bundle.size_mm[0] == demo.SHEET.size_mm[0]


def test_a_restart_adds_no_order_and_passes_over_the_photographed_tray(stocked, services):
    services.checks.add_photo(demo.place_order(stocked), rig.frame(rig.ALPHA), LOCAL)
    assert [start(stocked)[0].order_id for _ in range(2)] == ["DEMO-2", "DEMO-2"]
    waiting = {order.order_id for order in services.orders.list(State.OPEN)}
    assert waiting == {"DEMO-1", "DEMO-2", "NOTE-1", "RX-1", "WARD-1-owed"}


@contextmanager
def running_belt(station):
    source = PushSource()
    workstation = Workstation(station, source, LOCAL)
    belt = DemoBelt(workstation, source, watched=lambda: True)
    workstation.camera.start()
    belt.start()
    try:
        yield workstation
    finally:
        belt.stop()
        workstation.camera.stop()


@pytest.mark.slow
def test_after_a_restart_it_goes_on_with_the_same_order(tmp_path):
    with demo.open_pharmacy(tmp_path / "demo") as station:
        station.recogniser.warm_up()
        workstation, _ = start(station)
        checks = workstation.checks
        for design in (demo.TABLETS, demo.TABLETS, demo.CAPSULES):
            checks.add_by_hand("DEMO-1", design.product_id, LOCAL, "before the restart")
        with running_belt(station) as restarted:
            assert restarted.order_id == "DEMO-1"
            brought = wait_until(lambda: checks.view("DEMO-1").packs[3:], patience_s=180)
        assert brought[0].pack.candidates[0].product_id == demo.LOW_DOSE.product_id
