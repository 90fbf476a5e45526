"""Whether a change can be seen at all. To demand one that cannot would teach the comparator to guess."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from training.comparator.pair import cell_peaks

LEAST_CLARITY = 2.2
_NOISE_LEVELS = 1.5
_TO_BRIGHTNESS_AND_COLOUR = np.array([[0.33, 0.45, 0.22], [0.25, -0.25, 0], [0.12, 0.12, -0.24]], np.float32)


def clarity(other: Picture, unchanged: Picture, changed: Picture) -> Array:
    """For each cell: the change, as a multiple of what else differs there between the two cameras' views.

    `unchanged` and `changed` are one shot, without the change and with it.
    """
    theirs, ours, edited = map(_detail, (other, unchanged, changed))
    gain = _mean(theirs * ours, 25) / (_mean(theirs * theirs, 25) + 1)
    nuisance = _mean((ours - theirs * gain[..., None]) ** 2, 15) + _NOISE_LEVELS**2
    # The other camera must be able to show the change too.
    nuisance += (_NOISE_LEVELS * gain) ** 2
    return cell_peaks(np.sqrt(np.maximum(_mean((edited - ours) ** 2, 3), 0) / nuisance))


def _detail(view: Picture) -> Array:
    planes = cv2.transform(view.astype(np.float32), _TO_BRIGHTNESS_AND_COLOUR)
    return cv2.GaussianBlur(planes, (5, 5), 1) - cv2.blur(planes, (11, 11))


def _mean(planes: Array, side_px: int) -> Array:
    return cv2.blur(cv2.transform(planes, np.ones((1, 3))), (side_px, side_px))
