"""Round containers are compared on their unrolled label."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rightpack import Station
from rightpack import simulator as sim
from rightpack.domain.catalogue import Area, AreaRole, Kind
from rightpack.imaging import geometry
from rightpack.imaging.cylinder import Cylinder
from rightpack.recognition.reference.label import front_panel
from rightpack.simulator import Case, Difference, Pose
from rightpack.station.evidence import explain
from rightpack.station.evidence.picture import deciding_finding
from tests.recognition.stock import TABLETS, assert_confirmed, assert_referred, confirmed_ids, enrol, seeded

PHOTOGRAPHED, FROM_ARTWORK, AMPOULE, ON_DESK = (
    replace(design, brand=brand, note="For IV use only", badge="70/30", sign=sim.Sign.SUN)
    for design, brand in zip(
        sim.invent(4, seed=3, kind=Kind.BOTTLE), ("Orsaphen", "Kivudal", "Zentrolim", "Plaxomer"), strict=True
    )
)


def posed(design, pose, centre_mm=(0, 0), angle_deg=20, camera=None):
    return sim.photograph([sim.Placed(sim.on_bottle(sim.label_face(design), pose), centre_mm, angle_deg)], camera)


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    with Station(tmp_path_factory.mktemp("bottles")) as opened:
        references = (
            enrol(opened, PHOTOGRAPHED),
            enrol(opened, FROM_ARTWORK, sim.artwork(FROM_ARTWORK), kind=Kind.BOTTLE),
            enrol(opened, AMPOULE, posed(AMPOULE, Pose(lengthwise=True))),
            enrol(opened, ON_DESK, sim.shoot(ON_DESK, Case.DESK), kind=Kind.BOTTLE),
            enrol(opened, TABLETS),
        )
        assert [(each.kind, each.problem) for each in references] == [(Kind.BOTTLE, None)] * 4 + [(Kind.CARTON, None)]
        yield opened


@pytest.mark.parametrize("case", [Case.ROLLED, Case.STANDING, Case.DESK, Case.BATCH])
@pytest.mark.parametrize("design", [PHOTOGRAPHED, FROM_ARTWORK, ON_DESK], ids=["photo", "artwork", "desk"])
def test_a_bottle_is_confirmed_however_it_was_enrolled(station, design, case):
    assert assert_confirmed(station, sim.shoot(design, case, seed=2), design).kind is Kind.BOTTLE


def test_print_may_run_along_the_axis(station):
    assert_confirmed(station, posed(AMPOULE, Pose(roll_deg=10, glare_deg=-10, lengthwise=True), angle_deg=250), AMPOULE)


def test_artwork_need_not_be_listed_as_a_bottles(empty):
    enrol(empty, FROM_ARTWORK, sim.artwork(FROM_ARTWORK))
    assert_confirmed(empty, sim.shoot(FROM_ARTWORK, Case.ROLLED), FROM_ARTWORK)


@pytest.mark.slow
@seeded(24)
@given(
    st.sampled_from([PHOTOGRAPHED, FROM_ARTWORK]),
    st.sampled_from(Difference),
    st.builds(Pose, st.floats(-60, 60), st.floats(0, 25), st.floats(-45, 45)),
)
def test_a_look_alike_is_never_confirmed_however_it_is_turned(station, design, difference, pose):
    assert confirmed_ids(station, posed(sim.look_alike(design, difference), pose)) == []


@pytest.mark.parametrize(("roll_deg", "side"), [(-32, "left"), (42, "right")])
@pytest.mark.parametrize("design", [PHOTOGRAPHED, FROM_ARTWORK], ids=["photo", "artwork"])
def test_the_reason_says_which_way_to_turn(station, design, roll_deg, side):
    pack = assert_referred(station, posed(design, Pose(roll_deg, glare_deg=0), angle_deg=130), design)
    assert pack.reason.endswith(f"turn the container to show more of its label's {side} side")
    assert not pack.differs


def test_a_bottle_that_shows_little_of_its_label_is_to_be_turned(station):
    (pack,) = station.identify(posed(PHOTOGRAPHED, Pose(-100))).packs
    assert pack.product_id is None
    assert pack.reason.endswith("turn it until its name faces the camera")


def test_a_blank_part_of_the_label_outside_the_picture_is_not_taken_as_seen(station):
    pack = assert_referred(station, posed(PHOTOGRAPHED, Pose(), (84, 0), 0), PHOTOGRAPHED)
    assert "cut off" in pack.reason


def test_the_evidence_points_at_the_strength_in_the_real_picture(station):
    twin = sim.look_alike(PHOTOGRAPHED)
    picture, own = (posed(each, Pose(12)) for each in (twin, PHOTOGRAPHED))
    pack = assert_referred(station, picture, PHOTOGRAPHED)
    changed = np.argwhere(np.abs(picture.astype(int) - own).max(axis=2) > 40)[:, ::-1]
    assert geometry.inside(np.array(deciding_finding(pack).seen_at), changed).mean() > 0.9
    assert explain(station.store.catalogue, picture, pack).shape[0] > 600


def test_a_bottle_and_a_carton_are_two_items(station):
    packs = station.identify(sim.pile([PHOTOGRAPHED, TABLETS])).packs
    assert sorted(pack.product_id for pack in packs) == sorted([PHOTOGRAPHED.product_id, TABLETS.product_id])


@pytest.mark.slow
def test_enrolled_look_alikes_are_listed_and_told_apart(empty):
    twin = sim.look_alike(PHOTOGRAPHED)
    for design in (PHOTOGRAPHED, twin):
        enrol(empty, design)
    (group,) = empty.recogniser.lookalikes()
    assert group.pairs[0].differences[0].subject == "strength"
    for design in (PHOTOGRAPHED, twin):
        assert_confirmed(empty, sim.shoot(design, Case.ROLLED), design)


def test_side_panels_are_left_out_and_a_lone_word_beside_the_name_is_not():
    def line(left, width, role=AreaRole.OTHER, top=0):
        return Area(geometry.as_quad(geometry.rectangle(width, 10, left, top)), role)

    side_panel = [line(5, 80, top=top) for top in range(0, 80, 20)]
    panel = front_panel(geometry.rectangle(400, 100), [line(150, 100, AreaRole.NAME), line(340, 30), *side_panel])
    np.testing.assert_allclose(panel, geometry.rectangle(315, 100, 85), atol=0.01)


def test_a_cylinder_is_fitted_through_wrong_matches():
    true, rng = Cylinder.of_silhouette([(90, 40), (290, 70), (250, 380), (40, 340)]), np.random.default_rng(0)
    on_label = rng.uniform((50, 0), (270, 300), (80, 2))
    seen = true.in_picture(on_label)
    np.testing.assert_allclose(true.on_label(seen), on_label, atol=0.01)
    seen[:10] += rng.normal(0, 20, (10, 2))
    fitted, _ = Cylinder.fitted(on_label, seen, true.radius_px, true.to_surface, 1)
    np.testing.assert_allclose(fitted.in_picture(on_label), true.in_picture(on_label), atol=0.5)
