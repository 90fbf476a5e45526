"""What enrolment accepts and catches, and that a change to the catalogue holds from the next picture."""

import json
import shutil
from dataclasses import replace
from datetime import date

import cv2
import numpy as np
import pytest

from rightpack import InputError, Standing, Station
from rightpack import simulator as sim
from rightpack.domain.catalogue import Area, AreaRole
from rightpack.domain.results import Verdict
from rightpack.imaging import geometry
from rightpack.recognition.reference.survey import _clear_of_edge
from rightpack.recognition.text.lines import Line
from rightpack.recognition.text.reader import Reading
from tests.recognition.stock import (
    SHEET,
    STOCK,
    STRANGER,
    STRIPED,
    TABLETS,
    assert_confirmed,
    assert_referred,
    confirmed_ids,
    enrol,
    only_pack,
)


def mark(placed, role):
    return Area(sim.line_corners(placed, sim.Camera(), role, margin_mm=1), role)


def test_good_photos_need_no_attention_and_their_kind_is_found(stocked):
    found = {each.product_id: (each.kind, each.problem) for each in stocked.store.catalogue.references()}
    assert found == {design.product_id: (design.kind, None) for design in STOCK}


@pytest.mark.slow
@pytest.mark.parametrize(
    "make_photo",
    [
        pytest.param(lambda: sim.artwork(TABLETS), id="flat artwork"),
        pytest.param(lambda: sim.shoot(TABLETS, sim.Case.DESK, seed=3, angle_deg=115), id="turned on a desk"),
        pytest.param(lambda: sim.reference_photo(TABLETS, sim.Batch("Z9001", date(2038, 1, 31))), id="another lot"),
        pytest.param(lambda: sim.shoot(TABLETS, sim.Case.STICKER, angle_deg=0), id="price sticker"),
    ],
)
def test_any_clear_view_will_do_as_a_reference(empty, make_photo):
    assert enrol(empty, TABLETS, make_photo()).problem is None
    assert_confirmed(empty, sim.shoot(TABLETS, sim.Case.BATCH, seed=1), TABLETS)
    assert_referred(empty, sim.shoot(sim.look_alike(TABLETS), seed=1), TABLETS)


def test_adding_and_retiring_take_effect_at_once_also_on_another_station(own_copy, tmp_path):
    picture = sim.shoot(STRANGER)
    assert only_pack(own_copy, picture).verdict is Verdict.UNKNOWN
    with Station(tmp_path / "copy") as other:
        enrol(other, STRANGER)
        assert_confirmed(own_copy, picture, STRANGER)
        other.retire(STRANGER.product_id)
        assert STRANGER.product_id not in [each.product_id for each in only_pack(own_copy, picture).candidates]


def test_a_product_may_have_several_artworks(own_copy):
    redesigned = replace(sim.look_alike(TABLETS, sim.Difference.COLOUR), product_id=TABLETS.product_id, artwork=5)
    assert confirmed_ids(own_copy, sim.shoot(redesigned)) == []
    enrol(own_copy, redesigned)
    assert_confirmed(own_copy, sim.shoot(redesigned), TABLETS)
    assert_confirmed(own_copy, sim.shoot(TABLETS), TABLETS)


def test_a_second_photo_of_a_product_is_no_rival_to_the_first(own_copy):
    enrol(own_copy, TABLETS, sim.shoot(TABLETS, seed=4, angle_deg=10))
    assert_confirmed(own_copy, sim.shoot(TABLETS), TABLETS)


@pytest.mark.parametrize("design", [TABLETS, SHEET], ids=["carton", "blister"])
def test_two_products_that_look_the_same_can_only_give_review(own_copy, design):
    enrol(own_copy, replace(design, product_id="TWIN"), sim.shoot(design, seed=4, angle_deg=10))
    pack = only_pack(own_copy, sim.shoot(design))
    assert pack.verdict is Verdict.REVIEW
    assert {each.product_id for each in pack.candidates[:2]} == {design.product_id, "TWIN"}


