import io
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from rightpack import simulator as sim
from rightpack.domain.catalogue import AreaRole, Kind
from rightpack.domain.results import Outcome, Verdict
from rightpack.imaging import geometry
from rightpack.simulator import Case, Difference
from rightpack.simulator.face import Canvas
from rightpack.station.evidence.picture import deciding_finding
from tests.recognition.stock import (
    CREAM,
    DECIMAL,
    SLOW_RELEASE,
    STRANGER,
    STRONGER,
    TABLETS,
    WEAKER,
    assert_confirmed,
    assert_referred,
    confirmed_ids,
    enrol,
    label,
    only_pack,
)

DESK = sim.Camera(surface=sim.Surface.DESK)


@pytest.mark.parametrize("design", [TABLETS, DECIMAL, SLOW_RELEASE, CREAM, WEAKER, STRONGER], ids=label)
def test_an_enrolled_carton_is_confirmed(stocked, design):
    assert assert_confirmed(stocked, sim.shoot(design, seed=1), design).kind is Kind.CARTON


@pytest.mark.parametrize(
    "case",
    [Case.DESK, Case.TILTED, Case.GLARE, Case.BATCH, Case.STICKER, Case.PEN, Case.BRAILLE, Case.CREASED, Case.SHADOW],
)
def test_what_leaves_the_identifying_print_clear_does_not_stand_in_the_way(stocked, case):
    assert_confirmed(stocked, sim.shoot(TABLETS, case, seed=2), TABLETS)


@pytest.mark.parametrize("camera", [sim.Camera((800, 600), 4), sim.Camera((4000, 3000), 22)], ids=["far", "phone"])
def test_any_scale(stocked, camera):
    assert_confirmed(stocked, sim.photograph([sim.Placed(sim.face_of(TABLETS), angle_deg=70)], camera), TABLETS)


def test_a_carton_in_a_hand(stocked):
    packs = [sim.Placed(sim.hand(), (15, 20), -20), sim.Placed(sim.face_of(TABLETS), (0, 10), 8, tilt_deg=12)]
    assert_confirmed(stocked, sim.photograph(packs, DESK), TABLETS)


@pytest.mark.parametrize(
    ("design", "difference"),
    [
        *((TABLETS, difference) for difference in Difference),
        (DECIMAL, Difference.DECIMAL),
        (SLOW_RELEASE, Difference.DECIMAL),
        (SLOW_RELEASE, Difference.SUFFIX),
        (CREAM, Difference.COUNT),
    ],
    ids=label,
)
def test_a_look_alike_that_is_not_enrolled_is_referred_as_different(stocked, design, difference):
    pack = assert_referred(stocked, sim.shoot(sim.look_alike(design, difference), seed=3), design)
    assert pack.differs, pack.reason


@pytest.mark.parametrize("change", [{"maker": "Wrenfield Labs"}, {"form": "pessaries"}, {"ingredient": "zinc oxide"}])
def test_other_print_that_differs_is_not_confirmed(stocked, change):
    assert_referred(stocked, sim.shoot(replace(TABLETS, **change), seed=4), TABLETS)


def test_a_strength_added_to_a_pack_that_has_none_is_not_confirmed(stocked):
    assert confirmed_ids(stocked, sim.shoot(replace(CREAM, strength="1 %"), seed=4)) == []


def test_an_added_dose_is_not_explained_by_a_pack_count_of_the_same_number(stocked):
    face = sim.face_of(TABLETS)
    canvas = Canvas(Image.fromarray(face.pixels))
    left_mm, _, _, bottom_mm = face.spare_mm
    canvas.text((left_mm + 1, bottom_mm - 2), f"{TABLETS.count} mg", 4.5, (20, 20, 20), AreaRole.OTHER)
    pack = assert_referred(stocked, sim.photograph([sim.Placed(replace(face, pixels=canvas.pixels()))]), TABLETS)
    assert "added print" in pack.reason


def test_the_reason_names_both_strengths_and_the_finding_points_at_them(stocked):
    placed = sim.Placed(sim.face_of(sim.look_alike(TABLETS)), angle_deg=130)
    pack = only_pack(stocked, sim.photograph([placed]))
    assert all(word in pack.reason for word in ("strength", "40", "20")), pack.reason
    middle = np.mean(sim.line_corners(placed, sim.Camera(), AreaRole.STRENGTH), axis=0, keepdims=True)
    marked = geometry.project(np.reshape(pack.reference_to_picture, (3, 3)), deciding_finding(pack).area)
    assert geometry.inside(marked, middle).all()


