"""Finds marks that run straight across a piece, as a band or the edge of another sheet does."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from rightpack.domain.picture import Array
from rightpack.recognition.blister.planes import square

MARKED_SHARE = 0.7  # of a line, from edge to edge
SHORTEST_SHARE = 0.4  # of the piece's shorter side, and of the line, that must be judged
MOST_TRIED = 30
END_PX = 6


class LongMarks(NamedTuple):
    mask: Array
    edge_to_edge: bool  # a line of stamped print stops short of the edges


def long_marks(marked: Array, on_piece: Array, excused: Array) -> LongMarks:
    """The marks that fill most of a straight line across the piece, wherever it is not excused. Masks are uint8."""
    found = np.zeros_like(marked)
    shortest_px = SHORTEST_SHARE * min(cv2.boundingRect(on_piece)[2:])
    if cv2.countNonZero(marked) < 0.6 * shortest_px:
        return LongMarks(found, False)
    lines = cv2.HoughLines(marked, 1, math.pi / 180, max(12, round(0.6 * shortest_px)))
    if lines is None or not len(lines):
        return LongMarks(found, False)
    # No band is quite straight, so each line is tried with a neighbour on either side.
    distances, turns = np.repeat(lines.reshape(-1, 2)[:MOST_TRIED], 3, axis=0).T[:, :, None]
    distances = distances + np.resize(np.array([-1, 0, 1], np.float32), distances.shape)
    reach_px = math.hypot(*marked.shape)
    along = np.arange(-reach_px, reach_px, dtype=np.float32)
    xs, ys = distances * np.cos(turns) - along * np.sin(turns), distances * np.sin(turns) + along * np.cos(turns)
    sampled: Array = cv2.remap(cv2.merge([marked, on_piece, excused]), xs, ys, cv2.INTER_NEAREST)
    hit, within, unjudged = np.moveaxis(sampled[::3] | sampled[1::3] | sampled[2::3], 2, 0)
    hits, judged = hit.sum(axis=1), (within & (hit | (1 - unjudged))).sum(axis=1)
    long_enough = (hits > shortest_px) & (judged > SHORTEST_SHARE * within.sum(axis=1))
    filled = long_enough & (hits > MARKED_SHARE * judged)
    on_line = filled[:, None] & (sampled[1::3, :, 0] > 0)
    found[np.round(ys[1::3][on_line]).astype(int), np.round(xs[1::3][on_line]).astype(int)] = 1
    ends = (within & (np.cumsum(within[:, ::way], axis=1)[:, ::way] <= END_PX) for way in (1, -1))
    reached = np.all([(end & (hit | unjudged)).sum(axis=1) > END_PX / 3 for end in ends], axis=0)
    return LongMarks(cv2.bitwise_and(cv2.dilate(found, square(3)), marked), bool((filled & reached).any()))
