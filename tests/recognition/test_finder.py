import cv2
import numpy as np
import pytest

from rightpack import simulator as sim
from rightpack.imaging import geometry
from rightpack.recognition.locate.items import find_items
from tests.recognition.props import amber_bottle, on_steel, pill_side
from tests.recognition.stock import CREAM, SHEET, STRANGER, TABLETS, assert_confirmed


def overlap(first, second):
    shared = geometry.shared_area(first, second)
    return shared / (geometry.area(first) + geometry.area(second) - shared)


def assert_each_is_outlined(picture, placed, camera):
    items = find_items(picture)
    assert len(items) == len(placed)
    for each in placed:
        assert max(overlap(item.corners, sim.outline(each, camera)) for item in items) > 0.7


@pytest.mark.parametrize("surface", sim.Surface)
@pytest.mark.parametrize("angle_deg", [0, 35, 100])
@pytest.mark.parametrize(
    "make_face",
    [lambda: sim.face_of(TABLETS), lambda: sim.face_of(SHEET), pill_side, amber_bottle],
    ids=["carton", "blister", "pill side", "bottle"],
)
def test_an_item_gets_one_outline(make_face, angle_deg, surface):
    camera, placed = sim.Camera(surface=surface), [sim.Placed(make_face(), (8, -5), angle_deg)]
    assert_each_is_outlined(sim.photograph(placed, camera), placed, camera)


def test_grey_foil_is_found_on_steel():
    placed = [sim.Placed(pill_side(), (-45, 0), 70), sim.Placed(pill_side((70, 70, 75)), (45, 10), 100)]
    assert_each_is_outlined(on_steel(placed), placed, sim.Camera())


@pytest.mark.parametrize("spacing", [sim.Spacing.APART, sim.Spacing.OVERLAPPING])
def test_packs_in_a_pile_are_told_apart(spacing):
    assert len(find_items(sim.pile([TABLETS, CREAM, STRANGER, SHEET], spacing, seed=1))) == 4


def test_an_item_that_is_cut_by_the_edge_is_found():
    (item,) = find_items(sim.photograph([sim.Placed(sim.face_of(TABLETS), (105, 0), 10)]))
    assert geometry.inside(item.corners, np.array([[1230, 470]]))[0]


def test_outlines_are_in_pixels_of_a_picture_of_any_size():
    picture = sim.shoot(TABLETS)
    (whole,), (half,) = find_items(picture), find_items(cv2.resize(picture, None, fx=0.5, fy=0.5))
    assert overlap(whole.corners, 2 * half.corners) > 0.9


@pytest.mark.parametrize(
    "make_picture",
    [
        pytest.param(lambda: sim.photograph([]), id="belt"),
        pytest.param(lambda: sim.photograph([], sim.Camera(surface=sim.Surface.DESK)), id="scribbled desk"),
        pytest.param(lambda: on_steel([]), id="steel"),
        pytest.param(sim.hand_photo, id="hand"),
        pytest.param(lambda: np.zeros((1, 1, 3), np.uint8), id="one pixel"),
        pytest.param(lambda: np.full((20, 4000, 3), 255, np.uint8), id="sliver"),
    ],
)
def test_a_bare_surface_has_no_item(make_picture):
    assert find_items(make_picture()) == []


def test_a_pack_that_the_finder_misses_is_found_by_its_print(stocked, monkeypatch):
    monkeypatch.setattr("rightpack.recognition.locate.inventory.find_items", lambda _: [])
    desk = sim.Camera(surface=sim.Surface.DESK)
    assert_confirmed(stocked, sim.photograph([sim.Placed(sim.face_of(TABLETS), angle_deg=30)], desk), TABLETS)
