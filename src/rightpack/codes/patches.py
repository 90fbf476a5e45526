"""Finds the patches of a pack that look like barcodes, and cuts them out upright.

The decoder scans along rows, so it misses a slanted linear code, and its thorough modes are too slow for a whole pack.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.codes.dots import MODULE_PX, dot_grid
from rightpack.domain.picture import Array, Point

_CELL_PX = 8
_QUIET_ZONE_PX = 12
_SEARCH_LONG_SIDE_PX = 1000
_LEAST_SLOPE = 28.0  # root mean square, in Sobel units; narrow bars of 25 grey levels' contrast reach it
_LEAST_COHERENCE = 0.65  # 1 where all edges are parallel; lines of text stay near 0.4
_LEAST_CELLS = 16
_LEAST_LENGTH_CELLS = 8  # across the bars; the edge of a pack or of a colour band is far thinner
_LEAST_BARS = 12  # a row of DataBar Stacked, the shortest symbol
_PATCH_ROWS = 32
_MOST_STRIPED = 3
_LEAST_CHEQUERED_SLOPE = 110.0
_LEAST_SQUARENESS = 0.2  # 1 where all edges follow two square axes; round glyphs and pockets give less
_MOST_CHEQUERED = 2
_LEAST_DOTTED_SLOPE = 45.0  # small dots blur to a fraction of their ink's contrast
_MOST_DOTTED_COHERENCE = 0.45  # within single cells, where a stroke has a direction and a dot has none
_LEAST_DOTTED_RADIUS_CELLS = 1.8  # a rectangular symbol may be only eight modules high
_MOST_DOTTED = 4
_DOTTED_MARGIN_MODULES = 8
_DOTTED_REACH_MODULES = (32, 70)  # least and most, from a sample to its patch's edge. A symbol may be 64 long


@dataclass(frozen=True, slots=True)
class BarcodePatch:
    grey: Array  # uint8
    to_source: Array  # 2x3

    def source_point(self, point: Point) -> Point:
        x, y = self.to_source @ (*point, 1.0)
        return float(x), float(y)


class Texture:
    """The strength and direction of the edges in each cell of a straightened pack.

    Patches are cut from `source`, the picture that the pack was cut from: each resampling costs narrow bars contrast.
    """

    def __init__(self, pack: BarcodePatch, source: Array) -> None:
        self._pack, self._source = pack, source
        grey = pack.grey
        shrink = math.ceil(max(grey.shape) / _SEARCH_LONG_SIDE_PX)
        self._cell_px = _CELL_PX * shrink
        rows, columns = (side // self._cell_px for side in grey.shape)
        small = grey[: rows * self._cell_px, : columns * self._cell_px]
        if shrink > 1:
            small = cv2.resize(small, (columns * _CELL_PX, rows * _CELL_PX), interpolation=cv2.INTER_AREA)
        # Every second row and column is sample enough for a cell's mean.
        self._dx, self._dy = (slope[::2, ::2].astype(np.float32) for slope in cv2.spatialGradient(small))
        xx, yy, xy = (
            cv2.resize(product, (columns, rows), interpolation=cv2.INTER_AREA)
            for product in (self._dx * self._dx, self._dy * self._dy, self._dx * self._dy)
        )
        self._energy = xx + yy
        # As a doubled angle, so that the two sides of a bar add up.
        self._cosine, self._sine = xx - yy, 2 * xy

    @staticmethod
    def fits(grey: Array) -> bool:
        return bool(min(grey.shape) >= 2 * _CELL_PX * math.ceil(max(grey.shape) / _SEARCH_LONG_SIDE_PX))

    def striped(self) -> Iterator[BarcodePatch]:
        """Possible linear codes, largest first, with their bars upright."""
        for ys, xs, angle in self._striped_blobs():
            low, size = self._bounds(ys, xs, angle)
            # Wide bars and glare cut a blob short, and the decoder needs the quiet zones.
            margin = np.array([0.4 * size[0] + 5 * self._cell_px, 2 * self._cell_px])
            low, size = low - margin, size + 2 * margin
            # Enlarging across the bars keeps the narrowest ones through the interpolation.
            zoom = np.array([2.0 if size[0] < 800 else 1.0, min(1.0, _PATCH_ROWS / size[1])])
            patch = self._cut_out(angle, low, size, zoom)
            if _most_bars(patch.grey) >= _LEAST_BARS:
                yield patch

    def _striped_blobs(self) -> Iterator[tuple[Array, Array, float]]:
        """The rows and columns of each blob's cells, and the direction across its bars."""
        cosine, sine, energy = (cv2.blur(each, (2, 2)) for each in (self._cosine, self._sine, self._energy))
        strength = cv2.magnitude(cosine, sine)
        parallel = (energy > _LEAST_SLOPE**2) & (strength > _LEAST_COHERENCE * energy)
        # One range of directions in each layer, so that a code does not merge with the rules and edges around it.
        layers = np.stack([parallel & (agreement > 0.45 * strength) for agreement in (cosine, sine, -cosine, -sine)])
        layers[:, -1] = False
        count, labels = cv2.connectedComponents(layers.reshape(-1, layers.shape[2]).astype(np.uint8))
        layer, all_ys, all_xs = np.nonzero(layers)
        label: Array = labels.reshape(layers.shape)[layer, all_ys, all_xs]
        cells = np.maximum(np.bincount(label, minlength=count), 1)

        def mean(values: Array) -> Array:
            return np.bincount(label, values, count) / cells

        doubled = np.arctan2(mean(sine[all_ys, all_xs]), mean(cosine[all_ys, all_xs]))
        across = all_xs * np.cos(doubled / 2)[label] + all_ys * np.sin(doubled / 2)[label]
        is_long = 12 * (mean(across**2) - mean(across) ** 2) >= _LEAST_LENGTH_CELLS**2
        is_central = np.cos(doubled - mean(layer) * math.pi / 2) > 0.68  # else the next layer holds it whole
        fitting = np.flatnonzero(is_long & is_central & (cells >= _LEAST_CELLS))
        for blob in fitting[np.argsort(-cells[fitting])][:_MOST_STRIPED]:
            yield all_ys[label == blob], all_xs[label == blob], doubled[blob] / 2

    def chequered(self) -> Iterator[BarcodePatch]:
        """Possible matrix codes, square to the axes and enlarged."""
        busy = (self._energy > _LEAST_CHEQUERED_SLOPE**2).astype(np.uint8)
        solid = cv2.morphologyEx(cv2.medianBlur(busy, 3), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
        for ys, xs in sorted(_blobs(solid), key=lambda blob: -len(blob[0]))[:_MOST_CHEQUERED]:
            box = _box(ys, xs, _CELL_PX // 2)
            doubled = np.square(self._dx[box] + 1j * self._dy[box])
            quadrupled, weight = np.square(doubled).sum(), np.square(np.abs(doubled)).sum()
            inside = self._pack.grey[_box(ys, xs, self._cell_px)]
            if abs(quadrupled) > _LEAST_SQUARENESS * weight and _is_half_dark(inside):
                angle = float(np.angle(quadrupled)) / 4
                low, size = self._bounds(ys, xs, angle)
                low, size = low - 3 * self._cell_px, size + 6 * self._cell_px
                yield self._cut_out(angle, low, size, np.full(2, min(2.0, 400 / size.max())))

    def dotted(self) -> Iterator[BarcodePatch]:
        """Possible matrix codes of separate dots, square to the axes and at `MODULE_PX`. The thickest come first.

        Strokes are left out, or any line of large print would be thicker than a rectangular symbol.
        """
        energy, directed = (cv2.blur(each, (2, 2)) for each in (self._energy, cv2.magnitude(self._cosine, self._sine)))
        dotted = ((energy > _LEAST_DOTTED_SLOPE**2) & (directed < _MOST_DOTTED_COHERENCE * energy)).astype(np.uint8)
        solid = cv2.medianBlur(cv2.morphologyEx(dotted, cv2.MORPH_CLOSE, np.ones((2, 2), np.uint8)), 3)
        depth = cv2.distanceTransform(np.pad(solid, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
        for _ in range(_MOST_DOTTED):
            _, radius_cells, _, (column, row) = cv2.minMaxLoc(depth)
            if radius_cells < _LEAST_DOTTED_RADIUS_CELLS:
                return
            cv2.circle(depth, (column, row), round(1.5 * radius_cells), (0,), cv2.FILLED)
            centre = (np.array([column, row]) - 0.5) * self._cell_px
            side_px = np.full(2, 2.2 * radius_cells * self._cell_px)
            steps = dot_grid(self._cut_out(0, centre - side_px / 2, side_px, np.ones(2)).grey)
            if steps is not None:
                _, labels = cv2.connectedComponents(solid)
                blob = labels == labels[row, column]
                depth[blob] = 0
                cells = np.argwhere(blob)[:, ::-1] - (column, row)
                yield self._cut_out_grid(centre, steps, cells * self._cell_px)

    def _cut_out_grid(self, centre: Array, steps: Array, offsets_px: Array) -> BarcodePatch:
        """The grid around a centre, far enough to hold those points. `steps` is what `dot_grid` gives."""
        reach = np.abs(offsets_px @ np.linalg.inv(steps).T).max(axis=0) + _DOTTED_MARGIN_MODULES
        reach = np.clip(np.ceil(reach), *_DOTTED_REACH_MODULES)
        to_pack = np.vstack([np.column_stack([steps / MODULE_PX, centre - steps @ reach]), (0, 0, 1)])
        return _warp(self._source, self._pack.to_source @ to_pack, 2 * reach * MODULE_PX)

    def _bounds(self, ys: Array, xs: Array, angle: float) -> tuple[Array, Array]:
        """A blob's corner and size in pixels, along axes that are turned by the angle."""
        turned = (np.column_stack([xs, ys]) + 0.5) * self._cell_px @ _axes(angle)
        return turned.min(axis=0), np.ptp(turned, axis=0)

    def _cut_out(self, angle: float, low: Array, size: Array, zoom: Array) -> BarcodePatch:
        to_pack = np.vstack([np.column_stack([_axes(angle) / zoom, _axes(angle) @ low]), (0, 0, 1)])
        return _warp(self._source, self._pack.to_source @ to_pack, size * zoom)


def straightened(grey: Array, outline: Array) -> BarcodePatch:
    """The smallest rectangle around an outline, which is float32, n x 2."""
    angle = math.radians(cv2.minAreaRect(outline)[2])
    turned = outline @ _axes(angle)
    low, size = np.round(turned.min(axis=0)) - _QUIET_ZONE_PX, np.ptp(turned, axis=0) + 2 * _QUIET_ZONE_PX
    return _warp(grey, np.column_stack([_axes(angle), _axes(angle) @ low]), size)


def _warp(grey: Array, to_source: Array, size: Array) -> BarcodePatch:
    width, height = (max(1, int(side)) for side in size)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return BarcodePatch(
        cv2.warpAffine(grey, to_source, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE), to_source
    )


def _axes(angle: float) -> Array:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def _box(ys: Array, xs: Array, cell_side: int) -> tuple[slice, slice]:
    return np.s_[ys.min() * cell_side : (ys.max() + 1) * cell_side, xs.min() * cell_side : (xs.max() + 1) * cell_side]


def _blobs(mask: Array) -> Iterator[tuple[Array, Array]]:
    """The rows and columns of the cells of each connected part that is large enough."""
    if cv2.countNonZero(mask := mask.astype(np.uint8)) >= _LEAST_CELLS:
        _, labels = cv2.connectedComponents(mask, connectivity=8)
        for label in 1 + np.flatnonzero(np.bincount(labels.ravel())[1:] >= _LEAST_CELLS):
            ys, xs = np.nonzero(labels == label)
            yield ys, xs


def _is_half_dark(grey: Array) -> bool:
    """Whether about half of it is inked, as a matrix code is. A block of text has about a quarter."""
    _, light = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
    return bool(0.33 < cv2.countNonZero(light) / light.size < 0.67)


def _most_bars(grey: Array) -> int:
    """The number of bars in the band that has most. Unlike the strokes of text, bars run on into the next band."""
    bands = cv2.resize(grey, (grey.shape[1], max(1, grey.shape[0] // 2)), interpolation=cv2.INTER_AREA)
    dark = bands.astype(np.int16) < cv2.blur(bands, (41, 1)).astype(np.int16) - 6
    runs_on = (dark[1:] != dark[:-1]).sum(axis=1) < 0.3 * dark[1:].sum(axis=1)
    return int(np.count_nonzero(dark[1:, 1:] & ~dark[1:, :-1], axis=1)[runs_on].max(initial=0))
