"""Fast-Hessian and FREAK, against what their own papers say of them."""

import cv2
import numpy as np
import pytest

from rightpack.papers.saitoh import freak
from rightpack.papers.saitoh.hessian import HessianKeypoints, detect, determinant


def blob(sigma, x=100.3, y=80.6):
    rows, columns = np.mgrid[:160, :200]
    return (220 - 180 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * sigma**2))).astype(np.uint8)


@pytest.fixture(scope="module")
def texture():
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(500, 500)), (0, 0), 3)
    return np.clip(128 + 45 * noise / noise.std(), 0, 255).astype(np.uint8)


def test_the_determinant_is_that_of_the_9_by_9_box_filters(texture):
    dyy, dxy = np.zeros((9, 9)), np.zeros((9, 9))
    dyy[:, 2:7] = np.repeat([1, -2, 1], 3)[:, None]
    dxy[1:4, 1:4] = dxy[5:8, 5:8] = 1
    dxy[1:4, 5:8] = dxy[5:8, 1:4] = -1
    xx, yy, xy = (cv2.filter2D(texture.astype(float), -1, kernel)[5:-5, 5:-5] / 81 for kernel in (dyy.T, dyy, dxy))
    np.testing.assert_allclose(determinant(cv2.integral(texture), 5, 9, 1), xx * yy - (0.9 * xy) ** 2, atol=1e-2)


def test_a_blob_is_found_between_pixels_at_a_scale_that_grows_with_it():
    small, large = detect(blob(3.5)), detect(blob(7))
    assert small.points[0] == pytest.approx((100.3, 80.6), abs=0.2)
    assert large.points[0] == pytest.approx((100.3, 80.6), abs=0.4)
    assert large.sigmas[0] / small.sigmas[0] == pytest.approx(2, rel=0.15)


def test_a_straight_edge_has_no_keypoint():
    edge = np.zeros((100, 100), np.uint8)
    edge[:, 50:] = 255
    assert not len(detect(edge).points)


def test_the_retina_has_43_fields_that_are_smaller_and_denser_towards_its_centre():
    assert len(set(freak.FIELD_CENTRES)) == 43
    assert len({frozenset(pair) for pair in freak.ORIENTATION_PAIRS.tolist()}) == 45
    assert (np.diff(freak.FIELD_RADII) <= 0).all()
    assert (np.diff(freak.RING_RADII, 2) > 0).all()


def test_the_chosen_pairs_are_512_and_less_correlated_than_any_512(texture):
    fields = freak.sample_fields(texture, detect(texture))

    def mean_correlation(pairs):
        return np.abs(np.corrcoef(np.unpackbits(freak.encode(fields, pairs), axis=1).T)).mean()

    chosen = freak.select_pairs(fields)
    assert len(set(map(tuple, chosen))) == 512
    every = np.column_stack(np.triu_indices(43, 1))
    assert mean_correlation(chosen) < mean_correlation(np.random.default_rng(0).permutation(every)[:512])


@pytest.mark.parametrize(("angle_deg", "scale"), [(0, 1), (37, 1), (180, 1), (250, 1.4)])
def test_descriptors_survive_turning_scaling_and_dimming(texture, angle_deg, scale):
    found = detect(texture)
    central = np.linalg.norm(found.points - 250, axis=1) < 90
    before = HessianKeypoints(found.points[central], found.sigmas[central])
    warp = cv2.getRotationMatrix2D((250, 250), angle_deg, scale)
    after = HessianKeypoints(before.points @ warp[:, :2].T + warp[:, 2], before.sigmas * scale)
    pairs = freak.select_pairs(freak.sample_fields(texture, found))
    first = freak.encode(freak.sample_fields(texture, before), pairs)
    second = freak.encode(freak.sample_fields(cv2.warpAffine(texture, warp, (500, 500)) // 2 + 20, after), pairs)
    distances = np.bitwise_count(first[:, None] ^ second).sum(axis=2)
    assert np.median(distances.diagonal()) < 80 < 160 < np.median(distances)
