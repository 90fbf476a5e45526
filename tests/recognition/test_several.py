import numpy as np
import pytest

from rightpack import simulator as sim
from rightpack.imaging import geometry
from rightpack.recognition.locate import inventory
from rightpack.recognition.locate.items import Item
from rightpack.simulator import Spacing
from tests.recognition.props import amber_bottle, on_steel, pill_side
from tests.recognition.stock import CREAM, DECIMAL, SHEET, STRANGER, TABLETS, confirmed_ids


def answers(station, picture):
    """Each pack's product, with "-" for one that is not confirmed."""
    return sorted(pack.product_id or "-" for pack in station.identify(picture).packs)


def ids(*designs):
    return sorted(design.product_id for design in designs)


@pytest.mark.parametrize("spacing", [Spacing.APART, Spacing.TOUCHING])
@pytest.mark.parametrize(
    "designs",
    [(TABLETS, DECIMAL, CREAM), (TABLETS, TABLETS), (SHEET, TABLETS), (SHEET, SHEET)],
    ids=["three cartons", "two of one carton", "blister and carton", "two of one blister"],
)
def test_each_pack_gets_its_own_verdict(stocked, designs, spacing):
    assert answers(stocked, sim.pile(designs, spacing, seed=1)) == ids(*designs)


def test_overlapping_packs_are_two_and_the_upper_one_is_confirmed(stocked):
    packs = stocked.identify(sim.pile([DECIMAL, TABLETS], Spacing.OVERLAPPING, seed=2)).packs
    assert sorted(pack.candidates[0].product_id for pack in packs if pack.candidates) == ids(DECIMAL, TABLETS)
    assert TABLETS.product_id in [pack.product_id for pack in packs]


@pytest.mark.parametrize("spacing", Spacing)
@pytest.mark.parametrize("other", [STRANGER, sim.look_alike(TABLETS)], ids=["stranger", "look-alike"])
def test_a_pack_that_is_not_enrolled_is_not_dropped_beside_one_that_is(stocked, other, spacing):
    assert answers(stocked, sim.pile([other, TABLETS], spacing, seed=3)) == ["-", TABLETS.product_id]


def test_a_covered_strength_is_not_borrowed_from_the_pack_beside_it(stocked):
    face = sim.face_of(TABLETS)
    reach_mm = face.size_mm[1] / 2
    packs = [sim.Placed(sim.with_cover(face), (0, -reach_mm)), sim.Placed(face, (0, reach_mm))]
    assert confirmed_ids(stocked, sim.photograph(packs)) == ids(TABLETS)


def test_each_outline_lies_on_its_own_pack(stocked):
    camera = sim.Camera()
    placed = {
        TABLETS.product_id: sim.Placed(sim.face_of(TABLETS), (-30, -38), 8),
        CREAM.product_id: sim.Placed(sim.face_of(CREAM), (30, 38), 186),
    }
    packs = stocked.identify(sim.photograph(list(placed.values()), camera)).packs
    assert {pack.product_id for pack in packs} == set(placed)
    for pack in packs:
        found, true = np.array(pack.outline), sim.outline(placed[pack.product_id], camera)
        assert geometry.shared_area(found, true) > 0.9 * max(geometry.area(found), geometry.area(true))


def on_desk(placed):
    return sim.photograph(placed, sim.Camera(surface=sim.Surface.DESK))


@pytest.mark.parametrize("photograph", [sim.photograph, on_desk, on_steel])
@pytest.mark.parametrize("make_face", [pill_side, amber_bottle])
def test_an_item_with_no_print_is_reported_beside_a_confirmed_pack(stocked, make_face, photograph):
    placed = [sim.Placed(sim.face_of(TABLETS), (-20, -32), 5), sim.Placed(make_face(), (25, 35), -12)]
    assert answers(stocked, photograph(placed)) == ["-", TABLETS.product_id]


def test_a_pack_that_the_finder_missed_is_still_found(stocked, monkeypatch):
    monkeypatch.setattr(inventory, "find_items", lambda picture: [])
    assert answers(stocked, on_desk([sim.Placed(sim.face_of(TABLETS), (0, 0), 20)])) == ids(TABLETS)


@pytest.mark.parametrize(("other", "answer"), [(DECIMAL, DECIMAL.product_id), (STRANGER, "-")])
def test_packs_that_the_finder_took_for_one_are_both_reported(stocked, monkeypatch, other, answer):
    faces = {-1: sim.face_of(TABLETS), 1: sim.face_of(other)}
    placed = [sim.Placed(face, (0, side * (1 + face.size_mm[1] / 2))) for side, face in faces.items()]
    both = geometry.bounds_along(np.concatenate([sim.outline(each, sim.Camera()) for each in placed]), 0)
    monkeypatch.setattr(inventory, "find_items", lambda picture: [Item(geometry.clockwise(both), 1.0)])
    assert answers(stocked, on_desk(placed)) == sorted([answer, TABLETS.product_id])


def lamp_reflection():
    rows, columns = np.mgrid[:960, :1280]
    glow = 330 * np.exp(-(((columns - 600) / 170) ** 2) - ((rows - 430) / 110) ** 2)
    return np.clip(sim.photograph([]) + glow[..., None], 0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    "make_picture",
    [
        pytest.param(lambda: sim.photograph([]), id="belt"),
        pytest.param(lambda: sim.photograph([], sim.Camera(surface=sim.Surface.DESK)), id="desk"),
        pytest.param(sim.hand_photo, id="hand"),
        pytest.param(lamp_reflection, id="lamp"),
        pytest.param(lambda: np.zeros((1, 1, 3), np.uint8), id="one pixel"),
        pytest.param(lambda: np.full((3, 4000, 3), 255, np.uint8), id="sliver"),
    ],
)
def test_what_is_no_pack_is_not_reported(stocked, make_picture):
    assert stocked.identify(make_picture()).packs == ()
