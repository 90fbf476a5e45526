"""Compares just one small square of the name or numbers, which rules out most of a medicine's other packs."""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Point
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.networks import (
    CELL_PX,
    Differences,
    looked_at_closely,
    quick_differences,
    screen_logits,
)
from rightpack.recognition.compare.parts import IDENTIFYING, parts_of
from rightpack.recognition.compare.pieces import Piece, piece_at
from rightpack.recognition.match.fit import Fit
from rightpack.recognition.settings import CANDIDATES, COMPARATOR, MARGINS


@dataclass(frozen=True, slots=True, eq=False)
class Glance:
    piece: Piece
    found: Differences
    margin: float  # the highest in the name or numbers, clear of any cover

    @property
    def is_conclusive(self) -> bool:
        """Nothing else on the face could explain the difference, as a band or a crease that runs into it might.

        On a sheet of many repeats, a place is only glanced at if most of them fit badly there.
        """
        parts, overlay = self.piece.parts, self.piece.overlay
        if parts.has_many_repeats:
            return self.margin >= MARGINS.plain
        is_aligned = overlay.placement.flat or not parts.on_foil
        return is_aligned and self.margin >= COMPARATOR.sure_margin and not self.found.near_cover.any()


def glance_at(fit: Fit, place: Point, telling: Array | None = None) -> Glance:
    """`telling` are the cells of the face that count, if they are not just those of the name and numbers."""
    piece = piece_at(fit.overlay, place, CANDIDATES.glance_px)
    known, seen = piece.overlay.known, piece.overlay.seen
    found = quick_differences(known, seen, piece.cells)
    counted = piece.cells & piece.of_face(piece.parts.vital if telling is None else telling) & ~found.near_cover
    if MARGINS.consult < found.changed[counted].max(initial=MARGINS.clear) < MARGINS.plain:
        found = looked_at_closely(found, known, seen, counted)
    return Glance(piece, found, float(found.changed[counted].max(initial=MARGINS.clear)))


def margin_with_suffix(fit: Fit) -> float:
    """Of the place that fits worst, in the name or numbers or in the room where a suffix would stand."""
    parts, room = parts_of(fit.face), CANDIDATES.suffix_heights
    telling = parts.vital | parts.of_lines(fit.face.lines(AreaRole.NAME), room, -0.2)
    margin = glance_at(fit, fit.worst_place(*IDENTIFYING, room=room)[1], telling).margin
    if margin < MARGINS.unoutvoted and parts.on_foil:  # knurling leads the correlation astray
        return glance_at(fit, _worst_by_screen(fit, telling & parts.inner), telling).margin
    return margin


def _worst_by_screen(fit: Fit, within: Array) -> Point:
    overlay = fit.overlay
    on_sheet = within & cells.shrunk(overlay.shared[::2, ::2] > 0, 4)
    x, y = cv2.minMaxLoc(screen_logits(overlay.known, overlay.seen_on_sheet), on_sheet.view(np.uint8))[3]
    return CELL_PX * max(x, 0), CELL_PX * max(y, 0)
