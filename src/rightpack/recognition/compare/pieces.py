"""Compares all of a pack with its reference: a carton in one piece, a sheet in as many as its print's phase needs."""

from dataclasses import dataclass, field
from functools import lru_cache

import cv2
import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Kind
from rightpack.domain.picture import Array, Picture, Point, Quad
from rightpack.imaging import geometry
from rightpack.recognition.align.overlay import Overlay
from rightpack.recognition.align.sheets import repeats_over
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.network import CELL_PX, STRIDE_PX, Differences, differences
from rightpack.recognition.reference.face import Face
from rightpack.recognition.text.reader import Reading
from rightpack.recognition.threads import computed_once

MOST_PIECES = 16
CONTEXT_PX = 16  # around a piece, for the network to judge its rim by
ROUND_CORNER_CELLS = 15


@dataclass(frozen=True, slots=True)
class Tones:
    """In grey levels, for each cell."""

    contrast: Array  # of its strokes
    palest: Array

    @classmethod
    def of(cls, view: Picture) -> "Tones":
        grey = geometry.grey(cv2.resize(view, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)).astype(np.float32)
        contrast = cv2.blur(np.abs(grey - cv2.blur(grey, (5, 5))), (5, 5))
        return cls(contrast[1::2, 1::2], cv2.dilate(grey, np.ones((5, 5), np.uint8))[1::2, 1::2])


