"""Small signatures of a whole straightened pack, for looking it up without keypoints."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.catalogue import Kind
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.describe.tint import tint_of

LAYOUT_SIZE = 2 * 32 * 16
UNIT_LENGTH = 512


@dataclass(frozen=True, slots=True, eq=False)
class Signature:
    cells: Array  # a unit vector of 2 x 16 x 32, as int8
    tint: complex


def layout_of(picture: Picture, corners: Array, kind: Kind) -> Signature:
    """`corners` start with a long side."""
    size_px, describe = ((256, 96), _spectrum) if kind is Kind.BLISTER else ((196, 100), _stroke_map)
    view = geometry.cut(picture, geometry.onto(corners, *size_px), *size_px)
    cells = describe(view)
    cells -= cells.mean()
    length = max(float(np.linalg.norm(cells)), 1e-6)
    return Signature(np.clip(np.round(cells * UNIT_LENGTH / length), -127, 127).astype(np.int8), tint_of(view))


def half_turned(layout: Array, kind: Kind) -> Array:
    return layout if kind is Kind.BLISTER else layout[..., ::-1, ::-1]


def shifted_likeness(layout: Array, others: Array) -> Array:
    """A carton's layout against each other one, allowing for print that is a fraction of a cell out of register."""
    moves = np.array([layout, *np.gradient(layout, axis=(1, 2))], np.float32).reshape(3, -1)
    shared = moves @ others.reshape(-1, LAYOUT_SIZE).T
    explained = shared * np.linalg.solve(moves @ moves.T + np.eye(3), shared)
    return np.asarray(np.sqrt(explained.sum(axis=0)) / UNIT_LENGTH)


def _stroke_map(view: Picture) -> Array:
    """Where a carton has upright strokes, and where level ones."""
    grey = geometry.grey(view)[2:-2, 2:-2].astype(np.float32)
    edges = [cv2.sqrt(np.maximum(np.abs(cv2.Sobel(grey, -1, dx, 1 - dx)) - 12, 0)) for dx in (1, 0)]
    cells = [cv2.resize(each, (32, 16), interpolation=cv2.INTER_AREA) for each in edges]
    return np.stack([each - 0.6 * cv2.blur(each, (7, 3)) for each in cells])


def _spectrum(view: Picture) -> Array:
    """The strength of a sheet's spatial frequencies, which does not depend on the phase of its endless print."""
    darkest = functools.reduce(cv2.min, cv2.split(view))
    ink = cv2.morphologyEx(darkest, cv2.MORPH_BLACKHAT, np.ones((7, 7), np.uint8)).astype(np.float32)
    power = np.abs(np.fft.rfft2((ink - ink.mean()) * _window()))
    low = np.roll(power, 16, axis=0)[:32, :64].astype(np.float32)
    cells = cv2.resize(np.sqrt(low), (32, 32), interpolation=cv2.INTER_AREA)
    return np.asarray(cells - cv2.blur(cells, (7, 7))).reshape(2, 16, 32)


@functools.cache
def _window() -> Array:
    return np.outer(np.hanning(96), np.hanning(256)).astype(np.float32) ** 0.6
