import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rightpack import Area, AreaRole, InputError, Kind, Person, Verdict
from rightpack.domain.catalogue import Calibration
from rightpack.domain.errors import ConflictError, NotAllowedError, NotFoundError
from rightpack.store.rigs.calibration import save_calibration
from tests.catalogues import OUTLINE, PHARMACIST, noise_photo, noise_picture
from tests.stations import entries, examine_plainly, named, plain_station, write_list

ROWS = [("A", "Alpha 20 mg", "a1.jpg"), ("B", "Beta 5 mg", "b.jpg"), ("A", "Alpha 20 mg", "a2.jpg")]
FULL_HEADER = ("product_id", "name", "image", "kind", "gtin", "codes", "units_per_pack")
STRENGTH = Area(OUTLINE, AreaRole.STRENGTH)


def test_a_list_is_enrolled_and_put_on_record(station, tmp_path):
    seen = []
    report = station.enroll(write_list(tmp_path, ROWS), by=PHARMACIST, progress=lambda *step: seen.append(step))
    assert (report.added, report.ok, seen[0], seen[-1]) == (3, True, (0, 3), (3, 3))
    assert [named(station, tmp_path / row[2]) for row in ROWS] == ["A", "B", "A"]
    first, _ = entries(station.store)
    assert (first.action, first.actor, first.product_ids) == ("product_enrolled", "pharmacist", ("A",))
    assert set(first.photos) == {each.photo_sha256 for each in station.product("A").references}


def test_running_it_twice_examines_and_changes_nothing(station, tmp_path):
    station.enroll(write_list(tmp_path, ROWS))
    before = station.store.catalogue.revision(), entries(station.store)
    tagged = (tmp_path / "b.jpg").read_bytes().replace(b"\xff\xdb", b"\xff\xfe\x00\x06note\xff\xdb", 1)
    (tmp_path / "b.jpg").write_bytes(tagged)
    report = plain_station(station.store, examine=None).enroll(tmp_path / "catalog.csv")
    assert (report.unchanged, report.ok) == (3, True)
    assert (station.store.catalogue.revision(), entries(station.store)) == before


def test_a_list_with_a_further_photo_keeps_the_earlier_ones(station, tmp_path):
    station.enroll(write_list(tmp_path, ROWS))
    report = station.enroll(write_list(tmp_path, [("A", "Alpha 20 mg", "a3.jpg")]))
    assert (report.added, report.retired) == (1, ())
    assert [named(station, tmp_path / f"a{number}.jpg") for number in (1, 2, 3)] == ["A"] * 3
    assert len({each.pack_size_id for each in station.product("A").references}) == 1


def test_a_poor_photo_gives_way_to_a_new_one_unless_asked_or_a_row_is_bad(station, tmp_path):
    Image.new("RGB", (64, 48), "grey").save(tmp_path / "blank.png")
    station.enroll(write_list(tmp_path, [("A", "Alpha 20 mg", "blank.png")]))
    new = [("A", "Alpha 20 mg", f"{name}.jpg") for name in ("a3", "a4", "a5", "missing")]
    assert not station.enroll(write_list(tmp_path, [new[0]]), keep_unlisted=True).retired
    assert not station.enroll(write_list(tmp_path, [new[1], new[3]])).retired
    assert [each.id for each in station.enroll(write_list(tmp_path, [new[2]])).retired] == [1]


def test_a_new_name_surveys_every_photo_again_and_keeps_marks(station, tmp_path):
    station.enroll(write_list(tmp_path, ROWS))
    station.mark(1, [STRENGTH], by=PHARMACIST)
    revision = station.store.catalogue.revision()
    assert station.enroll(write_list(tmp_path, [("A", "ALPHA 20MG TAB", "a1.jpg")]), keep_unlisted=True).updated == 2
    catalogue = station.store.catalogue
    assert [(each.id, each.product_name) for each in catalogue.references(revision)] == [
        (1, "ALPHA 20MG TAB"),
        (2, "ALPHA 20MG TAB"),
    ]
    assert (catalogue.survey(1).areas, catalogue.survey(1).marked_by) == ((STRENGTH,), "pharmacist")
    assert catalogue.survey(2).areas[0].text == "ALPHA 20MG TAB"


