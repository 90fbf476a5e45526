"""The colours of a face against its reference."""

from dataclasses import replace

import numpy as np
import pytest

from rightpack import Kind
from rightpack import simulator as sim
from rightpack.recognition.compare.colour_margins import score_colours
from rightpack.recognition.settings import MARGINS
from tests.recognition.stock import assert_confirmed, assert_referred, enrol

PAPER, BRICK, MOSS, YELLOW, PURPLE = (215, 212, 205), (150, 100, 95), (95, 150, 100), (220, 190, 30), (150, 30, 190)
AGREES, UNCLEAR, DIFFERS = "agrees", "unclear", "differs"
STRIPE, CORNER = np.s_[96:116, :], np.s_[160:192, 20:56]


def face(place, colour):
    pixels = np.full((200, 360, 3), PAPER, np.uint8)
    pixels[place] = colour
    return pixels


def outcome(known, seen):
    margin = score_colours(known, seen.astype(np.uint8), np.ones((50, 90), bool)).margins.max()
    return DIFFERS if margin >= MARGINS.plain else UNCLEAR if margin >= 0 else AGREES


@pytest.mark.parametrize(
    ("place", "ours", "theirs"), [(STRIPE, BRICK, MOSS), (CORNER, YELLOW, PURPLE), (CORNER, PAPER, YELLOW)]
)
def test_a_muted_stripe_or_small_patch_in_another_hue_differs(place, ours, theirs):
    assert outcome(face(place, ours), face(place, theirs)) is DIFFERS


def test_a_panel_that_fades_into_the_card_is_not_excused_by_its_pale_end():
    def fading(ink, gloss):
        depth = np.linspace(-2, 1.5, 200).clip(0, 1)[:, None, None]
        ink = np.where(depth > 0.45, ink, (170, 20, 60))
        return np.broadcast_to(PAPER + depth * (np.add(ink, gloss) - PAPER), (200, 360, 3)).astype(np.uint8)

    assert outcome(fading((170, 20, 60), 0), fading((170, 20, 60), 25)) is AGREES
    assert outcome(fading((170, 20, 60), 0), fading((170, 20, 190), 25)) is not AGREES


def test_a_spot_of_glare_on_a_card_with_no_white_is_no_other_hue():
    known = np.full((200, 360, 3), (110, 30, 35), np.uint8)
    spot = np.exp(-((np.indices((200, 360)).T - (100, 200)) ** 2).sum(axis=2).T / 40**2)[..., None]
    assert outcome(known, (known + 210 * spot).clip(0, 255)) is AGREES


def test_a_pale_stripe_does_not_agree_with_a_trace_of_the_opposite_hue():
    assert outcome(face(STRIPE, (215, 172, 128)), face(STRIPE, (165, 176, 184))) is not AGREES


@pytest.mark.parametrize("colour", [YELLOW, PURPLE])
def test_a_darker_shade_differs_but_a_darker_picture_does_not(colour):
    known = face(STRIPE, colour)
    assert outcome(known, face(STRIPE, np.multiply(colour, 0.5))) is DIFFERS
    assert outcome(known, face(STRIPE, np.multiply(colour, 0.6))) is not AGREES
    assert outcome(known, known * 0.6) is AGREES


def test_a_shadow_is_measured_on_the_white_beside_the_patch():
    known = face(CORNER, YELLOW)
    assert outcome(known, known * np.interp(np.arange(360), (90, 130), (0.6, 1))[:, None]) is AGREES


@pytest.mark.parametrize("lamp", [(1, 1, 1), (1, 0.9, 0.75), (0.8, 0.9, 1)], ids=["white", "warm", "cold"])
def test_a_muted_stripe_agrees_under_any_lamp(lamp):
    known = face(STRIPE, BRICK)
    assert outcome(known, known * lamp) is AGREES


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Kind.CARTON, Kind.BLISTER])
def test_a_darker_or_paler_ink_of_the_same_hue_is_referred(empty, kind):
    for seed, design in enumerate(sim.invent(4, seed=77, kind=kind)):
        enrol(empty, design, kind=kind)
        assert_confirmed(empty, sim.shoot(design, seed=seed), design)
        paler = replace(design, ink=tuple(round(0.6 * each + 0.4 * 255) for each in design.ink))
        for other in (sim.look_alike(design, sim.Difference.SHADE), paler):
            assert "shade" in assert_referred(empty, sim.shoot(other, seed=seed), design).reason


@pytest.mark.parametrize(
    ("gains", "expected"),
    [((1, 0.9, 0.78), AGREES), ((0.82, 0.9, 1), AGREES), ((1, 0.72, 0.76), UNCLEAR), ((0.75, 1, 0.77), UNCLEAR)],
    ids=["a warm lamp", "a cold lamp", "pink card", "green card"],
)
def test_only_the_tint_that_a_lamp_gives_is_put_down_to_light(gains, expected):
    known = face(STRIPE, PURPLE)
    assert outcome(known, (known * gains).astype(np.uint8)) == expected
