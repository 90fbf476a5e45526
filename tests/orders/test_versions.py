"""An older version of an order never replaces a newer one, and no order is taken for another."""

from datetime import timedelta
from itertools import permutations

import pytest

from rightpack.domain.errors import NotAllowedError
from rightpack.station.checks.ledger import local_now
from tests.orders.bench import OPERATOR, PHARMACIST, confirmed
from tests.orders.messages import bundle, prescription, rde

A40 = "RXE||A40^Alpha^L|1||TAB|||||30|TAB"


def standing(bench, number):
    view = bench.checks.view(number)
    return "stopped" if view.stopped else [line.product_id for line in view.lines]


def hl7_life(*controls, same_time=False):
    """Each message from the first XO on names A40."""

    def messages(number):
        for place, control in enumerate(controls):
            drug = {"rxe": A40} if "XO" in controls[: place + 1] else {}
            yield rde(orc=f"ORC|{control}|{number}", at="20240101" if same_time else f"2024010{place + 1}", **drug)

    return messages


def fhir_life(meta, *changes):
    return lambda number: [prescription(number, meta=meta(place), **change) for place, change in enumerate(changes, 1)]


@pytest.mark.parametrize(
    ("life", "outcome"),
    [
        (hl7_life("NW", "HD", same_time=True), "stopped"),
        (hl7_life("NW", "XO", same_time=True), ["A40"]),
        (hl7_life("NW", "CA", same_time=True), "stopped"),
        (hl7_life("NW", "HD", "RL"), ["A20"]),
        (hl7_life("NW", "SC", "XO"), ["A40"]),
        (hl7_life("NW", "XO", "HD"), "stopped"),
        (fhir_life(lambda n: {"versionId": str(n + 8)}, {}, {"status": "on-hold"}, {"code": "A40"}), ["A40"]),
        (fhir_life(lambda n: {"lastUpdated": f"2024-01-01T10:00:00.{n}00Z"}, {}, {"status": "on-hold"}), "stopped"),
        (fhir_life(lambda n: {"versionId": str(n)}, {}, {"code": "not stocked"}), "stopped"),
        (fhir_life(lambda n: None, {}, {"code": "A40"}), "stopped"),
    ],
)
def test_messages_in_any_order_and_twice_over(sqlite_bench, life, outcome):
    for number, places in enumerate(permutations(range(len(list(life("N")))))):
        messages = list(life(f"N{number}"))
        for place in places:
            sqlite_bench.send(messages[place])
        for message in [None, *messages, *reversed(messages)]:
            if message:
                sqlite_bench.send(message)
            assert standing(sqlite_bench, f"N{number}") == outcome, places


def test_a_pharmacist_says_which_version_holds(bench):
    assert [bench.send(prescription(code=code)) for code in ("A20", "A40")] == [["added"], ["stopped"]]
    with pytest.raises(NotAllowedError):
        bench.send(prescription(), as_latest=True)
    bench.send(prescription(), PHARMACIST, as_latest=True)
    bench.send(prescription(code="A40"))
    assert standing(bench, "RX1") == ["A20"]


def test_a_pick_list_that_was_replaced_does_not_come_back(bench):
    results = [bench.order(row) for row in ("A20,1", "A40,1", "A20,1")]
    assert (results[-1].superseded, results[-1].faulty, standing(bench, "O1")) == (True, True, ["A40"])


def test_a_message_that_is_not_live_touches_no_order(sqlite_bench):
    sqlite_bench.send(rde())
    assert sqlite_bench.send(rde(orc="ORC|CA|H1").replace("|P|", "|T|")) == ["refused"]
    assert standing(sqlite_bench, "H1") == ["A20"]


def test_a_hold_under_the_fillers_number_finds_its_order(sqlite_bench):
    sqlite_bench.send(rde(orc="ORC|NW|H1^WARD|F9"))
    assert sqlite_bench.send(rde(orc="ORC|HD||F9")) == ["stopped"]
    assert standing(sqlite_bench, "H1") == "stopped"


def in_system(system, **changes):
    return prescription("1", identifier=[{"system": system, "value": "1"}], id=None, **changes)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (rde(orc="ORC|NW|185||1"), rde(orc="ORC|NW|999||1", patient="78", rxe=A40)),
        (rde(orc="ORC|NW|1"), rde(orc="ORC|XO|1", patient="78", rxe=A40)),
        (rde(orc="ORC|NW|1^WARD"), rde(orc="ORC|CA|1^CLINIC")),
        (in_system("urn:a"), in_system("urn:b", code="A40")),
        (in_system("urn:a", groupIdentifier={"value": "G"}), in_system("urn:b", groupIdentifier={"value": "G"})),
        (in_system("urn:a"), prescription("1", "A40")),
        (prescription("1"), prescription("1", "A40", id="another")),
        (prescription("1"), prescription("1", "A40", subject={"reference": "Patient/2"})),
    ],
)
def test_another_order_with_the_same_number_is_refused(sqlite_bench, first, second):
    assert sqlite_bench.send(first) + sqlite_bench.send(second) == ["added", "refused"]
    assert standing(sqlite_bench, "1") == ["A20"]


def test_two_such_requests_in_one_file_lose_no_other_order(sqlite_bench):
    other = prescription("RX2", subject={"reference": "Patient/2"})
    assert sqlite_bench.send(bundle(in_system("urn:a"), in_system("urn:b", code="A40"), other)) == ["refused", "added"]


def test_a_list_without_a_number_is_a_new_order_on_another_day(bench, monkeypatch):
    def import_on(day):
        monkeypatch.setattr("rightpack.station.orders.importing.local_now", lambda: local_now() + timedelta(days=day))
        return bench.orders.import_bytes(b"product_id,quantity\nA20,1", "list.csv", OPERATOR)[0].order_id

    first = import_on(0)
    assert import_on(1) == first  # nobody has begun it
    bench.belt(confirmed("A20"), first)
    bench.checks.finish(first, OPERATOR)
    assert import_on(0) == first
    assert bench.checks.view(import_on(1)).status == "incomplete"
