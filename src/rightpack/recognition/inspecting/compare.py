"""Compares one line of print with its reference, stroke by stroke and with no model.

Any score that is summed over a line misses one changed glyph, so the result is the worst place, after everything that a
camera may do to a whole line (shift, slant, blur, uneven light) has been explained away.
"""

import itertools
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture, Quad
from rightpack.imaging import geometry
from rightpack.recognition.reading.reader import Reading, ink_direction, read_line

HEIGHT = 24
BESIDE = 34  # kept on each side of a line: room for a space and the start of a suffix
NEAR = 13  # the part of that in which a next character would begin
ABOVE = 7
MAX_WIDTH = 900
BENT_DEGREES = -7, -3.5, 0, 3.5, 7
BENT_STRETCHES = 0.88, 0.94, 1, 1.06, 1.13
_BAND = slice(ABOVE + 3, ABOVE + HEIGHT - 3)  # a box's top and bottom hold parts of the neighbouring lines


def line_frame(corners: Quad | Array) -> tuple[Array, int, int]:
    """The matrix from a line's patch to the picture that has the line, and the patch's width and height."""
    width, height = geometry.sides(corners)
    length = int(np.clip(round(width * HEIGHT / max(height, 1)), 8, MAX_WIDTH))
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
        usual = max(_high(strokes), 1.0)
        peaks = strokes.max(axis=0)
        # For each column: a pale "2.5 mg" after a black name must be held to its own contrast.
        self.contrast = np.clip(0.8 * cv2.dilate(peaks[None], np.ones((1, 15), np.uint8))[0], 0.45 * usual, usual)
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
        middle = np.column_stack([np.arange(self.width), np.full(self.width, self.height / 2)])
        slack = np.array([5 + 0.015 * max(geometry.sides(self._on_pack)), 0])
        return np.asarray(
            geometry.inside(self._on_pack, middle + slack) & geometry.inside(self._on_pack, middle - slack)
        )


@dataclass(frozen=True, slots=True)
class Comparison:
    patch: Picture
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
    extra = max(0, reach - ABOVE)
    wide = geometry.cut(picture, to_picture @ geometry.shift(0, -extra), pattern.width, pattern.height + 2 * extra)
    side = min(reach + 2, BESIDE)
    window = pattern.ink_of(wide)[3:-3, BESIDE - side : pattern.width - BESIDE + side]
    scores = cv2.matchTemplate(window, pattern.ink[pattern.core], cv2.TM_CCOEFF_NORMED)
    _, likeness, _, (x, y) = cv2.minMaxLoc(scores)
    if likeness > 0.3:
        to_picture = to_picture @ geometry.shift(x - side, y - ABOVE - extra)
    return settle(pattern, picture, to_picture, 4 if likeness > 0.3 else 1)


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
    for _ in range(rounds):
        comparison, correction = _fit(
            pattern, geometry.cut(picture, to_picture, pattern.width, pattern.height), to_picture
        )
        if np.abs(geometry.project(correction, pattern.box()) - pattern.box()).max() < 0.7:
            break
        to_picture = to_picture @ correction
    return comparison


def compare(pattern: Pattern, patch: Picture, to_picture: Array) -> Comparison:
    """Compares a patch that is already aligned."""
    return _fit(pattern, patch, to_picture)[0]


