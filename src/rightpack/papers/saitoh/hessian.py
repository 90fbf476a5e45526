"""Fast-Hessian keypoints (Bay et al., SURF): maxima of the Hessian's determinant, from box filters."""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array

OCTAVES = ((9, 15, 21, 27), (15, 27, 39, 51), (27, 51, 75, 99))  # filter sides in pixels
SIGMA_PER_SIDE = 1.2 / 9  # the 9 x 9 filters stand for Gaussian derivatives with a sigma of 1.2
MIXED_WEIGHT = 0.9  # makes up for the boxes' coarseness
LEAST_RESPONSE = 20.0  # in squared grey levels
MOST_KEYPOINTS = 1000


@dataclass(frozen=True, slots=True)
class HessianKeypoints:
    points: Array  # n x 2: x, y
    sigmas: Array


def detect(grey: Array, mask: Array | None = None) -> HessianKeypoints:
    """The strongest blobs of a uint8 image, inside the mask if there is one."""
    left, top, width, height = (0, 0, grey.shape[1], grey.shape[0]) if mask is None else cv2.boundingRect(mask)
    if not width:
        return HessianKeypoints(np.empty((0, 2), np.float32), np.empty(0, np.float32))
    margin = OCTAVES[-1][-1] // 2 + 1
    padded = cv2.copyMakeBorder(grey, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    integral = cv2.integral(padded[top : top + height + 2 * margin, left : left + width + 2 * margin])
    found = np.concatenate([_octave_maxima(integral, margin, sides, 2**index) for index, sides in enumerate(OCTAVES)])
    found[:, :2] += (left, top)
    if mask is not None:
        x, y = np.rint(found[:, :2]).astype(int).T
        found = found[mask[y, x] > 0]
    found = found[np.argsort(-found[:, 3], kind="stable")[:MOST_KEYPOINTS]].astype(np.float32)
    return HessianKeypoints(found[:, :2].copy(), found[:, 2] * SIGMA_PER_SIDE)


def determinant(integral: Array, margin: int, side: int, step: int) -> Array:
    """Dxx Dyy - (0.9 Dxy)^2 over the filter's area squared, at every `step`th pixel inside the margin."""
    lobe = side // 3
    height, width = (length - 1 - 2 * margin for length in integral.shape)

    def rows(table: Array, first: int, last: int) -> Array:
        """Sums over the rows from `first` to `last`, counted from each sampled pixel."""
        sums: Array = table[margin + last + 1 :][:height:step] - table[margin + first :][:height:step]
        return sums

    def columns(table: Array, first: int, last: int) -> Array:
        sums: Array = table[:, margin + last + 1 :][:, :width:step] - table[:, margin + first :][:, :width:step]
        return sums

    band = rows(integral, 1 - lobe, lobe - 1)
    dxx = columns(band, -(side // 2), side // 2) - 3 * columns(band, -(lobe // 2), lobe // 2)
    band = rows(integral, -(side // 2), side // 2) - 3 * rows(integral, -(lobe // 2), lobe // 2)
    dyy = columns(band, 1 - lobe, lobe - 1)
    band = rows(integral, 1, lobe) - rows(integral, -lobe, -1)
    dxy = columns(band, 1, lobe) - columns(band, -lobe, -1)
    response: Array = dxx.astype(np.float32) * dyy.astype(np.float32) - np.square(MIXED_WEIGHT * dxy.astype(np.float32))
    return response / side**4


def _octave_maxima(integral: Array, margin: int, sides: tuple[int, ...], step: int) -> Array:
    """Rows of x, y, filter side and response: maxima among 3 x 3 x 3 neighbours, placed between the samples."""
    layers = np.array([determinant(integral, margin, side, step) for side in sides])
    nearby = [cv2.dilate(layer, np.ones((3, 3), np.uint8)) for layer in layers]
    found = []
    for level in range(1, len(sides) - 1):
        highest = np.maximum(np.maximum(nearby[level - 1], nearby[level + 1]), nearby[level])
        peaks = (layers[level] >= highest) & (layers[level] > LEAST_RESPONSE)
        y, x = (index + 1 for index in np.nonzero(peaks[1:-1, 1:-1]))
        at = layers[level, y, x]
        right = _vertex(layers[level, y, x - 1], at, layers[level, y, x + 1])
        down = _vertex(layers[level, y - 1, x], at, layers[level, y + 1, x])
        larger = _vertex(layers[level - 1, y, x], at, layers[level + 1, y, x])
        side = sides[level] + larger * (sides[1] - sides[0])
        found.append(np.column_stack([(x + right) * step, (y + down) * step, side, at]))
    return np.concatenate(found)


def _vertex(before: Array, at: Array, after: Array) -> Array:
    """The top of the parabola through three samples, as an offset from the middle one."""
    offset: Array = (after - before) / np.maximum(2 * (2 * at - before - after), 1e-6)
    return offset
