import cv2
import numpy as np
import pytest

from rightpack import simulator as sim
from tests.recognition.stock import TABLETS, confirmed_ids, enrol


@pytest.mark.parametrize("shape", [(1, 1), (3, 5), (60, 900), (300, 400)], ids=str)
def test_noise_of_any_shape_is_neither_a_pack_nor_a_reference(own_copy, shape):
    noise = np.random.default_rng(0).integers(0, 255, (*shape, 3), np.uint8)
    assert own_copy.identify(noise).packs == ()
    assert "no pack" in own_copy.enroll_photo("N", "Noise 5 mg", noise).problem


def test_a_mirror_image_is_not_confirmed(stocked):
    assert confirmed_ids(stocked, cv2.flip(sim.shoot(TABLETS), 1)) == []


def test_a_thumbnail_will_not_do_as_a_reference(empty):
    thumbnail = cv2.resize(sim.reference_photo(TABLETS), None, fx=0.17, fy=0.17, interpolation=cv2.INTER_AREA)
    assert "too small" in enrol(empty, TABLETS, thumbnail).problem


def test_a_grey_reference_does_not_vouch_for_colours(empty):
    grey = cv2.cvtColor(sim.reference_photo(TABLETS), cv2.COLOR_RGB2GRAY)
    enrol(empty, TABLETS, cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB))
    assert confirmed_ids(empty, sim.shoot(sim.look_alike(TABLETS, sim.Difference.COLOUR))) == []
