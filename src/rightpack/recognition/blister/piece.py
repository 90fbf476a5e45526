"""The sheet or cut piece in a picture, straightened to the scale and direction of its reference."""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks
from rightpack.recognition.blister.planes import square, wider_than
from rightpack.recognition.blister.sheet import FlatSheet
from rightpack.recognition.locate.cutouts import Backdrop, Cutout
from rightpack.recognition.locate.regions import enclosed_regions

MARGIN_PX = 8
COARSE_PX = 4  # how far a contour may be from the edge
LARGEST_PILE = 2.5  # times the sheet's longer side. Anything larger is no edge of this sheet
LEAST_AREA_PX = 400
BORDER_SHARE = 0.005  # of the picture's longer side. A contour that comes nearer to its edge may go on beyond it
# A patch that fills less of its rectangle, and differs from the table by fewer levels of 255, may be incomplete.
FILLED_SHARE, FAINT_LEVELS = 0.99, 60
OWN_SHARE = 0.5  # of a patch, that must lie within the pack's rough outline


@dataclass(frozen=True, slots=True, eq=False)
class FlatPiece:
    view: Picture  # with some of the table around it
    mask: Array  # uint8, 1 on the piece
    foil: Array  # the same, without any table that the coarse contour takes in
    contour: Array  # in the view
    corners: Array  # of the rectangle that its straight sides make, in the view
    to_picture: Array
    print_at: Array  # x and y in the view, at which the reference's print lies on the piece's
    cut_off: bool  # it runs out of the picture


def find_piece(
    sheet: FlatSheet, picture: Picture, photo_to_picture: Array, outline: Array, cutout: Cutout | None
) -> FlatPiece | None:
    """None if no edge is seen around it."""
    cutout = cutout or _patch_at(outline, Backdrop(picture).cutouts)
    # Where foil is nearly as pale as the table, a patch that was found by its colour lacks the palest parts.
    if cutout is None or (cutout.fill < FILLED_SHARE and _contrast(picture, cutout) < FAINT_LEVELS):
        cutout = _patch_at(outline, enclosed_regions(picture)) or cutout
    if cutout is None:
        return None
    sheet_to_picture = photo_to_picture @ sheet.to_photo
    contour, corners = (geometry.project(np.linalg.inv(sheet_to_picture), e) for e in (cutout.contour, cutout.corners))
    if not (
        np.ptp(contour, axis=0).max() < LARGEST_PILE * max(sheet.size_px) and geometry.area(contour) > LEAST_AREA_PX
    ):
        return None
    origin = np.floor(contour.min(axis=0)) - MARGIN_PX
    width, height = (np.ceil(contour.max(axis=0)) + MARGIN_PX + 1 - origin).astype(int).tolist()
    to_picture, contour = sheet_to_picture @ geometry.shift(*origin), contour - origin
    mask = cv2.fillPoly(np.zeros((height, width), np.uint8), [np.round(contour).astype(np.int32)], (1,))
    view = geometry.softly_cut(picture, to_picture, width, height)
    corners = geometry.facing(corners - origin, 0)
    border_px = BORDER_SHARE * max(picture.shape)
    in_frame = geometry.inside(geometry.grown(geometry.frame_of(picture), -border_px, -border_px), cutout.contour)
    cut_off = cutout.cut_off or not in_frame.all()
    return FlatPiece(view, mask, _without_table(view, mask), contour, corners, to_picture, -origin, cut_off)


def notch_is_bare(piece: FlatPiece) -> bool:
    """Whether only table shows within the piece's bounds. The tablet that was snapped from it may still lie there."""
    bounds = geometry.filled([geometry.bounds_along(piece.contour, 0)], piece.mask.shape)
    notch = bounds > cv2.dilate(piece.mask, square(2 * COARSE_PX + 1))
    return not wider_than(notch & _unlike_table(piece.view, piece.mask), COARSE_PX).any()


def _without_table(view: Picture, mask: Array) -> Array:
    return cv2.bitwise_or(mask * _unlike_table(view, mask), cv2.erode(mask, square(2 * COARSE_PX + 1)))


def _unlike_table(view: Picture, mask: Array) -> Array:
    table = ranks.median_colour(np.concatenate([view[0], view[-1]]))
    unlike = geometry.strongest_channel(cv2.absdiff(view, np.array([*table, 0], np.float64)))
    return np.asarray(unlike > 0.3 * ranks.quantile(unlike[::4, ::4][mask[::4, ::4] > 0], 0.5))


def _contrast(picture: Picture, cutout: Cutout) -> float:
    """Between the colours of the patch and of the table around it."""
    box = geometry.grown(geometry.bounds_along(cutout.contour, 0), 8, 8)
    view, to_picture = geometry.straighten(picture, box, 32 / max(geometry.sides(box)))
    within = geometry.filled([geometry.project(np.linalg.inv(to_picture), cutout.corners)], view.shape) > 0
    within[len(view) // 2, view.shape[1] // 2] = True
    table = ranks.median_colour(np.concatenate([view[0], view[-1], view[:, 0], view[:, -1]]))
    return float(np.abs(ranks.median_colour(view[within]) - table).max())


def _patch_at(outline: Array, patches: list[Cutout]) -> Cutout | None:
    """The patch that fills most of the outline, if it lies mostly within it."""
    hulls = [(cv2.convexHull(each.contour).reshape(-1, 2), each) for each in patches]
    shared = [(geometry.shared_area(hull, outline), geometry.area(hull), each) for hull, each in hulls]
    within, size, cutout = max(shared, key=lambda each: each[0], default=(0.0, 1.0, None))
    return cutout if within > OWN_SHARE * size else None
