import json
import re
import subprocess
import sys
from functools import partial
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from PIL import Image

from rightpack import Station, simulator
from rightpack.store.record import audit
from rightpack.store.store import Store
from tests.catalogues import noise_picture
from tests.printed import Photos
from tests.stations import use_plain_stations, write_list

ROWS = [("007", "Alpha [bold]20 mg[/]", "a.jpg"), ("B", "Beta 5 mg", "b.jpg")]


@pytest.fixture(autouse=True)
def enrolled(rightpack, tmp_path, monkeypatch, own_settings):
    use_plain_stations(monkeypatch)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RIGHTPACK_STORE", "store")
    ran = rightpack("enroll", write_list(tmp_path, ROWS), "--by", "chief")
    assert (ran.status, "2 added" in ran.out) == (0, True)


def lines(ran):
    return [json.loads(line) for line in ran.out.splitlines()]


def test_bad_rows_come_last_and_make_the_status_2(rightpack, tmp_path):
    ran = rightpack("enroll", write_list(tmp_path, [("C", "Gamma", "missing.jpg"), ("D", "Delta", "d.jpg")]))
    assert (ran.status, "1 added" in ran.out) == (2, True)
    assert "row 2 (C): the image missing.jpg does not exist" in ran.err.splitlines()[-1]


def test_identify_goes_on_after_an_unreadable_image(rightpack, tmp_path):
    (tmp_path / "ab.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:1000])
    ran = rightpack("identify", ".", "gone.png", "--json")
    first, cut, second, gone = lines(ran)
    assert (ran.status, first["image"], first["elapsed_ms"] > 0) == (2, "a.jpg", True)
    assert {"verdict": "confirmed", "product_id": "007", "kind": "carton"}.items() <= first["packs"][0].items()
    assert second["packs"][0]["candidates"][0]["product_id"] == "B"
    assert cut["error"].startswith("ab.jpg is cut short")
    assert gone == {"image": "gone.png", "error": "gone.png does not exist"}


def test_users_text_stays_text_in_the_terminal(rightpack):
    for command in (("identify", "a.jpg"), ("products",), ("products", "show", "007")):
        assert "Alpha [bold]20 mg[/]" in rightpack(*command).out
    assert "\\x1b[2J.jpg does not exist" in rightpack("identify", "\x1b[2J.jpg").err


def test_explain_saves_a_picture_and_overwrites_none(rightpack):
    files = [
        each["packs"][0]["evidence"]
        for each in lines(rightpack("identify", "a.jpg", "a.jpg", "--explain", "why", "--json"))
    ]
    assert len(set(files)) == 2
    assert all(Image.open(file).width > 64 for file in files)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("identify", "a.jpg", "--store", "stor"), "no store at stor"),
        (("products", "--store", "stor", "list"), "put the options after list"),
        (("identify", "a.jpg", "--method", "guess"), "pujol"),
        (("enroll", "absent.csv"), "absent.csv does not exist"),
        (("products", "show", "7"), "no product '7'"),
        (("products", "retire", "B", "--reference", 1), "B has no reference 1"),
        (("products", "mark", "B", "--name", "1,2,3"), "four numbers"),
        (("products", "mark", "B"), "give either"),
        (("calibrate", "a.jpg"), "--long-side-mm"),
        (("calibrate", "a.jpg", "--long-side-mm", "nan"), "length in millimetres"),
    ],
)
def test_bad_input_gets_one_plain_line(rightpack, command, cause):
    ran = rightpack(*command)
    assert (ran.status, ran.out, len(ran.err.splitlines()), cause in ran.err) == (2, "", 1, True)


def test_changes_are_recorded_with_who_and_why(rightpack, monkeypatch):
    monkeypatch.setenv("RIGHTPACK_USER", "deputy")
    assert rightpack("products", "mark", "B", "--strength", "1,2,30,20").status == 0
    assert "marked by deputy" in rightpack("products", "show", "B").out
    assert rightpack("products", "retire", "B", "--reason", "withdrawn").status == 0
    assert [each["product_id"] for each in lines(rightpack("products", "list", "--json"))] == ["007"]
    with Store("store") as store, store.read() as connection:
        assert [
            (each.action, each.actor, each.reason)
            for each in audit.search(connection, audit.EntryFilter(product_id="B"))
        ] == [
            ("product_enrolled", "chief", ""),
            ("reference_marked", "deputy", ""),
            ("product_retired", "deputy", "withdrawn"),
        ]


