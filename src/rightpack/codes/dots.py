"""Joins the dots of an inkjet or laser DataMatrix into the solid modules that the decoder needs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array

MODULE_PX = 6  # the scale at which dots are joined
_SAMPLE_PX = 128
_LEAST_PITCH_PX = 3.0
_FEWEST_MODULES = 5  # across a sample
_LEAST_PROMINENCE = 3.6  # of the grid's weaker peak in the spectrum, over other directions at the same pitch
_QUADRANT = np.s_[_SAMPLE_PX // 2 - 1 :, _SAMPLE_PX // 2 - 1 :]
_RINGS = np.rint(np.hypot(*np.indices((_SAMPLE_PX // 2,) * 2))).astype(int)  # in cycles across a sample
_RING_SIZES = np.maximum(np.bincount(_RINGS.ravel()), 1)


@dataclass(frozen=True, slots=True)
class Grid:
    pitch_px: float
    angle: float  # in radians


def dot_grid(sample: Array) -> Grid | None:
    """The square grid on which a grey square's dots lie. Lines of text repeat in one direction only."""
    side_px = len(sample)
    if side_px > _SAMPLE_PX:
        sample = cv2.resize(sample, (_SAMPLE_PX, _SAMPLE_PX), interpolation=cv2.INTER_AREA)
    size = len(sample)
    faded = np.zeros((_SAMPLE_PX, _SAMPLE_PX), np.float32)
    faded[:size, :size] = (sample - sample.mean()) * cv2.createHanningWindow((size, size), cv2.CV_32F)
    waves = cv2.magnitude(*cv2.split(cv2.dft(faded, flags=cv2.DFT_COMPLEX_OUTPUT)))
    spectrum = cv2.dilate(np.fft.fftshift(waves)[1:, 1:], np.ones((2, 2), np.uint8))  # a tilt skews the grid
    both_ways = np.minimum(spectrum, np.rot90(spectrum))[_QUADRANT]
    usual = (np.bincount(_RINGS.ravel(), (spectrum + np.rot90(spectrum))[_QUADRANT].ravel()) / _RING_SIZES / 2)[_RINGS]
    possible = (_RINGS * size > _FEWEST_MODULES * _SAMPLE_PX) & (_RINGS < _SAMPLE_PX / _LEAST_PITCH_PX)
    # The strongest such peak is the grid itself; the others are its harmonics.
    peaks = both_ways * (possible & (both_ways > _LEAST_PROMINENCE * usual))
    if not peaks.any():
        return None
    down, across = divmod(int(peaks.argmax()), len(peaks))
    return Grid(_SAMPLE_PX / math.hypot(down, across) * side_px / size, math.atan2(down, across))


def joined(grey: Array) -> Iterator[Array]:
    """Versions of a patch with the grid upright at MODULE_PX, dark on light, the likeliest first."""
    rim_px = len(grey) // 2 - 5 * MODULE_PX
    middle = grey[rim_px:-rim_px, rim_px:-rim_px]
    versions = [grey, cv2.bitwise_not(grey)]
    if np.median(middle) < middle.mean():  # dots cover less than half, so these are light
        versions.reverse()
    for version in versions:
        for growth_px, gap_px in ((3, 3), (2, 3), (4, 1)):
            grown = cv2.erode(version, np.ones((growth_px, growth_px), np.uint8))
            closed = cv2.morphologyEx(grown, cv2.MORPH_OPEN, np.ones((gap_px, gap_px), np.uint8))
            yield cv2.GaussianBlur(closed, (0, 0), MODULE_PX / 6)
