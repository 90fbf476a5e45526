"""The colours of a face against its reference, with no catalogue."""

import numpy as np
import pytest

from rightpack.domain.results import Outcome
from rightpack.imaging import geometry
from rightpack.recognition.inspecting.align import Views
from rightpack.recognition.inspecting.colour import check_face_colours
from rightpack.recognition.locating.outline import own_pixels

PAPER, BRICK, MOSS, YELLOW, PURPLE = (215, 212, 205), (150, 110, 105), (105, 150, 110), (220, 190, 30), (150, 30, 190)
STRIPE, CORNER = np.s_[96:106, :], np.s_[168:192, 20:50]


def face(place, colour):
    pixels = np.full((200, 360, 3), PAPER, np.uint8)
    pixels[place] = colour
    return pixels


def outcome(known, seen, own=None):
    pair = Views(known, seen, np.eye(3), np.ones(known.shape[:2], np.uint8))
    return check_face_colours(pair, np.ones((1, 1), np.uint8) if own is None else own).outcome


def test_a_muted_stripe_in_another_hue_differs():
    assert outcome(face(STRIPE, BRICK), face(STRIPE, MOSS)) is Outcome.FAILED


@pytest.mark.parametrize("lamp", [(1, 1, 1), (1, 0.9, 0.75), (0.8, 0.9, 1)], ids=["white", "warm", "cold"])
def test_a_muted_stripe_agrees_under_any_lamp(lamp):
    known = face(STRIPE, BRICK)
    assert outcome(known, (known * lamp).astype(np.uint8)) is Outcome.PASSED


def test_a_sticker_may_cover_a_small_muted_patch():
    assert outcome(face(CORNER, BRICK), face(np.s_[150:200, 0:80], MOSS)) is Outcome.PASSED


def test_a_small_patch_at_the_rim_counts_although_the_table_has_the_colour_of_the_paper():
    known = face(CORNER, YELLOW)
    photo = np.full((400, 560, 3), PAPER, np.uint8)
    photo[100:300, 100:460] = known
    own = own_pixels(photo, geometry.rectangle(360, 200, 100, 100))
    assert outcome(known, known, own) is Outcome.PASSED
    assert outcome(known, face(CORNER, PURPLE), own) is Outcome.FAILED
