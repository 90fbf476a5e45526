"""Scale-invariant keypoints with 256-bit descriptors."""

import functools
from dataclasses import dataclass

import cv2
import faiss
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry

BITS = 256


@dataclass(frozen=True, slots=True, eq=False)
class Keypoints:
    points: Array  # N x 2
    sizes: Array  # pixels
    angles: Array  # radians
    codes: Array  # N x 32, uint8

    def __len__(self) -> int:
        return len(self.points)

    def select(self, which: Array | slice) -> "Keypoints":
        return Keypoints(self.points[which], self.sizes[which], self.angles[which], self.codes[which])


def detect(grey: Array, to_picture: Array, limit: int, mask: Array | None = None) -> Keypoints:
    """SIFT on a grey view, given in the pixels of the picture that the view shows."""
    sift = cv2.SIFT.create(limit, 3, 0.025, 10, 1.6, enable_precise_upscale=True)
    found, descriptors = sift.detectAndCompute(grey, mask) if min(grey.shape) >= 16 else ((), None)
    if descriptors is None or not found:
        return Keypoints(np.zeros((0, 2), np.float32), np.zeros(0), np.zeros(0), np.zeros((0, BITS // 8), np.uint8))
    x, y, size, degrees = np.array([(*point.pt, point.size, point.angle) for point in found], np.float32).T
    radians = np.radians(degrees)
    points = geometry.project(to_picture, np.column_stack([x, y]))
    tips = geometry.project(to_picture, np.column_stack([x + size * np.cos(radians), y + size * np.sin(radians)]))
    arms = tips - points
    return Keypoints(points, np.hypot(*arms.T), np.arctan2(arms[:, 1], arms[:, 0]), _binary(descriptors))


def keypoints_in(picture: Picture, region: Array, view_px: float) -> Keypoints:
    """From a view of the region with the area of a square of side `view_px`."""
    margin = 0.02 * max(geometry.sides(region))
    scale = min(1.0, view_px / np.sqrt(max(geometry.area(region), 1)))
    view, to_picture = geometry.straighten(picture, geometry.grown(region, margin, margin), scale)
    return detect(geometry.grey(view), to_picture, round(view_px**2 / 130))


def distances(first: Array, second: Array, count: int) -> tuple[Array, Array]:
    """For each code of the first, the Hamming distances and positions of its nearest in the second."""
    faiss.omp_set_num_threads(1)  # per calling thread; waking a pool costs more than the search
    nearest, positions = faiss.knn_hamming(
        np.ascontiguousarray(first), np.ascontiguousarray(second), min(count, len(second))
    )
    return nearest, positions


def _binary(descriptors: Array) -> Array:
    """Signs of fixed random projections of RootSIFT: a sixteenth of the memory, and no training."""
    root = np.sqrt(descriptors / (descriptors.sum(axis=1, keepdims=True) + 1e-6)).reshape(-1, 16, 8)
    # Taking out what all descriptors share makes each bit as likely to be set as not.
    centred = root - root.mean(axis=(1, 2), keepdims=True) * _typical_shape()
    return np.packbits(centred.reshape(-1, 128) @ _projections() > 0, axis=1)


@functools.cache
def _typical_shape() -> Array:
    """SIFT turns each patch to its main gradient, so that direction and its opposite are stronger."""
    return np.array([1.4, 0.95, 0.85, 0.8, 1.15, 0.85, 0.9, 1.1], np.float32)


@functools.cache
def _projections() -> Array:
    # RandomState's stream is frozen across NumPy releases, so stations that share features agree.
    random = np.random.RandomState(0)
    rotations = [np.linalg.qr(random.normal(size=(128, 128)))[0] for _ in range(BITS // 128)]
    return np.hstack(rotations).astype(np.float32)
