"""Compares one line of print with its reference, stroke by stroke and with no model.

Any score that is summed over a line misses one changed glyph, so the result is the worst place, after everything that a
camera may do to a whole line (shift, slant, blur, uneven light) has been explained away.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks
from rightpack.recognition.inspecting.pattern import ABOVE, BAND, BESIDE, HEIGHT, Pattern

SETTLED_PX = 0.7
BENT_DEGREES = -7, -3.5, 0, 3.5, 7
BENT_STRETCHES = 0.88, 0.94, 1, 1.06, 1.13


@dataclass(frozen=True, slots=True)
class Comparison:
    patch: Picture
    ink: Array  # the patch's strokes
    to_picture: Array  # from the patch
    likeness: float  # correlation
    mismatch: float
    roughness: float  # the mismatch that half of the line has: noise is everywhere, a changed glyph in one place
    place: float  # of the mismatch, from 0 at the line's start to 1 at its end
    blur_px2: float  # how much more blurred than the reference; negative if sharper
    gain: float  # how strong its strokes are, as a multiple of the reference's
    contrast: float  # of the palest part, as a share of the usual


def find_line(pattern: Pattern, picture: Picture, to_picture: Array, reach: int = ABOVE) -> Comparison:
    """Looks for the line within `reach` patch pixels of where `to_picture` puts it, and compares it."""
    side, (rows, columns) = reach + 2, pattern.core
    to_picture = to_picture @ geometry.shift(-side, -reach)
    wide = geometry.cut(picture, to_picture, pattern.width + 2 * side, pattern.height + 2 * reach)
    ink = pattern.ink_of(wide)
    window = ink[rows.start : rows.stop + 2 * reach, columns.start : columns.stop + 2 * side]
    _, likeness, _, peak = cv2.minMaxLoc(cv2.matchTemplate(window, pattern.ink[pattern.core], cv2.TM_CCOEFF_NORMED))
    x, y = peak if likeness > 0.3 else (side, reach)
    found = slice(y, y + pattern.height), slice(x, x + pattern.width)
    first = _fit(pattern, wide[found], ink[found], to_picture @ geometry.shift(x, y))
    return _settled(pattern, picture, *first, 4 if likeness > 0.3 else 1)


def find_bent_line(pattern: Pattern, picture: Picture, to_picture: Array, reach: int) -> Comparison:
    """As `find_line`, for crumpled foil, on which each line has a slant and a length of its own."""
    rows, columns = pattern.core
    template = cv2.resize(pattern.ink[rows, columns], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    width, height = template.shape[1] + reach, template.shape[0] + reach
    centre = geometry.shift(pattern.width / 2, pattern.height / 2)
    best = -1.0, to_picture
    for degrees, stretch in itertools.product(BENT_DEGREES, BENT_STRETCHES):
        posed = to_picture @ centre @ geometry.turn(np.radians(degrees)) @ geometry.zoom(stretch, 1)
        view = geometry.cut(picture, posed @ geometry.shift(-width, -height) @ geometry.zoom(2), width, height)
        scores = cv2.matchTemplate(pattern.ink_of(view, half_size=True), template, cv2.TM_CCOEFF_NORMED)
        _, likeness, _, (x, y) = cv2.minMaxLoc(scores)
        if likeness > best[0]:
            best = likeness, posed @ geometry.shift(2 * x - width - columns.start, 2 * y - height - rows.start)
    return settle(pattern, picture, best[1], rounds=6)


def settle(pattern: Pattern, picture: Picture, to_picture: Array, rounds: int = 4) -> Comparison:
    """Aligns the line to a fraction of a pixel, and compares it."""
    patch = geometry.cut(picture, to_picture, pattern.width, pattern.height)
    return _settled(pattern, picture, *_fit(pattern, patch, pattern.ink_of(patch), to_picture), rounds)


def _settled(pattern: Pattern, picture: Picture, first: Comparison, moves: Sequence[float], rounds: int) -> Comparison:
    """`moves` are in pixels: along the line at its middle, its end and its foot, and then the same across it."""
    along, stretch, slant, across, tilt, swell = (min(2.0, max(-2.0, each)) for each in moves)
    width, height = pattern.width - 2 * BESIDE, BAND.stop - BAND.start
    worst_px = max(
        abs(along) + abs(stretch) + abs(slant) * HEIGHT / height, abs(across) + abs(tilt) + abs(swell) * HEIGHT / height
    )
    if rounds == 1 or worst_px < SETTLED_PX:
        return first
    move = np.eye(3) - np.array(
        [[2 * stretch / width, 2 * slant / height, along], [2 * tilt / width, 2 * swell / height, across], [0, 0, 0]]
    )
    x, y = (pattern.width - 1) / 2, (pattern.height - 1) / 2
    return settle(pattern, picture, first.to_picture @ geometry.shift(x, y) @ move @ geometry.shift(-x, -y), rounds - 1)


def _fit(pattern: Pattern, patch: Picture, ink: Array, to_picture: Array) -> tuple[Comparison, list[float]]:
    """Also gives the moves that would align the patch better."""
    framed = slice(BAND.start - 1, BAND.stop + 1), slice(BESIDE - 1, pattern.width - BESIDE + 1)
    known, seen = pattern.ink[framed].copy(), ink[framed].copy()
    gain, contrast = _gain(known, seen)
    seen /= gain
    basis = _changes_by_camera((known + seen) * 0.5)
    difference = (seen - known)[1:-1, 1:-1]
    normal = basis @ basis.T
    normal.flat[:: len(basis) + 1] = 1.001 * normal.diagonal() + 1e-3
    weights = np.linalg.solve(normal, basis @ difference.ravel())
    left = difference - (weights @ basis).reshape(difference.shape)
    profile = np.sqrt(np.abs(cv2.blur(left * left, (4, 4)).max(axis=0))) / pattern.contrast
    worst, known, seen = int(profile.argmax()), known.ravel(), seen.ravel()
    comparison = Comparison(
        patch,
        ink,
        to_picture,
        likeness=float(known @ seen) / max(math.sqrt(float(known @ known) * float(seen @ seen)), 1e-6),
        mismatch=float(profile[worst]),
        roughness=ranks.quantile(profile, 0.5),
        place=worst / len(profile),
        blur_px2=float(2 * max(weights[6:8], key=abs)),
        gain=float(gain.sum()) / len(gain),
        contrast=contrast,
    )
    return comparison, weights[:6].tolist()


def _changes_by_camera(ink: Array) -> Array:
    """One row for each way in which a whole line may change: six moves, three blurs, strength, and two bends."""
    middle = ink[1:-1, 1:-1]
    height, width = middle.shape
    x, y = _ramp(width), _ramp(height)[:, None]
    rows = np.empty((12 if width > 4 * HEIGHT else 10, height, width), np.float32)  # only a long line may bend
    steps = (ink[:, 2:] - ink[:, :-2]) * 0.5
    rows[0], rows[3] = steps[1:-1], (ink[2:, 1:-1] - ink[:-2, 1:-1]) * 0.5
    slopes = rows[0:4:3]
    np.multiply(slopes, x, out=rows[1:5:3])
    np.multiply(slopes, y, out=rows[2:6:3])
    np.add(ink[1:-1, 2:], ink[1:-1, :-2], out=rows[6])
    np.add(ink[2:, 1:-1], ink[:-2, 1:-1], out=rows[7])
    rows[6:8] -= 2 * middle
    np.subtract(steps[2:], steps[:-2], out=rows[8])
    rows[9] = middle
    if len(rows) > 10:
        np.multiply(slopes, x * x - 1 / 3, out=rows[10:])
    return rows.reshape(len(rows), -1)


@cache
def _ramp(length: int) -> Array:
    return np.linspace(-1, 1, length, dtype=np.float32)


def _gain(known: Array, seen: Array) -> tuple[Array, float]:
    """How strongly each column is lit, and the weakest as a share of the usual."""
    energy = np.array([np.einsum("ij,ij->j", each, each) for each in (known, seen)])
    ours, theirs = energy.sum(axis=1).tolist()
    usual = max(math.sqrt(theirs / max(ours, 1e-6)), 1e-3)
    local = cv2.GaussianBlur(energy, (0, 1), HEIGHT * 0.45)
    # The floor keeps the gain from chasing noise in the gaps between words.
    floor = 0.1 * ours / known.shape[1] + 1e-6
    gain = np.sqrt((local[1] + floor * usual**2) / (local[0] + floor))
    return np.minimum(np.maximum(gain, 0.4 * usual), 2 * usual), float(gain.min() / gain.max())
