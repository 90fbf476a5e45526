"""Says how many tablets a sheet holds, and whether that is proven."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Pocket, PocketState
from rightpack.imaging import geometry
from rightpack.recognition.blister.edge import examine_edge
from rightpack.recognition.blister.fitting import Fitting, fit_piece
from rightpack.recognition.blister.grid import Grid, grid_of
from rightpack.recognition.blister.marks import Marks, find_marks
from rightpack.recognition.blister.piece import FlatPiece, find_piece, notch_is_bare
from rightpack.recognition.blister.planes import square, wider_than
from rightpack.recognition.blister.sheet import FlatSheet, flat_sheet
from rightpack.recognition.locate.cutouts import Cutout
from rightpack.recognition.reference.face import Face

# How far a whole sheet's sides may be from the reference's, as shares: when it lies flat, and when it is creased.
FLAT_SIDE_SHARE, CREASED_SIDE_SHARE = 0.012, 0.04
SIDE_PX = 1.5  # the outline's own error
# A whole sheet lacks no part of its rectangle that is this wide, and has none beside it, flat or creased.
MISSING_PX, FLAT_JUTTING_PX, CREASED_JUTTING_PX = 9, 3, 9
STAMPED_END_PX = 20  # a lot number may be stamped so near an end, and no pocket lies wholly there
TORN_SHARE = 0.05  # of a pocket, that is dark where it was opened
LEAST_FILLED_SHARE = 0.6  # of a sheet, that its pockets' cells take up


@dataclass(frozen=True, slots=True)
class SheetCount:
    """Its fields mean what those of a `Pack` do."""

    whole: bool = False
    units: int | None = None
    units_seen: int | None = None
    most_units: int | None = None
    pockets: tuple[Pocket, ...] = ()
    stacked: bool = False


def count_sheet(face: Face, picture: Picture, to_picture: Array, outline: Array, cutout: Cutout | None) -> SheetCount:
    """`to_picture` lays the reference photo's print on the sheet's, at any of its repeats.

    `cutout` is the sheet's own edge, if that is known. If not, the edge is looked for at the rough `outline`.
    """
    sheet, listed = flat_sheet(face), face.reference.units_per_pack
    piece = find_piece(sheet, picture, to_picture, outline, cutout)
    if piece is None or (marks := find_marks(sheet, piece)) is None:
        return SheetCount()
    grid = grid_of(face)
    uncut = _is_uncut(sheet, piece, marks.creased)
    edge = examine_edge(sheet, piece, picture, marks.printed | cv2.dilate(marks.dark, square(5)), uncut)
    stacked = marks.crossed or (edge.layered and not (marks.creased or piece.cut_off))
    fitting = (_laid_whole if uncut else fit_piece)(sheet, grid, piece) if grid else None
    marked = marks.broad | (marks.fine & _where_no_stamp_is(sheet, piece, grid, fitting))
    pockets = _pockets(piece, grid, fitting, marked, marks) if grid and fitting else ()
    seen = sum(pocket.state is not PocketState.EMPTY for pocket in pockets)
    sound = face.survey.intact and not (stacked or piece.cut_off or marked.any() or (grid and grid.pockets_shown))
    if uncut:
        is_used = not stacked and seen < len(pockets)  # any other mark may be a band, with more sheets under it
        return SheetCount(
            sound, listed if sound else None, seen or listed, listed if is_used else None, pockets, stacked
        )
    if not (listed and grid and fitting) or (len(fitting.opened) and not edge.clear):  # it may be no cut at all
        return SheetCount(stacked=stacked or _is_a_pile(sheet, piece, marks.creased))
    measured = edge.clear and not (stacked or piece.cut_off)
    proven = sound and measured and grid.sure and fitting.certain and notch_is_bare(piece)
    by_area = math.ceil(listed * cv2.countNonZero(piece.mask) / math.prod(sheet.size_px) / LEAST_FILLED_SHARE)
    room = fitting.most_pockets if grid.sure else min(listed, by_area)
    return SheetCount(False, seen if proven else None, seen or None, room if measured else None, pockets, stacked)


def _is_uncut(sheet: FlatSheet, piece: FlatPiece, creased: bool) -> bool:
    share, jutting_px = (CREASED_SIDE_SHARE, CREASED_JUTTING_PX) if creased else (FLAT_SIDE_SHARE, FLAT_JUTTING_PX)
    size = np.array(sheet.size_px)
    if (np.abs(geometry.sides(piece.corners) - size) > share * size + SIDE_PX).any():
        return False
    rectangle = geometry.filled([piece.corners], piece.mask.shape)
    differences = (rectangle > piece.mask, MISSING_PX), (piece.mask > rectangle, jutting_px)
    return not any(wider_than(part, px).any() for part, px in differences)


def _is_a_pile(sheet: FlatSheet, piece: FlatPiece, creased: bool) -> bool:
    """It is larger than one sheet, and smaller than two that lie side by side."""
    return (1.2 if creased else 1.02) < cv2.countNonZero(piece.mask) / math.prod(sheet.size_px) < 1.5


def _laid_whole(sheet: FlatSheet, grid: Grid, piece: FlatPiece) -> Fitting:
    centres = geometry.project(geometry.onto(piece.corners, *sheet.size_px), grid.centres)
    return Fitting(centres, centres[:0], True, len(centres))


def _where_no_stamp_is(sheet: FlatSheet, piece: FlatPiece, grid: Grid | None, fitting: Fitting | None) -> Array:
    """A mask of the piece without its tab or, where that is not known, without the ends of a whole sheet."""
    if grid and grid.sure and fitting and len(fitting.held):
        reach = 1.5 * np.array([grid.shape.half_width_px, grid.shape.half_height_px])
        low, high = fitting.held.min(axis=0) - reach, fitting.held.max(axis=0) + reach
        return geometry.filled([geometry.rectangle(*(high - low), *low)], piece.mask.shape)
    width, height = sheet.size_px
    ends = (-STAMPED_END_PX, SIDE_PX) if width > height else (SIDE_PX, -STAMPED_END_PX)
    return geometry.filled([geometry.grown(piece.corners, *ends)], piece.mask.shape)


def _pockets(piece: FlatPiece, grid: Grid, fitting: Fitting, marked: Array, marks: Marks) -> tuple[Pocket, ...]:
    def state(box: Array) -> PocketState:
        (left, top), (right, bottom) = np.maximum(box[[0, 2]], 0).astype(int)
        within = np.s_[top : bottom + 1, left : right + 1]
        if not marked[within].any():
            return PocketState.FULL
        return (
            PocketState.EMPTY if marks.dark[within].mean() > TORN_SHARE and not marks.crossed else PocketState.UNCLEAR
        )

    boxes = [(box, state(box)) for box in map(grid.shape.box, fitting.held)]
    boxes += [(box, PocketState.EMPTY) for box in map(grid.shape.box, fitting.opened)]
    return tuple(Pocket(geometry.as_quad(geometry.project(piece.to_picture, box)), each) for box, each in boxes)
