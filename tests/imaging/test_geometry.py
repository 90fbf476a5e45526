import cv2
import numpy as np
import pytest

from rightpack.imaging import geometry


@pytest.mark.parametrize("step_px", [1, 1.7, 2.6, 5, 11])
def test_a_patch_shows_the_right_place_at_any_reduction(step_px):
    picture = np.zeros((900, 1200), np.uint8)
    cv2.circle(picture, (611, 437), 40, 255, -1)
    to_picture = (
        geometry.shift(611, 437) @ geometry.turn(0.4) @ np.diag([step_px, step_px, 1]) @ geometry.shift(-60, -50)
    )
    moments = cv2.moments(geometry.cut(picture, to_picture, 120, 100))
    assert (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]) == pytest.approx((60, 50), abs=0.1)


def test_fine_stripes_do_not_alias_in_a_reduced_patch():
    stripes = np.tile(np.array([0, 255], np.uint8), (400, 300))
    assert np.ptp(geometry.cut(stripes, geometry.shift(20, 20) @ geometry.zoom(3.9), 80, 60)) < 10


def test_a_patch_beyond_the_picture_repeats_its_edge():
    picture = np.full((50, 50), 7, np.uint8)
    assert (geometry.cut(picture, geometry.shift(-900, 70) @ geometry.zoom(5), 20, 20) == 7).all()
