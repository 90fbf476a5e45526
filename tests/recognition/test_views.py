"""The evidence of several views adds up, and no number of them wears a look-alike through."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from rightpack import InputError, Verdict
from rightpack import simulator as sim
from rightpack.codes.parse import parse_scan
from rightpack.domain.catalogue import AreaRole, Kind
from rightpack.domain.results import Doubt, Pack
from rightpack.imaging import geometry
from rightpack.recognition.compare.evidence import Evidence, Obstacle
from rightpack.recognition.settings import MARGINS, VIEWS
from rightpack.recognition.verdict.adding_up import add_up
from rightpack.recognition.verdict.overlaps import each_proven_once
from rightpack.simulator import Case, Difference, Pose
from rightpack.simulator.blemishes import with_glare
from rightpack.simulator.face import Canvas
from tests.recognition.stock import SHEET, STRANGER, STRONGER, TABLETS, WEAKER, enrol, only_pack, seeded


def dazzled(design, role, angle_deg):
    face = sim.face_of(design)
    left, top, right, bottom = face.boxes(role)[0]
    glared = with_glare(face, (left + (right - left) / 4, (top + bottom) / 2), 5)
    return sim.photograph([sim.Placed(glared, angle_deg=angle_deg)], sim.Camera(exposure=1.02))


def together(station, *pictures):
    (pack,) = station.identify_views(pictures).packs
    return pack


@pytest.mark.parametrize("design", [TABLETS, WEAKER, STRONGER], ids=["alone", "weaker", "stronger"])
def test_glare_in_one_place_and_then_in_another_adds_up_to_the_whole_face(stocked, design):
    first, second = dazzled(design, AreaRole.STRENGTH, 10), dazzled(design, AreaRole.NAME, 70)
    assert [only_pack(stocked, each).doubt for each in (first, second)] == [Doubt.UNCLEAR] * 2
    pack = together(stocked, first, second)
    assert (pack.product_id, pack.views, pack.view) == (design.product_id, 2, 1)


def test_a_place_that_no_view_shows_stays_unclear(stocked):
    pack = together(stocked, *(dazzled(TABLETS, AreaRole.STRENGTH, each) for each in (10, 70, 130)))
    assert (pack.doubt, pack.reason) == (Doubt.UNCLEAR, "glare covers the strength")


def test_two_halves_of_a_face_add_up(stocked):
    reach_mm = sim.Camera().size_px[0] / sim.Camera().px_per_mm / 2 - 0.25 * TABLETS.size_mm[0]
    halves = [sim.photograph([sim.Placed(sim.face_of(TABLETS), (side * reach_mm, 0))]) for side in (-1, 1)]
    assert [only_pack(stocked, each).verdict for each in halves] == [Verdict.REVIEW] * 2
    assert together(stocked, *halves).product_id == TABLETS.product_id


@pytest.mark.slow
def test_a_bottle_that_is_turned_adds_up(empty):
    (design,) = sim.invent(1, seed=3, kind=Kind.BOTTLE)
    enrol(empty, design)
    sides = [
        sim.photograph([sim.Placed(sim.on_bottle(sim.label_face(design), Pose(roll_deg=each)))]) for each in (-25, 25)
    ]
    assert [only_pack(empty, each).product_id for each in sides] == [None, None]
    assert together(empty, *sides).product_id == design.product_id


@pytest.mark.parametrize(
    "other", [sim.look_alike(WEAKER, Difference.COUNT), STRONGER, STRANGER], ids=["look-alike", "sibling", "stranger"]
)
@pytest.mark.parametrize("order", [1, -1])
def test_views_of_different_packs_confirm_nothing(stocked, other, order):
    assert together(stocked, *[sim.shoot(WEAKER, seed=1), sim.shoot(other, seed=2)][::order]).product_id is None


def test_a_picture_of_two_packs_adds_nothing_and_neither_is_confirmed(stocked):
    packs = stocked.identify_views([dazzled(TABLETS, AreaRole.STRENGTH, 10), sim.pile([TABLETS, TABLETS])]).packs
    assert [each.product_id for each in packs] == [None] * 3


def test_a_difference_is_final_even_in_a_view_beyond_the_limit(stocked):
    viewing = stocked.recogniser.viewing()
    for seed in range(VIEWS.most):
        assert viewing.add(sim.shoot(TABLETS, seed=seed)).packs[0].product_id
    assert viewing.is_spent
    viewing.add(sim.shoot(sim.look_alike(TABLETS), seed=9))
    assert viewing.add(sim.shoot(TABLETS, seed=10)).packs[0].doubt is Doubt.DIFFERS


def test_a_pack_that_lies_still_is_one_view(stocked):
    placed = [sim.Placed(sim.face_of(TABLETS), angle_deg=10)]
    assert together(stocked, *(sim.photograph(placed, seed=each) for each in range(3))).views == 1


@seeded(8)
@given(
    st.sampled_from([TABLETS, SHEET]),
    st.sampled_from([each for each in Difference if each is not Difference.COUNT]),
    st.lists(st.sampled_from([Case.CLEAN, Case.GLARE, Case.BLURRED, Case.TILTED]), min_size=6, max_size=6),
    st.integers(0, 10_000),
)
def test_a_look_alike_is_never_confirmed_however_often_it_is_shown(stocked, design, difference, cases, seed):
    viewing, twin = stocked.recogniser.viewing(), sim.look_alike(design, difference)
    for at, case in enumerate(cases):
        assert not any(each.product_id for each in viewing.add(sim.shoot(twin, case, seed + at)).packs)


def evidence(margin, obstacle=Obstacle.NONE, weak=False):
    plane = np.ones((3, 3), np.float32)
    return Evidence(margin * plane, np.uint8(obstacle * plane), plane * weak > 0, MARGINS.clear * plane)


@pytest.mark.parametrize(
    ("views", "settled"),
    [
        ([evidence(1), evidence(-2)], True),
        ([evidence(2), evidence(2), evidence(MARGINS.clear)], False),
        ([evidence(1), evidence(-2, Obstacle.GLARE)], False),
        ([evidence(1), evidence(-2, weak=True)], False),
        ([evidence(-1), evidence(3, Obstacle.COVER)], True),
    ],
    ids=["mean", "not the best try", "no vote under glare", "nor where it is burnt out", "a cover says nothing"],
)
def test_votes(views, settled):
    assert add_up(views).unsettled.any() != settled


def test_a_second_photo_of_the_reference_makes_up_for_glare_on_the_first(empty):
    face = sim.face_of(TABLETS)
    maker = next(line.box_mm for line in face.lines if line.text == TABLETS.maker)
    enrol(
        empty,
        TABLETS,
        sim.photograph([sim.Placed(with_glare(face, (maker[0] + 8, maker[1] + 2), 6))], sim.Camera(exposure=1.02)),
    )
    assert only_pack(empty, sim.shoot(TABLETS)).product_id is None
    enrol(empty, TABLETS, sim.shoot(TABLETS, seed=3))
    assert only_pack(empty, sim.shoot(TABLETS)).product_id == TABLETS.product_id
    assert only_pack(empty, sim.shoot(sim.look_alike(TABLETS, Difference.COUNT))).doubt is Doubt.DIFFERS


@pytest.mark.parametrize(("apart_px", "confirmed"), [(100, 1), (290, 2)])
def test_the_same_print_never_proves_two_packs(apart_px, confirmed):
    outlines = (geometry.as_quad(geometry.rectangle(300, 150, left)) for left in (0, apart_px))
    packs = each_proven_once([Pack(Verdict.CONFIRMED, "A", "", (), each, Kind.CARTON) for each in outlines])
    assert [bool(each.product_id) for each in packs] == [True, confirmed == 2]


def test_a_retired_pack_is_called_retired(own_copy):
    for design in (TABLETS, STRONGER):
        own_copy.retire(design.product_id, "discontinued")
        pack = only_pack(own_copy, sim.shoot(design))
        assert (pack.verdict, pack.reason.endswith(f"({design.product_id}), which is retired")) == (
            Verdict.REVIEW,
            True,
        )


def test_a_retired_packs_code_is_called_retired(own_copy):
    own_copy.enroll_photo("OLD", "Oldatel 5 mg", None, gtin="96385074")
    own_copy.retire("OLD", "discontinued")
    pack = own_copy.recogniser.with_code(None, parse_scan("96385074"))
    assert (pack.verdict, pack.reason) == (Verdict.REVIEW, "the code is that of Oldatel 5 mg (OLD), which is retired")


def test_the_command_gives_a_folder_one_line(rightpack, stocked_folder, tmp_path):
    (folder := tmp_path / "pack").mkdir()
    (tmp_path / "none").mkdir()
    for at, role in enumerate((AreaRole.STRENGTH, AreaRole.NAME)):
        sim.save_photo(folder / f"{at}.jpg", dazzled(TABLETS, role, 50 * at))
    ran = rightpack("identify", "--views", tmp_path / "none", folder, "--store", stocked_folder, "--json")
    refused, answer = map(json.loads, ran.out.splitlines())
    assert (ran.status, refused["error"].endswith("holds no picture"), answer["image"]) == (2, True, str(folder))
    assert [(each["product_id"], each["doubt"], each["views"]) for each in answer["packs"]] == [
        (TABLETS.product_id, None, 2)
    ]


def test_no_picture_is_refused(stocked):
    with pytest.raises(InputError):
        stocked.identify_views([])


def test_a_back_with_other_lines_than_the_front_is_no_view_of_it(empty):
    front = sim.face_of(TABLETS)
    canvas = Canvas(Image.fromarray(front.pixels))
    left, top, right, bottom = next(each.box_mm for each in front.lines if each.text.endswith("tablets"))
    canvas.box((left - 1, top - 0.5, right + 1, bottom + 0.5), tuple(front.pixels[4, len(front.pixels[0]) // 2, :3]))
    canvas.text((left, bottom), "Reg. pending", bottom - top, (130, 130, 130), AreaRole.OTHER)
    back = sim.Placed(replace(front, pixels=canvas.pixels()))
    enrol(empty, TABLETS)
    enrol(empty, TABLETS, sim.photograph([back]))
    pack = only_pack(empty, sim.photograph([replace(back, angle_deg=50)]))
    assert (pack.product_id, pack.reason) == (None, "this face does not show the pack count: turn it over")


def test_glare_that_washes_a_colour_out_is_unclear(stocked):
    assert only_pack(stocked, sim.shoot(TABLETS, Case.DAZZLED, seed=1)).doubt is Doubt.UNCLEAR
