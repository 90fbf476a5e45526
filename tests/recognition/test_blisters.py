from dataclasses import replace

import pytest

from rightpack import simulator as sim
from rightpack.domain.catalogue import AreaRole, Kind
from rightpack.domain.results import Verdict
from rightpack.simulator import Case, Difference
from tests.recognition.stock import (
    DECIMAL_SHEET,
    SHEET,
    STRANGE_SHEET,
    assert_confirmed,
    assert_referred,
    confirmed_ids,
    enrol,
    label,
    only_pack,
)


@pytest.mark.parametrize(("design", "seed"), [(SHEET, 1), (SHEET, 2), (DECIMAL_SHEET, 3)], ids=label)
def test_a_whole_sheet_is_confirmed_at_any_phase_of_its_print(stocked, design, seed):
    pack = assert_confirmed(stocked, sim.shoot(design, seed=seed), design)
    assert (pack.kind, pack.whole) == (Kind.BLISTER, True)


@pytest.mark.parametrize("case", [Case.BANDED, Case.GLARE, Case.BATCH, Case.DESK, Case.TILTED])
def test_one_whole_repeat_is_enough(stocked, case):
    assert_confirmed(stocked, sim.shoot(SHEET, case, seed=4), SHEET)


@pytest.mark.parametrize("case", [Case.CUT, Case.EMPTIED])
def test_a_cut_or_used_sheet_is_confirmed_but_not_whole(stocked, case):
    assert assert_confirmed(stocked, sim.shoot(SHEET, case, seed=5), SHEET).whole is False


def test_one_emptied_pocket_is_enough_to_be_not_whole(stocked):
    face = sim.face_of(SHEET, seed=3, sheet=sim.Sheet(emptied=1))
    assert assert_confirmed(stocked, sim.photograph([sim.Placed(face, angle_deg=25)]), SHEET).whole is False


def test_a_sheet_partly_out_of_view_is_not_whole(stocked):
    picture = sim.photograph([sim.Placed(sim.face_of(SHEET, seed=2), (70, 0))])
    assert assert_confirmed(stocked, picture, SHEET).whole is False


def test_two_sheets_banded_together_are_not_one_whole_sheet(stocked):
    wholes = [bool(pack.whole) for pack in stocked.identify(sim.shoot(SHEET, Case.STACKED, seed=6)).packs]
    assert wholes not in ([], [True])


def test_a_used_sheet_as_reference_does_not_make_used_sheets_whole(empty):
    used = sim.Placed(sim.face_of(SHEET, sheet=sim.Sheet(emptied=4)))
    enrol(empty, SHEET, sim.photograph([used]), kind=Kind.BLISTER)
    assert assert_confirmed(empty, sim.photograph([replace(used, angle_deg=40)], seed=1), SHEET).whole is False


@pytest.mark.parametrize(
    ("design", "difference"),
    [*((SHEET, each) for each in Difference if each is not Difference.COUNT), (DECIMAL_SHEET, Difference.DECIMAL)],
    ids=label,
)
def test_a_look_alike_that_is_not_enrolled_is_referred(stocked, design, difference):
    assert_referred(stocked, sim.shoot(sim.look_alike(design, difference), seed=7), design)


def test_a_sheet_with_every_strength_covered_is_referred(stocked):
    assert_referred(stocked, sim.shoot(SHEET, Case.HIDDEN, seed=8), SHEET)


def test_a_cut_that_takes_off_the_suffix_is_not_confirmed(stocked):
    slow_release = sim.face_of(sim.look_alike(SHEET, Difference.SUFFIX), seed=1)
    plain_names = sim.face_of(SHEET, seed=1).boxes(AreaRole.NAME)
    left, _, right, _ = next(box for box in plain_names if box[0] > 3 and box[1] > 3)
    px_per_mm = slow_release.pixels.shape[1] / slow_release.size_mm[0]
    strip = slow_release.pixels[:, round((left - 2) * px_per_mm) : round((right + 0.6) * px_per_mm)].copy()
    assert confirmed_ids(stocked, sim.photograph([sim.Placed(replace(slow_release, pixels=strip))])) == []


def test_the_pill_side_is_referred(stocked):
    assert only_pack(stocked, sim.shoot(SHEET, Case.PILL_SIDE, seed=9)).verdict is Verdict.REVIEW


def test_a_sheet_that_is_not_enrolled_is_reported_and_not_confirmed(stocked):
    assert only_pack(stocked, sim.shoot(STRANGE_SHEET, seed=10)).verdict is not Verdict.CONFIRMED
