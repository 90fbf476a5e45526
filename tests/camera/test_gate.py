"""A belt with a light barrier and a reject gate, a real store, and every kind of fault."""

import random
from collections import deque

import pytest

from rightpack.checking.steps import Origin
from rightpack.domain.errors import StoreError
from rightpack.station.checks import Checks
from rightpack.station.gate import registers
from rightpack.station.gate.outcomes import GateActed, GateAnswer, GateStatus
from rightpack.station.watch_events import NoticeKind
from rightpack.station.watch_order import CheckTally
from rightpack.store.record import audit
from tests.camera.clocked import Again, Line
from tests.camera.rig import Box, Enrolled, draw

PASS, REFUSED, UNSEEN, UNSURE = GateAnswer.PASS, GateAnswer.REFUSED, GateAnswer.UNSEEN, GateAnswer.UNSURE


@pytest.fixture
def line(ordered, pharmacy):
    def build(labels, fault=None, order=None, **options):
        boxes = [each if isinstance(each, Box) else Box(each) for each in labels]
        tally = ordered(**order or {"A": 99, "B": 99})
        built = Line(boxes, tally, fault, Enrolled(pharmacy.catalogue), **options)
        built.tally, built.view = tally, lambda: tally.checks.view("9")
        return built

    return build


def counted(view):
    return [pack.product_id for pack in view.packs if pack.counted]


def asks_recount(view):
    return any(pack.origin is Origin.GAP and not pack.taken_out for pack in view.packs)


def test_only_what_the_order_takes_goes_through_and_nobody_taps(line):
    belt = line(["A", "like A", "C", "B", "B", "stranger", "A"], order={"A": 2, "B": 1})
    events = belt.run()
    assert list(belt.controller.answers.values()) == [PASS, REFUSED, REFUSED, PASS, REFUSED, REFUSED, PASS]
    assert belt.through == counted(belt.view()) == ["A", "B", "A"]
    assert [each.passed for each in events if isinstance(each, GateActed)] == [each.may_pass for each in events.seen]
    assert belt.tally.checks.conclude("9", belt.tally.person).status == "complete"
    assert events.notices == []


@pytest.mark.parametrize("halt_frame", range(14, 26, 2))
def test_the_belt_may_halt_anywhere(line, halt_frame):
    def halt(belt, number, picture):
        belt.halted = halt_frame <= number < halt_frame + 20
        return picture

    belt = line(["A", "like A", "B"], halt)
    belt.run()
    assert belt.through == counted(belt.view()) == ["A", "B"]
    assert not asks_recount(belt.view())


def test_an_order_waits_for_the_pack_on_its_way_to_the_gate(line):
    waits = []

    def note(belt, number, picture):
        if belt.controller.answers and not belt.controller.passed:
            waits.append(belt.live.watcher.unanswered(belt.tally))
        return picture

    line(["A"], note).run()
    assert waits and all(waits)


def test_a_late_pack_is_diverted_and_taken_out(line, monkeypatch):
    belt = line(["A", "B"], spacing=700)
    add = Checks.add_tracked

    def slowly(checks, order_id, pack, *others, **named):
        if pack.product_id == "A":
            belt.live.spend(0.8)
        return add(checks, order_id, pack, *others, **named)

    monkeypatch.setattr(Checks, "add_tracked", slowly)
    events = belt.run()
    assert list(belt.controller.answers.values()) == [GateAnswer.LATE, PASS]
    assert [each.may_pass for each in events.seen] == [False, True]
    assert belt.through == counted(belt.view()) == ["B"]
    assert not asks_recount(belt.view())


def test_a_pack_that_only_the_barrier_saw_is_diverted_and_on_record(line, pharmacy, rightpack):
    belt = line(["A", "A", "B"], hidden=[1], spacing=900)
    belt.run()
    assert list(belt.controller.answers.values()) == [PASS, UNSEEN, PASS]
    assert belt.through == counted(belt.view())
    with pharmacy.read() as connection:
        (entry,) = audit.search(connection, audit.EntryFilter(order_id="9", action="diverted_unseen"))
    assert "pack 2 was diverted" in entry.reason
    assert rightpack("audit", "verify").status == 0


def test_a_pack_that_only_the_camera_saw_does_not_count_and_asks_for_a_recount(line):
    belt = line(["A", "B"], low=[1])
    belt.run()
    assert counted(belt.view()) == ["A"]
    assert asks_recount(belt.view())