@pytest.mark.parametrize("case", [Case.HIDDEN, Case.DAZZLED, Case.CUT_OFF])
def test_a_strength_that_cannot_be_seen_is_referred(stocked, case):
    pack = assert_referred(stocked, sim.shoot(TABLETS, case, seed=5), TABLETS)
    assert any(each.subject == "strength" and each.outcome is Outcome.NOT_VISIBLE for each in pack.findings), (
        pack.reason
    )


@pytest.mark.parametrize("text", [TABLETS.brand, TABLETS.contents, TABLETS.maker])
def test_a_covered_name_count_or_maker_is_not_confirmed(stocked, text):
    face = sim.face_of(TABLETS)
    (line,) = (each for each in face.lines if each.text == text)
    covered = sim.with_cover(replace(face, lines=(line,)), line.role)
    assert confirmed_ids(stocked, sim.photograph([sim.Placed(covered)])) == []


def test_an_unreadable_strength_is_not_confirmed(stocked):
    assert confirmed_ids(stocked, sim.photograph([sim.Placed(sim.face_of(TABLETS))], sim.Camera(blur_px=7))) == []


def test_a_pack_that_resembles_nothing_is_unknown(stocked):
    assert only_pack(stocked, sim.shoot(STRANGER, seed=6)).verdict is Verdict.UNKNOWN


def test_with_nothing_enrolled_a_pack_is_unknown(empty):
    assert only_pack(empty, sim.shoot(TABLETS)).verdict is Verdict.UNKNOWN


def test_the_background_is_never_evidence(empty):
    enrol(empty, TABLETS, sim.reference_photo(TABLETS, camera=DESK))
    assert only_pack(empty, sim.reference_photo(STRANGER, camera=DESK)).verdict is Verdict.UNKNOWN
    assert empty.identify(sim.photograph([], DESK)).packs == ()
    assert_confirmed(empty, sim.shoot(TABLETS), TABLETS)


def test_on_a_calibrated_rig_the_size_must_agree(empty):
    calibration = empty.calibrate(sim.reference_photo(TABLETS), long_side_mm=TABLETS.size_mm[0])
    assert calibration.px_per_mm == pytest.approx(sim.Camera().px_per_mm, rel=0.02)
    enrol(empty, TABLETS)
    face = sim.face_of(TABLETS)
    larger = replace(face, pixels=cv2.resize(face.pixels, None, fx=1.25, fy=1.25))
    assert_confirmed(empty, sim.shoot(TABLETS), TABLETS)
    assert "mm" in assert_referred(empty, sim.photograph([sim.Placed(larger)]), TABLETS).reason


@pytest.mark.parametrize(
    ("mode", "file_format", "turned"),
    [("RGBA", "PNG", False), ("CMYK", "TIFF", False), ("RGB", "WEBP", False), ("RGB", "JPEG", True)],
)
def test_the_same_photo_in_another_form_gives_the_same_answer(stocked, mode, file_format, turned):
    picture = sim.shoot(TABLETS, seed=7)
    image, exif, data = Image.fromarray(picture).convert(mode), Image.Exif(), io.BytesIO()
    if turned:
        image, exif[ExifTags.Base.Orientation] = image.transpose(Image.Transpose.ROTATE_90), 6
    image.save(data, file_format, **({"exif": exif} if turned else {}))
    outline = assert_confirmed(stocked, data.getvalue(), TABLETS).outline
    assert np.allclose(np.mean(outline, axis=0), np.mean(only_pack(stocked, picture).outline, axis=0), atol=5)


@pytest.mark.parametrize("carton", [TABLETS, DECIMAL, WEAKER], ids=label)
def test_a_pack_count_of_few_pixels_is_still_told_apart(empty, carton):
    coarse = sim.Camera((400, 320), 2.0, blur_px=0.8)
    design = replace(carton, count=60)
    enrol(empty, design, sim.reference_photo(design, camera=coarse))
    for count in (50, 80, 90):
        other = sim.Placed(sim.face_of(replace(design, count=count)), angle_deg=count)
        assert confirmed_ids(empty, sim.photograph([other], coarse)) == []