def test_no_photo_keeps_a_survey_made_for_another_name(station, tmp_path):
    def fail_on_second_face(job):
        if job.data == noise_photo("a2.jpg").data:
            raise ZeroDivisionError
        return examine_plainly(job)

    station.enroll(write_list(tmp_path, ROWS))
    renamed = write_list(tmp_path, [("A", "ALPHA 20MG TAB", "a1.jpg"), ("A", "ALPHA 20MG TAB", "a2.jpg")])
    report = plain_station(station.store, fail_on_second_face).enroll(renamed)
    assert [fault.row for fault in report.refused] == [2, 3]
    assert station.product("A").name == "Alpha 20 mg"


def test_codes_and_counts_are_corrected_in_place_and_need_no_photo(station, tmp_path):
    rows = [("A", "Alpha", "a.jpg", "Blister", "", "", "10"), ("BAG", "Saline", "", "", "4006381333931", "X1 | X2", "")]
    station.enroll(write_list(tmp_path, rows, FULL_HEADER))
    rows[0] = ("A", "Alpha", "a.jpg", "blister", "96385074", "", "14")
    report = plain_station(station.store, examine=None).enroll(write_list(tmp_path, rows, FULL_HEADER))
    assert (report.updated, report.unchanged) == (1, 1)
    sheet, bag = station.store.catalogue.references()
    assert (sheet.kind, sheet.gtin, sheet.units_per_pack) == (Kind.BLISTER, "00000096385074", 14)
    assert (bag.photo_sha256, bag.gtin, bag.codes) == (None, "04006381333931", ("X1", "X2"))


def test_bad_rows_are_named_and_lose_no_good_one(station, tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "cut.jpg").write_bytes(noise_photo(1).data[:1500])
    Image.new("RGB", (64, 48), "grey").save(tmp_path / "blank.png")
    bad = {
        ("", "No id", "x.jpg"): "product_id is empty",
        ("C", "Gamma", "missing.jpg"): "does not exist",
        ("D", "Delta", "empty.jpg"): "is empty",
        ("E", "Epsilon", "cut.jpg"): "cut short",
        ("B", "Beta 50 mg", "b2.jpg"): "'Beta 5 mg' in row 3",
        ("F", "Phi", ""): "no gtin or code",
        ("G", "Gimel", "g.jpg", "bag"): "write carton, blister or bottle",
        ("H", "Eta", "h.jpg", "", "4006381333932"): "check digit",
        ("I", "Iota", "i.jpg", "", "", "A|8.47E+12"): "spreadsheet",
        ("J", "Jod", "j.jpg", "", "", "", "0"): "0 units per pack",
        ("B", "Beta 5 mg", "b.jpg", "", "", "", "10"): "repeats row 3",
    }
    catalogue = write_list(tmp_path, [*ROWS, *bad, ROWS[0], ("K", "Kappa", "blank.png")], FULL_HEADER)
    for report in (station.enroll(catalogue), station.enroll(catalogue)):
        assert [fault.row for fault in report.refused] == list(range(5, 5 + len(bad)))
        assert all(cause in fault.cause for cause, fault in zip(bad.values(), report.refused, strict=True))
        assert [str(fault) for fault in report.unusable] == ["row 17 (K): no pack in the photo"]
    assert [(each.id, len(each.references), each.needs_attention) for each in station.products()] == [
        ("A", 2, False),
        ("B", 1, False),
        ("K", 1, True),
    ]


