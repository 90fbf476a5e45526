"""Section 2.3.2: principal component analysis of one descriptor within one size cluster."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rightpack.domain.picture import Array

MOST_COMPONENTS = 32


@dataclass(frozen=True, slots=True)
class Eigenspace:
    mean: Array
    axes: Array  # V: the leading eigenvectors, one a row
    indexes: Array  # z of each learned vector
    largest_error: float  # of reconstructing a learned vector

    @classmethod
    def learn(cls, vectors: Array, components: int = MOST_COMPONENTS) -> Self:
        mean = vectors.mean(axis=0)
        centred = vectors - mean
        axes = np.linalg.svd(centred, full_matrices=False)[2][: min(components, len(vectors) - 1)].copy()
        indexes = centred @ axes.T
        return cls(mean, axes, indexes, float(np.linalg.norm(centred - indexes @ axes, axis=1).max()))

    def encode(self, vector: Array) -> Array:
        index: Array = self.axes @ (vector - self.mean)
        return index

    def decode(self, index: Array) -> Array:
        vector: Array = index @ self.axes + self.mean
        return vector

    def squared_distances(self, vector: Array) -> Array:
        """To each learned vector.

        A cluster of one box has no axes, and would match anything of its size. So a vector that lies further from
        the eigenspace than any learned one has the excess added, which leaves the order of neighbours as it is.
        """
        index = self.encode(vector)
        excess = max(0.0, float(np.linalg.norm(vector - self.decode(index))) - self.largest_error)
        distances: Array = np.square(self.indexes - index).sum(axis=1) + excess**2
        return distances
