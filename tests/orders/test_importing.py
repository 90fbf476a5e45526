from datetime import datetime, timedelta

import pytest
import sqlalchemy as sa

from rightpack.checking.view import State
from rightpack.domain.errors import ConflictError
from rightpack.station.checks.ledger import local_now
from rightpack.store.schema import all_tables
from tests.catalogues import add_product
from tests.orders.bench import OPERATOR, PHARMACIST, confirmed, gs1, kinds
from tests.orders.messages import PATIENT, bundle, prescription, rde


def test_importing_again_changes_nothing_and_a_bad_order_loses_no_other(bench):
    picks = "order_id,product_id,quantity\n1,A20,1\n2,A40,x\n2,A20,1\n3,A40,2"
    assert bench.send(picks) == ["added", "refused", "added"]
    assert bench.send(picks) == ["unchanged", "refused", "unchanged"]
    assert [bench.send("product_id,quantity\nA20,1") for _ in range(2)] == [["added"], ["unchanged"]]
    assert len(bench.orders.list()) == 3


def test_a_line_that_the_catalogue_lacks_stays_in_view_while_the_rest_is_checked(sqlite_bench):
    bench = sqlite_bench
    result = bench.order("ZZ,2", "A20,1", "A40,5,ml")
    assert (result.outcome, result.faulty, "row 2" in result.cause) == ("added", True, True)
    view = bench.photo(confirmed("A20"))
    assert [(line.product_id, line.confirmed, bool(line.fault)) for line in view.lines] == [
        ("A20", 1, False),
        ("ZZ", 0, True),
        ("A40", 0, True),
    ]
    assert (view.packs[0].counted, kinds(view)) == (True, ["missing", "missing"])
    with pytest.raises(ConflictError, match="not complete"):
        bench.checks.finish("O1", OPERATOR)

    add_product(bench.store, "ZZ", "Zeta 1 mg")
    view = bench.checks.view(bench.checks.take_up("O1", OPERATOR))
    assert [(line.name, line.ordered) for line in view.lines if not line.fault][1:] == [("Zeta 1 mg", 2)]


def test_an_unknown_item_that_comes_first_is_not_forgotten(sqlite_bench):
    group = {"groupIdentifier": {"value": "G"}}
    assert sqlite_bench.send(prescription("RX1", "ZZ", **group)) == ["refused"]
    assert sqlite_bench.send(prescription("RX2", **group)) == ["added"]
    assert kinds(sqlite_bench.photo(confirmed("A20"), order_id="G")) == ["missing"]


def test_one_cancelled_item_does_not_refuse_its_prescription(sqlite_bench):
    assert sqlite_bench.send(bundle(prescription(), prescription("RX2", "A40", status="cancelled"))) == ["added"]
    assert sqlite_bench.photo(confirmed("A20"), order_id="RX1").status == "complete"


def test_a_changed_order_keeps_its_packs(bench):
    bench.order("A20,1")
    bench.photo(confirmed("A20"))
    assert bench.order("A20,2").outcome == "changed"
    assert (bench.orders.list()[0].state, kinds(bench.checks.view("O1"))) == ("open", ["missing"])


def test_a_faulty_change_stops_the_old_version_until_it_is_mended(bench):
    bench.order("A20,1")
    bench.photo(confirmed("A20"))
    assert bench.order("ZZ,1").faulty
    view = bench.checks.view("O1")
    assert (view.status, view.state, view.packs[0].counted) == ("incomplete", "stopped", False)
    bench.order("A20,1")
    assert bench.checks.view("O1").status == "complete"


@pytest.mark.parametrize(
    ("order", "cancellation", "number"),
    [(prescription(), prescription(status="cancelled"), "RX1"), (rde(), rde(orc="ORC|CA|H1", rxe=""), "H1")],
)
def test_a_cancellation_stops_a_check_for_good_and_frees_its_serials(bench, order, cancellation, number):
    bench.send(order)
    bench.belt(confirmed("A20", gs1(serial="S")), number)
    assert bench.send(cancellation) == bench.send(order) == ["stopped"]
    with pytest.raises(ConflictError, match="stopped"):
        bench.checks.finish(number, OPERATOR)
    assert [each.order_id for each in bench.orders.list(State.STOPPED)] == [number]
    bench.order("A20,1")
    assert bench.belt(confirmed("A20", gs1(serial="S"))).check.status == "complete"


def test_cancelling_by_hand(bench):
    bench.order("A20,1")
    bench.orders.cancel("O1", PHARMACIST, "the customer rang")
    assert "the customer rang" in bench.checks.view("O1").stopped
    assert bench.order("A20,1").outcome == "stopped"


def test_the_items_of_one_prescription_may_arrive_and_be_cancelled_one_by_one(bench):
    group = {"groupIdentifier": {"value": "G"}}
    bench.send(prescription("RX1", **group))
    bench.send(prescription("RX2", "A40", **group))
    assert [line.product_id for line in bench.checks.view("RX2").lines] == ["A20", "A40"]
    assert bench.send(prescription("RX1", status="stopped")) == ["changed"]
    assert [line.product_id for line in bench.checks.view("G").lines] == ["A40"]


def test_a_number_that_another_sender_uses_is_refused(sqlite_bench):
    sqlite_bench.send(prescription(identifier=[{"system": "urn:one", "value": "O1"}]))
    assert sqlite_bench.send(prescription(identifier=[{"system": "urn:two", "value": "O1"}])) == ["refused"]
    assert sqlite_bench.order("A40,1").outcome == "refused"


def test_validity_that_runs_out_stops_an_open_check_but_not_a_finished_one(sqlite_bench, monkeypatch):
    bench, period = sqlite_bench, {"validityPeriod": {"end": f"{datetime.now() + timedelta(days=1):%Y-%m-%d}"}}
    for number in ("open", "done"):
        bench.send(prescription(number, dispense=period))
        bench.belt(confirmed("A20"), number)
    bench.checks.finish("done", OPERATOR)
    later = local_now() + timedelta(days=3)
    monkeypatch.setattr("rightpack.station.checks.ledger.local_now", lambda: later)
    assert bench.send(prescription("done", status="completed")) == ["unchanged"]
    assert [bench.checks.view(number).state for number in ("open", "done")] == ["stopped", "finished"]


def test_nothing_about_the_patient_is_stored(bench):
    assert bench.send(bundle(prescription(), prescription("RX2", "A40"))) + bench.send(rde()) == ["added", "added"]
    bench.send(prescription(status="on-hold"))
    with bench.store.read() as connection:
        stored = [connection.execute(sa.select(table)).all() for table in all_tables()]
    assert not any(PATIENT in str(cell) for rows in stored for row in rows for cell in row)
