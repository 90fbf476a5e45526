"""Orders that are closed short, and repeats of a prescription."""

import json

import pytest

from rightpack.domain.errors import ConflictError, InputError, NotAllowedError
from rightpack.station.reports.dispense import dispense_bundle
from rightpack.store.upkeep.table_faults import table_faults
from tests.orders.bench import OPERATOR, PHARMACIST, confirmed, gs1, kinds, referred
from tests.orders.messages import prescription


def version(number, **changes):
    return prescription(**{"value": 90, "meta": {"versionId": str(number)}, **changes})


@pytest.fixture
def short(bench):
    bench.send(version(1))
    bench.belt(confirmed("A20"), "RX1")
    return bench.checks.finish("RX1", OPERATOR, short_reason="out of stock")


def test_what_is_owed_becomes_an_order_of_its_own(bench, short):
    assert (short.status, short.closing_reason, kinds(short)) == ("short", "out of stock", ["missing"])
    assert bench.checks.conclude("RX1", OPERATOR).status == "short"
    assert bench.send(version(1)) == ["unchanged"]
    owed = bench.checks.view(short.owed_order_id)
    assert (owed.state, owed.sequel_of.order_id, owed.lines[0].ordered) == ("open", "RX1", 60)

    bench.belt(confirmed("A20"), owed.order_id)
    rest = bench.checks.finish(owed.order_id, OPERATOR, short_reason="one more to come").owed_order_id
    bench.belt(confirmed("A20"), rest)
    assert bench.checks.finish(rest, OPERATOR).status == "complete"
    for number in ("RX1", owed.order_id, rest):
        (dispense,) = (each["resource"] for each in json.loads(dispense_bundle(bench.store, number))["entry"])
        assert (dispense["quantity"]["value"], dispense["authorizingPrescription"][0]["identifier"]["value"]) == (
            30,
            "RX1",
        )
    with bench.store.read() as connection:
        assert table_faults(connection) == []


def test_an_order_may_be_owed_in_full(sqlite_bench):
    sqlite_bench.send(prescription())
    owed = sqlite_bench.checks.finish("RX1", OPERATOR, short_reason="none in stock").owed_order_id
    assert sqlite_bench.checks.view(owed).lines[0].ordered == 30
    assert "entry" not in json.loads(dispense_bundle(sqlite_bench.store, "RX1"))


@pytest.mark.parametrize("pack", [referred("A20"), confirmed("A40"), confirmed("A20", gs1(expiry="200101"))])
def test_nothing_but_missing_items_may_be_open(sqlite_bench, pack):
    sqlite_bench.order("A20,2")
    sqlite_bench.photo(pack)
    with pytest.raises(ConflictError, match="cannot be closed"):
        sqlite_bench.checks.finish("O1", PHARMACIST, short_reason="no time")
    with pytest.raises(InputError, match="reason"):
        sqlite_bench.checks.finish("O1", PHARMACIST, short_reason=" ")


@pytest.mark.parametrize("change", [{"status": "cancelled"}, {"status": "on-hold"}, {"code": "A40"}, {"value": 30}])
def test_a_change_of_the_prescription_stops_its_owing(bench, short, change):
    bench.send(version(2, **change))
    assert bench.checks.view(short.owed_order_id).state == "stopped"
    bench.send(version(3))
    is_for_good = change.get("status") == "cancelled"
    assert bench.checks.view(short.owed_order_id).state == ("stopped" if is_for_good else "open")


def test_what_is_owed_is_never_supplied_twice(bench, short):
    owed = short.owed_order_id
    bench.belt(confirmed("A20"), owed)
    with pytest.raises(ConflictError, match="holds packs"):
        bench.checks.undo("RX1", PHARMACIST, "stock has come")
    bench.checks.take_out(owed, 1, OPERATOR, "goes with the first order")
    bench.checks.undo("RX1", PHARMACIST, "stock has come")
    assert bench.checks.view(owed).state == "stopped"
    bench.belt(confirmed("A20"), "RX1")
    bench.checks.finish("RX1", OPERATOR, short_reason="still one short")
    assert [(line.ordered, line.confirmed) for line in bench.checks.view(owed).lines] == [(30, 0)]


def test_an_owing_and_an_imported_order_never_share_a_number(sqlite_bench):
    bench = sqlite_bench
    for number in ("O1", "O2", "O2-owed"):
        bench.order("A20,1", order_id=number)
    with pytest.raises(ConflictError, match="another order has it"):
        bench.checks.finish("O2", OPERATOR, short_reason="none in stock")
    bench.checks.finish("O1", OPERATOR, short_reason="none in stock")
    assert bench.order("A40,1", order_id="O1-owed").outcome == "refused"


def fill(bench, number):
    order_id = bench.orders.call_up(number, OPERATOR)
    view = bench.photo(*(confirmed(line.product_id) for line in bench.checks.view(order_id).lines), order_id=order_id)
    return bench.checks.finish(view.order_id, OPERATOR)


