"""A view's print as one plane with the same contrast under any light, and how two such planes match."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture

SLIP_PX, SHIFT_REACH_PX = 1.5, 6
_MIX = np.array([[0.38, 0.42, 0.2]], np.float32)  # more even than luminance, in which blue on red hardly shows


def strokes(view: Picture, floor: float = 3) -> Array:
    """Float32, about -3 to 3. Where the contrast is below `floor` grey levels, it is not made up."""
    grey = cv2.GaussianBlur(cv2.transform(view.astype(np.float32), _MIX), (3, 3), 0.7)
    detail = grey - cv2.blur(grey, (11, 11))
    return np.asarray(detail / (cv2.blur(np.abs(detail), (17, 17)) + floor))


def as_grey(plane: Array) -> Array:
    """Strokes as uint8, for optical flow."""
    return cv2.add(plane * 45, 128, dtype=cv2.CV_8U)


def correlation(first: Array, second: Array, where: Array) -> float:
    """Of two planes, where a uint8 mask is 1."""
    ours, theirs = (first * where).ravel(), (second * where).ravel()
    return float(ours @ theirs / np.sqrt((ours @ ours) * (theirs @ theirs) + 1))


def best_shift(known: Array, seen: Array) -> Array:
    """The move of a few pixels at most, to a fraction of one, at which `seen` shows what `known` does."""
    fits = cv2.matchTemplate(np.pad(seen, SHIFT_REACH_PX), np.ascontiguousarray(known, np.float32), cv2.TM_CCORR)
    x, y = (each + 1 for each in cv2.minMaxLoc(fits[1:-1, 1:-1])[3])
    peaks = fits[y, x - 1 : x + 2], fits[y - 1 : y + 2, x]
    within = [(after - before) / max(4 * top - 2 * (before + after), 1e-6) for before, top, after in peaks]
    return np.asarray(np.clip(within, -0.5, 0.5) + np.array([x, y]) - SHIFT_REACH_PX)


def local_correlation(first: Array, second: Array, span_px: int) -> Array:
    """Of two planes, around each pixel."""
    both, ours, theirs = (
        cv2.blur(each, (span_px, span_px)) for each in (first * second, first * first, second * second)
    )
    return np.asarray(both / np.sqrt(np.maximum(ours * theirs, 0) + 0.05))


def bend(known: Array, seen: Array, shared: Array, span_px: float, reach_px: float) -> Array:
    """Height x width x 2: the moves that bring `seen` onto `known`, smooth over the span and mostly within the reach.

    It is optical flow, taken from where the print matches and spread over the rest.
    """
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    finder.setFinestScale(0)
    finder.setCoarsestScale(2)
    # Beyond the shared part lie a table or a sheet's edge, which would pull the print near them.
    known, seen = known * shared, seen * shared
    flow = finder.calc(as_grey(known), as_grey(seen), np.zeros((0, 0), np.float32))
    trust = cv2.pow(np.clip(local_correlation(known, moved(seen, flow), 9), 0, 1), 6)
    trust = trust * cv2.erode(shared, np.ones((7, 7), np.uint8))
    # Along a straight edge, flow says nothing; so each direction counts by the slope that the print has that way.
    weights = cv2.merge([trust * cv2.blur(cv2.Sobel(known, -1, x, 1 - x, ksize=1) ** 2, (5, 5)) for x in (1, 0)])
    coarse, votes = (
        np.asarray(cv2.resize(each, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.float32)
        for each in (flow, weights)
    )
    votes = votes / (1 + cv2.pow(coarse / reach_px, 8))
    # Flow that disagrees with all around it has slipped by a stroke.
    votes = votes / (1 + cv2.pow((coarse - _smoothed(coarse, votes, 1.5 * span_px)) / SLIP_PX, 4))
    return cv2.resize(_smoothed(coarse, votes, span_px / 2), known.shape[::-1])


def _smoothed(flow: Array, weights: Array, span_px: float) -> Array:
    near = cv2.GaussianBlur(cv2.merge([flow * weights, weights]), (0, 0), span_px)
    sums = near + 0.03 * cv2.blur(near, (round(10 * span_px) | 1,) * 2)
    return np.asarray(sums[..., :2] / (sums[..., 2:] + 1e-3))


def moved(view: Array, moves: Array, interpolation: int = cv2.INTER_LINEAR) -> Array:
    # WARP_RELATIVE_MAP would do this, but gives NaN for float planes in OpenCV 5.1.
    return cv2.remap(view, places_of(moves), None, interpolation, borderMode=cv2.BORDER_REPLICATE)


def places_of(moves: Array) -> Array:
    """Height x width x 2: where each move leads from its own pixel."""
    height, width = moves.shape[:2]
    steps = np.arange(width, dtype=np.float32) + 1j * np.arange(height, dtype=np.float32)[:, None]
    return cv2.add(moves, steps.view(np.float32).reshape(moves.shape), dtype=cv2.CV_32F)
