"""What spares work must change no verdict."""

from dataclasses import replace

import pytest

from rightpack import simulator as sim
from rightpack.recognition.compare import scores
from rightpack.recognition.match import matcher
from rightpack.recognition.match.align.placement import place
from rightpack.recognition.match.matcher import Matcher
from rightpack.recognition.match.shortlist.index import Index
from tests.recognition.stock import SHEET, TABLETS, assert_confirmed, assert_referred, enrol, label, only_pack


@pytest.fixture
def by_layout_alone(monkeypatch):
    monkeypatch.setattr(Matcher, "by_keypoints", lambda *_: (None, None))


@pytest.mark.usefixtures("by_layout_alone")
def test_a_carton_on_a_desk_needs_no_keypoints(stocked):
    assert_confirmed(stocked, sim.shoot(TABLETS, sim.Case.DESK, 1), TABLETS)
    assert assert_referred(stocked, sim.shoot(sim.look_alike(TABLETS), sim.Case.DESK, 1), TABLETS).differs


def test_a_sheet_whose_corner_touches_the_edge_of_the_picture_needs_no_keypoints(stocked):
    picture = sim.photograph([sim.Placed(sim.face_of(SHEET, seed=2), angle_deg=30)])
    top_px = round(min(y for _, y in only_pack(stocked, picture).outline)) + 10  # its corners are round
    result = stocked.identify(picture[top_px:])
    assert ([pack.product_id for pack in result.packs], "keypoints" in result.stage_ms) == ([SHEET.product_id], False)


def test_the_shortlists_favourite_is_tried_although_others_have_more_keypoints(empty, monkeypatch):
    def scant_for_the_right_one(face, seen, repeats):
        placement = place(face, seen, repeats)
        is_right = placement and face.reference.product_id == TABLETS.product_id
        return replace(placement, support=8) if is_right else placement

    for design in (TABLETS, replace(TABLETS, product_id="OTHER", brand="Kiwumbo")):
        enrol(empty, design)
    monkeypatch.setattr(Matcher, "_laid_by_layout", lambda *_: None)
    monkeypatch.setattr(Matcher, "_place_by_name", lambda *_: ())
    monkeypatch.setattr(matcher, "place", scant_for_the_right_one)
    assert_confirmed(empty, sim.shoot(TABLETS, seed=2), TABLETS)


@pytest.mark.usefixtures("by_layout_alone")
def test_a_twin_that_neither_layout_nor_name_brings_up_still_stands_in_the_way(own_copy, monkeypatch):
    enrol(own_copy, replace(TABLETS, product_id="TWIN"), sim.shoot(TABLETS, sim.Case.TILTED, 3))
    by_layout = Index.by_layout
    monkeypatch.setattr(Index, "by_layout", lambda *arguments: by_layout(*arguments)[:1])
    monkeypatch.setattr(Index, "namesakes", lambda *_: [])
    assert only_pack(own_copy, sim.shoot(TABLETS, sim.Case.DESK, 1)).reason.endswith("looks the same")


@pytest.mark.parametrize("design", [TABLETS, SHEET], ids=label)
def test_one_square_of_another_strength_is_enough_and_vouches_for_nothing_else(stocked, monkeypatch, design):
    monkeypatch.setattr(scores, "screened_in", lambda *_: pytest.fail("the whole face was compared"))
    pack = assert_referred(stocked, sim.shoot(replace(design, strength="75 mg"), seed=2), design)
    assert [(each.subject, each.outcome) for each in pack.findings] == [("strength", "failed")]


def test_the_strength_is_named_first_where_the_count_differs_too(stocked):
    twin = sim.look_alike(sim.look_alike(TABLETS), sim.Difference.COUNT)
    assert assert_referred(stocked, sim.shoot(twin, seed=2), TABLETS).reason.startswith("strength reads")


@pytest.mark.slow
def test_of_strengths_in_colours_of_their_own_only_the_packs_is_laid_on(empty, monkeypatch):
    inks = {"5 mg": (200, 30, 30), "6 mg": (20, 130, 50), "8 mg": (30, 60, 190)}
    designs = [replace(SHEET, product_id=strength, strength=strength, ink=ink) for strength, ink in inks.items()]
    for design in designs:
        enrol(empty, design)
    laid_on, fit_cutout = [], Matcher._fit_cutout
    monkeypatch.setattr(Matcher, "_fit_cutout", lambda *arguments: laid_on.append(1) or fit_cutout(*arguments))
    for design in designs:
        assert_confirmed(empty, sim.shoot(design, seed=2), design)
    assert len(laid_on) == len(designs)