def test_repeats_are_filled_under_the_first_number_until_they_are_used_up(bench):
    bench.order("A20,1,2", "A40,1,1", "G20,1,0", columns="product_id,quantity,repeats")
    with pytest.raises(ConflictError, match="must be finished"):
        bench.orders.repeat("O1", OPERATOR)
    fills = [fill(bench, "O1")]
    for _ in range(2):
        bench.orders.repeat("O1", OPERATOR)
        with pytest.raises(ConflictError, match="must be finished"):
            bench.orders.repeat("O1", OPERATOR)
        fills.append(fill(bench, "O1"))
    assert [(each.order_id, len(each.lines)) for each in fills] == [("O1", 3), ("O1-repeat-1", 2), ("O1-repeat-2", 1)]
    with pytest.raises(ConflictError, match="allows no repeat 3"):
        bench.orders.repeat("O1", PHARMACIST, "once more")


def test_a_prescription_that_its_sender_has_completed_has_no_more_repeats(sqlite_bench):
    bench, repeats = sqlite_bench, {"value": 30, "dispense": {"numberOfRepeatsAllowed": 2}}
    bench.send(version(1, **repeats))
    fill(bench, "RX1")
    bench.orders.repeat("RX1", OPERATOR)
    assert fill(bench, "RX1").order_id == "RX1-repeat-1"
    bench.send(version(2, status="completed", **repeats))
    with pytest.raises(ConflictError, match="stopped"):
        bench.orders.repeat("RX1", OPERATOR)


def test_a_repeat_that_the_order_does_not_state_needs_a_pharmacist_and_follows_the_order(sqlite_bench):
    bench = sqlite_bench
    bench.send(version(1, value=30))
    fill(bench, "RX1")
    with pytest.raises(ConflictError, match="states no repeats"):
        bench.orders.repeat("RX1", OPERATOR)
    with pytest.raises(NotAllowedError):
        bench.orders.repeat("RX1", OPERATOR, "the paper says so")
    repeat = bench.orders.repeat("RX1", PHARMACIST, "the paper says so")
    bench.send(version(2, code="A40", value=30))
    assert bench.checks.view(repeat).lines[0].product_id == "A40"
    bench.send(version(3, status="stopped"))
    assert bench.checks.view(repeat).state == "stopped"


@pytest.mark.parametrize("change", [{"status": "completed"}, {"dispense": {"validityPeriod": {"end": "2020-01-01"}}}])
def test_an_owing_ends_with_its_prescription(bench, short, change):
    assert bench.send(version(2, **change)) == ["amended"]
    assert bench.checks.view("RX1-owed").state == "stopped"


def test_a_prescription_that_was_marked_as_done_is_neither_repeated_nor_filled_again(sqlite_bench):
    bench = sqlite_bench
    bench.send(version(1, value=30))
    bench.belt(confirmed("A20"), "RX1")
    bench.checks.finish("RX1", OPERATOR)
    assert bench.send(version(2, value=30, status="completed")) == ["unchanged"]
    assert bench.checks.view("RX1").later == ()
    with pytest.raises(ConflictError, match="stopped"):
        bench.orders.repeat("RX1", PHARMACIST, "he asked for more")
    assert bench.checks.undo("RX1", PHARMACIST, "again").state == "stopped"


def test_an_order_is_not_reopened_while_an_owing_of_its_owing_has_supplied_packs(bench, short):
    bench.checks.finish("RX1-owed", OPERATOR, short_reason="still none")
    bench.belt(confirmed("A20"), "RX1-owed-owed")
    bench.checks.finish("RX1-owed-owed", OPERATOR, short_reason="one more to come")
    with pytest.raises(ConflictError, match="RX1-owed-owed holds packs"):
        bench.checks.undo("RX1", PHARMACIST, "more has come")

    bench.checks.return_packs("RX1-owed-owed", PHARMACIST, "not collected")
    bench.checks.undo("RX1", PHARMACIST, "more has come")
    assert {bench.checks.view(f"RX1{'-owed' * depth}").state for depth in (1, 2, 3)} == {"stopped"}
    bench.belt(confirmed("A20"), "RX1")
    owed = bench.checks.view(bench.checks.finish("RX1", OPERATOR, short_reason="one to come").owed_order_id)
    assert (owed.state, owed.lines[0].ordered, owed.lines[0].confirmed) == ("open", 30, 0)
    with bench.store.read() as connection:
        assert table_faults(connection) == []


def test_a_cancellation_gets_through_whatever_the_owing_holds(bench, short):
    bench.checks.undo("RX1", PHARMACIST, "more has come")
    bench.belt(confirmed("A20"), "RX1-owed")
    assert bench.send(version(2, status="cancelled")) == ["stopped"]


def test_a_repeat_that_has_left_stays_used_when_it_is_reopened_and_cancelled(sqlite_bench):
    bench = sqlite_bench
    bench.send(version(1, value=30, dispense={"numberOfRepeatsAllowed": 1}))
    bench.belt(confirmed("A20"), "RX1")
    bench.checks.finish("RX1", OPERATOR)
    bench.type(gs1(serial="S1"), repeat := bench.orders.repeat("RX1", OPERATOR))
    bench.checks.finish(repeat, OPERATOR)
    bench.checks.undo(repeat, PHARMACIST, "a slip")
    bench.orders.cancel(repeat, PHARMACIST, "a slip")
    bench.order("A20,1,")
    assert "duplicate_serial" in kinds(bench.type(gs1(serial="S1")))
    with pytest.raises(ConflictError, match="no repeat"):
        bench.orders.repeat("RX1", OPERATOR)
    bench.checks.take_out(repeat, 1, PHARMACIST, "it is back on the shelf")
    assert bench.orders.repeat("RX1", OPERATOR) == "RX1-repeat-2"
