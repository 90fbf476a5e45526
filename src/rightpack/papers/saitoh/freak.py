"""FREAK (Alahi et al.): 512 comparisons among 43 overlapping receptive fields, laid out as on a retina."""

import cv2
import numpy as np

from rightpack.domain.picture import Array
from rightpack.papers.saitoh.hessian import SIGMA_PER_SIDE, HessianKeypoints

BITS = 512
FIELDS = 43
FIELDS_PER_RING = 6

# The proportions of the authors' implementation, which Saitoh ran: seven staggered rings and a centre, each field
# half as wide as it is far out, in a pattern that reaches 22 pixels for a keypoint of 7.
RING_RADII = np.array([24, 18, 13, 9, 6, 4, 3]) / 36
REACH_PER_SIGMA = 22 / 7 / SIGMA_PER_SIDE

_RING, _SPOKE = np.divmod(np.arange(FIELDS - 1), FIELDS_PER_RING)
FIELD_CENTRES = np.append(RING_RADII[_RING] * np.exp(2j * np.pi * (_SPOKE + _RING % 2 / 2) / FIELDS_PER_RING), 0)
FIELD_RADII = np.append(RING_RADII[_RING], RING_RADII[-1]) / 2

# The 45 symmetric pairs that give the orientation: opposite fields of each ring, next but one in the outer four.
ORIENTATION_PAIRS = np.array(
    [
        (ring * FIELDS_PER_RING + spoke, ring * FIELDS_PER_RING + (spoke + apart) % FIELDS_PER_RING)
        for apart, rings, spokes in ((3, 7, 3), (2, 4, 6))
        for ring in range(rings)
        for spoke in range(spokes)
    ]
)


def sample_fields(grey: Array, keypoints: HessianKeypoints) -> Array:
    """n x 43 mean intensities, with the pattern turned to each keypoint's own orientation."""
    integral = cv2.integral(grey)
    upright = _field_means(integral, keypoints, np.zeros(len(keypoints.sigmas)))
    return _field_means(integral, keypoints, orientations(upright)).astype(np.float16)


def orientations(fields: Array) -> Array:
    """The direction, in radians, of the sum of the pairs' gradients."""
    first, second = ORIENTATION_PAIRS.T
    apart = FIELD_CENTRES[first] - FIELD_CENTRES[second]
    angles: Array = np.angle((fields[:, first] - fields[:, second]) @ (apart / np.abs(apart) ** 2))
    return angles


def _field_means(integral: Array, keypoints: HessianKeypoints, angles: Array) -> Array:
    reach = keypoints.sigmas[:, None] * REACH_PER_SIGMA
    offsets = reach * np.exp(1j * angles)[:, None] * FIELD_CENTRES
    radii = reach * FIELD_RADII

    def span(centres: Array, length: int) -> tuple[Array, Array]:
        start = np.clip(np.rint(centres - radii), 0, length - 1).astype(int)
        return start, np.clip(np.rint(centres + radii).astype(int) + 1, start + 1, length)

    left, right = span(keypoints.points[:, :1] + offsets.real, integral.shape[1] - 1)
    top, bottom = span(keypoints.points[:, 1:] + offsets.imag, integral.shape[0] - 1)
    sums = integral[bottom, right] - integral[bottom, left] - integral[top, right] + integral[top, left]
    means: Array = sums / ((right - left) * (bottom - top))
    return means


def select_pairs(fields: Array) -> Array:
    """The 512 x 2 fields to compare, learned from sample keypoints as FREAK's authors learn them.

    Comparisons are taken in order of variance, skipping those that correlate with one already taken. The bar on
    correlation is relaxed until there are enough.
    """
    pairs = np.column_stack(np.triu_indices(FIELDS, 1))
    if not len(fields):
        return pairs[:BITS]
    fields = fields.astype(np.float32)
    bits = (fields[:, pairs[:, 0]] > fields[:, pairs[:, 1]]).astype(np.float32)
    spread = bits.std(axis=0)
    standard = (bits - bits.mean(axis=0)) / np.maximum(spread, 1e-6)
    correlation = np.abs(standard.T @ standard) / len(bits)
    correlation[spread == 0] = correlation[:, spread == 0] = 1  # a bit that never changes is the last resort
    taken: list[int] = []
    closest = np.zeros(len(pairs))
    for bar in np.arange(0.2, 1.2, 0.05):
        for pair in np.argsort(-spread, kind="stable"):
            if closest[pair] < bar and len(taken) < BITS:
                taken.append(pair)
                closest = np.maximum(closest, correlation[pair])
                closest[pair] = np.inf
    return pairs[taken]


def encode(fields: Array, pairs: Array) -> Array:
    """n x 64 uint8 descriptors."""
    fields = fields.astype(np.float32)
    return np.ascontiguousarray(np.packbits(fields[:, pairs[:, 0]] > fields[:, pairs[:, 1]], axis=1))
