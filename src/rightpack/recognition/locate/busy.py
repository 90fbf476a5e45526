"""Finds the places that have enough detail to be print, in case the finder has missed a pack there."""

from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry

WORKING_SIDE_PX = 520
CORNER_LEVELS = 20
LEAST_CORNERS = 24  # fewer give too few keypoints to place a reference by
REACH_PX = 12  # corners within twice this of each other belong to one place
MOST_PLACES = 6


def busy_places(picture: Picture, taken: Sequence[Array]) -> list[Array]:
    """Rectangles around groups of corners that lie in none of those outlines; the busiest first."""
    small, to_picture = geometry.shrink(picture, WORKING_SIDE_PX)
    free = 1 - geometry.filled([geometry.project(np.linalg.inv(to_picture), each) for each in taken], small.shape)
    found = cv2.FastFeatureDetector.create(CORNER_LEVELS).detect(geometry.grey(small), free)
    if len(found) < LEAST_CORNERS:
        return []
    xs, ys = np.array([each.pt for each in found], int).T
    marks = np.zeros_like(free)
    marks[ys, xs] = 1
    _, groups, boxes, _ = cv2.connectedComponentsWithStats(
        cv2.dilate(marks, np.ones((2 * REACH_PX + 1,) * 2, np.uint8))
    )
    counts = np.bincount(groups[ys, xs])
    busiest = [group for group in np.argsort(-counts)[:MOST_PLACES] if counts[group] >= LEAST_CORNERS]
    return [geometry.project(to_picture, geometry.rectangle(*boxes[group, [2, 3, 0, 1]])) for group in busiest]
