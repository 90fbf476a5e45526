"""The colour of a pack's print as one number. Makers colour-code their strengths, so it says which to try first."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry

HUE_AXES = np.exp(2j * np.pi * np.arange(3) / 3).astype(np.complex64)
"""Red, green and blue times these give a chroma, with the hue as its angle and the saturation as its length."""

LEAST_STEP = 30  # of 255; a smaller one is noise or knurling
RIM_PX = 5
SAME_TINT = 0.04  # two photos of one pack seldom differ by much more


def tint_of(view: Picture, where: Array | None = None) -> complex:
    """The chroma of the steps at a small view's strokes, within a uint8 mask or else clear of its rim.

    Each step is a share of its paler side, so the lamp cancels out.
    """
    if where is None:
        view = view[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX]
    square = np.ones((3, 3), np.uint8)
    steps = cv2.divide(cv2.morphologyEx(view, cv2.MORPH_GRADIENT, square), cv2.dilate(view, square), scale=255)
    at_strokes = (geometry.strongest_channel(steps) > LEAST_STEP).view(np.uint8)
    mix = np.array(cv2.mean(steps, at_strokes if where is None else at_strokes & where)[:3])
    return complex(mix @ HUE_AXES / max(mix.max(), 1))


def tints_apart(first: complex, second: complex) -> float:
    """0 for what may be one ink, and about 0.5 for unrelated ones."""
    return max(0.0, abs(first - second) - SAME_TINT)
