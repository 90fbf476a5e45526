"""Finds the exact edges of what lies on a background that is not plain."""

import cv2
import numpy as np

from rightpack.domain.picture import Picture
from rightpack.imaging import geometry
from rightpack.recognition.locate.cutouts import MIN_SHARE_OF_PICTURE, Cutout, cutouts_of

WORKING_SIDE_PX = 400
LEAST_EDGE = 25  # on Canny's scale


def enclosed_regions(picture: Picture) -> list[Cutout]:
    """The parts that are enclosed by edges or dense with them, largest first. Packs are, and so is much else."""
    small, to_picture = geometry.shrink(picture, WORKING_SIDE_PX)
    soft = cv2.GaussianBlur(small, (3, 3), 0.8)
    least_edge, square = max(LEAST_EDGE, 0.85 * _grain(soft)), np.ones((7, 7), np.uint8)
    closed = cv2.morphologyEx(cv2.Canny(soft, least_edge, 2.4 * least_edge), cv2.MORPH_CLOSE, square)
    # Gaps that edges enclose are filled, but for the table itself when its rim runs all round the picture.
    _, gaps, stats, _ = cv2.connectedComponentsWithStats((closed == 0).astype(np.uint8), connectivity=4)
    background = stats[:, cv2.CC_STAT_AREA] > 0.25 * closed.size
    background[np.concatenate([gaps[0], gaps[-1], gaps[:, 0], gaps[:, -1]])] = True
    background[0] = False
    mask = cv2.morphologyEx((~background[gaps]).astype(np.uint8), cv2.MORPH_OPEN, square)
    return cutouts_of(mask, to_picture, MIN_SHARE_OF_PICTURE / 2)


def _grain(picture: Picture) -> float:
    """The edges of wood or cloth, on Canny's scale: those that even the quieter parts of the picture have."""
    slopes = [cv2.convertScaleAbs(cv2.Sobel(picture, cv2.CV_16S, x, 1 - x)) for x in (0, 1)]
    strength = geometry.strongest_channel(cv2.add(slopes[0], slopes[1]))
    strongest_nearby = cv2.dilate(strength, np.ones((5, 5), np.uint8))
    return float(np.quantile(strongest_nearby[::4, ::4], 0.25))
