"""Which blob of this frame continues which track."""

from collections.abc import Sequence

import numpy as np

from rightpack.camera.blobs import Blob
from rightpack.camera.track import Track
from rightpack.domain.picture import Array

_LINK_SHARE = 0.25  # of the smaller of the two
_MOST_STEPS = 4.3  # three frames in a row may be lost
_LEAP_SHARE = 0.4  # of the view: the most that a pack may move between two frames


def link(tracks: Sequence[Track], blobs: Sequence[Blob], time_s: float, belt_step: Array) -> Array:
    """Shared pixels, tracks x blobs; 0 where the two are unrelated. Things that meet or part have several links."""
    links = np.zeros((len(tracks), len(blobs)), int)
    if not blobs:
        return links
    areas = np.array([blob.area for blob in blobs])
    for row, track in enumerate(tracks):
        best_fit = 0.0
        for shift, likelihood in _moves(track, blobs, time_s, belt_step):
            shared = np.array([track.blob.overlap(blob, shift) for blob in blobs])
            shared[shared < _LINK_SHARE * np.minimum(areas, track.blob.area)] = 0
            fit = likelihood * (shared.sum() / max(track.blob.area, areas[shared > 0].sum())) ** 2
            if fit > best_fit:
                links[row], best_fit = shared, fit
    for row, track in enumerate(tracks):
        if not links[row].any() and not track.riding:
            _link_leap(track, blobs, links, row)
    return links


def _moves(track: Track, blobs: Sequence[Blob], time_s: float, belt_step: Array) -> list[tuple[Array, float]]:
    """The steps that the track may have made, each with a weight.

    Frames arrive in bursts and some are lost, so neither clock nor count is enough.
    """
    stay = np.zeros(2)
    step = track.step if track.moving else belt_step
    height, width = track.blob.mask.shape
    x, y = track.blob.centre + step
    if (track.riding or track.carried) and not (0 <= x < width and 0 <= y < height):
        # On its way out. Unless the belt has halted, what is in its place now is the next pack.
        return [(stay if any(track.blob.coincides(blob) for blob in blobs) else step, 1.0)]
    if not track.moving:
        return [(stay, 1.0), (belt_step, 0.9)]
    by_clock = step * (time_s - track.seen_s) / max(track.step_s, 1e-3)
    moves = [(step, 1.0), (by_clock, 0.95), (stay, 0.9), (belt_step, 0.8)]
    for blob in blobs:
        leap = track.blob.step_to(blob)
        along = float(leap @ step / (step @ step))
        if 0 < along < _MOST_STEPS and np.hypot(*(leap - along * step)) < 0.2 * np.hypot(*leap):
            moves.append((leap, 0.85 - 0.05 * abs(along - 1)))
    return moves


def _link_leap(track: Track, blobs: Sequence[Blob], links: Array, row: int) -> None:
    """Links a new track to the nearest free blob, as a small pack on a fast belt does not overlap itself."""
    if track.answered_by is not None or track.journey.steps > 1:
        return
    leaps = {
        column: float(np.hypot(*(blob.centre - track.blob.centre)))
        for column, blob in enumerate(blobs)
        if not links[:, column].any() and blob.area > 0.7 * track.blob.area
    }
    if leaps and leaps[nearest := min(leaps, key=leaps.__getitem__)] < _LEAP_SHARE * max(track.blob.mask.shape):
        links[row, nearest] = 1
