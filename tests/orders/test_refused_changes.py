"""A change that is refused stops the order that it names, and an older list never replaces a newer one."""

import json
import os

import pytest

from rightpack.domain.errors import ConflictError, InputError
from rightpack.orders.import_rules import RuleKind
from rightpack.station.intake.arrivals import Arrival, Arrivals
from rightpack.store.orders.refusals import Channel
from tests.orders.bench import OPERATOR, PHARMACIST, confirmed
from tests.orders.messages import as_bytes, as_xml, bundle, prescription, rde

LIST = "order_id,product_id,quantity\nO1,A20,1\n"
DELETION = {"resourceType": "Bundle", "entry": [{"request": {"method": "DELETE", "url": "MedicationRequest/RX1"}}]}
WITH_A_TASK = bundle(prescription(status="cancelled"), {"resourceType": "Task"})


def state(bench, number):
    return bench.checks.view(number).state


@pytest.mark.parametrize(
    ("first", "change", "number"),
    [
        (LIST, f"CANCELLED\n{LIST}", "O1"),
        (LIST, "Order no. O1 is cancelled\nproduct_id,quantity\nA20,1\n", "O1"),
        *((LIST, f"{title}\n{LIST}", "O1") for title in ("Withdrawn by the ward", "ANNUL\xc9", "\u53d6\u6d88")),
        (LIST, f"{LIST}*** CANCELLED ***\n", "O1"),
        (LIST, f"{LIST}Quantities are in tablets\n", "O1"),
        (LIST, LIST.replace("O1", "O1 (cancelled)"), "O1"),
        (LIST, LIST.replace("A20", '"A20'), "O1"),
        (LIST.replace("O1", "W-17"), "Please cancel W-17.\n", "W-17"),
        (LIST.replace("O1", "W-17"), "Cancelled today:\nW-16\nW-17\n", "W-17"),
        (LIST, "order_id,status\nO1,cancelled\n", "O1"),
        (LIST, f"{LIST},A40,1\n", "O1"),
        (prescription(), WITH_A_TASK, "RX1"),
        (prescription(), as_xml(WITH_A_TASK), "RX1"),
        (prescription(), json.dumps(prescription(status="cancelled"))[:-20], "RX1"),
        (prescription(), DELETION, "RX1"),
        (rde(), rde(orc="ORC|CA|H1").replace("RDE^O11^RDE_O11", "OMP^O09"), "H1"),
        (rde(), rde("a broken line", orc="ORC|XO|H1^WARD"), "H1"),
    ],
)
def test_a_refused_file_stops_the_order_that_it_names_and_no_other(sqlite_bench, first, change, number):
    bench = sqlite_bench
    bench.send(first)
    bench.order("A20,1,", order_id="1")
    bench.photo(confirmed("A20"), order_id=number)
    with pytest.raises(InputError, match=f"That stops order {number}$"):
        bench.send(change)
    assert (state(bench, number), state(bench, "1")) == ("stopped", "open")
    with pytest.raises(ConflictError, match="stopped"):
        bench.checks.finish(number, OPERATOR)
    bench.send(first, PHARMACIST, as_latest=True)
    assert bench.checks.finish(number, OPERATOR).status == "complete"


@pytest.mark.parametrize(
    ("first", "change", "number", "after"),
    [
        (LIST, f"CANCELLED\n{LIST}", "O1", "stopped"),
        (prescription(), WITH_A_TASK, "RX1", "stopped"),
        (LIST, f"{LIST},A40,1\n", "O1", "open"),
    ],
)
def test_an_old_copy_lifts_only_the_stop_of_a_slip(sqlite_bench, first, change, number, after):
    sqlite_bench.send(first)
    faults = Arrivals(sqlite_bench.store).take(Arrival(Channel.FOLDER, "inbox", "1"), as_bytes(change))
    assert [fault.order_id for fault in faults] == [number]
    sqlite_bench.send(first)
    assert state(sqlite_bench, number) == after


def test_the_refused_file_lifts_its_stop_once_it_can_be_read(sqlite_bench):
    sqlite_bench.send(prescription())
    with pytest.raises(InputError):
        sqlite_bench.send(again := bundle(prescription(), {"resourceType": "Task"}))
    sqlite_bench.orders.set_rules(RuleKind.IGNORE, ["Task"], PHARMACIST)
    sqlite_bench.send(again)
    assert state(sqlite_bench, "RX1") == "open"


def test_a_change_that_fails_stops_its_orders_and_their_owings(sqlite_bench):
    sqlite_bench.send(prescription("RX1"))
    sqlite_bench.send(prescription("RX2"))
    sqlite_bench.checks.finish("RX2", OPERATOR, short_reason="none in stock")
    assert sqlite_bench.send(bundle(*(prescription(each, status="cancelled") for each in ("RX1", "RX2")))) == [
        "stopped"
    ]
    assert (state(sqlite_bench, "RX1"), state(sqlite_bench, "RX2-owed")) == ("stopped", "stopped")


def test_an_orders_number_may_hold_any_word(sqlite_bench):
    assert sqlite_bench.order("A20,1,", order_id="HOLD-12").outcome == "added"


def test_a_training_message_stops_nothing(sqlite_bench):
    sqlite_bench.send(rde())
    training = rde(orc="ORC|CA|H1").replace("|P|", "|T|")
    assert sqlite_bench.send(training) == ["refused"]
    with pytest.raises(InputError):
        sqlite_bench.send(training.replace("RDE^O11", "OMP^O09"))
    assert state(sqlite_bench, "H1") == "open"


def test_a_list_that_was_saved_before_the_stored_one_waits_for_a_pharmacist(sqlite_bench, tmp_path):
    def imported(quantity, saved_at_s, **options):
        (path := tmp_path / "list.csv").write_text(f"order_id,product_id,quantity\nO1,A20,{quantity}\n")
        os.utime(path, (saved_at_s, saved_at_s))
        return sqlite_bench.orders.import_file(path, PHARMACIST, **options)[0].outcome

    assert [imported(1, 1000), imported(2, 3000), imported(3, 1500), imported(4, 2000)] == [
        "added", "changed", "stopped", "stopped"
    ]  # fmt: skip
    assert imported(2, 3000, as_latest=True) == "changed"
    assert sqlite_bench.checks.view("O1").lines[0].ordered == 2


def test_a_list_may_number_its_versions(sqlite_bench):
    columns = "product_id,quantity,version"
    results = [sqlite_bench.order(row, columns=columns) for row in ("A20,1,2", "A20,5,1", "A20,3,3", "A20,1,4")]
    assert [each.outcome for each in results] == ["added", "unchanged", "changed", "changed"]
    assert results[1].superseded


def test_a_message_that_is_only_sent_again_takes_no_write_lock(sqlite_bench, monkeypatch):
    message = rde(*(f"RXE||A20^^L|1||TAB|||||30|TAB\rORC|NW|H{n}||G" for n in range(2, 600)), orc="ORC|NW|H1||G")
    assert sqlite_bench.send(message) == ["added"]
    monkeypatch.setattr(sqlite_bench.store, "write", None)
    assert sqlite_bench.send(message) == ["unchanged"]
