"""Joins the dots of an inkjet or laser DataMatrix into the solid modules that the decoder needs."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from rightpack.domain.picture import Array

MODULE_PX = 6  # the scale at which dots are joined
_SAMPLE_PX = 128
_LEAST_PITCH_PX = 3.0
_FEWEST_MODULES = 5  # across a sample
_LEAST_PROMINENCE = 4.2  # of a peak in the spectrum, over other directions at the same pitch
_LEAST_STRENGTH = 0.045  # of a peak, as a share of the sample's contrast. Blocks of text have weaker ones
_MOST_PEAKS = 24
_MOST_SKEW, _MOST_STRETCH = 0.35, 1.4  # of a tilted grid: the cosine between its axes, and the ratio of its pitches
_DOWN, _ACROSS = np.meshgrid(np.arange(_SAMPLE_PX // 2), np.fft.fftfreq(_SAMPLE_PX) * _SAMPLE_PX, indexing="ij")
_RINGS = np.rint(np.hypot(_DOWN, _ACROSS)).astype(int)  # in cycles across a sample
_RING_SIZES = np.maximum(np.bincount(_RINGS.ravel()), 1)


def dot_grid(sample: Array) -> Array | None:
    """The two steps from a dot to its neighbours in a grey square, as columns, in pixels.

    None if there is no grid: lines of text repeat in one direction only.
    """
    side_px = len(sample)
    if side_px > _SAMPLE_PX:
        sample = cv2.resize(sample, (_SAMPLE_PX, _SAMPLE_PX), interpolation=cv2.INTER_AREA)
    size = len(sample)
    faded = np.zeros((_SAMPLE_PX, _SAMPLE_PX), np.float32)
    faded[:size, :size] = (sample - sample.mean()) * cv2.createHanningWindow((size, size), cv2.CV_32F)
    spectrum = cv2.magnitude(*cv2.split(cv2.dft(faded, flags=cv2.DFT_COMPLEX_OUTPUT)[: _SAMPLE_PX // 2]))
    usual = np.bincount(_RINGS.ravel(), spectrum.ravel()) / _RING_SIZES
    least = np.maximum(_LEAST_PROMINENCE * usual, _LEAST_STRENGTH * size * cv2.norm(faded))
    least[: _FEWEST_MODULES * _SAMPLE_PX // size + 1] = least[math.ceil(_SAMPLE_PX / _LEAST_PITCH_PX) :] = np.inf
    is_peak = (spectrum > least[_RINGS]) & (spectrum == cv2.dilate(spectrum, np.ones((3, 3))))
    if np.count_nonzero(is_peak) < 2:
        return None
    strongest = np.argsort(-spectrum[is_peak])[:_MOST_PEAKS]
    waves = np.column_stack([_ACROSS[is_peak], _DOWN[is_peak]])[strongest]
    lengths = np.hypot(*waves.T)
    is_square = np.abs(waves @ waves.T) < _MOST_SKEW * np.outer(lengths, lengths)
    is_even = np.abs(np.log(np.outer(lengths, 1 / lengths))) < math.log(_MOST_STRETCH)
    # The strongest pair is the grid itself; the others are its harmonics.
    pairs = np.argwhere(np.tril(is_square & is_even))
    if not len(pairs):
        return None
    steps = np.linalg.inv(waves[pairs[0]]) * _SAMPLE_PX * side_px / size
    return np.asarray(steps if np.linalg.det(steps) > 0 else steps[:, ::-1])


def joined(grey: Array) -> Iterator[Array]:
    """Versions of a patch with the grid upright at MODULE_PX, dark on light, the likeliest first."""
    top, left = (side // 2 - 4 * MODULE_PX for side in grey.shape)
    middle = grey[top:-top, left:-left]
    versions = [grey, cv2.bitwise_not(grey)]
    if np.median(middle) < middle.mean():  # dots cover less than half, so these are light
        versions.reverse()
    for version in versions:
        for growth_px, gap_px in ((3, 3), (2, 3), (4, 1)):
            grown = cv2.erode(version, np.ones((growth_px, growth_px), np.uint8))
            closed = cv2.morphologyEx(grown, cv2.MORPH_OPEN, np.ones((gap_px, gap_px), np.uint8))
            yield cv2.GaussianBlur(closed, (0, 0), MODULE_PX / 6)