@pytest.mark.parametrize(("lag_s", "through"), [(0, []), (0.32, ["A", "A", "A"])])
def test_a_camera_that_lags_by_one_pack_passes_no_neighbour(line, lag_s, through):
    delayed = deque([draw()] * 8)

    def lag(belt, number, picture):
        delayed.append(picture)
        return delayed.popleft()

    belt = line(["A", "like A"] * 3, lag, camera_lag_s=lag_s)
    events = belt.run()
    assert belt.through == counted(belt.view()) == through
    assert (NoticeKind.OUT_OF_STEP in events.notices) == (not through)
    assert any(GateStatus.OUT_OF_STEP in status for status in belt.statuses) == (not through)


def test_the_lag_is_measured_for_whoever_commissions_the_belt(line):
    delayed = deque([draw()] * 10)
    belt = line(["A"], lambda belt, number, picture: delayed.append(picture) or delayed.popleft())
    (acted,) = [each for each in belt.run() if isinstance(each, GateActed)]
    assert acted.camera_lag_ms == pytest.approx(400, abs=60)


@pytest.mark.parametrize("behind_px", [0, 20, 50])
def test_a_wrong_pack_does_not_ride_through_beside_a_right_one(line, behind_px):
    belt = line([Box("A", y=50), Box("like A", 128 - behind_px, 140)], low=[1], spacing=0)
    belt.run()
    assert belt.controller.answers == {0: UNSURE}
    assert counted(belt.view()) == []


@pytest.mark.parametrize(
    ("label", "did", "recount"), [("like A", registers.PASSED, True), ("A", registers.DIVERTED, False)]
)
def test_the_record_follows_what_the_gate_did(line, label, did, recount):
    def overrule(belt, number, picture):
        if belt.controller.answers and belt.controller.has_packs_on_their_way:
            belt.cable.write(did, [1])
            belt.controller._on_its_way.clear()
        return picture

    belt = line([label], overrule)
    belt.run()
    assert (counted(belt.view()), asks_recount(belt.view())) == ([], recount)


def test_the_controller_is_told_why_the_station_is_not_ready(line):
    def blind(belt, number, picture):
        if number == 10:
            belt.live.watcher.switch_order(None)
        return None if number > 20 else picture

    belt = line(["A"], blind, hidden=[0], low=[0], spacing=900)
    belt.boxes *= 2
    belt.run()
    assert belt.statuses[5] == GateStatus.READY
    assert belt.statuses[15] == GateStatus.NO_ORDER
    assert GateStatus.BLIND in belt.statuses[-1]


class KilledError(Exception):
    pass


def stalled_camera(belt, rng, monkeypatch):
    held, style = [], rng.choice(["lost", "held back", "frozen"])

    def fault(is_on, picture):
        if not is_on:
            burst, held[:] = [*held, picture], []
            return burst
        held.extend([picture] * (style == "held back"))
        return Again() if style == "frozen" else None

    return fault


def lost_controller(belt, rng, monkeypatch):
    def fault(is_on, picture):
        belt.cable.plugged_in = not is_on
        return picture

    return fault


def frozen_store(belt, rng, monkeypatch):
    store, hangs, frozen = belt.tally.checks._store, rng.random() < 0.5, []
    write = store.write

    def write_when_thawed():
        if frozen and not hangs:
            raise StoreError("the store is away")
        while frozen:
            belt.live.spend(0.1)
        return write()

    def fault(is_on, picture):
        frozen[:] = [True] * is_on
        return picture

    monkeypatch.setattr(store, "write", write_when_thawed)
    return fault


def killed_station(belt, rng, monkeypatch):
    """From that moment, it neither answers nor writes."""

    def die():
        raise KilledError

    def fault(is_on, picture):
        if is_on and belt.cable.plugged_in:
            belt.cable.plugged_in = False
            for step in ("count", "take_out", "note_gap", "note_diverted", "end"):
                monkeypatch.setattr(CheckTally, step, lambda *_: die())
        return picture

    return fault


@pytest.mark.parametrize("seed", [0, 3, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 4, 5))])
@pytest.mark.parametrize("harm", [stalled_camera, lost_controller, frozen_store, killed_station])
def test_the_count_is_what_the_gate_let_through_or_a_recount_is_asked(line, pharmacy, monkeypatch, harm, seed):
    rng = random.Random(f"{harm.__name__} {seed}")
    start = rng.randrange(25, 70)
    during = range(start, start + (3, 6, 9, 16, 30, 45)[seed])
    labels = ["A", *rng.choices(["A", "A", "B", "like A", "C"], k=8)]
    belt = line(labels, lambda _belt, number, picture: fault(number in during, picture))
    fault = harm(belt, rng, monkeypatch)
    try:
        belt.run()
    except KilledError:
        assert harm is killed_station

    next_station = Checks(pharmacy)
    next_station.take_up("9", belt.tally.person)
    view = next_station.view("9")
    assert set(belt.through) <= {"A", "B"}
    assert counted(view) == belt.through or asks_recount(view)
