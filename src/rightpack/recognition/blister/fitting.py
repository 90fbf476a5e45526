"""Finds where on its sheet a piece was cut from, and so which pockets it has.

Endless print does not say, but the outline does: cuts run between pockets, and the sheet's own corners are round.
Where rims show, they must agree.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from rightpack.domain.picture import Array
from rightpack.recognition.blister.edge import corners_of
from rightpack.recognition.blister.grid import Grid
from rightpack.recognition.blister.piece import FlatPiece
from rightpack.recognition.blister.planes import square
from rightpack.recognition.blister.rims import STRIDE_PX, Relief, rim_points, ring_sum
from rightpack.recognition.blister.sheet import FlatSheet

SLACK_PX = 4  # by which a piece may seem to jut out of its sheet
# Shares of the rims' plainness on the reference: above the first a pocket speaks for a place, and below it against.
# The piece's pockets must reach the second on average, and each of them the third.
EVEN_SHARE, USUAL_SHARE, FAINTEST_SHARE = 0.4, 0.52, 0.2
# In the same shares: what a corner of the right shape adds to a place's merit, and what an opened pocket takes away.
CORNER_MERIT, CUT_COST = 0.2, 1.0
CLEAR_LEAD = 0.3  # the best place must lead any other that gives another count by so much


@dataclass(frozen=True, slots=True, eq=False)
class Fitting:
    """Centres are N x 2, in the piece's view."""

    held: Array  # of the pockets that lie wholly on the piece
    opened: Array  # of those that a cut runs through
    certain: bool  # no other place on the sheet would give another count
    most_pockets: int


def fit_piece(sheet: FlatSheet, grid: Grid, piece: FlatPiece) -> Fitting | None:
    """None if the piece is larger than the sheet."""
    low, high = piece.contour.min(axis=0), piece.contour.max(axis=0)
    # Where the sheet's own corner may lie in the piece's view.
    xs, ys = (
        np.arange(np.ceil((last - side - SLACK_PX) / STRIDE_PX), (first + SLACK_PX) / STRIDE_PX).astype(int)
        for first, last, side in zip(low, high, sheet.size_px, strict=True)
    )
    if not len(xs) or not len(ys):
        return None

    def at_pockets(plane: Array) -> Array:
        """Pockets x places down x places along."""
        reach = max(sheet.size_px) // STRIDE_PX + SLACK_PX
        padded = cv2.copyMakeBorder(plane, reach, reach, reach, reach, cv2.BORDER_CONSTANT, value=(0,))
        starts = np.round(grid.centres / STRIDE_PX).astype(int) + np.array([xs[0], ys[0]]) + reach
        return np.array([padded[y : y + len(ys), x : x + len(xs)] for x, y in starts])

    on_piece = at_pockets(_share_of_rim_on(sheet, piece, grid))
    held, opened = on_piece > 0.99, (on_piece > 0.01) & (on_piece <= 0.99)
    shown = at_pockets(_rims_on(piece, grid) / grid.plainness) if grid.plainness else np.full(held.shape, EVEN_SHARE)
    wrong_corners = _wrong_corners(sheet, piece, STRIDE_PX * xs, STRIDE_PX * ys)
    counts = held.sum(axis=0)
    merit = ((shown - EVEN_SHARE) * held - CUT_COST * opened).sum(axis=0) - CORNER_MERIT * wrong_corners
    # Of places that are as good, the middle one is nearest to the truth.
    tied = np.argwhere(merit > merit.max() - 1e-6)
    best = tuple(tied[np.abs(tied - np.median(tied, axis=0)).sum(axis=1).argmin()])
    rivals = (merit > merit[best] - CLEAR_LEAD) & (counts != counts[best])
    ours, cut = held[:, *best], opened[:, *best]
    if grid.plainness and ours.any():
        own = shown[:, *best][ours]
        borne_out = own.mean() > USUAL_SHARE and own.min() > FAINTEST_SHARE
    else:
        borne_out = ours.any() and not wrong_corners[best]
    centres = grid.centres + STRIDE_PX * np.array([xs[best[1]], ys[best[0]]])
    certain = bool(borne_out and not cut.any() and not rivals.any())
    most = counts[best] if certain else np.count_nonzero(on_piece > 0.3, axis=0).max()
    return Fitting(centres[ours], centres[cut], certain, int(most))


def _share_of_rim_on(sheet: FlatSheet, piece: FlatPiece, grid: Grid) -> Array:
    """For a pocket centred at each place. One whose centre lies outside the view counts as cut off."""
    # A pocket may come nearer to the sheet's own edge than an outline is exact.
    room = np.minimum(grid.centres, sheet.size_px - grid.centres).min(axis=0) - SLACK_PX - STRIDE_PX
    halves = np.array([grid.shape.half_width_px, grid.shape.half_height_px])
    width, height = np.clip(room, 0.75 * halves, halves).tolist()
    points = rim_points(replace(grid.shape, half_width_px=width, half_height_px=height))[0]
    reach, sealed = int(np.abs(points).max()), cv2.erode(piece.foil, square(3))
    mask = np.pad(sealed[::STRIDE_PX, ::STRIDE_PX].astype(np.float32), reach)
    return ring_sum([mask] * len(points), points)[reach:-reach, reach:-reach] / len(points)


def _rims_on(piece: FlatPiece, grid: Grid) -> Array:
    return cv2.dilate(Relief(piece.view, piece.mask).rims(grid.shape), square(3))


def _wrong_corners(sheet: FlatSheet, piece: FlatPiece, xs: Array, ys: Array) -> Array:
    """For each place: the piece's corners that are round and no corner of the sheet, or sharp and one of them."""
    wrong = np.zeros((len(ys), len(xs)), int)
    (width, height), near_px = sheet.size_px, 2.5 * SLACK_PX
    for (x, y), is_round in corners_of(piece) if sheet.has_round_corners else ():
        at_end, at_side = (
            np.minimum(abs(at), abs(at - side)) < near_px for at, side in ((x - xs, width), (y - ys, height))
        )
        wrong += np.outer(at_side, at_end) != is_round
    return wrong
