"""Sheets as a phone sees them: bent, and on a patterned ground, or against a reference of another size."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from rightpack import simulator as sim
from rightpack.domain.catalogue import Kind
from rightpack.recognition.inspecting import compare
from rightpack.recognition.inspecting.pattern import Pattern, line_frame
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


def test_a_line_is_found_where_a_bend_has_turned_and_stretched_it():
    flat = cv2.putText(np.full((200, 500, 3), 220, np.uint8), "Coramund 20 mg", (100, 110), 0, 1, (20, 20, 20), 2)
    to_photo, width, height = line_frame(((95, 82), (340, 82), (340, 120), (95, 120)))
    pattern = Pattern(cv2.warpPerspective(flat, to_photo, (width, height), flags=cv2.WARP_INVERSE_MAP), to_photo)
    bent = cv2.warpAffine(flat, cv2.getRotationMatrix2D((220, 100), 6, 1.1), (500, 200), borderValue=(220,) * 3)
    assert compare.find_line(pattern, bent, to_photo, 18).likeness < 0.8
    assert compare.find_bent_line(pattern, bent, to_photo, 18).likeness > 0.9
