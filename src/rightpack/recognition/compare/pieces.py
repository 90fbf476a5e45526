"""Lays a reference over all of a pack: over a carton in one piece, over a sheet in as many as its print needs."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.catalogue import Area
from rightpack.domain.picture import Array, Point, Quad
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.networks import BLOCK_PX, CELL_PX, Fold
from rightpack.recognition.compare.parts import FaceParts, parts_of
from rightpack.recognition.compare.windows import windows_around
from rightpack.recognition.match.align.overlay import Overlay
from rightpack.recognition.match.align.sheets import stepped, steps_over
from rightpack.recognition.settings import COMPARATOR, OUTLINE

MOST_PIECES, MOST_FOLDED, MOST_TRIED = 16, 25, 6
LEAST_WINDOW_PX = 48
SLIVER_CELLS = 2, 5
ARM_CONTEXT_CELLS = 4
BENT_CONTEXT_CELLS = 12  # a bent piece is aligned by the print around it


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    overlay: Overlay
    cells: Array  # those of its window that it answers for

    @property
    def parts(self) -> FaceParts:
        return parts_of(self.overlay.face)

    @property
    def fold(self) -> Fold | None:
        """None unless its print repeats."""
        steps = self.overlay.face.features.repeat_steps

        def share_of_repeats(mask: Array) -> Array:
            planes = np.dstack([mask & self.cells, self.cells]).astype(np.uint8)
            held, repeats = cells.summed_over(planes, steps[:MOST_FOLDED]).transpose(2, 0, 1)
            return np.asarray(held / repeats.clip(1))

        return share_of_repeats if self.overlay.face.repeats else None

    def of_face(self, plane: Array) -> Array:
        """The piece's window of a plane over the whole face's cells."""
        return _windowed(self.overlay, plane)

    @property
    def origin_px(self) -> Array:
        """Where its window begins in the reference's view."""
        rows, columns = self.overlay.window
        return np.array((columns.start, rows.start), np.float32)

    def box(self, area: Area) -> Array:
        """A line of the reference, in pixels of the window."""
        return np.asarray(self.parts.boxes[area] - self.origin_px)

    def holds(self, box: Array) -> bool:
        """Whether it answers for both ends of a box in the reference's view."""
        ends = (box[[0, 1]] + box[[3, 2]]) / 2 - self.origin_px
        return all(self.cells[cells.at(each, self.cells.shape)] for each in ends)

    def lines_at(self, where: Array) -> Iterator[Area]:
        """Those whose upright bounds hold any of those cells."""
        for area in self.parts.boxes if where.any() else ():
            left, top, width, height = cv2.boundingRect(self.box(area) / CELL_PX)
            if where[max(0, top) : max(0, top + height), max(0, left) : max(0, left + width)].any():
                yield area

    def in_window(self, corners: Quad) -> Array:
        return geometry.project(self.overlay.from_photo, corners)

    def cells_at(self, other: "Piece", where: Array) -> Array:
        """The cells that show the same part of the picture as those of another piece."""
        between = np.linalg.inv(self.overlay.to_picture @ cells.TO_PX) @ other.overlay.to_picture @ cells.TO_PX
        return cv2.warpPerspective(where.view(np.uint8), between, self.cells.shape[::-1], flags=cv2.INTER_NEAREST) > 0

    def cells_of(self, areas: list[Area], along: float = 0, across: float = 0) -> Array:
        """With a margin that is given in heights of each line."""
        return self.of_face(self.parts.of_lines(areas, along, across))


def pieces_of(overlay: Overlay) -> tuple[list[Piece], float]:
    """The pieces, and the share of a sheet that lies beyond them all."""
    if overlay.sheet is not None:
        return _pieces_of_sheet(overlay, overlay.sheet)
    own, shown = parts_of(overlay.face).own, cells_in_picture(overlay)
    # A letter that the picture's edge cuts through is unseen, though it looks changed.
    cut_off = cells.grown(cells.holding(own & ~shown, *OUTLINE.word_cells), OUTLINE.cut_cells)
    return [Piece(overlay, own & shown & ~cut_off)], 0.0


def cells_in_picture(overlay: Overlay) -> Array:
    frame = geometry.grown(geometry.frame_of(overlay.picture), -1, -1)
    shown = geometry.common([geometry.grown(overlay.placement.outline, 20, 20), frame])
    shape = overlay.size_px[1] // CELL_PX, overlay.size_px[0] // CELL_PX
    return cells.shrunk(cells.within([geometry.project(np.linalg.inv(overlay.to_picture), shown)], shape), 1)


