"""A finished check stays as it was sealed. What comes later stands beside it."""

import json
from dataclasses import replace

import pytest

from rightpack.domain.errors import ConflictError, InputError, NotAllowedError
from rightpack.station.reports.check_report import html_report
from rightpack.station.reports.dispense import dispense_bundle
from tests.catalogues import add_product
from tests.orders.bench import GTIN_A20, OPERATOR, PHARMACIST, confirmed, gs1, kinds
from tests.orders.messages import as_bytes, prescription
from tests.stations import plain_station


@pytest.fixture
def sealed(bench):
    bench.send(prescription(meta={"versionId": "1"}))
    bench.belt(confirmed("A20", gs1(lot="L1")), "RX1")
    return bench.checks.finish("RX1", OPERATOR)


def dispenses(bench):
    return [entry["resource"] for entry in json.loads(dispense_bundle(bench.store, "RX1"))["entry"]]


LATER = {
    "stopped": (lambda bench: bench.send(prescription(status="stopped")), "order_stopped", "status is stopped"),
    "cancelled": (lambda bench: bench.orders.cancel("RX1", PHARMACIST, "rang off"), "order_stopped", "rang off"),
    "changed": (lambda bench: bench.send(prescription(value=60, meta={"versionId": "2"})), "order_changed", "60 x"),
    "recalled": (lambda bench: bench.recall("A20,L1"), "recall", "lot L1 is recalled"),
    "one more pack": (lambda bench: bench.belt(confirmed("A40"), "RX1"), "pack", "after the finish"),
}


@pytest.mark.parametrize(("happen", "kind", "words"), LATER.values(), ids=LATER)
def test_a_later_event_is_shown_everywhere_and_counts_once_a_pharmacist_reopens(bench, sealed, happen, kind, words):
    (before,) = dispenses(bench)
    happen(bench)
    view, (after,) = bench.checks.view("RX1"), dispenses(bench)
    assert (view.status, view.state, view.lines) == ("complete", "finished", sealed.lines)
    assert [replace(pack, pack=None) for pack in view.packs] == [replace(pack, pack=None) for pack in sealed.packs]
    assert [(each.kind, words in each.message) for each in view.later] == [(kind, True)]
    assert words in after.pop("note")[0]["text"] and after == before
    assert "Since it was finished" in html_report(bench.store, "RX1")
    assert bench.orders.list()[0].state == "finished"

    with pytest.raises(NotAllowedError):
        bench.checks.undo("RX1", OPERATOR, "reopen")
    assert bench.checks.undo("RX1", PHARMACIST, "reopen").status == "incomplete"


def test_it_takes_no_photo_and_lets_no_pack_pass(bench, sealed):
    with pytest.raises(ConflictError, match="finished"):
        bench.photo(confirmed("A20"), order_id="RX1")
    assert not bench.belt(confirmed("A20"), "RX1").packs[0].counted


def test_a_changed_file_is_not_shown_as_complete(bench, sealed, tmp_path):
    (tmp_path / "rx.json").write_bytes(as_bytes(prescription(value=60, meta={"versionId": "2"})))
    for _ in range(2):
        with pytest.raises(InputError, match="until a pharmacist reopens it"):
            bench.orders.call_up(str(tmp_path / "rx.json"), OPERATOR)


def test_the_same_list_after_a_correction_of_the_catalogue_changes_nothing(bench):
    bench.order("A20,1")
    bench.photo(confirmed("A20"))
    lines = bench.checks.finish("O1", OPERATOR).lines
    plain_station(bench.store).retire_reference(1, "it holds 28")
    add_product(bench.store, "A20", "Alpha 20 mg", gtin=GTIN_A20, units_per_pack=28)
    assert (bench.order("A20,1", order_id="O2").outcome, bench.checks.view("O2").lines[0].unit) == (
        "added",
        "carton of 28",
    )
    assert bench.order("A20,1").outcome == "unchanged"
    view = bench.checks.view("O1")
    assert (view.state, view.lines, view.later, kinds(view)) == ("finished", lines, (), [])


def test_a_dispense_keeps_its_id_or_names_the_one_that_it_replaces(bench, sealed):
    (first,) = dispenses(bench)
    bench.checks.undo("RX1", PHARMACIST, "a second look")
    bench.checks.finish("RX1", OPERATOR)
    assert [each["id"] for each in dispenses(bench)] == [first["id"]]

    bench.checks.undo("RX1", PHARMACIST, "dented")
    bench.checks.take_out("RX1", 1, OPERATOR, "dented")
    bench.belt(confirmed("A20", gs1(lot="L2")), "RX1")
    bench.checks.finish("RX1", OPERATOR)
    new, old = dispenses(bench)
    assert (old["id"], old["status"], new["status"]) == (first["id"], "entered-in-error", "in-progress")
    assert new["supportingInformation"][0]["reference"] == f"urn:uuid:{first['id']}"
