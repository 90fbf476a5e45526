"""Each step against what Pujol et al. say of it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.ndimage import label

from rightpack import papers
from rightpack import simulator as sim
from rightpack.domain.results import Verdict
from rightpack.papers.pujol.clusters import SizeClusters, dynamics
from rightpack.papers.pujol.describe import (
    colour_histogram,
    describe,
    edge_projections,
    half_turn_invariant,
    normalise,
    representations,
)
from rightpack.papers.pujol.eigenspace import Eigenspace
from rightpack.papers.pujol.locate import locate_box
from tests.papers.rig import RigCatalogue, shoot

BELT = (30, 40, 35)
DESIGNS = sim.invent(5, seed=3)


def box_on_belt(angle_deg, gaps=False):
    """240 x 120 pixels, about (200, 200)."""
    picture = np.full((400, 400, 3), BELT, np.uint8)
    picture[140:260, 80:320] = 230
    if gaps:
        picture[140:260, 150:175] = BELT
        picture[140:175, 280:320] = BELT
    return cv2.warpAffine(picture, cv2.getRotationMatrix2D((199.5, 199.5), angle_deg, 1), (400, 400), borderValue=BELT)


def random_face(seed=0):
    return np.random.default_rng(seed).integers(0, 256, (32, 32, 3), np.uint8)


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("angle_deg", [0, 17, 45, 90, 133, 179.6])
def test_hough_gives_orientation_size_and_position_despite_gaps_in_the_contour(angle_deg, gaps):
    box = locate_box(box_on_belt(angle_deg, gaps))
    assert (box.long_px, box.short_px) == pytest.approx((240, 120), abs=2)
    assert box.corners.mean(axis=0) == pytest.approx((199.5, 199.5), abs=1)
    x, y = box.corners[1] - box.corners[0]
    assert abs(np.sin(np.arctan2(-y, x) - np.radians(angle_deg))) < 0.02


def test_the_box_is_warped_to_32_by_32_with_no_belt_in_it():
    picture = box_on_belt(25)
    normalised = normalise(picture, locate_box(picture))
    assert normalised.shape == (32, 32, 3)
    assert normalised.min() > 190


def test_the_transform_follows_the_formula():
    face = random_face().astype(float)
    transformed = half_turn_invariant(face)
    assert transformed[3, 5] == pytest.approx(abs(face[3, 5] - face[28, 26]))
    assert transformed[16, 5] == pytest.approx((face[16, 5] + face[15, 26]) / 2)


def test_every_descriptor_is_invariant_to_a_half_turn_and_not_to_a_quarter():
    upright, quarter, half = (describe(np.rot90(random_face(), turns).copy()) for turns in range(3))
    for before, after in zip(upright, half, strict=True):
        np.testing.assert_allclose(before, after, rtol=1e-5)
    assert not np.allclose(upright.appearance, quarter.appearance)


def test_only_a_square_box_is_stored_twice():
    assert len(representations(random_face(), 200, 100)) == 1
    _, second = representations(random_face(), 101, 100)
    np.testing.assert_array_equal(second.appearance, describe(np.rot90(random_face()).copy()).appearance)


def test_colour_is_the_logarithm_of_a_6_by_6_by_6_histogram():
    face = np.zeros((32, 32, 3), np.uint8)
    face[:8] = (255, 0, 100)
    counts = np.expm1(colour_histogram(face)).reshape(6, 6, 6)
    assert (counts[5, 0, 2], counts[0, 0, 0], counts.sum()) == pytest.approx((256, 768, 1024), rel=1e-4)


def test_edges_notice_a_small_drawing_and_ignore_uniform_regions():
    plain = np.full((32, 32, 3), 200, np.uint8)
    drawn = plain.copy()
    drawn[5, 10] = 0
    assert not edge_projections(plain).any()
    by_row, by_column = edge_projections(drawn).reshape(2, 32)
    assert set(np.flatnonzero(by_row)) == {4, 5, 6, 25, 26, 27}
    assert set(np.flatnonzero(by_column)) == {9, 10, 11, 20, 21, 22}


def test_dynamics_is_the_descent_towards_a_higher_maximum_and_not_the_height():
    assert dynamics(np.array([[1.0, 10, 8, 9, 1, 5, 1]])) == {(0, 1): 10, (0, 3): 1, (0, 5): 4}


def test_sizes_are_partitioned_into_50_connected_clusters_about_the_clearest_maxima():
    grid = np.array([(long, short) for long in range(100, 900, 100) for short in range(100, 900, 100)], float)
    common = grid[np.random.default_rng(0).permutation(64)[:50]]
    clusters = SizeClusters.learn(np.concatenate([grid, *[common] * 3]))
    assert set(clusters.labels.ravel()) == set(range(1, 51))
    assert all(label(clusters.labels == number, np.ones((3, 3)))[1] == 1 for number in range(1, 51))
    assert len(set(clusters.of(common))) == 50
    np.testing.assert_array_equal(clusters.of(common + 8), clusters.of(common))


def test_pca_is_orthonormal_and_loses_only_the_minor_eigenvalues():
    vectors = np.random.default_rng(0).normal(size=(200, 10)) * np.arange(1, 11)
    space = Eigenspace.learn(vectors, components=3)
    np.testing.assert_allclose(space.axes @ space.axes.T, np.eye(3), atol=1e-9)
    error = np.mean([np.square(vector - space.decode(space.encode(vector))).sum() for vector in vectors])
    assert error == pytest.approx(np.linalg.eigvalsh(np.cov(vectors.T, bias=True))[:7].sum())


def test_a_cluster_of_one_box_does_not_match_everything():
    assert Eigenspace.learn(np.array([[1.0, 2.0]])).squared_distances(np.array([4.0, 6.0])) == pytest.approx([25])


@pytest.fixture(scope="module", params=["pujol", "pujol-384"])
def recogniser(request, tmp_path_factory):
    square = replace(DESIGNS[3], size_mm=(80.0, 80.0))
    return papers.build(request.param, RigCatalogue([*DESIGNS[:3], square]), tmp_path_factory.mktemp("cache"))


@pytest.mark.parametrize("angle_deg", [20, 110, 200, 290])
def test_a_box_is_identified_at_any_angle(recogniser, angle_deg):
    for design in (DESIGNS[0], replace(DESIGNS[3], size_mm=(80.0, 80.0))):
        (pack,) = recogniser.recognise(shoot(design, angle_deg)).packs
        assert (pack.verdict, pack.product_id) == (Verdict.CONFIRMED, design.product_id)


def test_another_box_of_the_same_size_falls_below_the_threshold(recogniser):
    (pack,) = recogniser.recognise(shoot(replace(DESIGNS[4], size_mm=DESIGNS[0].size_mm))).packs
    assert pack.verdict is Verdict.REVIEW


def test_only_the_products_of_a_request_are_accepted(recogniser):
    picture, (present, absent) = shoot(DESIGNS[0]), (design.product_id for design in DESIGNS[:2])
    assert recogniser.among([absent]).recognise(picture).packs[0].product_id is None
    assert recogniser.among([absent, present]).recognise(picture).packs[0].product_id == present


def test_six_views_of_a_product_are_stored_and_no_more(tmp_path):
    catalogue = RigCatalogue([])
    for view in range(7):
        catalogue.add(replace(DESIGNS[view // 5 + view // 6], product_id="P"))
    recogniser = papers.build("pujol", catalogue, tmp_path)
    assert recogniser.recognise(shoot(DESIGNS[1])).packs[0].reference_id == 6
    assert recogniser.recognise(shoot(DESIGNS[2])).packs[0].product_id is None
