"""Compares just one small square of the name or numbers, which rules out most of a medicine's other packs."""

import cv2
import numpy as np

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Point
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.networks import CELL_PX, looked_at_closely, quick_differences, screen_logits
from rightpack.recognition.compare.parts import IDENTIFYING, parts_of
from rightpack.recognition.compare.pieces import piece_at
from rightpack.recognition.match.fit import Fit
from rightpack.recognition.settings import CANDIDATES, MARGINS


def glance(fit: Fit, beside: bool) -> float:
    """The margin of the place that fits worst. `beside` takes in the room where a suffix would stand."""
    parts, room = parts_of(fit.face), CANDIDATES.suffix_heights * beside
    telling = parts.vital | parts.of_lines(fit.face.lines(AreaRole.NAME), room, -0.2) if beside else parts.vital
    margin = _margin_at(fit, fit.worst_place(*IDENTIFYING, room=room)[1], telling)
    if beside and margin < MARGINS.unoutvoted and parts.on_foil:  # knurling leads the correlation astray
        return _margin_at(fit, _worst_by_screen(fit, telling & parts.inner), telling)
    return margin


def _margin_at(fit: Fit, place: Point, telling: Array) -> float:
    piece = piece_at(fit.overlay, place, CANDIDATES.glance_px)
    known, seen = piece.overlay.known, piece.overlay.seen
    found = quick_differences(known, seen, piece.cells)
    counted = piece.cells & piece.of_face(telling) & ~found.near_cover
    if MARGINS.consult < found.changed[counted].max(initial=MARGINS.clear) < MARGINS.plain:
        found = looked_at_closely(found, known, seen, counted)
    return float(found.changed[counted].max(initial=MARGINS.clear))


def _worst_by_screen(fit: Fit, within: Array) -> Point:
    overlay = fit.overlay
    on_sheet = within & cells.shrunk(overlay.shared[::2, ::2] > 0, 4)
    x, y = cv2.minMaxLoc(screen_logits(overlay.known, overlay.seen_on_sheet), on_sheet.view(np.uint8))[3]
    return CELL_PX * max(x, 0), CELL_PX * max(y, 0)
