"""Finds the steps at which a sheet's endless print repeats."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.describe.strokes import bend, correlation, moved, strokes

# A step is true if the sheet correlates so well with itself, at once or when bent as crumpled foil needs.
MIN_CORRELATION, NEAR_BEST = 0.5, 0.8
WORTH_BENDING, MOST_BENT = 0.1, 12
# Creases leave less. A step must then stand out from the others that were tried.
MIN_BENT_CORRELATION, ABOVE_CHANCE = 0.3, 2.0
MIN_SHARED_SHARE = 0.1
MIN_STEP_PX = 36  # anything shorter is the knurling, or the next line of a paragraph
MOST_STEPS = 60
ROW_PX = 21


def repeat_steps(view: Picture, outline: Array) -> Array:
    """N x 2 moves, in pixels of the view, that bring the print onto itself. The first is no move at all."""
    small = cv2.pyrDown(view)
    on_sheet = geometry.filled([geometry.grown(outline / 2, -5, -5)], small.shape)
    plane = strokes(cv2.GaussianBlur(small, (0, 0), 0.8), floor=8)
    # Any two paragraphs agree in their rows and stripes. Only their glyphs tell a repeat.
    for along_row in ((ROW_PX, 1), (1, ROW_PX)):
        plane = plane - cv2.blur(plane, along_row)
    plane = plane * on_sheet
    fit, shared = _autocorrelation(plane)
    ys, xs = np.indices(shared.shape) - np.array(shared.shape)[:, None, None] // 2
    peaks = (shared > MIN_SHARED_SHARE * shared.max()) & (2 * np.hypot(xs, ys) > MIN_STEP_PX) & (fit > WORTH_BENDING)
    peaks &= (fit >= cv2.dilate(fit, np.ones((15, 15), np.uint8))) & ((ys > 0) | ((ys == 0) & (xs > 0)))
    order = np.argsort(-fit[peaks], kind="stable")[:MOST_STEPS]
    steps, fits = np.column_stack([xs[peaks], ys[peaks]])[order], fit[peaks][order]
    least = MIN_CORRELATION
    if fits.max(initial=0) < MIN_CORRELATION / NEAR_BEST:
        steps = steps[:MOST_BENT]
        fits = np.array([_fit_when_bent(plane, on_sheet, step) for step in steps])
        chance = np.median(fits) if len(fits) else 0
        least = np.clip(ABOVE_CHANCE * chance, MIN_BENT_CORRELATION, MIN_CORRELATION)
        # Bending brings a near miss onto the same repeat.
        near = 2 * np.abs(steps[:, None] - steps).max(axis=2, initial=0) < MIN_STEP_PX
        fits *= ~(near & (fits > fits[:, None])).any(axis=1)
    is_best = fits > max(least, NEAR_BEST * fits.max(initial=0))
    steps = 2 * steps[is_best | _are_fractions(steps, fits > MIN_CORRELATION, steps[is_best])]
    steps = np.vstack([(0, 0), steps, -steps])
    return np.asarray(steps[np.argsort(np.hypot(*steps.T), kind="stable")], np.float32)


def _autocorrelation(plane: Array) -> tuple[Array, Array]:
    """For every shift of a plane over itself, the correlation and the shared area. The middle is for a shift of 0.

    The plane is 0 outside its sheet.
    """
    padding = [(0, cv2.getOptimalDFTSize(2 * side) - side) for side in plane.shape]
    parts = plane, plane * plane, (plane != 0).astype(np.float32)
    levels, energy, area = (cv2.dft(np.pad(each, padding)) for each in parts)

    def summed(ours: Array, theirs: Array) -> Array:
        product = cv2.mulSpectrums(ours, theirs, 0, conjB=True)
        return np.fft.fftshift(cv2.idft(product, flags=cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT))

    energies = np.maximum(summed(energy, area), 1) * np.maximum(summed(area, energy), 1)
    return summed(levels, levels) / np.sqrt(energies), summed(area, area)


def _are_fractions(steps: Array, fitting: Array, best: Array) -> Array:
    """Which are multiples of a fitting step that goes evenly into one of the best.

    Print that is out of step with the pockets fits best only where the pockets happen to agree too.
    """
    places, wholes = (each @ np.array([1, 1j]) for each in (steps, best))

    def are_multiples(of: complex, these: Array) -> Array:
        times = np.round((these / of).real)
        return np.asarray(np.abs(these - times * of) <= 1 + 0.5 * np.abs(times))

    bases = [each for each in places[fitting] if (are_multiples(each, wholes) & (abs(wholes) > 1.5 * abs(each))).any()]
    return np.asarray(
        fitting & np.any([np.zeros_like(fitting), *(are_multiples(each, places) for each in bases)], axis=0)
    )


def _fit_when_bent(plane: Array, on_sheet: Array, step: Array) -> float:
    other, other_sheet = (
        cv2.warpAffine(each, geometry.shift(*step)[:2], plane.shape[::-1]) for each in (plane, on_sheet)
    )
    shared = on_sheet & other_sheet
    return correlation(plane, moved(other, bend(plane, other, shared, 6, 10)), shared)
