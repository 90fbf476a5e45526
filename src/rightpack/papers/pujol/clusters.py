"""Section 2.3.2: a hard partition of the space of box sizes, by watershed from the maxima of highest dynamics."""

import heapq
from dataclasses import dataclass
from itertools import count, product
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter

from rightpack.domain.picture import Array

MOST_CLUSTERS = 50
GRID_CELLS = 128
SMOOTHING_CELLS = 1.5  # about 1% of the longest box, the error of a measurement


@dataclass(frozen=True, slots=True)
class SizeClusters:
    labels: Array  # the cluster of each cell of long side by short side
    cell_px: float

    @classmethod
    def learn(cls, sizes_px: Array) -> Self:
        """`sizes_px` is n x 2: long side, short side."""
        cell_px = float(sizes_px.max()) / (GRID_CELLS - 1)
        counts = np.zeros((GRID_CELLS, GRID_CELLS))
        np.add.at(counts, _cells(sizes_px, cell_px), 1)
        density = gaussian_filter(counts, SMOOTHING_CELLS, mode="constant")
        contrast = dynamics(density)
        markers = np.zeros(density.shape, np.int32)
        for label, peak in enumerate(sorted(contrast, key=contrast.__getitem__, reverse=True)[:MOST_CLUSTERS], 1):
            markers[peak] = label
        return cls(watershed(density, markers), cell_px)

    def of(self, sizes_px: Array) -> Array:
        return self.labels[_cells(sizes_px, self.cell_px)]


def _cells(sizes_px: Array, cell_px: float) -> tuple[Array, Array]:
    cells = np.minimum(np.rint(sizes_px / cell_px).astype(int), GRID_CELLS - 1)
    return cells[..., 0], cells[..., 1]


def watershed(relief: Array, markers: Array) -> Array:
    """Each marked summit's label spreads downhill to its eight neighbours, highest cell first, until all have one."""
    labels, turn = markers.copy(), count()
    front = [(-relief[row, column], next(turn), row, column) for row, column in np.argwhere(markers).tolist()]
    heapq.heapify(front)
    while front:
        depth, _, row, column = heapq.heappop(front)
        rows, columns = (
            range(max(at - 1, 0), min(at + 2, size)) for at, size in zip((row, column), relief.shape, strict=True)
        )
        for near in product(rows, columns):
            if not labels[near]:
                labels[near] = labels[row, column]
                heapq.heappush(front, (max(depth, -relief[near]), next(turn), *near))
    return labels


def dynamics(relief: Array) -> dict[tuple[int, int], float]:
    """For each maximum of a relief that is nowhere negative, the least descent on a path to a higher one.

    This is Grimaud's measure of contrast. The relief is drained from the top; where two hills meet, the lower
    one's descent is known. A hill that meets no higher one above level 0 has its whole height.
    """
    summit_of: dict[tuple[int, int], tuple[int, int]] = {}
    descent: dict[tuple[int, int], float] = {}

    def summit(cell: tuple[int, int]) -> tuple[int, int]:
        while summit_of[cell] != cell:
            summit_of[cell] = summit_of[summit_of[cell]]
            cell = summit_of[cell]
        return cell

    for index in np.argsort(-relief, axis=None, kind="stable")[: np.count_nonzero(relief)]:
        row, column = cell = divmod(int(index), relief.shape[1])
        around = ((row + down, column + right) for down in (-1, 0, 1) for right in (-1, 0, 1))
        hills = sorted({summit(near) for near in around if near in summit_of}, key=lambda top: -relief[top])
        if not hills:
            descent[cell] = float(relief[cell])
        summit_of[cell] = hills[0] if hills else cell
        for lower in hills[1:]:
            descent[lower] = float(relief[lower] - relief[cell])
            summit_of[lower] = hills[0]
    return {peak: depth for peak, depth in descent.items() if depth > 0}
