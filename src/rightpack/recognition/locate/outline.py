"""Grows a pack's outline from its print, where the background is not plain."""

import functools
from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.locate.items import find_items

WORKING_SIDE_PX = 128
WHOLE_SHARE = 0.8  # of an item's outline, which is rough and takes in a carton's sides
EVEN_SHARE = 0.2


def outline_around(picture: Picture, lines: Sequence[Array], radians: float) -> Array:
    """A rectangle that holds the lines and whatever joins them and differs from the picture's border."""
    print_bounds = geometry.bounds_along(np.concatenate(lines), radians)
    frame = geometry.frame_of(picture)
    if geometry.shared_area(print_bounds, frame) > 0.6 * geometry.area(frame):
        return geometry.grown(print_bounds, *(0.03 * side for side in geometry.sides(print_bounds)))
    small, to_picture = geometry.shrink(picture, WORKING_SIDE_PX)
    to_small = np.linalg.inv(to_picture)
    core = geometry.project(to_small, print_bounds)
    reach = max(geometry.sides(core))
    labels = np.where(_unlike_border(small, small), cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    labels[geometry.filled([geometry.grown(core, 0.08 * reach, 0.08 * reach)], small.shape) > 0] = cv2.GC_PR_FGD
    labels[geometry.filled([geometry.grown(core, 1.5 * reach, 1.5 * reach)], small.shape) == 0] = cv2.GC_BGD
    labels[[0, -1]] = labels[:, [0, -1]] = cv2.GC_BGD
    hull = cv2.convexHull(geometry.project(to_small, np.concatenate(lines))).reshape(-1, 2)
    sure = geometry.filled([hull], small.shape) > 0
    labels[sure] = cv2.GC_FGD
    if min(sure.sum(), (labels % 2 == 0).sum()) < 10:
        return print_bounds
    cv2.setRNGSeed(0)
    cv2.grabCut(small, labels, (0, 0, 1, 1), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    # Opening parts the pack from pen strokes and seams of the table that touch it.
    body = cv2.morphologyEx(labels % 2, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    body[sure] = 1
    parts = cv2.connectedComponents(body)[1]
    rows, columns = np.nonzero(parts == np.bincount(parts[sure]).argmax())
    level = geometry.project(geometry.turn(-radians) @ to_picture, np.column_stack([columns, rows]))
    # For a filled rectangle these quantiles, stretched back, give the sides; a spur moves them little.
    low, high = np.quantile(level, [0.03, 0.97], axis=0)
    low, high = low - (high - low) * 0.032, high + (high - low) * 0.032
    body_bounds = geometry.project(geometry.turn(radians), geometry.rectangle(*(high - low), *low))
    return geometry.bounds_along(np.concatenate([body_bounds, print_bounds]), radians)


def ground_colour(picture: Picture, line: Array) -> Array:
    patch = geometry.straighten(picture, line, 8 / geometry.sides(line)[1])[0]
    return np.asarray(np.median(patch.reshape(-1, 3), axis=0))


def stand_on_background(picture: Picture, lines: Sequence[Array]) -> list[bool]:
    """For each line, whether the ground behind it has a colour of the picture's border."""
    grounds = np.array([[ground_colour(picture, line) for line in lines]])
    return [not unlike for unlike in _unlike_border(grounds, geometry.shrink(picture, WORKING_SIDE_PX)[0])[0]]


def whole_item(picture: Picture, outline: Array) -> Array:
    """The outline or, if that is only a part of an item, the item's. Print alone does not show where a pack ends."""
    for item in find_items(picture, tight=True):
        shared = geometry.shared_area(item.corners, outline)
        if shared > 0.9 * geometry.area(outline) and shared < WHOLE_SHARE * geometry.area(item.corners):
            return geometry.facing(item.corners, geometry.heading(outline))
    return outline


def is_flat_artwork(picture: Picture, lines: Sequence[Array], radians: float) -> bool:
    """Artwork is level and fills its file. No light falls on it, so the ground of its print has one colour all over."""
    small, to_picture = geometry.shrink(picture, 400)
    colours = cv2.medianBlur(small, 3) // 4 @ np.array([1 << 12, 1 << 6, 1])
    bounds = geometry.bounds_along(geometry.project(np.linalg.inv(to_picture), np.concatenate(lines)), 0)
    ground = np.bincount(colours[geometry.filled([bounds], small.shape) > 0], minlength=1).argmax()
    span = np.divide(geometry.sides(bounds), geometry.sides_px(small))
    return bool(np.mean(colours == ground) > EVEN_SHARE and abs(np.sin(2 * radians)) < 0.03 and span.max() > 0.5)


def fills_frame(outline: Array, frame: Array) -> bool:
    return geometry.shared_area(outline, frame) > 0.99 * geometry.area(frame)


def _unlike_border(pixels: Picture, small: Picture) -> Array:
    border = np.concatenate([small[0, ::4], small[-1, ::4], small[::4, 0], small[::4, -1]]).astype(np.int16)
    steps = (np.abs(pixels[:, :, None, channel].astype(np.int16) - border[:, channel]) for channel in range(3))
    return np.asarray(functools.reduce(np.maximum, steps).min(axis=2) > 20)