@pytest.mark.slow
def test_slips_are_named_with_row_and_cause_and_confirm_nothing(rightpack, tmp_path):
    blurred, wrong, taped = (replace(design, strength="20 mg") for design in sim.invent(3, seed=23))
    photos = {
        "No pack 5 mg": sim.photograph([]),
        blurred.name: cv2.GaussianBlur(sim.reference_photo(blurred), (0, 0), 4.5),
        wrong.name: sim.reference_photo(sim.look_alike(wrong)),
        taped.name: sim.shoot(taped, sim.Case.HIDDEN, angle_deg=0),
    }
    rows = [
        f"P{n},{name},{sim.save_photo(tmp_path / f'{n}.jpg', photo).name}"
        for n, (name, photo) in enumerate(photos.items())
    ]
    (tmp_path / "list.csv").write_text("\n".join(["product_id,name,image", *rows]))
    ran = rightpack("enroll", tmp_path / "list.csv", "--store", tmp_path / "store")
    assert ran.status == 2
    for row, cause in enumerate(["no pack", "blurred", "40 mg", "strength"], start=2):
        assert any(f"row {row}" in line and cause in line for line in ran.err.splitlines()), ran.err
    with Station(tmp_path / "store") as station:
        for design in (blurred, wrong, sim.look_alike(wrong), taped):
            assert confirmed_ids(station, sim.shoot(design)) == []
        assert confirmed_ids(station, photos[taped.name]) == []


def test_a_replaced_photo_confirms(empty):
    bad = enrol(empty, TABLETS, sim.reference_photo(sim.look_alike(TABLETS)))
    assert bad.problem
    enrol(empty, TABLETS)
    empty.retire_reference(bad.id)
    assert_confirmed(empty, sim.shoot(TABLETS), TABLETS)


def test_a_name_without_a_strength_does_not_mean_that_there_is_none(empty):
    assert empty.enroll_photo(TABLETS.product_id, TABLETS.brand, sim.reference_photo(TABLETS)).problem is None
    assert_confirmed(empty, sim.shoot(TABLETS), TABLETS)
    assert confirmed_ids(empty, sim.shoot(sim.look_alike(TABLETS))) == []
    assert confirmed_ids(empty, sim.shoot(TABLETS, sim.Case.HIDDEN)) == []


@pytest.mark.slow
def test_a_name_that_is_not_on_the_pack_needs_an_approval_and_no_marks(empty):
    listed_as = f"Generic name only {TABLETS.strength}"
    assert empty.enroll_photo(TABLETS.product_id, listed_as, sim.reference_photo(TABLETS)).awaits_approval
    assert confirmed_ids(empty, sim.shoot(TABLETS)) == []
    empty.approve(TABLETS.product_id, "compared by eye")
    assert_confirmed(empty, sim.shoot(TABLETS), TABLETS)
    assert confirmed_ids(empty, sim.shoot(sim.look_alike(TABLETS))) == []
    assert confirmed_ids(empty, sim.shoot(replace(TABLETS, count=2 * TABLETS.count))) == []


def test_a_barcode_on_the_photo_says_nothing_of_such_a_name(empty):
    reference = empty.enroll_photo("A", "Generic name only", sim.reference_photo(STRIPED), gtin=STRIPED.gtin)
    assert (reference.standing, reference.pack_counts) == (Standing.UNSETTLED, (STRIPED.count,))


@pytest.mark.slow
def test_marks_give_a_line_one_role_and_outlive_the_cache(tmp_path):
    placed = sim.Placed(sim.face_of(TABLETS))
    with Station(tmp_path / "store") as station:
        reference = enrol(station, TABLETS, sim.photograph([placed]))
        name = next(area for area in station.store.catalogue.survey(reference.id).areas if area.role is AreaRole.NAME)
        assert station.mark(reference.id, [Area(name.corners, AreaRole.DETAIL)]).problem is None
        areas = station.store.catalogue.survey(reference.id).areas
        assert [area.role for area in areas if TABLETS.brand in area.text] == [AreaRole.DETAIL]
        station.mark(reference.id, [mark(placed, AreaRole.NAME), mark(placed, AreaRole.STRENGTH)])
        shutil.rmtree(station.store.cache_dir, ignore_errors=True)
    with Station(tmp_path / "store") as station:
        assert station.store.catalogue.survey(reference.id).marked_by
        assert_confirmed(station, sim.shoot(TABLETS), TABLETS)
        assert confirmed_ids(station, sim.shoot(sim.look_alike(TABLETS))) == []


