"""What a piece's edge shows: whether it is clear all round, and whether another sheet peeps out from under it."""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks
from rightpack.recognition.blister.piece import Piece
from rightpack.recognition.blister.sheet import FlatSheet

SHORTEST_SIDE_PX, CORNER_PX = 30, 9
STRETCH = 14  # crossings of a side, 2 pixels apart, most of which must show a lower sheet
STEP_PX = 0.25
DEPTHS_PX = np.arange(-5, 10, STEP_PX, dtype=np.float32)  # at which the edge is sampled, from the table inwards
CLEAR_LEVELS = 30  # of 255, between foil and table
# A lower sheet shows if a side lacks this much more brightness than the sharpest side: that of so many pixels of foil.
LOWER_SHEET_PX = 0.125
SCORE_PX = 2.0  # a cut side may also lack that of a score of this width
JUTTING_PX = 1.1  # out of a straight side
# A corner is round if the outline, so far to either side of it, makes a blunter angle than this.
CORNER_REACH_PX, ROUND_DEGREES = 10, 117


@dataclass(frozen=True, slots=True)
class Edge:
    clear: bool  # every side stands out from the table, so the outline is the piece's own
    layered: bool


def examine_edge(sheet: FlatSheet, piece: Piece, picture: Picture, printed: Array) -> Edge:
    """It is sampled in the picture itself, since the edges of a stack may be a fraction of a millimetre apart."""
    polygon = cv2.approxPolyDP(piece.contour.astype(np.float32), 2.5, True).reshape(-1, 2)
    if cv2.contourArea(polygon, oriented=True) < 0:
        polygon = polygon[::-1]
    sides = [_across_side(*ends) for ends in zip(polygon, np.roll(polygon, -1, axis=0), strict=True)]
    # A piece is cut along a score, half of which then darkens its edge.
    is_cut = np.ptp(piece.contour, axis=0) < 0.95 * np.array(sheet.size_px)
    leeways = SCORE_PX * is_cut * sheet.score_depths
    clear, dimness = [], []
    for places in (each for each in sides if len(each)):
        colours, table, foil = _sampled(piece, picture, places)
        clear.append(np.abs(foil - table).max() > CLEAR_LEVELS)
        bare = ~cv2.remap(printed, places[:, DEPTHS_PX > -1], None, cv2.INTER_NEAREST).any(axis=1)
        if foil.mean() > table.mean() + 2 * CLEAR_LEVELS and np.count_nonzero(bare) > 7:
            found = _dimness(geometry.grey(colours)[bare].astype(np.float32), float(table.mean()))
            dimness.append((found, leeways[np.abs(places[0, -1] - places[0, 0]).argmax()]))
    sharpest = min((found for found, _ in dimness), default=0)
    layered = any(found - sharpest > LOWER_SHEET_PX + leeway for found, leeway in dimness)
    return Edge(bool(clear) and all(clear), layered)


def juts_out(piece: Piece, picture: Picture) -> bool:
    """Whether a stretch of a flat, uncut sheet's side stands out of line, as where a piece lies under the sheet."""
    for ends in zip(piece.corners, np.roll(piece.corners, -1, axis=0), strict=True):
        if len(places := _across_side(*ends)) < STRETCH:
            continue
        colours, table, foil = _sampled(piece, picture, places)
        if (contrast := np.abs(foil - table).max()) > 2 * CLEAR_LEVELS:
            depths = DEPTHS_PX[(np.abs(colours - table).max(axis=2) > 0.3 * contrast).argmax(axis=1)]
            points = np.column_stack([np.arange(len(depths)), depths]).astype(np.float32)
            along, down, x, y = cv2.fitLine(points, cv2.DIST_L1, 0, 0.01, 0.01).ravel()
            if np.count_nonzero(y + (points[:, 0] - x) * down / along - depths > JUTTING_PX) > 4:
                return True
    return False


def _sampled(piece: Piece, picture: Picture, places: Array) -> tuple[Array, Array, Array]:
    """The colours at those places across a side, and the usual colours of the table and the foil there."""
    in_picture = geometry.project(piece.to_picture, places).reshape(places.shape)
    colours = cv2.remap(picture, in_picture, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return colours, ranks.median_colour(colours[:, 2]), ranks.median_colour(colours[:, -8])


def _across_side(start: Array, end: Array) -> Array:
    """N x depths x 2 places, on lines that cross one side of a clockwise polygon. None for a short side."""
    length = float(np.hypot(*(end - start)))
    along = (end - start) / max(length, 1)
    steps = np.arange(CORNER_PX, length - CORNER_PX, 2) if length > SHORTEST_SIDE_PX else np.zeros(0)
    places = start + steps[:, None, None] * along + DEPTHS_PX[:, None] * (-along[1], along[0])
    return np.asarray(places, np.float32)


def _dimness(levels: Array, table: float) -> float:
    """How much of the foil's brightness is missing just inside a dark table, in pixels, along much of a side."""
    shares = (levels - table) / np.maximum(levels[:, DEPTHS_PX > 4].mean(axis=1, keepdims=True) - table, 1)
    inside = np.maximum.accumulate(shares, axis=1) > 0.45
    near = inside & (np.cumsum(inside, axis=1) < 4 / STEP_PX)
    missing = STEP_PX * np.where(near, np.clip(1 - shares, 0, 0.5), 0).sum(axis=1)
    stretches = np.lib.stride_tricks.sliding_window_view(missing, min(len(missing), STRETCH))
    return float(np.sort(stretches, axis=1)[:, stretches.shape[1] // 4].max())


def corners_of(piece: Piece) -> list[tuple[Array, bool]]:
    """The corners of its bounds that the piece reaches, and for each whether it is rounded. Scissors leave it sharp."""
    contour = piece.contour
    travelled = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(contour, axis=0, append=contour[:1]).T))])
    found = []
    for corner in geometry.bounds_along(contour, 0):
        distances = np.hypot(*(contour - corner).T)
        tip = int(distances.argmin())
        reached = (travelled[tip] + np.array([-CORNER_REACH_PX, CORNER_REACH_PX])) % travelled[-1]
        before, after = contour[np.searchsorted(travelled, reached) % len(contour)] - contour[tip]
        degrees = abs(np.angle(complex(*before) * complex(*after).conjugate(), deg=True))
        if distances[tip] < CORNER_REACH_PX:
            found.append((corner, bool(degrees > ROUND_DEGREES)))
    return found
