"""Each step against what Saitoh says of it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from rightpack import papers
from rightpack import simulator as sim
from rightpack.domain.catalogue import AreaRole, Kind, Reference
from rightpack.domain.results import Verdict
from rightpack.papers.saitoh.align import FreakFeatures, correspond, local_ransac
from rightpack.papers.saitoh.inspection import Inspection, colour_similarity, ncc
from rightpack.papers.saitoh.ranking import VotingTree
from rightpack.papers.saitoh.recogniser import Ranked, judge
from rightpack.papers.saitoh.template import lay_out
from tests.papers.rig import RigCatalogue, shoot, surveyed_photo

DESIGNS = sim.invent(4, seed=1, kind=Kind.BLISTER)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def with_bits(count):
    return np.packbits(np.arange(512) < count)


def test_300_features_vote_for_the_owners_of_their_nearest_neighbours(rng):
    references = list(rng.integers(0, 256, (6, 500, 64), np.uint8))
    query = np.concatenate([references[4], references[1][:200]]) ^ with_bits(20)
    rates = VotingTree(references).vote_rates(query, np.ones(6, bool), rng)
    assert list(np.argsort(-rates)[:2]) == [4, 1]
    assert rates[4] == pytest.approx(5 / 7, abs=0.08)
    assert rates * 300 == pytest.approx(np.rint(rates * 300))
    assert rates.sum() == pytest.approx(1)


def test_points_correspond_only_within_the_descriptor_and_scale_limits():
    template = FreakFeatures(np.zeros((1, 2)), np.array([3.0]), with_bits(0)[None])
    descriptors = np.array([with_bits(count) for count in (159, 160, 0, 0)])
    query = FreakFeatures(np.arange(8).reshape(4, 2), np.array([3.0, 3.0, 4.0, 4.1]), descriptors)
    assert correspond(query, template)[0].tolist() == [[0, 1], [4, 5]]


def test_ransac_locks_on_to_one_repeat_of_many_among_outliers(rng):
    template = rng.uniform(0, (120, 60), (20, 2))
    turn = cv2.getRotationMatrix2D((0, 0), 40, 1)[:, :2]
    repeats = [template @ turn.T + (300 * column, 300 * row) for column in range(4) for row in range(3)]
    query = np.concatenate([*repeats, rng.uniform(0, 1000, (300, 2))])
    targets = np.concatenate([*[template] * 12, rng.uniform(0, (120, 60), (300, 2))])
    found = local_ransac(query, targets, np.hypot(120, 60), rng)
    assert min(np.abs(repeat @ found[:, :2].T + found[:, 2] - template).max() for repeat in repeats) < 1


@pytest.mark.parametrize(("scale", "rigid"), [((1.02, 1.02), True), ((1.04, 1.04), False), ((-1, 1), False)])
def test_only_a_transform_with_a_determinant_near_1_is_accepted(rng, scale, rigid):
    template = rng.uniform(0, 100, (30, 2))
    assert (local_ransac(template * scale, template, 150, rng) is not None) == rigid


def test_shape_ignores_exposure_and_colour_ignores_arrangement(rng):
    print_ = np.full((40, 80, 3), 200, np.uint8)
    print_[:, :30] = (180, 20, 20)
    assert ncc(print_, print_ // 2 + 10) == pytest.approx(1, abs=1e-3)
    assert ncc(print_, print_[:, ::-1].copy()) < 0
    assert colour_similarity(print_, print_[:, ::-1].copy()) == pytest.approx(1)
    assert colour_similarity(print_, print_[..., ::-1].copy()) == pytest.approx(50 / 80)


@pytest.mark.parametrize(
    ("scores", "passed"),
    [((0.81, 0.71), True), ((0.80, 1), False), ((1, 0.70), False), ((1, 1, 0.90), False), ((0.81, 0.71, 0.91), True)],
)
def test_inspection_uses_the_papers_thresholds(scores, passed):
    assert Inspection(*scores).passed == passed


def ranked(product_id, vote_rate, *scores):
    return Ranked(Reference(1, product_id, "", None, None, None), vote_rate, Inspection(*scores))


def test_the_first_to_pass_is_the_result_whatever_its_votes():
    pack = judge([ranked("A", 0.9, 0.95, 0.95, 0.5), ranked("B", 0.1, 0.85, 0.8)], ())
    assert (pack.verdict, pack.product_id, pack.candidates[0].product_id) == (Verdict.CONFIRMED, "B", "B")


def test_if_none_passes_they_are_sorted_by_shape_colour_and_votes_with_an_alert():
    pack = judge([ranked("A", 0.5, 0.2, 0.5), ranked("B", 0.3, 0.5, 0.5), ranked("C", 0.2, 0.7, 0.9)], ())
    assert (pack.verdict, pack.product_id) == (Verdict.REVIEW, None)
    assert [candidate.product_id for candidate in pack.candidates] == ["C", "B", "A"]


def test_the_template_is_one_upright_repeat_unless_a_person_marked_it():
    survey = surveyed_photo(DESIGNS[0], 130)[1]
    layout = lay_out(survey, 1)
    assert [line.role for line in layout.lines] == [AreaRole.NAME, AreaRole.STRENGTH]
    top_left, top_right, *_ = layout.place(np.array(layout.lines[0].corners))
    assert 0 < top_left[0] < top_right[0] < layout.size_px[0]
    assert top_left[1] == pytest.approx(top_right[1], abs=0.1)
    marks = tuple(area for area in survey.areas if area.role.identifying)[:3]
    assert lay_out(replace(survey, areas=marks, marked_by="a pharmacist"), 1).lines == marks


@pytest.fixture(scope="module")
def cache_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.mark.parametrize("sheet", [sim.Sheet(), sim.Sheet(kept_columns=3), sim.Sheet(banded=True)])
def test_a_sheet_passes_when_turned_cut_or_banded(cache_dir, sheet):
    recogniser = papers.build("saitoh", RigCatalogue(DESIGNS[:3]), cache_dir)
    (pack,) = recogniser.recognise(shoot(DESIGNS[2], 125, sheet=sheet)).packs
    assert (pack.verdict, pack.product_id) == (Verdict.CONFIRMED, DESIGNS[2].product_id)


def test_a_stranger_raises_the_alert(cache_dir):
    recogniser = papers.build("saitoh", RigCatalogue(DESIGNS[:3]), cache_dir)
    assert recogniser.recognise(shoot(DESIGNS[3])).packs[0].verdict is Verdict.REVIEW


def test_the_look_alike_area_guards_only_against_a_look_alike_that_is_known(cache_dir):
    twin = sim.look_alike(DESIGNS[0])
    catalogue = RigCatalogue(DESIGNS[:1])
    recogniser = papers.build("saitoh", catalogue, cache_dir)
    assert recogniser.recognise(shoot(twin, 60)).packs[0].product_id == DESIGNS[0].product_id
    catalogue.add(twin)
    for design in (twin, DESIGNS[0]):
        (pack,) = recogniser.recognise(shoot(design, 60)).packs
        assert pack.product_id == design.product_id
        assert "look-alike area" in pack.reason


def test_ranking_alone_ranks_and_confirms_nothing(cache_dir):
    recognition = papers.build("saitoh-ranking", RigCatalogue(DESIGNS[:3]), cache_dir).recognise(shoot(DESIGNS[2], 70))
    (pack,) = recognition.packs
    assert (pack.verdict, pack.candidates[0].product_id) == (Verdict.REVIEW, DESIGNS[2].product_id)
    assert "inspection" not in recognition.stage_ms
