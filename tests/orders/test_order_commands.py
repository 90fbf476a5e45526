import csv
import json

import pytest
import sqlalchemy as sa
from fhir.resources.R4B.bundle import Bundle

from rightpack import Station
from rightpack.domain.people import Person
from rightpack.store.tables.record import audit_entries
from tests.catalogues import noise_photo
from tests.orders.bench import GTIN_A20, OPERATOR, CodeJudge, confirmed, gs1, referred
from tests.orders.messages import PATIENT, as_bytes, concept, prescription, rde
from tests.stations import SamePictureRecogniser


class Recogniser(SamePictureRecogniser, CodeJudge):
    pass


@pytest.fixture
def counter(sqlite_bench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RIGHTPACK_STORE", "store")
    monkeypatch.setattr(Station, "recogniser", property(lambda self: Recogniser(self.store.catalogue)))
    for name in ("A20", "A40", "stranger"):
        (tmp_path / f"{name}.jpg").write_bytes(noise_photo((name, 0)).data)
    (tmp_path / "order.csv").write_text("product_id,quantity\nA20,1\n")
    return sqlite_bench


def test_check_answers_by_exit_status_and_json(counter, rightpack):
    right = rightpack("check", "order.csv", "A20.jpg", "--json")
    (line,) = json.loads(right.out)["lines"]
    assert (right.status, line["product_id"], line["ordered"], line["confirmed"]) == (0, "A20", 1, 1)
    wrong = rightpack("check", "order.csv", "A40.jpg", "--json")
    problems = [(each["kind"], each["product_id"]) for each in json.loads(wrong.out)["problems"]]
    assert (wrong.status, problems) == (1, [("not_ordered", "A40"), ("missing", "A20")])
    assert rightpack("check", "nothing", "A20.jpg").status == 2


@pytest.mark.parametrize("second", ["A20.jpg", "absent.jpg"])
def test_an_image_that_is_refused_stops_no_other_and_finishes_nothing(counter, rightpack, second):
    ran = rightpack("check", "order.csv", second, "A20.jpg", "--json")
    check = json.loads(ran.out)
    assert (ran.status, check["status"], check["state"], len(check["packs"])) == (2, "incomplete", "open", 1)
    assert second in ran.err


def test_an_owing_a_delivery_and_a_return(counter, rightpack, tmp_path):
    counter.order("A20,2")
    assert "--short" in rightpack("check", "O1", "A20.jpg").out
    assert rightpack("orders", "finish", "O1", "--short").status == 2
    closed = json.loads(rightpack("orders", "finish", "O1", "--short", "--reason", "no stock", "--json").out)
    again = rightpack("check", "O1", "--json")
    assert (closed["status"], json.loads(again.out)["status"], again.status) == ("short", "short", 1)
    assert rightpack("check", closed["owed_order_id"], "--scan", GTIN_A20).status == 0
    assert "returned" in rightpack("orders", "return", "O1", "1", "--reason", "not collected").out

    counter.delivery("A20,1")
    rightpack("check", "D1", "A20.jpg", "A40.jpg")
    rightpack("orders", "damaged", "D1", "1", "--reason", "wet")
    assert "SHORT" in rightpack("orders", "finish", "D1", "--short", "--reason", "signed").out
    found = rightpack("orders", "discrepancies", "D1", "--json").out.splitlines()
    assert [json.loads(each)["kind"] for each in found] == ["wrong", "damaged"]
    rightpack("orders", "discrepancies", "D1", "list.html")
    assert "Wrong item" in (tmp_path / "list.html").read_text()


def test_a_scan_attaches_to_the_pack_in_the_photo(counter, rightpack):
    ran = rightpack("check", "order.csv", "A20.jpg", "--scan", gs1(lot="X9"), "--json")
    assert (ran.status, [pack["lot"] for pack in json.loads(ran.out)["packs"]]) == (0, ["X9"])
    assert rightpack("check", "order.csv", "--scan", GTIN_A20).status == 0


@pytest.mark.usefixtures("midday")
def test_an_order_from_import_to_finish(counter, rightpack, tmp_path):
    (tmp_path / "picks.csv").write_text("order,product_id,qty\n[red]1,A20,1\n[red]1,G20,1\n2,A40,1\n")
    assert "choose one with --order-id" in rightpack("check", "picks.csv", "A20.jpg").err
    assert rightpack("orders", "import", "picks.csv").out == "[red]1: added\n2: added\n"
    assert "rightpack orders resolve '[red]1' 2" in rightpack("check", "[red]1", "A20.jpg", "stranger.jpg").out
    assert "COMPLETE so far" in rightpack("orders", "resolve", "[red]1", 2, "G20", "--reason", "torn flap").out
    assert rightpack("orders", "finish", "[red]1").status == 0
    assert json.loads(rightpack("orders", "list", "--state", "finished", "--json").out)["order_id"] == "[red]1"
    assert "torn flap" in rightpack("orders", "show", "[red]1", "--steps").out
    assert json.loads(rightpack("audit", "day", "--json").out)["orders_finished"] == 1


def test_users_text_stays_text_in_the_report_and_the_csv(counter, rightpack, tmp_path):
    counter.order("A20,1")
    counter.photo(referred("A20", code=gs1(lot="0a-1")))
    counter.checks.resolve("O1", 1, "A20", Person("=SUM(A1)"), "<script>alert(1)</script>")
    counter.checks.finish("O1", OPERATOR)
    rightpack("orders", "report", "O1", "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "&lt;script&gt;" in page and "data:image/jpeg" in page
    assert rightpack("orders", "report", "O1", "report.html").status == 2

    rightpack("audit", "search", "--lot", "A1", "--product", "A20", "--csv", "audit.csv")
    with (tmp_path / "audit.csv").open(encoding="utf-8-sig", newline="") as file:
        scan, resolution, _ = csv.DictReader(file)
    assert (resolution["actor"], scan["lots"], scan["references"]) == ("'=SUM(A1)", "0a-1", "1@1")
    assert rightpack("audit", "search", "--order", "O1", "--until", "2001-01-01", "--json").out == ""


def test_an_erased_photo_leaves_the_chain_intact_and_an_edit_does_not(counter, rightpack, tmp_path):
    counter.order("A20,1")
    sha256 = counter.photo(confirmed("A20")).packs[0].photo_sha256
    assert rightpack("audit", "erase-photo", sha256, "--reason", "shows a label").status == 0
    rightpack("orders", "report", "O1", "report.html")
    assert "was erased" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert rightpack("audit", "verify").status == 0
    with counter.store.write() as connection:
        connection.execute(sa.update(audit_entries).filter_by(action="scan").values(actor="someone else"))
    ran = rightpack("audit", "verify")
    assert (ran.status, "was edited" in ran.out) == (1, True)


def test_a_finished_prescription_exports_a_dispense_for_each_lot(counter, rightpack, tmp_path):
    counter.orders.import_bytes(as_bytes(prescription(value=90)), "rx.json", OPERATOR)
    for lot in ("L1", "L2", "L1"):
        counter.belt(confirmed("A20", gs1(lot=lot)), "RX1")
    assert "not finished" in rightpack("orders", "dispense", "RX1", "out.json").err
    counter.checks.finish("RX1", OPERATOR)
    rightpack("orders", "dispense", "RX1", "out.json")
    text = (tmp_path / "out.json").read_text(encoding="utf-8")
    dispenses = [entry.resource for entry in Bundle.model_validate_json(text).entry]
    assert [(each.contained[0].batch.lotNumber, each.quantity.value) for each in dispenses] == [("L1", 60), ("L2", 30)]
    assert dispenses[0].authorizingPrescription[0].reference == "MedicationRequest/id-RX1"
    assert PATIENT not in text


def test_recalls_import_names_past_checks_and_bad_rows(counter, rightpack, tmp_path):
    counter.order("A20,1")
    counter.belt(confirmed("A20", gs1(lot="L1")))
    (tmp_path / "recalls.csv").write_text(f"GTIN;Batch\n{GTIN_A20};L1\n{GTIN_A20};\n")
    ran = rightpack("recalls", "import", "recalls.csv")
    assert (ran.status, "O1" in ran.out, "row 3" in ran.err) == (2, True, True)
    assert json.loads(rightpack("recalls", "trace", 1, "--json").out)["order_id"] == "O1"
    rightpack("recalls", "close", 1, "--reason", "over")
    assert json.loads(rightpack("recalls", "list", "L1", "--json").out)["state"] == "closed"


def test_distinct_says_nothing_of_an_earlier_command(counter, rightpack):
    counter.order("A20,2")
    counter.order("A20,2", order_id="O2")
    assert [rightpack("check", "O1", "--distinct", "--scan", GTIN_A20).status for _ in range(2)] == [1, 1]
    assert rightpack("check", "O2", "--distinct", "--scan", GTIN_A20, "--scan", GTIN_A20).status == 0


def test_checking_an_old_file_does_not_undo_a_hold(counter, rightpack, tmp_path):
    for name, orc in (("new.hl7", "ORC|NW|H1"), ("hold.hl7", "ORC|HD|H1")):
        (tmp_path / name).write_text(rde(orc=orc))
        rightpack("orders", "import", name)
    ran = rightpack("check", "new.hl7", "A20.jpg")
    assert (ran.status, "a newer version" in ran.err) == (2, True)
    assert rightpack("orders", "import", "new.hl7", "--latest").out == "H1: changed\n"


def test_a_pharmacist_declares_what_the_files_mean(counter, rightpack, tmp_path):
    (tmp_path / "picks.csv").write_text("order_id,product_id,quantity,Kostenstelle\n1,A20,1,4711\n")
    (tmp_path / "rx.json").write_bytes(as_bytes(prescription(medicationCodeableConcept=concept("A20", system="urn:x"))))
    ran = rightpack("orders", "import", "picks.csv", "rx.json")
    assert (ran.status, "'Kostenstelle'" in ran.err, "own-system urn:x" in ran.err) == (2, True, True)
    assert rightpack("orders", "ignore", "kostenstelle").out == "Ignored: kostenstelle\n"
    rightpack("orders", "own-system", "urn:x")
    assert rightpack("orders", "import", "picks.csv", "rx.json").out == "1: added\nRX1: added\n"
    assert rightpack("orders", "ignore", "kostenstelle", "--remove").out == "Ignored: none\n"


def test_recalls_import_shows_what_it_understood(counter, rightpack, tmp_path):
    (tmp_path / "recalls.csv").write_text("product_id,lot,Class\nA20,AB7; AB8,II\nA40,*,I\n")
    ran = rightpack("recalls", "import", "recalls.csv")
    assert [line.split()[-1] for line in ran.out.splitlines() if "Alpha" in line] == ["AB7", "AB8", "lot"]
    assert "not read: Class" in ran.err
