"""Finds the striped patches that may be linear barcodes, and cuts them out with their bars upright.

The decoder scans along rows only, so it misses a slanted code, and scanning a whole pack costs more than finding them.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Point

_CELL_PX = 8
_SEARCH_LONG_SIDE_PX = 900
_LEAST_MEAN_SLOPE = 28.0  # Sobel units; bars of 25 grey levels' contrast reach it
_LEAST_COHERENCE = 0.72  # 1 where all edges are parallel; lines of text stay near 0.4
_LEAST_LENGTH_PX = 40  # across the bars; the edge of a pack or of a colour band is far thinner
_LEAST_CELLS = 8
_MOST_PATCHES = 4


@dataclass(frozen=True, slots=True)
class Stripes:
    patch: Array  # grey, uint8
    patch_to_source: Array  # 2x3

    def source_point(self, point: Point) -> Point:
        x, y = self.patch_to_source @ (*point, 1.0)
        return float(x), float(y)


def find_stripes(grey: Array) -> list[Stripes]:
    """The largest striped patches of a grey uint8 picture."""
    scale = min(1.0, _SEARCH_LONG_SIDE_PX / max(grey.shape))
    small = grey if scale == 1 else cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    rows, columns = small.shape[0] // _CELL_PX, small.shape[1] // _CELL_PX
    if min(rows, columns) < 2:
        return []
    dx, dy = (d.astype(np.float32) for d in cv2.spatialGradient(small[: rows * _CELL_PX, : columns * _CELL_PX]))
    xx, yy, xy = (
        cv2.blur(cv2.resize(product, (columns, rows), interpolation=cv2.INTER_AREA), (2, 1))
        for product in (dx * dx, dy * dy, dx * dy)
    )
    # The edge direction as a doubled angle, so that the two sides of a bar add up.
    cosine, sine, energy = xx - yy, 2 * xy, xx + yy
    striped = (energy > _LEAST_MEAN_SLOPE**2) & (np.hypot(cosine, sine) > _LEAST_COHERENCE * energy)

    found = []
    # One range of directions at a time, so that a code does not merge with the rules and edges around it.
    direction = np.arctan2(sine, cosine)
    for middle in np.arange(4) * math.pi / 2:
        mask = (striped & (np.cos(direction - middle) > 0.45)).astype(np.uint8)
        count, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
        for label in 1 + np.flatnonzero(stats[1:count, cv2.CC_STAT_AREA] >= _LEAST_CELLS):
            ys, xs = np.nonzero(labels == label)
            doubled = math.atan2(sine[ys, xs].sum(), cosine[ys, xs].sum())
            if math.cos(doubled - middle) < 0.6:
                continue  # the neighbouring range holds this patch whole
            across = (xs * math.cos(doubled / 2) + ys * math.sin(doubled / 2)) * _CELL_PX
            if across.std() * math.sqrt(12) >= _LEAST_LENGTH_PX:
                found.append(((np.column_stack([xs, ys]) + 0.5) * _CELL_PX / scale, doubled / 2))
    found.sort(key=lambda item: -len(item[0]))
    return [_cut_out(grey, cells, angle, _CELL_PX / scale) for cells, angle in found[:_MOST_PATCHES]]


def _cut_out(grey: Array, cells: Array, angle: float, cell_px: float) -> Stripes:
    axes = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    turned = cells @ axes
    # Wide bars and glare break a code's patch, and the decoder needs the quiet zones.
    margin = np.array([0.4 * np.ptp(turned[:, 0]) + 3 * cell_px, 1.5 * cell_px])
    low, size = turned.min(axis=0) - margin, np.ptp(turned, axis=0) + 2 * margin
    # Enlarging across the bars keeps the narrowest ones through the interpolation.
    zoom = np.array([2.0 if size[0] < 900 else 1.0, min(1.0, 64 / size[1])])
    patch_to_source = np.column_stack([axes / zoom, axes @ low])
    width, height = (int(side) for side in size * zoom)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(grey, patch_to_source, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return Stripes(patch, patch_to_source)
