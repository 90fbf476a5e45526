"""Finds the round body of a bottle, vial, ampoule or tube by its silhouette and its shading."""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.locate.cutouts import MIN_SHARE_OF_PICTURE, Backdrop, Cutout, cutouts_of
from rightpack.recognition.locate.items import find_items

GRID_PX = 120  # a silhouette is measured as a square of this side
# Shares of the widest row: the body has at least the first, and a neck or cap at most the second.
FULL_WIDTH, NECK_WIDTH = 0.94, 0.88
MIN_NECK_SHARE, MIN_BODY_SHARE = 0.05, 0.3  # of the length
# The light of a band, as a share of that of the next one toward the middle. A flat face keeps it all.
SHADED_FLANK = 0.965


@dataclass(frozen=True, slots=True, eq=False)
class Body:
    """Corners are clockwise, and start with an end."""

    container: Array  # with its neck and cap
    barrel: Array  # the part that has the full width
    has_neck: bool
    flank_light: float  # the share that is left at each step toward the flanks

    @property
    def is_shaded(self) -> bool:
        return self.flank_light < SHADED_FLANK


def find_body(picture: Picture, point: Array) -> Body | None:
    """Of the item at that point, along the axis that makes it look roundest. None if it has no straight sides."""
    silhouette = _silhouette_at(picture, point)
    if silhouette is None:
        return None
    radians = geometry.heading(silhouette.corners)
    bodies = (_body(picture, silhouette.contour, radians + turn) for turn in (0, np.pi / 2))
    return max(filter(None, bodies), key=lambda each: (each.has_neck, -each.flank_light), default=None)


def looks_round(picture: Picture, corners: Array) -> bool:
    """From the shading within an item's outline, along either side."""
    return min(_flank_light(picture, np.roll(corners, turns, axis=0)) for turns in (0, 1)) < SHADED_FLANK


def _silhouette_at(picture: Picture, point: Array) -> Cutout | None:
    def at_point(cutouts: list[Cutout]) -> Cutout | None:
        return next((each for each in cutouts if cv2.pointPolygonTest(each.contour, point.tolist(), False) > 0), None)

    item = next(
        (each.corners for each in find_items(picture, tight=True) if geometry.inside(each.corners, point[None])[0]),
        None,
    )
    cutout = at_point(Backdrop(picture).cutouts)
    if item is None or (cutout and geometry.area(cutout.contour) > 0.6 * geometry.area(item)):
        return cutout
    margin = 0.25 * min(geometry.sides(item))
    view, to_picture = geometry.straighten(
        picture, geometry.grown(item, margin, margin), min(1, 160 / np.sqrt(geometry.area(item)))
    )
    labels = np.full(view.shape[:2], cv2.GC_BGD, np.uint8)
    for share, label in ((0.7, cv2.GC_PR_BGD), (0, cv2.GC_PR_FGD), (-1, cv2.GC_FGD)):
        ring = geometry.project(np.linalg.inv(to_picture), geometry.grown(item, share * margin, share * margin))
        labels[geometry.filled([ring], view.shape) > 0] = label
    cv2.setRNGSeed(0)
    cv2.grabCut(view, labels, (0, 0, 1, 1), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    mask = cv2.morphologyEx(labels % 2, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    return at_point(cutouts_of(mask, to_picture, MIN_SHARE_OF_PICTURE))


def _body(picture: Picture, contour: Array, radians: float) -> Body | None:
    """`radians` is the direction across the axis."""
    to_picture = geometry.onto(geometry.bounds_along(contour, radians), GRID_PX, GRID_PX)
    on_grid = np.round(geometry.project(np.linalg.inv(to_picture), contour)).astype(np.int32)
    mask = cv2.fillPoly(np.zeros((GRID_PX, GRID_PX), np.uint8), [on_grid], (1,))
    lefts, rights = mask.argmax(axis=1), GRID_PX - mask[:, ::-1].argmax(axis=1)
    widths = mask.sum(axis=1) / max(np.quantile(mask.sum(axis=1), 0.85), 1)
    rows = np.flatnonzero(widths > FULL_WIDTH)
    if len(rows) < MIN_BODY_SHARE * GRID_PX:
        return None
    left, right = np.median(lefts[rows]), np.median(rights[rows])
    shoulders = np.sort([lefts - left, right - rights], axis=0)
    neck = (shoulders[0] > 0.6 * shoulders[1]) & (widths < NECK_WIDTH) & (widths > 0.15)
    container, barrel = (
        geometry.project(to_picture, geometry.rectangle(right - left, last - first, left, first))
        for first, last in ((0, GRID_PX), (rows[0], rows[-1]))
    )
    has_neck = max(neck[: rows[0]].sum(), neck[rows[-1] :].sum()) > MIN_NECK_SHARE * GRID_PX
    return Body(container, barrel, bool(has_neck), _flank_light(picture, barrel))


def _flank_light(picture: Picture, barrel: Array) -> float:
    """Each column counts by its palest part, which is the label's ground. Shading is gradual, and print is not."""
    view = geometry.cut(picture, geometry.onto(barrel, 50, 50), 50, 50)
    light = np.quantile(geometry.strongest_channel(view), 0.85, axis=0, keepdims=True)
    light = cv2.morphologyEx(light + 1, cv2.MORPH_OPEN, np.ones((1, 7), np.uint8))[0]  # without a streak of glare
    bands = np.array([light[[2, 7, 20]], light[[-3, -8, -21]]])
    steps = bands[:, :-1] / bands[:, 1:]
    # Glare may hide a step on one side.
    return float(max(steps.max(axis=1).min(), np.sqrt(steps.prod(axis=1)).max()))
