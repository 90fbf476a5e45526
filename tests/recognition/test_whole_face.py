"""Every part of the face is shown to be the same, or is excused, or the pack is referred."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from rightpack import Station
from rightpack import simulator as sim
from rightpack.domain.catalogue import AreaRole, Kind, Survey
from rightpack.imaging import geometry
from rightpack.recognition import fingerprint
from rightpack.recognition.compare import networks, scores
from rightpack.recognition.compare.ink import Tones, unmatched_ink
from rightpack.recognition.reference.features import describe_reference, features_key, load_features
from rightpack.recognition.unprotected import unprotected_print
from rightpack.simulator import Case, Difference
from rightpack.simulator.face import BLACK, WHITE, Canvas
from rightpack.station.evidence.picture import deciding_finding
from rightpack.store.record import photos
from tests.catalogues import PHARMACIST
from tests.recognition.stock import SHEET, TABLETS, assert_confirmed, assert_referred, confirmed_ids, enrol, seeded

CARTONS = [
    replace(design, brand=brand, typeface=typeface, note="For IV use only", badge="70/30", sign=sim.Sign.SUN)
    for design, brand, typeface in zip(
        sim.invent(4, seed=5), ("Kelorant", "Ruvomax", "Pendiquo", "Hastulfen"), sim.Typeface, strict=True
    )
]
FOIL = replace(SHEET, typeface=sim.Typeface.ROUND, note="For IV use only", badge="70/30", sign=sim.Sign.SUN)
PRINTED = {
    Kind.CARTON: ("brand", "ingredient", "strength", "form", "maker", "note", "badge"),
    Kind.BLISTER: ("brand", "strength", "maker", "note", "badge"),
}


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    with Station(tmp_path_factory.mktemp("faces")) as opened:
        for design in (*CARTONS, FOIL):
            assert enrol(opened, design, kind=design.kind).problem is None
        yield opened


@st.composite
def with_one_change(draw):
    """A design, and the same with one glyph or shape changed."""
    design = draw(st.sampled_from([*CARTONS, FOIL]))
    field = draw(st.sampled_from([*PRINTED[design.kind], "sign"]))
    if field == "sign":
        return design, replace(design, sign=draw(st.sampled_from([sim.Sign.MOON, None])))
    text = getattr(design, field)
    at = draw(st.sampled_from([at for at, char in enumerate(text) if char.isalnum()]))
    alike = "0123456789" if text[at].isdigit() else "abcdefghkmnopqrstuvxyz"
    char = draw(st.sampled_from([each for each in alike if each != text[at].lower()]))
    return design, replace(
        design, **{field: text[:at] + (char.upper() if text[at].isupper() else char) + text[at + 1 :]}
    )


@pytest.mark.slow
@seeded(50)
@given(with_one_change(), st.sampled_from([Case.CLEAN, Case.DESK, Case.SHADOW, Case.CREASED]), st.integers(0, 10_000))
def test_any_one_changed_glyph_or_shape_is_never_confirmed_and_the_unchanged_pack_is(station, designs, case, seed):
    design, changed = designs
    assert confirmed_ids(station, sim.shoot(changed, case, seed)) == []
    assert_confirmed(station, sim.shoot(design, case, seed), design)


@pytest.mark.parametrize("difference", [Difference.ROUTE, Difference.BADGE, Difference.SIGN, Difference.SHADE])
@pytest.mark.parametrize("design", [CARTONS[1], FOIL], ids=["carton", "blister"])
def test_print_that_no_name_mentions_must_be_the_same_too(station, design, difference):
    pack = assert_referred(station, sim.shoot(sim.look_alike(design, difference), seed=1), design)
    # Foil mirrors the room, so one view leaves a shade in doubt.
    assert pack.differs or ((design, difference) == (FOIL, Difference.SHADE) and "colour or shade" in pack.reason)


def test_the_evidence_points_at_the_place_that_differs(station):
    placed = sim.Placed(sim.face_of(sim.look_alike(CARTONS[0], Difference.BADGE)), angle_deg=200)
    pack = assert_referred(station, sim.photograph([placed]), CARTONS[0])
    (line,) = (each for each in placed.face.lines if each.text == "50/50")
    only_badge = replace(placed, face=replace(placed.face, lines=(line,)))
    middle = np.mean(sim.line_corners(only_badge, sim.Camera(), line.role), axis=0, keepdims=True)
    assert geometry.inside(np.array(deciding_finding(pack).seen_at), middle).all()


def printed_on(design, text, at_mm, ground=None, ink=BLACK):
    face = sim.face_of(design)
    canvas = Canvas(Image.fromarray(face.pixels))
    if ground:
        canvas.box((at_mm[0] - 2, at_mm[1] - 5.5, at_mm[0] + 3 + 2.6 * len(text), at_mm[1] + 2), ground, 1)
    canvas.text(at_mm, text, 4.4, ink, AreaRole.OTHER)
    return sim.photograph([sim.Placed(replace(face, pixels=canvas.pixels()), angle_deg=12)])


@pytest.mark.parametrize("role", [AreaRole.NAME, AreaRole.STRENGTH])
@pytest.mark.parametrize("depth", [0.55, 1.15], ids=["struck out", "underlined"])
def test_a_printed_rule_is_no_crease(stocked, role, depth):
    face = sim.face_of(TABLETS)
    left, top, right, bottom = (round(12 * each) for each in face.boxes(role)[0])
    line = face.pixels[top:bottom, left:right].reshape(-1, 4).astype(int)
    ink = line[np.abs(line - np.median(line, axis=0)).sum(axis=1).argmax()]
    row = round(top + depth * (bottom - top))
    face.pixels[row - 3 : row + 3, left : (left + right) // 2] = ink
    assert_referred(stocked, sim.photograph([sim.Placed(face, angle_deg=12)]), TABLETS)


BLANK_MM, YELLOW = (64, 0.62 * TABLETS.size_mm[1]), (252, 236, 150)


@pytest.mark.parametrize(
    ("text", "ground"), [("EXP 03/2041", None), ("Lot K2291", None), ("$ 7.95", YELLOW), ("7.95", YELLOW)]
)
def test_labelled_batch_print_and_a_price_sticker_are_excused(stocked, text, ground):
    assert_confirmed(stocked, printed_on(TABLETS, text, BLANK_MM, ground), TABLETS)


@pytest.mark.parametrize(
    ("text", "ground", "ink"),
    [
        ("70/30", None, BLACK),
        ("12.50", None, BLACK),
        ("12.50", TABLETS.ink, WHITE),
        ("FORTE", YELLOW, BLACK),
        ("Lot 12 FORTE", None, BLACK),
        ("", YELLOW, BLACK),
    ],
)
def test_nothing_is_excused_by_its_shape_alone(stocked, text, ground, ink):
    assert_referred(stocked, printed_on(TABLETS, text, BLANK_MM, ground, ink), TABLETS)


def blind(_known, _seen, wanted, _fold=None):
    return networks.Differences(np.full((5, *wanted.shape), networks.SCREENED, np.float32))


@pytest.mark.parametrize("design", [TABLETS, SHEET], ids=["carton", "sheet"])
def test_a_digit_in_small_print_is_read_even_if_the_comparator_sees_nothing(empty, monkeypatch, design):
    enrolled, other = (replace(design, note=f"Take {each} a day") for each in "68")
    enrol(empty, enrolled)
    monkeypatch.setattr(scores, "differences", blind)
    assert_confirmed(empty, sim.shoot(enrolled, seed=3), enrolled)
    assert_referred(empty, sim.shoot(other, seed=3), enrolled)


@pytest.mark.parametrize(("enrolled", "shown"), [("", "D"), ("D", "")], ids=["added", "gone"])
def test_a_lone_letter_is_noticed_even_if_the_comparator_sees_nothing(empty, monkeypatch, enrolled, shown):
    enrol(empty, TABLETS, printed_on(TABLETS, f"{enrolled} ", BLANK_MM))
    monkeypatch.setattr(scores, "differences", blind)
    assert_confirmed(empty, printed_on(TABLETS, f"{enrolled} ", BLANK_MM), TABLETS)
    assert_referred(empty, printed_on(TABLETS, f"{shown} ", BLANK_MM), TABLETS)


def test_added_ink_is_noticed_in_a_part_that_is_lit_more_brightly():
    known = np.full((120, 240, 3), 180, np.uint8)
    cv2.putText(known, "Alpha", (5, 70), cv2.FONT_HERSHEY_SIMPLEX, 1, (20, 20, 20), 2)
    lit = (known * np.interp(np.arange(240), (90, 170), (1, 1.25))[:, None]).astype(np.uint8)
    added = cv2.putText(lit.copy(), "XR", (180, 70), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (40, 40, 40), 2)
    lone = [unmatched_ink(Tones.of(known), Tones.of(each), np.ones((30, 60), bool), False)[0] for each in (lit, added)]
    assert [each.any() for each in lone] == [False, True]


@pytest.mark.parametrize("role", [AreaRole.NAME, AreaRole.STRENGTH])
def test_a_sticker_is_not_excused_where_a_suffix_would_stand(stocked, role):
    _, _, right, bottom = sim.face_of(TABLETS).boxes(role)[0]
    assert_referred(stocked, printed_on(TABLETS, "$ 7.95", (right + 4, bottom - 1), YELLOW), TABLETS)


def test_a_number_in_a_pale_panel_that_the_reference_has_too_is_no_sticker(empty):
    enrol(empty, TABLETS, printed_on(TABLETS, "    ", BLANK_MM, YELLOW))
    assert_referred(empty, printed_on(TABLETS, "7.95", BLANK_MM, YELLOW), TABLETS)


def test_another_lot_passes_at_the_enrolled_place_and_a_word_there_does_not(empty):
    enrol(empty, TABLETS, sim.reference_photo(TABLETS, sim.Batch()))
    assert_confirmed(empty, sim.shoot(TABLETS, Case.BATCH, seed=3), TABLETS)
    assert_confirmed(empty, sim.shoot(TABLETS, seed=3), TABLETS)
    width_mm, height_mm = TABLETS.size_mm
    assert_referred(empty, printed_on(TABLETS, "FORTE", (width_mm - 26, height_mm - 15)), TABLETS)


@pytest.mark.parametrize(("outside_mm", "confirmed"), [(1, True), (20, False)])
def test_only_a_narrow_margin_may_lie_outside_the_picture(stocked, outside_mm, confirmed):
    camera = sim.Camera()
    middle_mm = camera.size_px[0] / camera.px_per_mm / 2 - TABLETS.size_mm[0] / 2 + outside_mm
    picture = sim.photograph([sim.Placed(sim.face_of(TABLETS), (middle_mm, 0))], camera)
    assert confirmed_ids(stocked, picture) == [TABLETS.product_id] * confirmed


@pytest.mark.parametrize("lost_mm", [1, 2, 3, 4])
def test_a_letter_that_the_picture_cuts_through_is_unseen_and_not_different(stocked, lost_mm):
    camera, face = sim.Camera(), sim.face_of(TABLETS)
    cut_mm = face.boxes(AreaRole.NAME)[0][2] - lost_mm
    middle_mm = camera.size_px[0] / camera.px_per_mm / 2 + TABLETS.size_mm[0] / 2 - cut_mm
    pack = assert_referred(stocked, sim.photograph([sim.Placed(face, (middle_mm, 0), 14)], camera), TABLETS)
    assert "cut off" in pack.reason
    assert not pack.differs


@pytest.mark.parametrize("blur_px", [2, 3, 4, 5])
def test_blur_never_hides_a_change_in_small_print(station, blur_px):
    twin = sim.Placed(sim.face_of(sim.look_alike(CARTONS[0], Difference.ROUTE)), angle_deg=20)
    assert confirmed_ids(station, sim.photograph([twin], sim.Camera(blur_px=blur_px))) == []


def test_one_odd_repeat_on_a_sheet_is_not_outvoted(stocked):
    face, other = (sim.face_of(each, seed=2) for each in (SHEET, sim.look_alike(SHEET)))
    box = next(box for box in face.boxes(AreaRole.STRENGTH) if 20 < box[0] < 70 and 12 < box[1] < 35)
    left, top, right, bottom = (round(12 * each) for each in box)
    face.pixels[top - 4 : bottom + 4, left - 4 : right + 8] = other.pixels[top - 4 : bottom + 4, left - 4 : right + 8]
    assert assert_referred(stocked, sim.photograph([sim.Placed(face)]), SHEET).differs


@pytest.mark.slow
@pytest.mark.parametrize(("in_error", "confirmed"), [(False, False), (True, True)])
def test_a_retired_product_stands_in_the_way_unless_it_was_entered_in_error(empty, in_error, confirmed):
    for design in (TABLETS, replace(TABLETS, product_id="TWIN")):
        enrol(empty, design, sim.shoot(design, seed=len(design.product_id) + ord(design.product_id[0])))
    empty.retire("TWIN", "discontinued", in_error=in_error)
    (pack,) = empty.identify(sim.shoot(TABLETS)).packs
    assert (pack.product_id, "retired" in pack.reason) == (TABLETS.product_id if confirmed else None, not confirmed)
    assert [each.product_id for each in pack.candidates] == [TABLETS.product_id]


def test_erasing_a_retired_photo_leaves_no_copy_and_a_working_station(empty):
    enrol(empty, TABLETS)
    twin = enrol(empty, replace(TABLETS, product_id="TWIN"), sim.shoot(TABLETS, seed=1))
    empty.retire("TWIN", "shows a label")
    assert_referred(empty, sim.shoot(TABLETS), TABLETS)
    with empty.store.write() as connection:
        photos.erase(connection, twin.photo_sha256, PHARMACIST, "shows a label")
    assert empty.store.catalogue.derived([features_key(twin.photo_sha256, twin.survey_sha256)]) == {}
    assert_confirmed(empty, sim.shoot(TABLETS), TABLETS)


@pytest.mark.slow
def test_print_that_the_reference_shows_too_poorly_is_named(empty):
    design, store = CARTONS[0], empty.store
    assert unprotected_print(store.catalogue, store.cache_dir, enrol(empty, design)) == []
    face = sim.face_of(design)
    (line,) = (each for each in face.lines if each.text == design.note)
    left, top, right, bottom = (round(12 * each) for each in line.box_mm)
    smudged = face.pixels[top - 16 : bottom + 16, left - 16 : right + 16]
    smudged[:] = cv2.GaussianBlur(smudged, (0, 0), 6)
    reference = enrol(empty, design, sim.photograph([sim.Placed(face)]))
    (area,) = unprotected_print(store.catalogue, store.cache_dir, reference)
    middle = np.mean(sim.line_corners(sim.Placed(replace(face, lines=(line,))), sim.Camera(), line.role), axis=0)
    assert geometry.inside(np.array(area.corners), middle[None]).all()


def test_the_fingerprint_follows_thresholds_and_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprint, "__file__", str(tmp_path / "fingerprint.py"))
    seen = set()
    for name, content in (("limits.py", b"CHANGED = 1"), ("limits.py", b"CHANGED = 2"), ("comparator.onnx", b"1")):
        (tmp_path / name).write_bytes(content)
        seen.add(fingerprint.rules_fingerprint.__wrapped__())
    assert len(seen) == 3


@pytest.mark.slow
def test_a_narrow_letter_that_differs_in_every_repeat_is_not_confirmed(empty):
    design = replace(FOIL, typeface=sim.Typeface.NARROW)
    enrol(empty, design, kind=Kind.BLISTER)
    assert_confirmed(empty, sim.shoot(design, seed=1), design)
    for seed in range(3):
        assert_referred(empty, sim.shoot(sim.look_alike(design, Difference.ROUTE), Case.BLURRED, seed), design)


def test_all_of_a_pack_is_compared_although_its_survey_outlined_only_a_scrap():
    placed = sim.Placed(sim.face_of(SHEET))
    sheet = sim.outline(placed, sim.Camera())
    scrap = geometry.as_quad(geometry.rectangle(150, 60, *sheet.mean(axis=0)))
    features = load_features(describe_reference(sim.photograph([placed]), Survey(1, Kind.BLISTER, scrap, ())))
    assert geometry.shared_area(features.edges, sheet) > 0.95 * geometry.area(sheet)


def test_a_word_of_which_only_a_ghost_is_left_is_not_taken_as_the_same(station):
    design = CARTONS[0]
    face = sim.face_of(design)
    (line,) = (each for each in face.lines if each.text == design.contents)
    left, top, right, bottom = (round(12 * each) for each in line.box_mm)
    word = face.pixels[top - 4 : bottom + 4, (left + right) // 2 : right + 4, :3]
    word[:] = 0.15 * word + 0.85 * np.array(WHITE)
    assert_referred(station, sim.photograph([sim.Placed(face, angle_deg=20)]), design)
