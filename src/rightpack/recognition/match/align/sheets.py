"""Lays a reference on a blister, whose endless print is out of register with its edges."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.describe.strokes import strokes
from rightpack.recognition.locate.cutouts import Cutout
from rightpack.recognition.match.align.placement import Placement, place_corners
from rightpack.recognition.reference.face import Face

CELLS_ALONG = 48
EDGE_WORTH = 2.5
MOST_SHIFT_SHARE = 0.55  # of a side. Endless print has a repeat that is no further off


def sheet_outline(placement: Placement, regions: Sequence[Cutout]) -> Array:
    expected = placement.outline
    region = region_at(placement, regions)
    if region is None:
        return expected
    width, height = geometry.sides(expected)
    corners = geometry.facing(region.corners, geometry.heading(expected))
    # The straight sides of a piece that is shaped like an L make a rectangle of one arm.
    bounds = geometry.bounds_along(region.contour, geometry.heading(expected))
    if not region.is_rectangle and (np.array(geometry.sides(bounds)) < 1.08 * np.array([width, height])).all():
        corners = bounds
    across = geometry.sides(geometry.bounds_along(region.corners, geometry.heading(expected)))
    if across[0] < 1.25 * width and across[1] < 1.25 * height:
        # A region that misses much of the matched print is only the busiest part of the sheet.
        return corners if geometry.inside(geometry.grown(corners, 4, 4), placement.points).mean() > 0.85 else expected
    return _slide_into(placement, region)


def place_sheet(face: Face, picture: Picture, corners: Array) -> Placement:
    """From a cut-out sheet's corners, which give the scale, but neither the print's phase nor which way is up."""
    to_photo, size = face.to_photo @ geometry.zoom(4), (face.size_px[0] // 4, face.size_px[1] // 4)
    on_sheet = geometry.filled(
        [geometry.grown(geometry.project(np.linalg.inv(to_photo), face.outline), -3, -3)], size[::-1]
    )
    known = strokes(cv2.resize(face.half_view, size, interpolation=cv2.INTER_AREA), floor=8) * on_sheet
    to_picture = place_corners(face, corners).to_picture @ to_photo
    seen = strokes(geometry.cut(picture, to_picture, *size), floor=8) * on_sheet
    x, y = (round(MOST_SHIFT_SHARE * side) for side in size)
    padded = cv2.copyMakeBorder(seen, y, y, x, x, cv2.BORDER_CONSTANT)
    # Of the repeats that fit, the nearest leaves least of the sheet to be compared piece by piece.
    shared = np.outer(
        *(1 - np.abs(np.arange(-reach, reach + 1)) / side for reach, side in ((y, size[1]), (x, size[0])))
    )
    options = []
    for print_of, turn in ((known, np.eye(3)), (cv2.flip(known, -1), _half_turn(*size))):
        _, fit, _, place = cv2.minMaxLoc(cv2.matchTemplate(padded, print_of, cv2.TM_CCORR) * shared**-0.75)
        options.append((fit, to_picture @ geometry.shift(place[0] - x, place[1] - y) @ turn))
    return Placement(face, max(options, key=lambda each: each[0])[1] @ np.linalg.inv(to_photo), 0, corners)


def _half_turn(width: int, height: int) -> Array:
    return geometry.shift(width - 1, height - 1) @ geometry.turn(math.pi)


def steps_over(placement: Placement, sheet: Array) -> Array:
    """N x 2: the steps of the reference's print that bring it onto the sheet, those that share most with it first."""
    face = placement.face
    on_view = geometry.project(np.linalg.inv(placement.to_picture @ face.to_photo), sheet)
    outline = geometry.project(face.from_photo, face.outline)
    starts = np.maximum(outline.min(axis=0) + face.far_steps, on_view.min(axis=0))
    ends = np.minimum(outline.max(axis=0) + face.far_steps, on_view.max(axis=0))
    shared = (ends - starts).clip(0).prod(axis=1)
    return np.asarray(face.far_steps[np.argsort(-shared, kind="stable")[: max(1, np.count_nonzero(shared))]])


def stepped(placement: Placement, step_px: Array) -> Placement:
    """The reference at another repeat of its print."""
    face = placement.face
    return replace(
        placement, to_picture=placement.to_picture @ face.to_photo @ geometry.shift(*step_px) @ face.from_photo
    )


def region_at(placement: Placement, regions: Sequence[Cutout]) -> Cutout | None:
    """The first that holds the matched print."""
    points = placement.points
    x, y = (points.mean(axis=0) if len(points) <= 4 else points[_most_central(points)]).tolist()
    return next((region for region in regions if cv2.pointPolygonTest(region.contour, (x, y), False) >= 0), None)


def _most_central(points: Array) -> int:
    """The median itself may lie in the notch of a cut piece."""
    return int(np.hypot(*(points - np.median(points, axis=0)).T).argmin())


def _slide_into(placement: Placement, pile: Cutout) -> Array:
    """Where in a pile a sheet of the reference's size covers the most matched print and the least background."""
    expected = placement.outline
    width, height = geometry.sides(expected)
    columns, rows = CELLS_ALONG, max(4, round(CELLS_ALONG * height / width))
    to_picture = geometry.onto(expected, columns, rows) @ geometry.shift(-columns, -rows)
    to_grid = np.linalg.inv(to_picture)
    worth = np.full((3 * rows, 3 * columns), -3, np.float32)
    cv2.fillPoly(worth, [np.round(geometry.project(to_grid, pile.contour)).astype(np.int32)], (0,))
    # Sheets make up the pile's edge, so one that lay across two others would have less of it.
    in_pile = (worth == 0).astype(np.uint8)
    worth[in_pile > cv2.erode(in_pile, np.ones((5, 5), np.uint8))] = EDGE_WORTH
    xs, ys = (
        np.clip(np.round(geometry.project(to_grid, placement.points)), 0, (3 * columns - 1, 3 * rows - 1)).astype(int).T
    )
    np.add.at(worth, (ys, xs), 0.5 * rows * columns / len(xs))
    totals = cv2.matchTemplate(worth, np.ones((rows, columns), np.float32), cv2.TM_CCORR)
    down, along = np.indices(totals.shape)
    left, top = cv2.minMaxLoc(totals - 0.5 * np.hypot(along - columns, down - rows).astype(np.float32))[3]
    return geometry.project(to_picture, geometry.rectangle(columns, rows, left, top))
