"""The colours of a face against its reference, with no catalogue."""

from types import SimpleNamespace

import numpy as np
import pytest

from rightpack.domain.results import Outcome
from rightpack.recognition.verdict.colours import check_colours

PAPER, BRICK, MOSS, YELLOW, PURPLE = (215, 212, 205), (150, 100, 95), (95, 150, 100), (220, 190, 30), (150, 30, 190)
STRIPE, CORNER = np.s_[96:116, :], np.s_[160:192, 20:56]


def face(place, colour):
    pixels = np.full((200, 360, 3), PAPER, np.uint8)
    pixels[place] = colour
    return pixels


def outcome(known, seen):
    overlay = SimpleNamespace(known=known, seen=seen.astype(np.uint8), to_photo=np.eye(3))
    return check_colours(overlay, np.ones((50, 90), bool)).outcome


@pytest.mark.parametrize(
    ("place", "ours", "theirs"), [(STRIPE, BRICK, MOSS), (CORNER, YELLOW, PURPLE), (CORNER, PAPER, YELLOW)]
)
def test_a_muted_stripe_or_small_patch_in_another_hue_differs(place, ours, theirs):
    assert outcome(face(place, ours), face(place, theirs)) is Outcome.FAILED


@pytest.mark.parametrize("colour", [YELLOW, PURPLE])
def test_a_darker_shade_differs_but_a_darker_picture_does_not(colour):
    known = face(STRIPE, colour)
    assert outcome(known, face(STRIPE, np.multiply(colour, 0.6))) is Outcome.FAILED
    assert outcome(known, known * 0.6) is Outcome.PASSED


def test_a_shadow_is_measured_on_the_white_beside_the_patch():
    known = face(CORNER, YELLOW)
    assert outcome(known, known * np.interp(np.arange(360), (90, 130), (0.6, 1))[:, None]) is Outcome.PASSED


@pytest.mark.parametrize("lamp", [(1, 1, 1), (1, 0.9, 0.75), (0.8, 0.9, 1)], ids=["white", "warm", "cold"])
def test_a_muted_stripe_agrees_under_any_lamp(lamp):
    known = face(STRIPE, BRICK)
    assert outcome(known, known * lamp) is Outcome.PASSED