@dataclass(frozen=True, eq=False)
class Piece:
    overlay: Overlay
    cells: Array  # those of its window that it answers for
    _boxes: dict[Area, Array] = field(default_factory=dict, repr=False)

    @computed_once
    def differences(self) -> Differences:
        return differences(self.overlay.known, self.overlay.seen)

    @computed_once
    def sharpness(self) -> Array:
        """For each cell, how much of the reference's finest detail the picture keeps, beside its coarser strokes."""
        shares = []
        for view in (self.overlay.known, self.overlay.seen):
            fine, middle, coarse = (
                cv2.GaussianBlur(geometry.grey(view).astype(np.float32), (0, 0), each) for each in (0.9, 1.8, 4)
            )
            detail, strokes = (
                cv2.blur(np.abs(each), (25, 25))[2::CELL_PX, 2::CELL_PX] for each in (fine - middle, middle - coarse)
            )
            shares.append(detail / (strokes + 0.3))
        return np.asarray(shares[1] / (shares[0] + 0.01))

    @computed_once
    def tones(self) -> tuple[Tones, Tones]:
        """The reference's and the picture's. The comparator evens them out."""
        return Tones.of(self.overlay.known), Tones.of(self.overlay.seen)

    def of_face(self, plane: Array) -> Array:
        """The piece's window of a plane over the whole face's cells."""
        rows, columns = self.overlay.window
        return plane[rows.start // CELL_PX : rows.stop // CELL_PX, columns.start // CELL_PX : columns.stop // CELL_PX]

    def box(self, area: Area) -> Array:
        """A line of the reference, in pixels of the window."""
        if area not in self._boxes:
            self._boxes[area] = self.in_window(area.corners)
        return self._boxes[area]

    def in_window(self, corners: Quad) -> Array:
        return geometry.project(self.overlay.from_photo, corners)

    def cells_of(self, areas: list[Area], along: float = 0, across: float = 0) -> Array:
        """With a margin that is given in heights of each line."""
        boxes = [self.box(area) for area in areas]
        heights = [geometry.sides(box)[1] for box in boxes]
        grown = [geometry.grown(box, along * each, across * each) for box, each in zip(boxes, heights, strict=True)]
        return cells.within(grown, self.cells.shape)


@lru_cache(32)
def face_cells(face: Face, rim_px: float) -> Array:
    """The face without its rim, but for lines of print that stand there."""
    shape = face.size_px[1] // CELL_PX, face.size_px[0] // CELL_PX
    edges, photo = (geometry.project(face.from_photo, each) for each in (face.outline, face.features.photo_frame))
    inner = cells.within([geometry.grown(edges, -rim_px, -rim_px)], shape)
    if face.survey.kind is Kind.BLISTER:
        inner = _rounded(inner)
    else:
        inner |= print_cells(face) & cells.within([geometry.grown(edges, -CELL_PX, -CELL_PX)], shape)
    return np.asarray(inner & cells.shrunk(cells.within([photo], shape), 1))


@lru_cache(16)
def sure_cells(face: Face, rim_px: float) -> Array:
    """Those that surely show the face. A sheet that was not outlined on a plain background takes in some table."""
    inner, printed = face_cells(face, rim_px), print_cells(face)
    if face.survey.kind is not Kind.BLISTER or face.survey.frame_px or not printed.any():
        return inner
    hull = cv2.convexHull(cv2.findNonZero(printed.view(np.uint8)))
    return np.asarray(inner & cells.grown(geometry.filled([hull], inner.shape), 2))


@lru_cache(16)
def print_cells(face: Face) -> Array:
    """Where the survey found lines, without the room that their boxes leave around the letters."""
    boxes = [face.in_view(area) for area in face.lines(*AreaRole) if Reading.of(area).weight > 1]
    tight = [geometry.grown(box, *[-0.2 * min(geometry.sides(box))] * 2) for box in boxes]
    return cells.within(tight, (face.size_px[1] // CELL_PX, face.size_px[0] // CELL_PX))


def inked_cells(face: Face) -> Array:
    """Those at a stroke of the reference."""
    return cells.grown(np.abs(face.strokes[::2, ::2]) > 1.2, 1)


@lru_cache(64)
def own_legibility(face: Face) -> Array:
    """For each cell, the logit that the reference itself shows its print too poorly."""
    return differences(face.view, face.view).illegible.copy()


def pieces_of(overlay: Overlay, own: Array, rim_px: float) -> tuple[list[Piece], float]:
    """The pieces, and the share of a sheet that lies beyond them all. `own` are the face's cells."""
    frame = geometry.grown(geometry.frame_of(overlay.picture), -1, -1)
    to_view = np.linalg.inv(overlay.to_picture)
    if overlay.sheet is None:
        in_picture = geometry.common([geometry.grown(overlay.placement.outline, 20, 20), frame])
        return [
            Piece(overlay, own & cells.shrunk(cells.within([geometry.project(to_view, in_picture)], own.shape), 1))
        ], 0.0
    sheet = geometry.grown(geometry.project(to_view, overlay.sheet), -rim_px, -rim_px)
    origin = np.floor(sheet.min(axis=0) / CELL_PX - 1) * CELL_PX
    shape = tuple(np.minimum(np.ptp(sheet, axis=0)[::-1] // CELL_PX + 4, 4 * max(own.shape)).astype(int).tolist())
    in_picture = geometry.project(to_view, geometry.common([overlay.sheet, frame]))
    on_sheet = _rounded(cells.within([sheet - origin], shape)) & cells.within([in_picture - origin], shape)
    placements = repeats_over(overlay.placement, overlay.sheet)
    steps = [
        geometry.project(to_view @ each.to_picture @ overlay.to_photo, [(0, 0)])[0] - origin for each in placements
    ]
    reaches = [cells.shifted(own, step, shape) for step in steps]
    left = on_sheet
    pieces: list[Piece] = []
    while len(pieces) < MOST_PIECES:
        best = int(np.argmax([np.count_nonzero(reach & left) for reach in reaches]))
        new = cells.shifted(reaches[best] & left, -steps[best], own.shape)
        if not cells.holding(new, 2, 5).any():
            break
        window = _window(new, overlay.face.size_px)
        # The first piece is the one that the search has laid on already.
        if not pieces and np.abs(steps[best] + origin).max() < 1 and np.count_nonzero(new) > 0.6 * own.size:
            pieces.append(Piece(overlay, new))
        else:
            part = Overlay(placements[best], overlay.picture, overlay.sheet, window)
            pieces.append(Piece(part, Piece(part, new).of_face(new)))
        left = left & ~reaches[best]
    return pieces, float(cells.holding(left, 3, 6).sum() / (on_sheet.sum() + 1))


def piece_at(overlay: Overlay, own: Array, point: Point, reach_px: int) -> Piece:
    """Just a small square of the face, which is quick to compare."""
    square = geometry.rectangle(2 * reach_px, 2 * reach_px, point[0] - reach_px, point[1] - reach_px)
    wanted = cells.within([square], own.shape)
    part = Overlay(overlay.placement, overlay.picture, overlay.sheet, _window(wanted, overlay.face.size_px))
    in_view = cv2.erode(part.shared, np.ones((5, 5), np.uint8))[::2, ::2] > 0
    return Piece(part, Piece(part, wanted).of_face(wanted & own) & in_view)


def _window(wanted: Array, size_px: tuple[int, int]) -> tuple[slice, slice]:
    (left, top), _, (right, bottom), _ = cells.bounds_px(wanted).astype(int).tolist()

    def span(start: int, stop: int, side_px: int) -> slice:
        start = min(max(0, start - CONTEXT_PX), side_px - 48) // STRIDE_PX * STRIDE_PX
        return slice(start, min(side_px, max(start + 48, -(-(stop + CONTEXT_PX) // STRIDE_PX) * STRIDE_PX)))

    return span(top, bottom, size_px[1]), span(left, right, size_px[0])


def _rounded(sheet: Array) -> Array:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (ROUND_CORNER_CELLS, ROUND_CORNER_CELLS))
    return cv2.morphologyEx(sheet.astype(np.uint8), cv2.MORPH_OPEN, disc, borderValue=(0,)) > 0
