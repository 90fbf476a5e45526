"""Sheets as a phone sees them: bent, and on a patterned ground, or against a reference of another size."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from rightpack import simulator as sim
from rightpack.domain.catalogue import AreaRole, Kind
from rightpack.imaging import geometry
from rightpack.recognition.compare import scores
from rightpack.simulator.face import BLACK, Canvas, to_px
from tests.recognition.stock import SHEET, assert_confirmed, confirmed_ids, enrol, only_pack


def on_cloth(design, seed, grain=30):
    placed = sim.Placed(sim.face_of(design, seed=seed), angle_deg=20)
    picture = sim.photograph([placed], seed=seed)
    weave = cv2.resize(np.random.default_rng(seed).normal(110, grain, (160, 40)), picture.shape[1::-1])
    on_sheet = cv2.fillConvexPoly(np.zeros(picture.shape[:2], np.uint8), np.int32(sim.outline(placed, sim.Camera())), 1)
    return np.where(on_sheet[..., None], picture, weave.clip(0, 255)[..., None]).astype(np.uint8)


def test_a_sheet_on_cloth_is_confirmed_and_its_look_alike_is_not(stocked):
    assert_confirmed(stocked, on_cloth(SHEET, 1), SHEET)
    assert only_pack(stocked, on_cloth(sim.look_alike(SHEET), 2)).product_id is None


def with_blank_margin(word=""):
    face = sim.face_of(SHEET)
    margin = face.pixels[:, face.pixels.shape[1] * 3 // 4 :]
    margin[..., :3] = np.median(margin[..., :3], axis=(0, 1))
    canvas = Canvas(Image.fromarray(face.pixels))
    if word:
        canvas.text((0.8 * face.size_mm[0], face.size_mm[1] / 2), word, 4.4, BLACK, AreaRole.OTHER)
    return sim.Placed(replace(face, pixels=canvas.pixels()), angle_deg=8)


def test_the_blank_margin_of_a_sheet_that_was_enrolled_on_a_desk_is_compared(empty):
    desk = sim.Camera(surface=sim.Surface.DESK)
    enrol(empty, SHEET, sim.photograph([with_blank_margin()], desk), kind=Kind.BLISTER)
    assert_confirmed(empty, sim.photograph([with_blank_margin()], seed=1), SHEET)
    assert only_pack(empty, sim.photograph([with_blank_margin("XR")], seed=1)).differs


@pytest.mark.slow
def test_a_sheet_that_is_longer_than_its_reference_is_one_pack(empty):
    face = sim.face_of(SHEET)
    half = replace(face, pixels=face.pixels[:, : face.pixels.shape[1] // 2].copy())
    enrol(empty, SHEET, sim.photograph([sim.Placed(half)]), kind=Kind.BLISTER)
    for seed in range(6):
        assert confirmed_ids(empty, sim.shoot(SHEET, seed=seed)) == [SHEET.product_id], seed


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_two_sheets_that_touch_and_lie_square_are_two(stocked, seed):
    faces = sim.face_of(SHEET, seed=seed), sim.face_of(SHEET, seed=seed + 10)
    half_mm = faces[0].size_mm[1] / 2
    picture = sim.photograph([sim.Placed(faces[0], (0, -half_mm)), sim.Placed(faces[1], (0, half_mm))])
    assert confirmed_ids(stocked, picture) == [SHEET.product_id] * 2


def bent(design):
    rows, columns = np.indices((960, 1280), np.float32)
    moved = columns + 5 * np.sin(rows / 70), rows + 5 * np.sin(columns / 90)
    return cv2.remap(sim.shoot(design, seed=2), *moved, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def test_a_bent_sheet_is_confirmed_and_its_look_alike_is_not(stocked):
    assert_confirmed(stocked, bent(SHEET), SHEET)
    assert confirmed_ids(stocked, bent(sim.look_alike(SHEET))) == []


def test_what_is_read_on_a_bent_sheet_is_placed_where_it_was_compared(stocked):
    overlay = stocked.recogniser.items_in(bent(SHEET))[0].sighted.fits[0].overlay
    points = 2 * overlay.face.corners.round()
    unbent, in_picture = geometry.project(overlay.to_picture, points), overlay.in_picture(points)
    assert np.abs(in_picture - unbent).max() > 3
    assert np.abs(overlay.in_seen(in_picture) - points).max() < 1
    seen = np.array([overlay.seen[y, x] for x, y in points.astype(int)], float)
    errors = [cv2.remap(overlay.picture, each[None], None, cv2.INTER_CUBIC)[0] - seen for each in (in_picture, unbent)]
    assert np.abs(errors[0]).mean() < np.abs(errors[1]).mean() / 2


def strip(start_mm, lane_text="Coramund"):
    """Its print repeats every 30 mm, and that of the lane beside it every 23."""
    web = Canvas.blank((50, 140), (198, 200, 204))
    for top in range(0, 140, 30):
        web.text((3, top + 2), SHEET.brand, 6, BLACK, AreaRole.NAME)
        web.text((3, top + 10), SHEET.strength, 6, BLACK, AreaRole.STRENGTH)
        web.text((3, top + 18), "Keep out of reach", 3.4, BLACK, AreaRole.OTHER)
        web.text((3, top + 23), "Store below 25 C", 3.4, BLACK, AreaRole.OTHER)
    lane = Canvas.blank((140, 7), (198, 200, 204))
    for left in range(0, 140, 23):
        lane.text((left, 5), lane_text, 4, BLACK, AreaRole.OTHER)
    pixels, turned = web.pixels(), np.rot90(lane.pixels())
    pixels[:, -turned.shape[1] - 20 : -20] = turned
    start, end = to_px((start_mm, start_mm + 62))
    face = replace(sim.face_of(SHEET), pixels=pixels[start:end].copy())
    return sim.photograph([sim.Placed(face, angle_deg=start_mm)], seed=start_mm)


def test_a_side_lane_with_its_own_pitch_is_compared_and_raises_no_false_alarm(empty):
    enrol(empty, SHEET, strip(0), kind=Kind.BLISTER)
    assert_confirmed(empty, strip(12), SHEET)
    assert not confirmed_ids(empty, strip(12, "Coramand"))


def test_on_a_strip_no_other_repeat_outvotes_a_slight_doubt_in_a_number(empty, monkeypatch):
    enrol(empty, SHEET, strip(0), kind=Kind.BLISTER)
    assert_confirmed(empty, strip(1), SHEET)
    witnessed = scores._witnessed

    def with_one_doubt(piece, margins):
        margins = witnessed(piece, margins)
        margins.flat[np.flatnonzero(piece.cells & piece.of_face(piece.parts.numbers))[30:31]] = 0.2
        return margins

    monkeypatch.setattr(scores, "_witnessed", with_one_doubt)
    assert only_pack(empty, strip(1)).reason == "the strength is not clearly the same as enrolled"