def _fit(pattern: Pattern, patch: Picture, to_picture: Array) -> tuple[Comparison, Array]:
    rows, columns = slice(_BAND.start - 1, _BAND.stop + 1), slice(BESIDE - 1, pattern.width - BESIDE + 1)
    known, seen = pattern.ink[rows, columns], pattern.ink_of(patch)[rows, columns]
    gain, contrast = _gain(known, seen)
    seen = seen / gain
    both = (known + seen) / 2
    middle = both[1:-1, 1:-1]
    dx, dy = (both[1:-1, 2:] - both[1:-1, :-2]) / 2, (both[2:, 1:-1] - both[:-2, 1:-1]) / 2
    dxx, dyy = both[1:-1, 2:] + both[1:-1, :-2] - 2 * middle, both[2:, 1:-1] + both[:-2, 1:-1] - 2 * middle
    dxy = (both[2:, 2:] + both[:-2, :-2] - both[2:, :-2] - both[:-2, 2:]) / 4
    height, width = middle.shape
    x, y = _ramp(width), _ramp(height)[:, None]
    terms = [dx, dx * x, dx * y, dy, dy * x, dy * y, dxx, dyy, dxy, middle]
    if width > 4 * HEIGHT:  # a long line may also bend
        terms += [dx * (x * x - 1 / 3), dy * (x * x - 1 / 3)]
    basis = np.stack(terms).reshape(len(terms), -1)
    difference = (seen - known)[1:-1, 1:-1].ravel()
    normal = basis @ basis.T
    weights = np.linalg.solve(normal + np.diag(1e-3 * normal.diagonal() + 1e-3), basis @ difference)
    left = (difference - weights.astype(np.float32) @ basis).reshape(height, width)
    profile = np.sqrt(np.abs(cv2.blur(left * left, (4, 4)).max(axis=0))) / pattern.contrast
    comparison = Comparison(
        patch,
        to_picture,
        likeness=float((known * seen).sum() / max(np.sqrt((known * known).sum() * (seen * seen).sum()), 1e-6)),
        mismatch=float(profile.max()),
        roughness=float(np.sort(profile)[len(profile) // 2]),
        place=int(profile.argmax()) / width,
        blur_px2=float(2 * max(weights[6:8], key=abs)),
        gain=float(gain.mean()),
        contrast=contrast,
    )
    a, b, c, d, e, f = np.clip(weights[:6], -2, 2)
    move = np.eye(3) - np.array([[2 * b / width, 2 * c / height, a], [2 * e / width, 2 * f / height, d], [0, 0, 0]])
    centre = (pattern.width - 1) / 2, (pattern.height - 1) / 2
    return comparison, geometry.shift(*centre) @ move @ geometry.shift(-centre[0], -centre[1])


@cache
def _ramp(length: int) -> Array:
    return np.linspace(-1, 1, length, dtype=np.float32)


def _gain(known: Array, seen: Array) -> tuple[Array, float]:
    """How strongly each column is lit, and the weakest as a share of the usual."""
    energy = np.stack([(known * known).sum(axis=0), (seen * seen).sum(axis=0)])
    usual = max(float(np.sqrt(energy[1].sum() / max(energy[0].sum(), 1e-6))), 1e-3)
    local = cv2.GaussianBlur(energy, (0, 1), HEIGHT * 0.45)
    # The floor keeps the gain from chasing noise in the gaps between words.
    floor = 0.1 * energy[0].mean() + 1e-6
    gain = np.sqrt((local[1] + floor * usual**2) / (local[0] + floor))
    return np.clip(gain, 0.4 * usual, 2 * usual), float(gain.min() / gain.max())


def _high(values: Array) -> float:
    flat = values.ravel()
    rank = int(0.95 * len(flat))
    return float(np.partition(flat, rank)[rank])


def _marks(patch: Picture, pattern: Pattern) -> Array:
    """Upright strokes of any colour in the line's band, as a share of the line's own."""
    colours = cv2.GaussianBlur(patch, (5, 5), 0.9)[_BAND]
    steps = geometry.strongest_channel(cv2.absdiff(colours[:, 2:], colours[:, :-2]))
    strokes = cv2.blur(cv2.copyMakeBorder(steps, 0, 0, 1, 1, cv2.BORDER_REPLICATE).astype(np.float32), (1, 5))
    return strokes / max(_high(strokes[:, pattern.core[1]]), 4)


@dataclass(frozen=True, slots=True)
class Beside:
    """Ink next to a line that only one of the two pictures has, as a share of the line's contrast."""

    before: float  # added where a leading digit would stand
    after: float  # added where a suffix would begin
    added: float  # anywhere beside it
    beyond: float  # after it, also where the pack is thought to end
    missing: float
    changed: float  # any difference after it; on knurled or patterned ground, added ink does not show as more ink


def compare_beside(pattern: Pattern, patch: Picture) -> Beside:
    known, seen = pattern.marks, _marks(patch, pattern)
    spread = np.ones((5, 7), np.uint8)
    anywhere = (seen - 1.8 * cv2.dilate(known, spread))[2:-2].max(axis=0)
    added = anywhere * pattern.on_pack
    missing = (known - 1.8 * cv2.dilate(seen, spread))[2:-2].max(axis=0) * pattern.on_pack
    start, end = pattern.ink_span
    ours, theirs = pattern.ink[_BAND], pattern.ink_of(patch)[_BAND]
    gain = np.linalg.norm(theirs[:, start:end]) / max(float(np.linalg.norm(ours[:, start:end])), 1e-3)
    change = cv2.blur(np.abs(theirs / max(float(gain), 1e-3) - ours), (4, 4)).max(axis=0) * pattern.on_pack
    return Beside(
        before=float(added[start - NEAR : start - 1].max()),
        after=float(added[end + 2 : end + NEAR + 2].max()),
        added=float(max(added[: start - 1].max(), added[end + 2 :].max())),
        beyond=float(anywhere[end + 2 :].max()),
        changed=float(change[end + 2 : end + NEAR + 8].max() / pattern.contrast.max()),
        missing=float(max(missing[8 : start - 1].max(), missing[end + 2 : -8].max())),
    )


def likeness_beside(pattern: Pattern, patch: Picture) -> tuple[float, float]:
    """How well the print before the line, and after it, correlates with the reference's."""
    (start, end), seen = pattern.ink_span, pattern.ink_of(patch)[_BAND.start - 2 : _BAND.stop + 2]
    before, after = (
        cv2.matchTemplate(seen[:, left - 2 : right + 2], pattern.ink[_BAND, left:right], cv2.TM_CCOEFF_NORMED).max()
        for left, right in ((2, start - 3), (end + 4, pattern.width - 2))
    )
    return float(before), float(after)
