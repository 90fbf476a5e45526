"""Section 2.2: the box's orientation, position and size, from the Hough transform of its contour."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from rightpack.domain.picture import Array, Picture
from rightpack.papers.frame import fit_within, foreground

ANGLES = np.radians(np.arange(0, 180, 0.5))
SEARCH_FRAME = (640, 640)
SMALLEST_SIDE_PX = 8
SPECK_SHARE = 0.02  # of the largest region's area; anything smaller is dirt on the belt
PEAK_SHARE = 0.25  # of its column's highest maximum; a lower one is no side of the box


@dataclass(frozen=True, slots=True)
class Box:
    corners: Array  # 4 x 2, clockwise, beginning with a long side
    long_px: float
    short_px: float


def locate_box(picture: Picture) -> Box | None:
    small, scale = fit_within(picture, SEARCH_FRAME)
    box = box_from_contour(contour_points(foreground(small)))
    if box is None:
        return None
    return Box((box.corners + 0.5) / scale - 0.5, box.long_px / scale, box.short_px / scale)


def contour_points(mask: Array) -> Array:
    """The n x 2 points of all contours but specks, as print in the belt's colour may cut the box into pieces."""
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if not contours:
        return np.empty((0, 2))
    areas = [cv2.contourArea(contour) for contour in contours]
    least = SPECK_SHARE * max(areas)
    return np.concatenate([contour[:, 0] for contour, area in zip(contours, areas, strict=True) if area >= least])


def hough_transform(points: Array) -> tuple[Array, int]:
    """Votes by angle and by distance to the origin, and the index of distance 0. Each point draws a sinusoid."""
    zero = int(np.hypot(*points.T).max()) + 4
    length = 2 * zero + 1
    normals = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]).astype(np.float32)
    cells = (normals @ points.T.astype(np.float32) + (zero + 0.5)).astype(np.int32)
    cells += np.arange(len(ANGLES), dtype=np.int32)[:, None] * length
    votes = np.bincount(cells.ravel(), minlength=len(ANGLES) * length).reshape(-1, length)
    return gaussian_filter1d(votes.astype(np.float32), 0.8, axis=1), zero


def box_from_contour(points: Array) -> Box | None:
    if len(points) < 4 * SMALLEST_SIDE_PX:
        return None
    origin = points.mean(axis=0)
    votes, zero = hough_transform(points - origin)
    column = int(votes.max(axis=1).argmax())
    crosswise = (column + len(ANGLES) // 2) % len(ANGLES)
    long_sides, short_sides = _maxima(votes[column])[:2] - zero, _maxima(votes[crosswise]) - zero
    if len(long_sides) < 2 or len(short_sides) < 2:
        return None
    across, along = (np.array([np.cos(ANGLES[index]), np.sin(ANGLES[index])]) for index in (column, crosswise))
    centre = origin + across * long_sides.mean() + along * (short_sides.min() + short_sides.max()) / 2
    short_px, long_px = float(np.ptp(long_sides)), float(np.ptp(short_sides))
    if short_px > long_px:  # gaps can leave a short side with the most votes
        short_px, long_px, along = long_px, short_px, across
    axes = np.array([along * long_px, np.array([-along[1], along[0]]) * short_px]) / 2
    return Box(centre + np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) @ axes, long_px, short_px)


def _maxima(column: Array) -> Array:
    """The places of the column's peaks, to a fraction of a cell, highest first."""
    least = PEAK_SHARE * column.max()
    peaks = find_peaks(column, height=least, prominence=least / 2, distance=SMALLEST_SIDE_PX)[0]
    peaks = peaks[np.argsort(-column[peaks], kind="stable")]
    before, at, after = column[peaks - 1], column[peaks], column[peaks + 1]
    places: Array = peaks + (after - before) / np.maximum(2 * (2 * at - before - after), 1e-6)
    return places
