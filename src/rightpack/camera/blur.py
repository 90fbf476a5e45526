"""How blurred a picture is, whatever it shows."""

import math

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture

MOST_BLUR_PX = 2.5  # beyond it, small print is lost on any rig
_FINE_PX, _COARSE_PX = 1.0, 3.0
_LEAST_SLOPE = 3.0  # grey levels to a pixel, at the coarse scale; a belt's texture has less
_LEAST_EDGE_PIXELS = 40
_PEAK = np.ones((5, 5), np.uint8)
_WIDEST_PX = 20.0


def blur_px(picture: Picture) -> float | None:
    """The sigma of the blur on its strongest edges, across or down, whichever is worse. None if it has no edges.

    Smoothing flattens a sharp edge far more than one that is soft already, and the ratio gives the edge's width.
    """
    grey = picture[..., 1].astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (_FINE_PX, _COARSE_PX))
    widths = [_edge_width_px(_slope(fine, *axis), _slope(coarse, *axis)) for axis in ((1, 0), (0, 1))]
    return max((width for width in widths if width is not None), default=None)


def _slope(grey: Array, across: int, down: int) -> Array:
    return cv2.dilate(np.abs(cv2.Sobel(grey, cv2.CV_32F, across, down, scale=1 / 8)), _PEAK)[::2, ::2]


def _edge_width_px(fine: Array, coarse: Array) -> float | None:
    strong = coarse > max(_LEAST_SLOPE, 0.6 * float(coarse.max()))
    if np.count_nonzero(strong) < _LEAST_EDGE_PIXELS:
        return None
    ratio = float(np.median(fine[strong] / coarse[strong])) ** 2
    variance = (_COARSE_PX**2 - ratio * _FINE_PX**2) / max(ratio - 1, 1e-3)
    return min(_WIDEST_PX, math.sqrt(max(0.0, variance)))
