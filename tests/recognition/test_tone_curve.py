"""Another camera's look is taken out of a photograph on a pack, and another colour is not."""

import cv2
import numpy as np
import pytest

from rightpack.recognition.compare.colour_margins import score_colours
from rightpack.recognition.compare.tone_curve import toned_like

ALL, PANEL = np.ones((80, 120), bool), np.s_[200:280, 40:240]


def photograph(seed, panel=(200, 60, 50)):
    blots = np.random.default_rng(seed).integers(20, 235, (6, 9, 3), np.uint8)
    pixels = cv2.resize(blots, (480, 320), interpolation=cv2.INTER_LINEAR)
    pixels[PANEL], pixels[:40] = panel, 225
    return pixels


def by_another_camera(pixels):
    """With a tone curve, a cast, a sheen that grows to the right, and a spot of glare."""
    sheen, glare = np.linspace(0, 0.3, 480)[:, None], np.zeros((320, 480, 1))
    glare[80:140, 300:380] = 0.3
    return (255 * ((pixels / 255) ** 0.7 * (0.5, 0.6, 0.56) + sheen + glare).clip(0, 1)).astype(np.uint8)


def doubts_on_panel(known, seen):
    return bool((score_colours(known, seen, ALL).margins[52:68, 12:58] >= 0).any())


@pytest.mark.parametrize("seed", range(4))
def test_a_photograph_gets_its_own_colours_back(seed):
    known = photograph(seed)
    seen = by_another_camera(known)
    assert np.median(cv2.absdiff(known, seen)) > 15
    assert np.median(cv2.absdiff(known, toned := toned_like(known, seen, ALL))) < 5
    assert not doubts_on_panel(known, toned)


@pytest.mark.parametrize("panel", [(200, 170, 50), (100, 30, 25), (225, 160, 155)], ids=["yellow", "dark", "pale"])
@pytest.mark.parametrize("seed", range(4))
def test_a_panel_in_another_colour_keeps_it(seed, panel):
    known = photograph(seed)
    assert doubts_on_panel(known, toned_like(known, by_another_camera(photograph(seed, panel)), ALL))


def test_flat_inks_are_left_as_they_are_however_many_there_are():
    inks = np.random.default_rng(0).integers(20, 235, (5, 8, 3), np.uint8)
    known = cv2.resize(inks, (480, 320), interpolation=cv2.INTER_NEAREST)
    assert toned_like(known, by_another_camera(known), ALL) is None


def in_one_ink(ink):
    """It fades into the white card, in uneven light."""
    share, light = photograph(0)[..., :1] / 235, 0.3 + photograph(1)[..., :1] / 340
    return ((235 + share * (np.array(ink) - 235)) * light).astype(np.uint8)


@pytest.mark.parametrize("ink", [(190, 90, 20), (150, 20, 190)], ids=["orange", "violet"])
def test_one_ink_that_fades_is_no_photograph(ink):
    assert toned_like(in_one_ink((190, 20, 70)), in_one_ink(ink), ALL) is None
