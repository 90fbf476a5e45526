"""Compares one line of print with its reference, stroke by stroke and with no model.

Any score that is summed over a line misses one changed glyph, so the result is the worst place, after everything that a
camera may do to a whole line (shift, slant, blur, uneven light) has been explained away.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture, Quad
from rightpack.imaging import geometry, ranks
from rightpack.recognition.reading.reader import Reading, ink_direction, read_line

HEIGHT = 24
BESIDE = 34  # kept on each side of a line: room for a space and the start of a suffix
NEAR = 13  # the part of that in which a next character would begin
ABOVE = 7
MAX_WIDTH = 900
SETTLED_PX = 0.7
BENT_DEGREES = -7, -3.5, 0, 3.5, 7
BENT_STRETCHES = 0.88, 0.94, 1, 1.06, 1.13
_BAND = slice(ABOVE + 3, ABOVE + HEIGHT - 3)  # a box's top and bottom hold parts of the neighbouring lines


def line_frame(corners: Quad | Array) -> tuple[Array, int, int]:
    """The matrix from a line's patch to the picture that has the line, and the patch's width and height."""
    width, height = geometry.sides(corners)
    length = min(max(round(width * HEIGHT / max(height, 1)), 8), MAX_WIDTH)
    return (
        geometry.onto(corners, length, HEIGHT) @ geometry.shift(-BESIDE, -ABOVE),
        length + 2 * BESIDE,
        HEIGHT + 2 * ABOVE,
    )


class Pattern:
    """A reference's line with its surroundings."""

    def __init__(self, patch: Picture, to_photo: Array, on_pack: Array | None = None, exact: bool = True) -> None:
        """`on_pack` is the pack's outline in the patch, and `exact` says whether it can be trusted."""
        self.exact = exact
        self.patch = patch
        self.to_photo = to_photo
        self._on_pack = on_pack
        self.height, self.width = patch.shape[:2]
        self.core = _BAND, slice(BESIDE, self.width - BESIDE)
        self._direction = ink_direction(patch[self.core].astype(np.float32))[None]
        self.ink = self.ink_of(patch)
        strokes = np.abs(self.ink[self.core])
        usual = max(ranks.quantile(strokes, 0.95), 1.0)
        peaks = strokes.max(axis=0)
        # For each column: a pale "2.5 mg" after a black name must be held to its own contrast.
        self.contrast = (0.8 * cv2.dilate(peaks[None], np.ones((1, 15), np.uint8))[0]).clip(0.45 * usual, usual)
        inked = np.flatnonzero(peaks > 0.4 * usual)
        self.ink_span = (
            (BESIDE + int(inked[0]), BESIDE + int(inked[-1])) if len(inked) else (BESIDE, self.width - BESIDE)
        )

    def ink_of(self, patch: Picture, half_size: bool = False) -> Array:
        """The strokes of a patch in this line's ink, without the ground that they stand on."""
        plane = cv2.transform(patch.astype(np.float32), self._direction)
        if half_size:
            return plane - cv2.blur(plane, (5, 5))
        return cv2.GaussianBlur(plane, (5, 5), 0.9) - cv2.blur(plane, (11, 11))

    def box(self, beside: float = 0) -> Array:
        return geometry.rectangle(self.width - 2 * (BESIDE - beside), HEIGHT, BESIDE - beside, ABOVE)

    @cached_property
    def wide_reading(self) -> Reading:
        return read_line(self.patch, self.box(BESIDE))

    @cached_property
    def marks(self) -> Array:
        return _marks(self.patch, self)

    @cached_property
    def on_pack(self) -> Array:
        """For each column, whether it is clear of the pack's edge."""
        if self._on_pack is None:
            return np.ones(self.width, bool)
        return self.columns_within(self._on_pack, 5 + 0.015 * max(geometry.sides(self._on_pack)))

    def columns_within(self, outline: Array, slack_px: float) -> Array:
        """For each column, whether its middle lies that far inside an outline that is given in the patch."""
        left, right = geometry.span_at(outline, self.height / 2)
        columns = np.arange(self.width)
        return (columns >= left + slack_px) & (columns <= right - slack_px)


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
    width, height = pattern.width - 2 * BESIDE, _BAND.stop - _BAND.start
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
    framed = slice(_BAND.start - 1, _BAND.stop + 1), slice(BESIDE - 1, pattern.width - BESIDE + 1)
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


def _marks(patch: Picture, pattern: Pattern) -> Array:
    """Upright strokes of any colour in the line's band, as a share of the line's own."""
    colours = cv2.GaussianBlur(patch[_BAND.start - 2 : _BAND.stop + 2], (5, 5), 0.9)[2:-2]
    steps = geometry.strongest_channel(cv2.absdiff(colours[:, 2:], colours[:, :-2]))
    strokes = cv2.blur(cv2.copyMakeBorder(steps, 0, 0, 1, 1, cv2.BORDER_REPLICATE).astype(np.float32), (1, 5))
    return strokes / max(ranks.quantile(strokes[:, pattern.core[1]], 0.95), 4)


@dataclass(frozen=True, slots=True)
class Beside:
    """Ink next to a line that only one of the two pictures has, as a share of the line's contrast."""

    before: float  # added where a leading digit would stand
    after: float  # added where a suffix would begin
    added: float  # anywhere beside it
    ahead: float  # as `before`, also where an outline that cannot be trusted has ended
    beyond: float  # the same, anywhere after it
    missing: float
    changed: float  # any difference after it; on knurled or patterned ground, added ink does not show as more ink
    changed_before: float


def compare_beside(pattern: Pattern, comparison: Comparison) -> Beside:
    known, seen = pattern.marks, _marks(comparison.patch, pattern)
    spread = np.ones((5, 7), np.uint8)
    anywhere = (seen - 1.8 * cv2.dilate(known, spread))[2:-2].max(axis=0)
    added = anywhere * pattern.on_pack
    missing = (known - 1.8 * cv2.dilate(seen, spread))[2:-2].max(axis=0) * pattern.on_pack
    start, end = pattern.ink_span
    ours, theirs = pattern.ink[_BAND], comparison.ink[_BAND]
    gain = cv2.norm(theirs[:, start:end]) / max(cv2.norm(ours[:, start:end]), 1e-3)
    change = cv2.blur(np.abs(theirs / max(gain, 1e-3) - ours), (4, 4)).max(axis=0) * pattern.on_pack
    change /= pattern.contrast.max()
    doubtful = added if pattern.exact else anywhere
    return Beside(
        before=float(added[start - NEAR : start - 1].max()),
        after=float(added[end + 2 : end + NEAR + 2].max()),
        added=float(max(added[: start - 1].max(), added[end + 2 :].max())),
        ahead=float(doubtful[start - NEAR : start - 1].max()),
        beyond=float(doubtful[end + 2 :].max()),
        changed=float(change[end + 2 : end + NEAR + 8].max()),
        changed_before=float(change[start - NEAR : start + 1].max()),
        missing=float(max(missing[8 : start - 1].max(), missing[end + 2 : -8].max())),
    )


def likeness_beside(pattern: Pattern, comparison: Comparison) -> tuple[float, float]:
    """How well the print before the line, and after it, correlates with the reference's."""
    (start, end), seen = pattern.ink_span, comparison.ink[_BAND.start - 2 : _BAND.stop + 2]
    before, after = (
        cv2.matchTemplate(seen[:, left - 2 : right + 2], pattern.ink[_BAND, left:right], cv2.TM_CCOEFF_NORMED).max()
        for left, right in ((2, start - 3), (end + 4, pattern.width - 2))
    )
    return float(before), float(after)