def _pieces_of_sheet(overlay: Overlay, outline: Array) -> tuple[list[Piece], float]:
    parts, to_view = parts_of(overlay.face), np.linalg.inv(overlay.to_picture)
    own, frame = parts.own, geometry.grown(geometry.frame_of(overlay.picture), -1, -1)
    exact = overlay.table is not None  # each piece then sees for itself where the foil ends
    rim_px = CELL_PX if exact else parts.rim_px
    sheet = geometry.grown(geometry.project(to_view, outline), -rim_px, -rim_px)
    origin = np.floor(sheet.min(axis=0) / CELL_PX - 1) * CELL_PX
    shape = tuple(np.minimum(np.ptp(sheet, axis=0)[::-1] // CELL_PX + 4, 4 * max(own.shape)).astype(int).tolist())
    in_picture = geometry.project(to_view, geometry.common([outline, frame]))
    on_sheet = cells.within([sheet - origin], shape)
    on_sheet = (on_sheet if exact else cells.rounded(on_sheet)) & cells.within([in_picture - origin], shape)
    steps = steps_over(overlay.placement, outline)
    left, flat = on_sheet, overlay.placement.flat
    pieces: list[Piece] = []
    while len(pieces) < MOST_PIECES:
        step, new = _reaching_most(own, left, steps, origin)
        # Beside most of a sheet, a sliver at the edge tells nothing. A small piece needs all of its print.
        is_ample = bool(pieces) and np.count_nonzero(pieces[0].cells) > own.size / 2
        if not cells.holding(new, *(OUTLINE.word_cells if is_ample else SLIVER_CELLS)).any():
            break
        if pieces and flat:  # what the first leaves is shaped like an L, whose arms are best compared apart
            new = _largest_arm(new)
        # The first piece is the one that the search has laid on already.
        if not pieces and not step.any() and np.count_nonzero(new) > 0.6 * own.size:
            pieces.append(Piece(overlay, new))
        else:
            part = overlay.part(
                _window(new if flat else cells.grown(new, BENT_CONTEXT_CELLS), overlay.face.size_px),
                stepped(overlay.placement, step),
            )
            part = part.in_register() if flat else part
            pieces.append(Piece(part, _windowed(part, new & ~parts.lanes if pieces else new)))
        left = left & ~cells.shifted(new, step - origin, shape)
    if exact:
        pieces = [Piece(each.overlay, each.cells & cells.wholly_in(each.overlay.shared)) for each in pieces]
    return pieces, float(cells.holding(left, *OUTLINE.word_cells).sum() / (on_sheet.sum() + 1))


def _reaching_most(own: Array, left: Array, steps: Array, origin: Array) -> tuple[Array, Array]:
    """The step at which the face covers most of a sheet's cells that are left, and those cells on the face."""
    sums, places = cv2.integral(left.view(np.uint8)), np.round((steps - origin) / CELL_PX).astype(int)
    x, y, width, height = cv2.boundingRect(own.view(np.uint8))
    (xs, ys), (end_xs, end_ys) = (
        np.clip(places + corner, 0, left.shape[::-1]).T for corner in ((x, y), (x + width, y + height))
    )
    in_bounds = sums[end_ys, end_xs] - sums[ys, end_xs] - sums[end_ys, xs] + sums[ys, xs]
    likely = steps[np.argsort(-in_bounds, kind="stable")[:MOST_TRIED]]
    reached = [(step, own & cells.shifted(left, origin - step, own.shape)) for step in likely]
    return max(reached, key=lambda each: np.count_nonzero(each[1]))


def _largest_arm(wanted: Array) -> Array:
    window = max(windows_around(wanted, ARM_CONTEXT_CELLS), key=lambda each: np.count_nonzero(wanted[each]))
    arm = np.zeros_like(wanted)
    arm[window] = wanted[window]
    return arm


def piece_at(overlay: Overlay, point: Point, reach_px: int) -> Piece:
    """Just a small square of the face, which is quick to compare."""
    own = parts_of(overlay.face).own
    square = geometry.rectangle(2 * reach_px, 2 * reach_px, point[0] - reach_px, point[1] - reach_px)
    wanted = cells.within([square], own.shape)
    part = overlay.part(_window(wanted, overlay.face.size_px, COMPARATOR.close_context_px))
    in_view = cv2.erode(part.shared, np.ones((5, 5), np.uint8))[::2, ::2] > 0
    return Piece(part, _windowed(part, wanted & own) & in_view)


def _window(wanted: Array, size_px: tuple[int, int], context_px: int = COMPARATOR.context_px) -> tuple[slice, slice]:
    (left, top), _, (right, bottom), _ = cells.bounds_px(wanted).astype(int).tolist()

    def span(start: int, stop: int, side_px: int) -> slice:
        start = min(max(0, start - context_px), side_px - LEAST_WINDOW_PX) // BLOCK_PX * BLOCK_PX
        return slice(start, min(side_px, max(start + LEAST_WINDOW_PX, -(-(stop + context_px) // BLOCK_PX) * BLOCK_PX)))

    return span(top, bottom, size_px[1]), span(left, right, size_px[0])


def _windowed(overlay: Overlay, plane: Array) -> Array:
    rows, columns = overlay.window
    return plane[..., rows.start // CELL_PX : rows.stop // CELL_PX, columns.start // CELL_PX : columns.stop // CELL_PX]
