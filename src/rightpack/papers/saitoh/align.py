"""Section 3.2: corresponding points, and RANSAC with a local restriction."""

from dataclasses import dataclass

import numpy as np

from rightpack.domain.picture import Array

T_D = 160  # Hamming distance, of 512
T_S = 1.0  # difference in sigma
T_DET = 0.05
EPSILON_PX = 5.0

TRIALS = 100_000  # the paper says "multiple times"; on a sheet, most matches belong to another repeat
MOST_SCORED = 3000  # of the trials that meet condition (3)


@dataclass(frozen=True, slots=True)
class FreakFeatures:
    points: Array  # n x 2
    sigmas: Array
    descriptors: Array  # n x 64, uint8


def correspond(query: FreakFeatures, template: FreakFeatures) -> tuple[Array, Array]:
    """The query's and the template's points, for each query feature whose best match under (2) also meets (1)."""
    if not len(template.points):
        return template.points, template.points
    distances = np.zeros((len(query.points), len(template.points)), np.uint16)
    for ours, theirs in zip(query.descriptors.view(np.uint64).T, template.descriptors.view(np.uint64).T, strict=True):
        distances += np.bitwise_count(ours[:, None] ^ theirs)
    distances[np.abs(query.sigmas[:, None] - template.sigmas) > T_S] = T_D
    close = distances.min(axis=1) < T_D
    return query.points[close], template.points[distances[close].argmin(axis=1)]


def local_ransac(query: Array, template: Array, radius_px: float, rng: np.random.Generator) -> Array | None:
    """H, 2 x 3, from the query's points to the template's; None if no trial meets condition (3).

    A sheet shows its template many times, so each trial draws and counts only within `radius_px` of its first point.
    """
    if len(query) < 3:
        return None
    places, targets = query[:, 0] + 1j * query[:, 1], template[:, 0] + 1j * template[:, 1]
    near = np.abs(places[:, None] - places) < radius_px
    neighbours, counts = np.nonzero(near)[1], near.sum(axis=1)
    seeds = rng.integers(len(query), size=TRIALS)
    draws = (rng.random((2, TRIALS)) * counts[seeds]).astype(int)
    triples = np.vstack([seeds, neighbours[(np.cumsum(counts) - counts)[seeds] + draws]])

    # An affine map's determinant is the ratio of the triangles' signed areas, so (3) is tested before solving.
    before, after = _signed_areas(places[triples]), _signed_areas(targets[triples])
    triples = triples.T[(np.abs(before) > 1) & (np.abs(after - before) < T_DET * np.abs(before))][:MOST_SCORED]
    if not len(triples):
        return None
    homogeneous = np.column_stack([query, np.ones(len(query), query.dtype)])
    maps = np.linalg.solve(homogeneous[triples], template[triples])
    errors = [maps[:, :, axis] @ homogeneous.T - template[:, axis] for axis in (0, 1)]
    inliers = (errors[0] ** 2 + errors[1] ** 2 < EPSILON_PX**2) & near[triples[:, 0]]
    best = inliers[inliers.sum(axis=1).argmax()]
    refitted: Array = np.linalg.lstsq(homogeneous[best].astype(np.float64), template[best])[0]
    return refitted.T


def _signed_areas(triangles: Array) -> Array:
    """`triangles` is 3 x n, with points as complex numbers."""
    areas: Array = (np.conj(triangles[1] - triangles[0]) * (triangles[2] - triangles[0])).imag / 2
    return areas
