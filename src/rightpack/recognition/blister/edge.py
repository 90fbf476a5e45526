"""What a piece's edge shows: whether it is clear all round, and whether another sheet peeps out from under it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks
from rightpack.recognition.blister.piece import FlatPiece
from rightpack.recognition.blister.sheet import FlatSheet

SHORTEST_SIDE_PX = 30
CORNER_PX, ROUND_CORNER_PX = 9, 16  # so much of each end of a side is left out
STRETCH = 14  # crossings of a side, 2 pixels apart, most of which must show a lower sheet
STEP_PX = 0.25
DEPTHS_PX = np.arange(-5, 10, STEP_PX, dtype=np.float32)  # at which the edge is sampled, from the table inwards
CLEAR_LEVELS, CLEAR_SHARE = 30, 0.75  # of 255 between foil and table, along this share of the outline
# A lower sheet shows if a side lacks this much more brightness than the sharpest side: that of so many pixels of foil.
LOWER_SHEET_PX = 0.148
INK_SHARE = 0.62  # of the foil's brightness. A stamp is darker than this, and a sheet's shadow is not
SCORE_PX = 2.0  # a cut side may also lack that of a score of this width
JUTTING_PX = 1.1  # out of a straight side
# A corner is round if the outline, so far to either side of it, makes a blunter angle than this.
CORNER_REACH_PX, ROUND_DEGREES = 10, 117


@dataclass(frozen=True, slots=True)
class Edge:
    clear: bool  # every side stands out from the table, so the outline is the piece's own
    layered: bool


def examine_edge(sheet: FlatSheet, piece: FlatPiece, picture: Picture, printed: Array, uncut: bool) -> Edge:
    """It is sampled in the picture itself, since the edges of a stack may be a fraction of a millimetre apart."""
    # What lies under an uncut sheet must not bend the sides that it is measured against.
    polygon = piece.corners if uncut else cv2.approxPolyDP(piece.contour, 2.5, True).reshape(-1, 2)
    if cv2.contourArea(polygon, oriented=True) < 0:
        polygon = polygon[::-1]
    bounds = np.array([piece.contour.min(axis=0), piece.contour.max(axis=0)])
    is_cut = np.ptp(bounds, axis=0) < 0.95 * np.array(sheet.size_px)
    clear_px, juts_out, dimness = 0.0, False, []
    for start, end in zip(polygon, np.roll(polygon, -1, axis=0), strict=True):
        if not len(places := _across_side(start, end, ROUND_CORNER_PX if uncut else CORNER_PX)):
            continue
        colours, table, foil = _sampled(piece, picture, places)
        contrast, axis = np.abs(foil - table).max(), int(np.abs(end - start).argmin())  # the axis that the side faces
        unlike_table = geometry.strongest_channel(np.abs(colours - table))
        if ranks.quantile(unlike_table[:, DEPTHS_PX > 3].max(axis=1), 0.1) > CLEAR_LEVELS:
            clear_px += math.dist(start, end)
        if contrast < 2 * CLEAR_LEVELS:
            continue
        # Scissors wander, but the sheet's own sides are straight.
        if not is_cut[axis] and np.abs(bounds[:, axis] - start[axis]).min() < CORNER_PX:
            juts_out |= _juts_out(DEPTHS_PX[(unlike_table > 0.3 * contrast).argmax(axis=1)])
        levels = geometry.grey(colours).astype(np.float32)
        inner = levels[:, DEPTHS_PX > 3]
        is_stamped = np.convolve(inner.min(axis=1) < INK_SHARE * inner.max(axis=1), np.ones(5))[2:-2] > 0
        bare = ~(is_stamped | cv2.remap(printed, places[:, DEPTHS_PX > -1], None, cv2.INTER_NEAREST).any(axis=1))
        if foil.mean() > table.mean() + 2 * CLEAR_LEVELS and np.count_nonzero(bare) > STRETCH / 2:
            found = _dimness(levels[bare], float(table.mean()))
            dimness.append((found, SCORE_PX * is_cut[axis] * sheet.score_depths[axis]))
    sharpest = min((found for found, _ in dimness), default=0)
    layered = juts_out or any(found - sharpest > LOWER_SHEET_PX + leeway for found, leeway in dimness)
    return Edge(clear_px > CLEAR_SHARE * cv2.arcLength(polygon, True), layered)


def _juts_out(depths: Array) -> bool:
    """Whether a stretch of a side stands out of line, as where a piece lies under the sheet."""
    if len(depths) < STRETCH:
        return False
    points = np.column_stack([np.arange(len(depths)), depths]).astype(np.float32)
    along, down, x, y = cv2.fitLine(points, cv2.DIST_L1, 0, 0.01, 0.01).ravel()
    return bool(np.count_nonzero(y + (points[:, 0] - x) * down / along - depths > JUTTING_PX) > 4)


def _sampled(piece: FlatPiece, picture: Picture, places: Array) -> tuple[Array, Array, Array]:
    """The colours at those places across a side, and the usual colours of the table and the foil there."""
    in_picture = geometry.project(piece.to_picture, places).reshape(places.shape)
    colours = cv2.remap(picture, in_picture, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return colours, ranks.median_colour(colours[:, 2]), ranks.median_colour(colours[:, -8])


def _across_side(start: Array, end: Array, corner_px: int) -> Array:
    """N x depths x 2 places, on lines that cross one side of a clockwise polygon. None for a short side."""
    length = float(np.hypot(*(end - start)))
    along = (end - start) / max(length, 1)
    steps = np.arange(corner_px, length - corner_px, 2) if length > SHORTEST_SIDE_PX else np.zeros(0)
    places = start + steps[:, None, None] * along + DEPTHS_PX[:, None] * (-along[1], along[0])
    return np.asarray(places, np.float32)


def _dimness(levels: Array, table: float) -> float:
    """How much of the foil's brightness is missing just inside a dark table, in pixels, along much of a side."""
    foil = levels[:, (DEPTHS_PX > 3) & (DEPTHS_PX < 7)].mean(axis=1, keepdims=True)
    shares = (levels - table) / np.maximum(foil - table, 1)
    inside = np.maximum.accumulate(shares, axis=1) > 0.45
    near = inside & (np.cumsum(inside, axis=1) < 4 / STEP_PX)
    missing = STEP_PX * np.where(near, np.clip(1 - shares, -0.1, 0.5), 0).sum(axis=1)  # knurling cancels out
    stretches = np.lib.stride_tricks.sliding_window_view(missing, min(len(missing), STRETCH))
    return float(np.sort(stretches, axis=1)[:, stretches.shape[1] // 4].max())


def corners_of(piece: FlatPiece) -> list[tuple[Array, bool]]:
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
