"""Finds where a line has lost or gained a narrow character, such as the point of 2.5 or a stroke of VIII.

In a centred line each half then moves by only a pixel or two, which the comparator forgives and bending undoes. But the
halves move opposite ways.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rightpack.domain.catalogue import Area
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.pieces import Piece
from rightpack.recognition.settings import SPACING
from rightpack.recognition.text.reader import ink_direction

_QUIET_SHARE = 0.03  # of a line's usual contrast, is added to each stretch so that blank ground fits nothing


def slips(piece: Piece, margins: Array) -> Iterator[tuple[Area, Array]]:
    """Each line whose letters do not keep their spacing, with the cells in which they slip."""
    overlay = piece.overlay
    for area in piece.lines_at(piece.cells & (margins > SPACING.measured_from)):
        box = piece.box(area)
        width, height = geometry.sides(box)
        if area in overlay.face.batch_lines or not piece.holds(piece.parts.boxes[area]):
            continue
        reach_px = max(SPACING.least_reach_px, round(SPACING.reach_heights * height))
        strip = geometry.grown(box, 0.1 * height + reach_px, -0.12 * height)
        known, to_window = geometry.straighten(overlay.known, strip)
        # The bend counts only at the ends of a long stretch, so it cannot take up the slip.
        ends = geometry.grown(box, max(0, SPACING.unbent_heights * height - width) / 2, 0)
        unbent = cv2.getPerspectiveTransform(ends, overlay.in_picture(ends).astype(np.float32))
        seen = geometry.cut(overlay.picture, unbent @ to_window, *geometry.sides_px(known))
        is_rough = area in piece.parts.poor_lines or (piece.parts.on_foil and not overlay.placement.flat)
        least = SPACING.rough_side_likeness if is_rough else SPACING.side_likeness
        if (column := _slip_column(known, seen, height, reach_px, least)) is not None:
            around = geometry.rectangle(height, len(known), column - height / 2)
            yield area, piece.cells & cells.within([geometry.project(to_window, around)], piece.cells.shape)


def _slip_column(known: Picture, seen: Picture, height_px: float, reach_px: int, least_likeness: float) -> int | None:
    """Where the print on either side fits well, but only if each side is shifted by itself."""
    direction = ink_direction(known[:, reach_px:-reach_px].astype(np.float32))
    ours, theirs = (_slopes(each, direction, height_px) for each in (known, seen))
    ours = ours[:, reach_px:-reach_px]
    before, after = _fits(ours, theirs, round(SPACING.side_heights * height_px))
    best_before, best_after = before.max(axis=0), after.max(axis=0)
    gain = best_before + best_after - (before + after).max(axis=0)
    gain *= np.minimum(best_before, best_after) > least_likeness
    gain *= np.abs(before.argmax(axis=0) - after.argmax(axis=0)) >= max(2, SPACING.slip_heights * height_px)
    return int(gain.argmax()) + reach_px if gain.max() >= SPACING.gained_likeness else None


def _slopes(line: Picture, direction: Array, height_px: float) -> Array:
    ink = cv2.GaussianBlur(line.astype(np.float32) @ direction, (0, 0), np.hypot(0.8, height_px / 30))
    return cv2.Sobel(ink, -1, 1, 0)


def _fits(ours: Array, theirs: Array, side_px: int) -> tuple[Array, Array]:
    """Shifts x columns: how well the stretch before each column correlates, and the stretch after it."""
    width = ours.shape[1]
    both = np.einsum("yx,ysx->sx", ours, sliding_window_view(theirs, width, axis=1))
    our_power, their_power = ((each * each).sum(axis=0) for each in (ours, theirs))
    powers = [our_power[None], sliding_window_view(their_power, width)]
    both, our_sums, their_sums = (
        cv2.boxFilter(each, -1, (side_px, 1), anchor=(0, 0), normalize=False, borderType=cv2.BORDER_CONSTANT)
        for each in (cv2.copyMakeBorder(each, 0, 0, side_px, 0, cv2.BORDER_CONSTANT) for each in (both, *powers))
    )
    our_quiet, their_quiet = (1 + _QUIET_SHARE * side_px * each.mean() for each in (our_power, their_power))
    fits = both / np.sqrt((our_sums + our_quiet) * (their_sums + their_quiet))
    return fits[:, :width], fits[:, side_px:]