@pytest.mark.parametrize("marked", [AreaRole.STRENGTH, AreaRole.NAME])
def test_no_mark_clears_a_contradiction(empty, marked):
    stronger = sim.look_alike(TABLETS)
    placed = sim.Placed(sim.face_of(stronger))
    reference = enrol(empty, TABLETS, sim.photograph([placed]))
    area = replace(mark(placed, marked), role=AreaRole.STRENGTH)
    assert empty.mark(reference.id, [area]).standing is Standing.CONTRADICTS
    assert confirmed_ids(empty, sim.shoot(stronger)) == []


@pytest.mark.slow
def test_no_mark_settles_another_name_or_takes_the_strength_out_of_the_comparison(empty):
    placed = sim.Placed(sim.face_of(TABLETS))
    reference = empty.enroll_photo("A", f"Zembrolin {TABLETS.strength}", sim.photograph([placed]))
    assert empty.mark(reference.id, [mark(placed, AreaRole.NAME)]).problem
    with pytest.raises(InputError, match="must always be compared"):
        empty.mark(reference.id, [replace(mark(placed, AreaRole.STRENGTH), role=AreaRole.VARIABLE)])


def test_blur_that_spares_a_large_name_still_needs_attention(empty):
    photo = np.full((700, 1100, 3), 40, np.uint8)
    photo[100:600, 100:1000] = 240
    for text, place, scale in (("Alpha", (150, 310), 6), ("20 mg", (150, 490), 4), ("28 tablets", (150, 570), 1)):
        cv2.putText(photo, text, place, cv2.FONT_HERSHEY_SIMPLEX, scale, (20, 20, 20), 3 * scale)
    assert empty.enroll_photo("A", "Alpha 20 mg", photo).problem is None
    assert "blurred" in empty.enroll_photo("A", "Alpha 20 mg", cv2.GaussianBlur(photo, (0, 0), 5)).problem


def test_a_damaged_cache_changes_no_verdict(stocked_folder, tmp_path):
    with Station(shutil.copytree(stocked_folder, tmp_path / "store")) as station:
        files = [file for file in station.store.cache_dir.rglob("*") if file.is_file()]
        assert files
        for file in files:
            file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
        assert_confirmed(station, sim.shoot(TABLETS), TABLETS)


def test_identify_explains_each_pack_with_a_picture(rightpack, stocked_folder, tmp_path):
    store = shutil.copytree(stocked_folder, tmp_path / "store")
    photo = sim.save_photo(tmp_path / "tray.jpg", sim.pile([TABLETS, sim.look_alike(TABLETS), STRANGER]))
    ran = rightpack("identify", photo, "--store", store, "--json", "--explain", tmp_path / "why")
    packs = json.loads(ran.out)["packs"]
    assert sorted(pack["verdict"] for pack in packs) == ["confirmed", "review", "unknown"]
    assert sorted(pack["evidence"] for pack in packs) == sorted(map(str, (tmp_path / "why").iterdir()))


@pytest.mark.parametrize(("margin_px", "is_whole"), [(14, True), (2, False)])
def test_print_across_a_sheet_is_whole_if_a_further_digit_would_have_shown(margin_px, is_whole):
    sheet = geometry.rectangle(260, 680)
    reading = Reading("150mg", (1.0,) * 5, tuple(np.linspace(0.2, 0.8, 5)))
    line = Line(geometry.rectangle(110, 38, margin_px - 13, 100), reading)
    assert _clear_of_edge(line, sheet) is is_whole


@pytest.mark.slow
def test_approval_asks_nothing_of_two_views_of_one_face(empty):
    for angle_deg in (0, 25):
        view = empty.enroll_photo("A", "Unprinted", sim.shoot(TABLETS, angle_deg=angle_deg))
    assert empty.approve("A", "seen", reference_id=view.id)[0].lacks == set()
