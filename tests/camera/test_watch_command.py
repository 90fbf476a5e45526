import json
from dataclasses import replace

import pytest

from rightpack.camera.push import PushSource
from rightpack.camera.sources import open_source
from rightpack.cli import watch
from rightpack.codes.parse import parse_scan
from rightpack.domain.results import Recognition
from rightpack.imaging.read import encode_jpeg
from rightpack.station.accounts.people import local_person
from rightpack.station.checks import Checks
from rightpack.station.orders import Orders
from rightpack.station.orders.recalls import Recalls
from rightpack.station.watch_order import CheckTally
from tests.camera.rig import Box, Enrolled, belt, draw, until, write_film
from tests.catalogues import PHARMACIST


def film(*labels):
    return write_film("belt.avi", belt([Box(label) for label in labels], step=24))


def test_json_is_one_pack_a_line_and_none_passes_without_an_order(pharmacy, rightpack):
    ran = rightpack("watch", film("A", "like A", "B"), "--json")
    lines = [json.loads(line) for line in ran.out.splitlines()]
    assert ran.status == 0
    assert [(line["sequence"], line["verdict"], line["product_id"], line["pass"]) for line in lines] == [
        (1, "confirmed", "A", False),
        (2, "review", None, False),
        (3, "confirmed", "B", False),
    ]


def test_a_right_order_is_finished(pharmacy, rightpack):
    ran = rightpack("watch", film("A", "A", "B"), "--order", "order.csv")
    assert ran.status == 0
    assert "[bold]Drug B" in ran.out
    assert Checks(pharmacy).view("7").state == "finished"


def test_a_confirmed_pack_that_is_not_wanted_may_not_pass(pharmacy, rightpack):
    ran = rightpack("watch", film("A", "C", "B", "B", "A"), "--order", "order.csv", "--json")
    lines = [json.loads(line) for line in ran.out.splitlines()]
    assert ran.status == 1
    assert [line["pass"] for line in lines] == [True, False, True, False, True]
    assert [line["problems"] for line in lines if not line["pass"]] == [["not_ordered"], ["surplus"]]
    assert "not_ordered" in ran.err


def test_a_gap_keeps_a_filled_order_incomplete(pharmacy, rightpack):
    person = local_person()
    CheckTally(Checks(pharmacy), Orders(pharmacy).call_up("order.csv", person), person).note_gap("the camera was lost")
    ran = rightpack("watch", film("A", "A", "B"), "--order", "7")
    assert ran.status == 1
    assert "the camera was lost" in ran.out


def test_photos_in_a_folder_might_show_one_pack_twice(pharmacy, tmp_path, start_watching):
    person, checks = local_person(), Checks(pharmacy)
    tally = CheckTally(checks, Orders(pharmacy).call_up("order.csv", person), person)
    _, events = start_watching(open_source(str(tmp_path)), Enrolled(pharmacy.catalogue), tally)
    (tmp_path / "1.jpg").write_bytes(encode_jpeg(draw(Box("A", 60), Box("B", 180))))
    (tmp_path / "2.jpg").write_bytes(encode_jpeg(draw(Box("A"))))
    until(lambda: len(events.seen) == 3)
    assert [problem.kind for problem in checks.view("7").problems] == ["maybe_repeated"]


def test_a_camera_that_never_answers_is_an_error(pharmacy, rightpack, monkeypatch):
    monkeypatch.setattr(watch, "FIRST_FRAME_S", 0.2)
    monkeypatch.setattr("rightpack.camera.sources.open_source", lambda text, **options: PushSource("camera 0"))
    ran = rightpack("watch", "0")
    assert (ran.status, ran.out) == (2, "")
    assert "no picture came from camera 0" in ran.err


def test_one_film_watched_twice_does_not_fill_two_lines(pharmacy, rightpack, tmp_path):
    (tmp_path / "two.csv").write_text("order_id,product_id,quantity\n8,A,2\n")
    assert [rightpack("watch", film("A"), "--order", "two.csv").status for _ in range(2)] == [1, 1]
    assert [problem.kind for problem in Checks(pharmacy).view("8").problems] == ["maybe_repeated"]


def test_a_finished_order_is_not_watched_again(pharmacy, rightpack):
    assert [rightpack("watch", film("A", "A", "B"), "--order", "order.csv").status for _ in range(2)] == [0, 2]


@pytest.mark.parametrize("next_command", [("watch", "belt.avi", "--order", "7"), ("check", "7")])
def test_a_watch_that_was_cut_off_asks_for_a_recount(pharmacy, rightpack, start_watching, next_command):
    person, checks = local_person(), Checks(pharmacy)
    tally, source = CheckTally(checks, Orders(pharmacy).call_up("order.csv", person), person), PushSource()
    for product_id in "AAB":
        checks.add_by_hand("7", product_id, person, "a bag")
    start_watching(source, Enrolled(pharmacy.catalogue), tally)[0].stop(cut_off=True)
    film()
    ran = rightpack(*next_command)
    assert (ran.status, "was cut off" in ran.out) == (1, True)
    checks.take_out("7", 4, person, "recounted")
    assert rightpack(*next_command).status == 0


@pytest.mark.parametrize(("lots", "problem"), [(["L1"], "recalled"), (["L2", "L3"], "code_conflict")])
@pytest.mark.usefixtures("midday")
def test_without_a_record_the_same_rules_hold(pharmacy, rightpack, monkeypatch, tmp_path, lots, problem):
    Recalls(pharmacy).import_bytes(b"product_id,lot\nA,L1", "recalls.csv", PHARMACIST)
    recognise, codes = Enrolled.recognise, tuple(parse_scan(f"(10){lot}") for lot in lots)

    def with_codes(self, picture):
        return Recognition(tuple(replace(pack, codes=codes) for pack in recognise(self, picture).packs))

    monkeypatch.setattr(Enrolled, "recognise", with_codes)
    line = json.loads(rightpack("watch", film("A"), "--no-record", "--json").out)
    assert (line["pass"], line["problems"][-1]) == (False, problem)
    assert json.loads(rightpack("audit", "day", "--json").out)["packs"] == 0
    (tmp_path / "a.jpg").write_bytes(encode_jpeg(draw(Box("A"))))
    assert json.loads(rightpack("identify", "a.jpg", "--json").out)["packs"][0]["verdict"] == line["verdict"]