def test_an_interrupted_enrolment_goes_on_where_it_stopped(station, tmp_path):
    def interrupt(done, _total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        station.enroll(write_list(tmp_path, ROWS), progress=interrupt)
    report = station.enroll(tmp_path / "catalog.csv")
    assert (report.unchanged, report.added) == (2, 1)


def test_retiring_takes_effect_at_once(station, tmp_path):
    station.enroll(write_list(tmp_path, ROWS))
    station.retire_reference(2)
    assert (named(station, tmp_path / "a1.jpg"), named(station, tmp_path / "a2.jpg")) == ("A", None)
    assert not station.retire("A", "withdrawn").active
    assert station.identify(tmp_path / "a1.jpg").packs[0].verdict is Verdict.UNKNOWN
    assert entries(station.store)[-1].reason == "withdrawn"
    assert [each.id for each in station.products()] == ["B"]
    assert [each.id for each in station.products("alpha 20", include_retired=True)] == ["A"]
    with pytest.raises(NotFoundError):
        station.retire("Z")


def test_a_retired_reference_says_whether_it_was_replaced_withdrawn_or_a_mistake(station, tmp_path):
    station.enroll(write_list(tmp_path, ROWS))
    station.replace_photo("A", noise_photo("a3").data, reference_id=2)
    station.retire_reference(1, "another product's photo", in_error=True, by=PHARMACIST)
    station.retire("B", "withdrawn")
    first, second, beta, _ = station.store.catalogue.references()
    assert [(each.in_error, each.replaced) for each in (first, second, beta)] == [
        (True, False),
        (False, True),
        (False, False),
    ]
    assert (first.retirement.by, first.retirement.reason) == ("pharmacist", "another product's photo")

    revision = station.store.catalogue.revision()
    station.retire("B", "a duplicate", in_error=True)
    assert [each.in_error for each in station.store.catalogue.references(revision)] == [True]
    assert '"in_error":true' in entries(station.store)[-1].details


def test_marks_mend_a_reference_and_can_be_removed(station):
    reference = station.enroll_photo("K", "Kappa", np.full((48, 64, 3), 128, np.uint8))
    assert reference.problem
    marked = station.mark(reference.id, [STRENGTH])
    assert (marked.problem, marked.survey_sha256 == reference.survey_sha256) == (None, False)
    assert station.mark(reference.id, []).survey_sha256 == reference.survey_sha256


def test_a_calibration_reaches_old_photos_only_when_asked(station, tmp_path):
    station.enroll(write_list(tmp_path, ROWS))
    assert station.enroll(tmp_path / "catalog.csv", resurvey=True).unchanged == 3
    with station.store.write() as connection:
        save_calibration(connection, station.rig, Calibration(2.0, 64, 48), PHARMACIST)
    assert station.enroll(tmp_path / "catalog.csv").unchanged == 3
    assert station.enroll(tmp_path / "catalog.csv", resurvey=True).updated == 3
    station.remove_calibration()
    station.mark(1, [STRENGTH])
    assert (station.calibration, station.store.catalogue.survey(1).size_mm) == (None, (32, 24))


def test_one_photo_never_renames_a_product(station):
    station.enroll_photo("A", "Alpha 20 mg", noise_picture(1))
    with pytest.raises(ConflictError, match="Alpha 20 mg"):
        station.enroll_photo("A", "Alpha 40 mg", noise_picture(2))
    with pytest.raises(InputError, match="not an image"):
        station.enroll_photo("A", "Alpha 20 mg", b"text")
    assert len(station.product("A").references) == 1


def test_an_operator_may_not_change_the_catalogue(station, tmp_path):
    station.enroll(write_list(tmp_path, ROWS))
    operator = Person("operator")
    for step in (
        lambda: station.enroll(tmp_path / "catalog.csv", by=operator),
        lambda: station.retire("A", by=operator),
        lambda: station.mark(1, [STRENGTH], by=operator),
        lambda: station.remove_calibration(by=operator),
    ):
        with pytest.raises(NotAllowedError):
            step()


def run_users_script(folder, options):
    """Returns only when every process that holds its output has ended."""
    catalogue = write_list(folder, [(f"P{number}", "Product", f"{number}.jpg") for number in range(20)])
    script = folder / "script.py"
    script.write_text(
        f"import os, sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r})\n"
        "from rightpack.store.store import Store\n"
        "from tests.stations import plain_station\n"
        f"station = plain_station(Store({str(folder / 'store')!r}, create=True))\n"
        f"print(station.enroll({str(catalogue)!r}, workers=2, {options}).added)\n"
    )
    return subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)


@pytest.mark.slow
def test_worker_processes_need_no_main_guard_in_the_users_script(tmp_path):
    ran = run_users_script(tmp_path, "")
    assert (ran.stdout, ran.stderr) == ("20\n", "")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX processes")
def test_worker_processes_end_when_their_enrolment_dies(tmp_path):
    assert run_users_script(tmp_path, "progress=lambda done, _: done and os._exit(9)").returncode == 9


def test_the_first_products_can_be_confirmed_while_the_rest_are_enrolled(station, tmp_path):
    seen = []
    station.enroll(write_list(tmp_path, ROWS), progress=lambda *_: seen.append(named(station, tmp_path / "a1.jpg")))
    assert seen == [None, "A", "A"]
