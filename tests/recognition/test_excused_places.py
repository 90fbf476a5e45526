"""What lies on a right pack refers it seldom, and weakens no check of the rest."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from rightpack import simulator as sim
from rightpack.domain.catalogue import AreaRole
from rightpack.recognition.compare import cells, scores
from rightpack.simulator.blemishes import with_glare
from rightpack.simulator.face import to_px
from tests.recognition.stock import SHEET, TABLETS, assert_confirmed, assert_referred, enrol

RUBBER = 190, 125, 55, 255
RED, YELLOW, GREY = (1, 0.2, 0.2), (1, 0.9, 0.2), (0.55, 0.55, 0.55)


def shot(face, seed=0):
    return sim.photograph([sim.Placed(face, angle_deg=8)], seed=seed)


def strength_px(face):
    """The middle of a strength that stands near the middle of the face."""
    middles = [np.reshape(box, (2, 2)).mean(axis=0) for box in face.boxes(AreaRole.STRENGTH)]
    return to_px(min(middles, key=lambda each: np.hypot(*(each - np.divide(face.size_mm, 2)))))


@pytest.mark.parametrize("case", [sim.Case.CLEAN, sim.Case.BATCH, sim.Case.STICKER])
def test_a_number_keeps_its_stricter_limit_whatever_else_is_excused(stocked, monkeypatch, case):
    picture, compared = sim.shoot(TABLETS, case, 1), scores._compared
    assert_confirmed(stocked, picture, TABLETS)

    def nearly_in_doubt(piece, wanted):
        found = compared(piece, wanted)
        found.changed[piece.of_face(piece.parts.numbers)] = -1
        return found

    monkeypatch.setattr(scores, "_compared", nearly_in_doubt)
    assert "is not clearly the same" in assert_referred(stocked, picture, TABLETS).reason


@pytest.mark.parametrize("offset_px", [-8, 10, 30])
def test_a_band_across_one_strength_is_no_other_strength(stocked, offset_px):
    face = sim.face_of(SHEET)
    pixels, (x, y) = face.pixels.copy(), strength_px(face)
    for lean in (-0.07, 0.1):
        ends = [(round(x + offset_px + lean * (row - y)), row) for row in (0, len(pixels))]
        cv2.line(pixels, *ends, RUBBER, 14, cv2.LINE_AA)
    assert_confirmed(stocked, shot(replace(face, pixels=pixels)), SHEET)


@pytest.mark.parametrize(
    ("tint", "span"), [(RED, (0.55, 0.585)), (RED, (0.88, 1)), (YELLOW, (0.64, 0.675)), (GREY, (0.55, 0.585))]
)
def test_a_printed_stripe_does_not_pass_for_a_band(stocked, tint, span):
    face = sim.face_of(SHEET)
    pixels, (start, end) = face.pixels.copy(), np.multiply(span, face.pixels.shape[1]).astype(int)
    pixels[:, start:end, :3] = pixels[:, start:end, :3] * tint
    assert_referred(stocked, shot(replace(face, pixels=pixels)), SHEET)


def test_a_lot_on_blank_foil_is_read_and_excused_although_it_differs_plainly(stocked):
    assert assert_confirmed(stocked, sim.shoot(SHEET, sim.Case.BATCH, 15), SHEET).printed_lot


@pytest.mark.parametrize("centre_mm", [(20, 12), (50, 24), (80, 12)])
def test_a_spot_of_glare_hides_no_paler_ink(stocked, centre_mm):
    paler = replace(SHEET, ink=tuple(round(each + 0.45 * (255 - each)) for each in SHEET.ink))
    assert_confirmed(stocked, shot(with_glare(sim.face_of(SHEET), centre_mm)), SHEET)
    assert_referred(stocked, shot(with_glare(sim.face_of(paler), centre_mm)), SHEET)


def test_a_sign_that_is_added_at_the_rims_of_pockets_is_not_taken_for_them(empty):
    design = sim.invent(100, 77, SHEET.kind)[45]
    enrol(empty, design)
    assert_referred(empty, sim.shoot(sim.look_alike(design, sim.Difference.SIGN), sim.Case.EMPTIED, 355), design)


@pytest.mark.slow
def test_a_band_that_touches_every_strength_hides_no_darker_ink(empty):
    design = sim.invent(100, 77, SHEET.kind)[82]
    enrol(empty, design)
    empty.approve(design.product_id, "seen")
    assert_confirmed(empty, sim.shoot(design, sim.Case.BANDED, 212), design)
    assert_referred(empty, sim.shoot(sim.look_alike(design, sim.Difference.SHADE), sim.Case.BANDED, 212), design)


def test_a_repeat_that_is_covered_at_the_rim_does_not_stand_in_for_the_others(stocked, monkeypatch):
    picture, compared = shot(sim.face_of(SHEET)), scores._compared
    assert_confirmed(stocked, picture, SHEET)

    def covered_in_every_repeat(piece, wanted):
        found, parts = compared(piece, wanted), piece.parts
        row = parts.shape[0] // 2
        at_rim = np.zeros(parts.shape, np.uint8)
        at_rim[row - 4 : row + 4, parts.own[row].argmax() + 2 : parts.inner[row].argmax()] = 1
        found.covered[piece.of_face(cells.summed_over(at_rim[..., None], parts.face.far_steps)[..., 0] > 0)] = 5
        return found

    monkeypatch.setattr(scores, "_compared", covered_in_every_repeat)
    assert "something covers" in assert_referred(stocked, picture, SHEET).reason