def test_a_dry_run_names_the_changes_and_makes_no_store(rightpack, tmp_path):
    (tmp_path / "own.csv").write_text("Artikel,name,Barcode,Price\nB,Beta 5 mg,96385074,1\n")
    refusal = " ".join(rightpack("enroll", "own.csv", "--dry-run").err.split())
    assert "one of Artikel, Price, say so with --column HEADER=product_id" in refusal
    ran = rightpack("enroll", "own.csv", "--dry-run", "--column", "Artikel=product_id")
    assert (ran.status, "from none to 00000096385074" in ran.out, "Ignored columns: Price" in ran.err) == (
        0,
        True,
        True,
    )
    assert "96385074" not in rightpack("products", "show", "B").out
    assert rightpack("enroll", "catalog.csv", "--dry-run", "--store", "new").status == 0
    assert not (tmp_path / "new").exists()


def test_a_product_is_edited_retired_and_restored(rightpack):
    assert rightpack("products", "edit", "B", "--gtin", "96385074", "--units-per-pack", 28).status == 0
    ran = rightpack("products", "photo", "B", "a.jpg")
    assert ("GTIN 00000096385074, 28 units" in ran.out, "same photo belongs to Alpha" in ran.err) == (True, True)
    assert (
        "the last of B"
        in rightpack("products", "retire", "B", "--reference", 3, "--reason", "old", "--by", "chief").err
    )
    assert re.search(r"retired by chief on \d{4}-.*\(old\)", rightpack("products", "show", "B").out)
    assert "Reference 3: carton" in rightpack("products", "restore", "B").out


def test_approving_and_overruling(rightpack, tmp_path, monkeypatch):
    photos = Photos()
    monkeypatch.setattr("rightpack.station.station.Station", partial(Station, examine=photos))
    for file in ("c.jpg", "d.jpg"):
        (tmp_path / file).write_bytes(photos.of("Losartan", "50 mg"))
    assert (
        rightpack("enroll", write_list(tmp_path, [("C", "LSRTN", "c.jpg"), ("D", "Losartan 25", "d.jpg")])).status == 2
    )
    assert 'shows "50 mg"' in rightpack("products", "list", "--attention").out
    ran = rightpack("products", "approve", "C", "--reason", "seen")
    assert (ran.status, 'reads "Losartan", "50 mg"' in " ".join(ran.out.split())) == (0, True)
    assert rightpack("products", "unapprove", "C", "--reason", "a slip").status == 0
    assert "write any of" in rightpack("products", "approve", "C", "--reason", "seen", "--shows", "dose").err
    assert rightpack("products", "approve", "C", "--reason", "seen", "--shows", "none").status == 0
    assert "lacks the name" in rightpack("products", "show", "C").out
    assert rightpack("products", "approve", "C", "--reason", "seen", "--shows", "name,strength").status == 0
    ran = rightpack("products", "approve", "D", "--reason", "seen")
    assert (ran.status, '"Losartan 25", and its photo shows "50 mg"' in ran.err) == (2, True)
    assert rightpack("products", "approve", "D", "--reason", "seen", "--overrule", "50 mg").status == 0
    assert "0 products" in rightpack("products", "list", "--attention").out


def test_each_rig_has_its_own_calibration(rightpack, tmp_path, monkeypatch):
    (design,) = simulator.invent(1)
    simulator.save_photo(tmp_path / "rig.jpg", simulator.reference_photo(design))
    assert "frames of 1280 x 960" in rightpack("calibrate", "rig.jpg", "--long-side-mm", 100).out
    with monkeypatch.context() as patch:
        patch.setenv("RIGHTPACK_RIG", "belt-2")
        assert "belt-2 is not calibrated" in rightpack("calibrate").out
    assert "pixels a millimetre" in rightpack("calibrate").out
    assert "not calibrated" in rightpack("calibrate", "--remove").out


def test_doctor_finds_each_fault(rightpack, tmp_path, monkeypatch):
    def health(*options):
        ran = rightpack("doctor", "--json", *options)
        return ran.status, {each["subject"] for each in lines(ran) if each["health"] in ("fault", "warning")}

    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=1e11))
    film = simulator.write_film(tmp_path / "film.avi", [noise_picture(0)] * 3)
    assert health("--camera", film) == (0, set())
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=1e6))
    monkeypatch.setenv("RIGHTPACK_CACHE", "a.jpg")
    with Store("store") as store, store.write() as connection:
        connection.execute(sa.text("DELETE FROM photos"))
    assert health("--camera", "gone.avi") == (1, {"store", "audit chain", "cache", "disk", "camera"})


def test_the_help_loads_nothing_slow():
    code = "import sys; from rightpack.cli.app import build_app; build_app(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"cv2", "sqlalchemy", "onnxruntime", "fastapi", "scipy"}.intersection(loaded)
