from dataclasses import replace

import cv2
import numpy as np
import pytest

from rightpack import Station
from rightpack import simulator as sim
from rightpack.domain.catalogue import Kind
from rightpack.domain.results import PocketState
from rightpack.simulator import Case, Sheet
from tests.recognition.stock import SHEET, assert_confirmed, enrol, only_pack


@pytest.fixture(scope="module")
def pharmacy(tmp_path_factory):
    with Station(tmp_path_factory.mktemp("sheets")) as station:
        enrol(station, SHEET, kind=Kind.BLISTER, units_per_pack=10)
        yield station


def shown(face, angle_deg=25):
    return sim.photograph([sim.Placed(face, angle_deg=angle_deg)])


def piece(seed=3, **state):
    return sim.face_of(SHEET, seed, sheet=Sheet(**state))


def drawn_on(face, points, colour, width_px):
    """With a line through points that are given as shares of the face."""
    pixels = face.pixels.copy()
    cv2.polylines(pixels, [np.int32(np.multiply(points, pixels.shape[1::-1]))], False, colour, width_px, cv2.LINE_AA)
    pixels[..., 3] = face.pixels[..., 3]
    return replace(face, pixels=pixels)


def assert_nothing_is_proven(station, picture):
    packs = station.identify(picture).packs
    assert packs
    assert [(bool(pack.whole), pack.units) for pack in packs] == [(False, None)] * len(packs)
    return packs[0]


@pytest.mark.parametrize("case", [Case.CLEAN, Case.BATCH, Case.BLURRED])
def test_a_whole_sheet_has_all_its_tablets(pharmacy, case):
    pack = assert_confirmed(pharmacy, sim.shoot(SHEET, case, seed=1), SHEET)
    assert (pack.whole, pack.units, pack.units_seen, pack.stacked) == (True, 10, 10, False)


@pytest.mark.parametrize(
    ("state", "tablets"),
    [
        ({"kept_columns": 3}, 6),
        ({"kept_columns": 4, "from_far_end": True}, 8),
        ({"kept_columns": 5, "from_far_end": True}, 10),
        ({"kept_columns": 4, "odd": True}, 7),
        ({"odd": True}, 9),
        ({"kept_columns": 3, "odd": True}, 5),
        ({"kept_columns": 3, "odd": True, "from_far_end": True}, 5),
    ],
    ids=str,
)
def test_a_cut_piece_is_counted(pharmacy, state, tablets):
    pack = assert_confirmed(pharmacy, shown(piece(**state), 40 * tablets), SHEET)
    assert (pack.whole, pack.units, pack.units_seen, pack.most_units) == (False, tablets, tablets, tablets)
    assert [pocket.state for pocket in pack.pockets] == [PocketState.FULL] * tablets


def test_pockets_are_given_where_they_lie_in_the_picture(pharmacy):
    placed = sim.Placed(piece(kept_columns=3), angle_deg=200)
    pack = only_pack(pharmacy, sim.photograph([placed]))
    length_mm, width_mm = placed.face.size_mm
    places_mm = [(9 + (length_mm - 9) * x / 6, width_mm * y) for x in (1, 3, 5) for y in (0.27, 0.73)]
    centres = np.mean([pocket.outline for pocket in pack.pockets], axis=1)
    apart_px = np.linalg.norm(centres[:, None] - sim.project(placed, sim.Camera(), places_mm), axis=2)
    assert apart_px.min(axis=0).max() < 10


def test_emptied_pockets_leave_an_estimate_and_no_count(pharmacy):
    pack = assert_nothing_is_proven(pharmacy, shown(piece(emptied=2)))
    assert (pack.units_seen, pack.stacked) == (8, False)
    assert sum(pocket.state is PocketState.EMPTY for pocket in pack.pockets) == 2


def test_a_slit_pocket_is_not_taken_for_a_full_one(pharmacy):
    assert_nothing_is_proven(pharmacy, shown(drawn_on(piece(), [(0.5, 0.65), (0.56, 0.82)], (70, 72, 78), 6)))


def test_a_cut_through_a_pocket_proves_nothing(pharmacy):
    face = piece()
    cut = replace(face, pixels=face.pixels[:, : round(0.72 * face.pixels.shape[1])].copy())
    assert assert_nothing_is_proven(pharmacy, shown(cut)).units_seen == 6


@pytest.mark.parametrize(
    ("ends", "colour", "width_px"),
    [
        ([(0.4, 0), (0.45, 1)], (186, 132, 70), 16),
        ([(0, 0.5), (1, 0.45)], (60, 150, 80), 8),
        ([(0.6, 0), (0.55, 1)], (222, 214, 190), 20),
    ],
    ids=["rubber", "lengthways", "nearly clear"],
)
def test_a_band_may_hold_more_sheets_than_are_seen(pharmacy, ends, colour, width_px):
    pack = assert_nothing_is_proven(pharmacy, shown(drawn_on(piece(), ends, colour, width_px)))
    assert (pack.stacked, pack.units_seen, pack.most_units) == (True, 10, None)


def test_a_banded_piece_is_not_counted(pharmacy):
    assert assert_nothing_is_proven(pharmacy, shown(piece(kept_columns=4, banded=True))).stacked


@pytest.mark.parametrize("shift_mm", [(0.8, 0), (0, 2), (5, 3)], ids=str)
def test_a_sheet_on_another_is_not_one_sheet(pharmacy, shift_mm):
    assert_nothing_is_proven(pharmacy, sim.photograph([sim.Placed(piece(4), shift_mm), sim.Placed(piece())]))


def test_a_piece_on_a_sheet_is_not_one_sheet(pharmacy):
    picture = sim.photograph([sim.Placed(piece()), sim.Placed(piece(5, kept_columns=2), (-15, 0))])
    assert_nothing_is_proven(pharmacy, picture)


def test_a_piece_with_something_in_its_notch_is_not_counted(pharmacy):
    face = piece(odd=True)
    loose = replace(face, pixels=face.pixels[40:130, 40:130].copy())
    in_notch_mm = np.subtract(face.size_mm, (15, 18)) / 2
    picture = sim.photograph([sim.Placed(face), sim.Placed(loose, tuple(in_notch_mm))])
    assert 9 not in [pack.units for pack in pharmacy.identify(picture).packs]


@pytest.mark.parametrize("surface", [sim.Surface.BELT, sim.Surface.DESK])
@pytest.mark.parametrize("right_mm", [76, 80])
def test_the_edge_of_the_picture_is_not_taken_for_a_cut(pharmacy, right_mm, surface):
    picture = sim.photograph([sim.Placed(piece(), (right_mm, 0))], sim.Camera(surface=surface))
    pack = assert_nothing_is_proven(pharmacy, picture)
    assert pack.most_units is None


def test_several_pieces_are_each_counted(pharmacy):
    faces = piece(1), piece(2), piece(kept_columns=3)
    places = (-50, -40), (52, -25), (-10, 35)
    picture = sim.photograph([sim.Placed(face, place, 8) for face, place in zip(faces, places, strict=True)])
    assert sorted(pack.units or 0 for pack in pharmacy.identify(picture).packs) == [6, 10, 10]


def test_a_piece_that_was_enrolled_as_a_sheet_of_ten_is_not_taken_for_ten(empty):
    enrol(empty, SHEET, shown(piece(0, kept_columns=4), 1), kind=Kind.BLISTER, units_per_pack=10)
    assert_nothing_is_proven(empty, shown(piece(kept_columns=4)))
