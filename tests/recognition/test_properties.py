"""What must hold for any angle, place and digit."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rightpack import simulator as sim
from tests.recognition.stock import (
    CREAM,
    DECIMAL,
    DECIMAL_SHEET,
    SHEET,
    SLOW_RELEASE,
    STOCK,
    STRANGER,
    STRONGER,
    TABLETS,
    confirmed_ids,
    only_pack,
    seeded,
)

ANGLES = st.integers(0, 359)
SEEDS = st.integers(0, 10_000)


def answer(station, picture):
    pack = only_pack(station, picture)
    return pack.verdict, pack.product_id


@st.composite
def with_a_digit_changed(draw, designs):
    design = draw(st.sampled_from(designs))
    place = draw(st.sampled_from([place for place, character in enumerate(design.strength) if character.isdigit()]))
    digit = draw(st.sampled_from(sorted(set("0123456789") - {design.strength[place]})))
    return replace(design, strength=design.strength[:place] + digit + design.strength[place + 1 :])


@pytest.mark.slow
@seeded(12)
@given(st.sampled_from([TABLETS, CREAM, STRONGER, sim.look_alike(TABLETS), STRANGER]), ANGLES, SEEDS)
def test_a_turned_carton_gives_the_same_verdict(stocked, design, angle_deg, seed):
    upright, turned = (sim.shoot(design, seed=seed, angle_deg=angle) for angle in (0, angle_deg))
    assert answer(stocked, turned) == answer(stocked, upright)
    assert answer(stocked, turned)[1] == (design.product_id if design in STOCK else None)


@seeded(5)
@given(st.sampled_from([SHEET, DECIMAL_SHEET, sim.look_alike(SHEET)]), ANGLES, SEEDS)
def test_a_turned_blister_gives_the_same_verdict(stocked, design, angle_deg, seed):
    upright, turned = (sim.shoot(design, seed=seed, angle_deg=angle) for angle in (0, angle_deg))
    assert answer(stocked, turned) == answer(stocked, upright)
    assert answer(stocked, turned)[1] == (design.product_id if design in STOCK else None)


@seeded(30)
@given(
    with_a_digit_changed([TABLETS, DECIMAL, SLOW_RELEASE]),
    st.sampled_from([sim.Case.CLEAN, sim.Case.DESK, sim.Case.TILTED, sim.Case.BLURRED, sim.Case.GLARE]),
    SEEDS,
)
def test_a_carton_with_a_changed_digit_is_never_confirmed(stocked, design, case, seed):
    assert confirmed_ids(stocked, sim.shoot(design, case, seed)) == []


@seeded(10)
@given(
    with_a_digit_changed([SHEET, DECIMAL_SHEET]),
    st.sampled_from([sim.Case.CLEAN, sim.Case.BANDED, sim.Case.CUT, sim.Case.BLURRED]),
    SEEDS,
)
def test_a_blister_with_a_changed_digit_is_never_confirmed(stocked, design, case, seed):
    assert confirmed_ids(stocked, sim.shoot(design, case, seed)) == []


def test_a_picture_gives_the_same_result_each_time_and_is_left_unchanged(stocked):
    picture = sim.shoot(sim.look_alike(TABLETS), seed=1)
    before = picture.copy()
    assert stocked.identify(picture).packs == stocked.identify(picture).packs
    assert np.array_equal(picture, before)
