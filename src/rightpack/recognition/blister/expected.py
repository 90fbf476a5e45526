"""What the reference shows at each place of a piece, and the piece as it would look in the reference's light."""

import cv2
import numpy as np

from rightpack.domain.picture import Array
from rightpack.imaging import geometry, ranks
from rightpack.recognition.blister.piece import FlatPiece
from rightpack.recognition.blister.planes import level_and_tints, square
from rightpack.recognition.blister.sheet import FlatSheet

MOST_REPEATS = 4
FADE_PX, CORNER_PX = 10, 11
LEAST_SHEEN = 0.2  # light may change a level by this much, and on creased foil by more
DEEPER_INK = 1.6  # light may deepen a tint by this factor, or take it away


def reference_on(sheet: FlatSheet, piece: FlatPiece) -> tuple[Array, Array]:
    """The reference's level and tints, pieced together from its repeats, and a mask of where it has any."""
    own, shape = level_and_tints(sheet.view), piece.mask.shape
    # Repeats fade into each other, and leave out the table that shows at the sheet's edge and corners.
    xs, ys = (np.minimum(np.arange(side), np.arange(side)[::-1]).astype(np.float32) for side in sheet.size_px)
    fade = np.clip(np.minimum(np.minimum.outer(ys, xs) - 1, np.add.outer(ys, xs) - CORNER_PX) / FADE_PX, 0, 1)
    total, weight = np.zeros((*shape, 3), np.float32), np.zeros(shape, np.float32)
    for place in _covering_repeats(sheet, piece):
        share = geometry.shifted(fade, place, shape) * (1 - weight)
        total += geometry.shifted(own, place, total.shape) * cv2.merge([share] * 3)
        weight += share
    covered = (weight > 0).astype(np.uint8)
    plain_foil = cv2.merge([(1 - covered) * each for each in ranks.median_colour(own[::8, ::8].reshape(-1, 3))])
    return total / cv2.merge([np.maximum(weight, 1e-6)] * 3) + plain_foil, covered


def _covering_repeats(sheet: FlatSheet, piece: FlatPiece) -> list[Array]:
    """A few places at which to lay the reference, each covering most of what the earlier ones leave."""
    places, halves = piece.print_at + sheet.repeat_steps, np.array(sheet.size_px) / 2
    ys, xs = (4 * each for each in np.nonzero(cv2.erode(piece.mask, square(7))[::4, ::4]))
    middles = places + halves
    covers = (np.abs(xs - middles[:, :1]) < halves[0] - 3) & (np.abs(ys - middles[:, 1:]) < halves[1] - 3)
    chosen: list[Array] = []
    left = np.ones(len(xs), bool)
    while len(chosen) < MOST_REPEATS and (gains := np.count_nonzero(covers & left, axis=1)).max() > 2:
        best = np.lexsort((np.count_nonzero(covers, axis=1), gains))[-1]
        chosen.append(places[best])
        left &= ~covers[best]
    return chosen


def usual(plane: Array, where: Array) -> float:
    """The median where a mask is set."""
    return ranks.quantile(plane[::2, ::2][where[::2, ::2] > 0], 0.5)


def lit_as(seen: Array, known: Array, where: Array, span_px: int) -> Array:
    """The level as it would be in the reference's light, which changes little within the span."""
    gain = seen - known
    overall = usual(gain, where)
    gain -= overall
    # A hole or a band is far outside the spread of the light, so it cannot pass for a shadow.
    spread = max(LEAST_SHEEN, 3 * usual(np.abs(gain), where))
    sums = cv2.merge([np.clip(gain, -spread, spread) * where, where.astype(np.float32)])
    sums = cv2.blur(cv2.blur(sums, (span_px, span_px)), (11, 11))
    return np.asarray(seen - overall - sums[..., 0] / (sums[..., 1] + 1e-3))


def stray_tint(seen: Array, known: Array, where: Array, reach: Array) -> Array:
    """How far a tint is from any that the reference has within reach."""
    seen, known = (each - usual(each, where) for each in (seen, known))
    low, high = np.minimum(cv2.erode(known, reach), 0), np.maximum(cv2.dilate(known, reach), 0)
    return cv2.max(DEEPER_INK * low - seen, seen - DEEPER_INK * high)
