"""A marked fixture is no item, and never hides one."""

from dataclasses import replace

import cv2
import pytest

from rightpack import simulator as sim
from rightpack.domain.errors import InputError
from tests.recognition.props import amber_bottle, pill_side
from tests.recognition.stock import TABLETS, assert_confirmed

STAND = sim.Placed(amber_bottle(), (-75, 0), 90)


def test_a_marked_fixture_is_no_item_until_the_marking_is_removed(own_copy):
    picture = sim.photograph([STAND, sim.Placed(sim.face_of(TABLETS), (30, 0), 10)], sim.Camera(exposure=0.88), seed=1)
    assert len(own_copy.identify(picture).packs) == 2
    own_copy.mark_fixtures(sim.photograph([STAND]))
    assert_confirmed(own_copy, picture, TABLETS)
    own_copy.remove_fixtures()
    assert len(own_copy.identify(picture).packs) == 2


def test_what_lies_on_a_fixture_or_in_its_place_is_reported(own_copy):
    own_copy.mark_fixtures(sim.photograph([STAND]))
    scrap = replace(STAND, face=sim.DrawnFace(cv2.resize(pill_side().pixels, None, fx=0.2, fy=0.2), thickness_mm=2))
    for packs in ([STAND, scrap], [replace(STAND, face=pill_side())], [replace(STAND, centre_mm=(-65, 0))]):
        assert own_copy.identify(sim.photograph(packs)).packs


def test_a_picture_with_a_medicine_in_it_is_refused(own_copy):
    with pytest.raises(InputError, match="shows a medicine"):
        own_copy.mark_fixtures(sim.shoot(TABLETS))
