"""Follows a bent strip outward from the part that a plane fits."""

import cv2
import numpy as np

from rightpack.domain.picture import Array
from rightpack.recognition.describe.strokes import as_grey, correlation, moved

DEGREES = 1, 2, 3, 4, 4  # of the surface in each round: a freer one only once more of the strip is held
MOST_CORNERS, CORNERS_PER_TERM = 260, 6
MOST_ERROR = 24  # of a tracked corner, in grey levels of the strokes
STIFFNESS = 0.02
LEAST_GAIN = 0.08  # of correlation; a strip that lies nearly flat is better left to the flow
SLIP_PX = 1.5
_NODES = 24


def mesh_moves(known: Array, seen: Array, shared: Array) -> Array:
    """Height x width x 2: smooth moves that bring one plane of strokes near the other, however far it has curled."""
    size = np.array(known.shape[::-1], np.float32)
    found = cv2.goodFeaturesToTrack(cv2.GaussianBlur(known, (0, 0), 1), MOST_CORNERS, 0.02, 10, mask=shared)
    corners = np.zeros((0, 2), np.float32) if found is None else found.reshape(-1, 2)
    ours, theirs = (as_grey(cv2.GaussianBlur(each, (0, 0), 0.8)) for each in (known, seen))
    expected, surface = np.zeros_like(corners), None
    for degree in DEGREES if len(corners) else ():
        there, tracked, errors = cv2.calcOpticalFlowPyrLK(
            ours, theirs, corners, corners + expected, winSize=(21, 21), maxLevel=1, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
        )
        good = (tracked.ravel() > 0) & (errors.ravel() < MOST_ERROR)
        terms = _terms(corners / size, degree)
        if np.count_nonzero(good) < CORNERS_PER_TERM * terms.shape[1]:
            break
        surface = degree, _fitted(terms[good], (there - corners)[good], expected[good])
        expected = (terms @ surface[1]).astype(np.float32)
    if surface is None:
        return np.zeros((*known.shape, 2), np.float32)
    nodes = np.dstack(np.meshgrid(*[(np.arange(_NODES) + 0.5) / _NODES] * 2)).reshape(-1, 2)
    moves = (_terms(nodes, surface[0]) @ surface[1]).reshape(_NODES, _NODES, 2).astype(np.float32)
    mesh = cv2.resize(moves, known.shape[::-1], interpolation=cv2.INTER_CUBIC)
    return np.asarray(
        mesh * (correlation(known, moved(seen, mesh), shared) > correlation(known, seen, shared) + LEAST_GAIN)
    )


def _terms(places: Array, degree: int) -> Array:
    """Of places from 0 to 1."""
    xs, ys = (2 * places - 1).T
    powers = np.add.outer(np.arange(degree + 1), np.arange(degree + 1)).ravel()
    return np.asarray(np.polynomial.legendre.legvander2d(xs, ys, [degree, degree])[:, powers <= degree])


def _fitted(terms: Array, moves: Array, expected: Array) -> Array:
    """The weights of the terms. A corner that has slipped to the next line of print counts little."""
    slack_px = 4 * SLIP_PX
    for _ in range(4):
        weights = 1 / (1 + (np.hypot(*(moves - expected).T) / slack_px) ** 2) ** 2
        weighted = terms.T * weights
        surface = np.linalg.solve(weighted @ terms + STIFFNESS * np.eye(terms.shape[1]), weighted @ moves)
        expected, slack_px = terms @ surface, max(SLIP_PX, slack_px / 2)
    return surface
