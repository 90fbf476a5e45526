"""A blister's own outline. Its print is out of register with its edges, so the reference's outline will not do."""

from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.inspecting.align import Placement, place_corners
from rightpack.recognition.inspecting.face import Face
from rightpack.recognition.inspecting.repeats import SheetView
from rightpack.recognition.locating.cutouts import Cutout

CELLS_ALONG = 48
EDGE_WORTH = 2.5


def sheet_outline(placement: Placement, regions: Sequence[Cutout]) -> Array:
    expected = placement.outline
    region = region_at(placement, regions)
    if region is None:
        return expected
    width, height = geometry.sides(expected)
    corners = geometry.facing(region.corners, geometry.heading(expected))
    across = geometry.sides(geometry.bounds_along(region.corners, geometry.heading(expected)))
    if across[0] < 1.25 * width and across[1] < 1.25 * height:
        # A region that misses much of the matched print is only the busiest part of the sheet.
        return corners if geometry.inside(geometry.grown(corners, 4, 4), placement.points).mean() > 0.85 else expected
    return _slide_into(placement, region)


def upright_sheet(face: Face, picture: Picture, corners: Array) -> Array:
    """The corners, half turned if the name reads better so. A sheet's spectrum is the same either way up."""
    name = next((motif.area for motif in face.motifs if AreaRole.NAME in face.roles_at(motif.area)), None)
    if name is None:
        return corners
    pattern = face.pattern(name)
    view = SheetView(pattern, picture, place_corners(face, corners).to_picture @ pattern.to_photo, corners)
    return corners if view.best_likeness() >= view.best_likeness(half_turned=True) else np.roll(corners, 2, axis=0)


def region_at(placement: Placement, regions: Sequence[Cutout]) -> Cutout | None:
    x, y = np.median(placement.points, axis=0).tolist()
    return next((region for region in regions if cv2.pointPolygonTest(region.contour, (x, y), False) >= 0), None)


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
