"""Where a sheet's pockets are: as a person confirmed them, or as proposed from its photo and number of tablets."""

import math
import threading
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cachetools
import cv2
import numpy as np

from rightpack.domain.picture import Array, Quad
from rightpack.imaging import geometry
from rightpack.recognition.blister.planes import square
from rightpack.recognition.blister.rims import STRIDE_PX, PocketShape, Relief, peaks
from rightpack.recognition.blister.sheet import FlatSheet, flat_sheet
from rightpack.recognition.reference.face import Face

MOST_POCKETS = 60
RADII = np.geomspace(0.19, 0.48, 10)  # as shares of the side of a square with one tablet's part of the sheet
STRETCHES = np.geomspace(0.45, 1 / 0.45, 9)
# Rims show if they reach this on average. Print and creases alone stay below it.
PLAIN_RIMS = 0.36
# Shares of that average: what every pocket must reach, what every column and row must, and what makes a stray.
FAINTEST_SHARE, LINE_SHARE, STRAY_SHARE = 0.25, 0.55, 0.65
MOST_STRAYS = 2  # so many other places may be print that looks like a rim
CLEAR_GAP_SHARE = 0.6  # with no lattice to go by, no other place may reach this share of the faintest pocket
LEAST_SPREAD = 0.6  # the pockets' cells take up this share of each side of the sheet
POCKET_SHARE = 0.33  # a pocket's radius as a share of its cell, where no rim shows it
LONGEST_TAB_SHARE = 0.3
PLAIN_SCORE = 0.02  # the depth of a line along which a sheet is snapped, in the log of brightness


@dataclass(frozen=True, slots=True, eq=False)
class Grid:
    centres: Array  # N x 2
    shape: PocketShape
    sure: bool  # the photo shows just these pockets, or a person has confirmed them
    plainness: float = 0.0  # how plainly their rims show on the reference, or 0 if not plainly enough to count by
    pockets_shown: int | None = None  # if the photo plainly shows another number than was listed


@cachetools.cached(weakref.WeakKeyDictionary(), key=lambda face: face, lock=threading.Lock())
def grid_of(face: Face) -> Grid | None:
    """None if the catalogue does not say how many tablets the sheet holds."""
    units, confirmed = face.reference.units_per_pack, face.reference.pockets
    if not units or units > MOST_POCKETS:
        return None
    sheet = flat_sheet(face)
    # Pockets that were confirmed for another number of tablets no longer hold.
    return _confirmed_grid(sheet, confirmed) if len(confirmed) == units else _proposed_grid(sheet, units)


def _proposed_grid(sheet: FlatSheet, units: int) -> Grid:
    relief = _relief_of(sheet)
    shape, rims = _best_shape(relief, units)
    lattices = filter(None, (_best_lattice(rims, shape, *each) for each in arrangements(units)))
    plainest, lattice = max(lattices, key=lambda each: each[0], default=(0.0, np.zeros((0, 2))))
    if len(lattice) and _are_all_the_pockets(lattice, rims, shape):
        return Grid(lattice, shape, True, float(_at(rims, lattice).mean()))
    plain = _plain_pockets(rims, shape)
    if len(plain) == units:  # they stand in no even lattice
        return Grid(plain, shape, True, float(_at(rims, plain).mean()))
    # Print may hide some of the listed pockets, but it does not move the others.
    contradicts = len(plain) > 0 and bool(arrangement_of(plain, shape)) and not _among(plain, lattice, shape, 0.5).all()
    if plainest < PLAIN_RIMS:
        guess = even_grid(sheet, *max(arrangements(units), key=lambda each: _likelihood(sheet, *each)))
        lattice, shape = guess.centres, guess.shape
    return Grid(lattice, shape, False, pockets_shown=len(plain) if contradicts else None)


def _confirmed_grid(sheet: FlatSheet, pockets: Sequence[Quad]) -> Grid:
    boxes = np.array([geometry.project(np.linalg.inv(sheet.to_photo), each) for each in pockets])
    centres, (width, height) = boxes.mean(axis=1), np.ptp(boxes, axis=1).mean(axis=0).tolist()
    shape = PocketShape(width / 2, height / 2)
    rims = _relief_of(sheet).rims(shape)
    shows = _are_all_the_pockets(centres, rims, shape)
    return Grid(centres, shape, True, float(_at(rims, centres).mean()) if shows else 0.0)


def even_grid(sheet: FlatSheet, columns: int, rows: int, tab_ends_at: Array | None = None) -> Grid:
    """Cells that share the sheet evenly, but for a tab. That reaches from the nearest side to a given point, or
    else is where the sheet's scores put it."""
    size = np.array(sheet.size_px, np.float64)
    start, end = np.zeros(2), size.copy()
    if tab_ends_at is None:
        for axis, cells in enumerate((columns, rows)):
            _, start[axis], end[axis] = _scored_span(sheet.scores[axis], cells)
    else:
        point = np.clip(tab_ends_at, 0, size)
        side, axis = divmod(int(np.concatenate([point / size, 1 - point / size]).argmin()), 2)
        (end if side else start)[axis] = point[axis]
    cell = (end - start) / (columns, rows)
    centres = start + cell * (np.array([(x, y) for x in range(columns) for y in range(rows)]) + 0.5)
    return Grid(centres, PocketShape(*(POCKET_SHARE * np.minimum(cell, 1.5 * cell.min())).tolist()), False)


def arrangements(units: int) -> list[tuple[int, int]]:
    """Every number of columns and rows that holds so many."""
    return [(columns, units // columns) for columns in range(1, units + 1) if units % columns == 0]


def arrangement_of(centres: Array, shape: PocketShape) -> tuple[int, int] | None:
    """The columns and rows that the pockets fill, if they stand so."""
    columns, rows = (1 + int((np.diff(np.sort(each)) > shape.least_radius_px / 2).sum()) for each in centres.T)
    return (columns, rows) if columns * rows == len(centres) else None


def _relief_of(sheet: FlatSheet) -> Relief:
    return Relief(sheet.view, np.ones(sheet.view.shape[:2], np.uint8))


def _at(rims: Array, centres: Array) -> Array:
    """The plainest rim at each centre, or one stride beside it."""
    columns, rows = np.clip(np.round(centres / STRIDE_PX).astype(int), 0, np.subtract(geometry.sides_px(rims), 1)).T
    return np.asarray(cv2.dilate(rims, square(3))[rows, columns])


def _best_shape(relief: Relief, units: int) -> tuple[PocketShape, Array]:
    """The shape of which so many show most plainly, and its map of rims."""

    def tried(shape: PocketShape) -> tuple[float, PocketShape, Array]:
        rims = relief.rims(shape)
        return float(peaks(rims, shape)[1][:units].sum()), shape, rims

    def shape_of(radius: float, stretch: float, squareness: float = 2.0) -> PocketShape:
        return PocketShape(round(radius * math.sqrt(stretch), 1), round(radius / math.sqrt(stretch), 1), squareness)

    radii = RADII * math.sqrt(STRIDE_PX**2 * math.prod(relief.shape) / units)
    rough = max((tried(shape_of(each, stretch)) for each in radii for stretch in STRETCHES), key=lambda each: each[0])
    width, height = rough[1].half_width_px, rough[1].half_height_px
    near = (
        PocketShape(round(width * wider, 1), round(height * higher, 1), squareness)
        for wider in (0.94, 1, 1.06)
        for higher in (0.94, 1, 1.06)
        for squareness in (2.0, 2.7)
    )
    return max(map(tried, near), key=lambda each: each[0])[1:]


def _best_lattice(rims: Array, shape: PocketShape, columns: int, rows: int) -> tuple[float, Array] | None:
    """The evenly spaced centres whose rims are plainest on average, with that average. None if so many do not fit."""
    height, width = rims.shape
    xs, ys = _spacings(width, columns, shape.half_width_px), _spacings(height, rows, shape.half_height_px)
    if not len(xs) or not len(ys):
        return None
    sums = rims[:, xs].sum(axis=2)[ys].sum(axis=1)
    y, x = np.unravel_index(sums.argmax(), sums.shape)
    centres = [(column, row) for column in xs[x] for row in ys[y]]
    return float(sums.max()) / len(centres), STRIDE_PX * np.array(centres, np.float32)


def _spacings(length: int, count: int, radius_px: float) -> Array:
    """Every way to space so many pockets evenly along a side, in strides."""
    if count == 1:
        return np.arange(length // 3, 2 * length // 3 + 1)[:, None]
    radius = radius_px / STRIDE_PX
    first, last = np.mgrid[math.ceil(radius) : length, : math.floor(length - radius)].reshape(2, -1)
    pitch = (last - first) / (count - 1)
    # One side may have a tab, and the other has no more than a margin.
    fits = (pitch > 1.9 * radius) & (count * pitch > LEAST_SPREAD * length) & (np.minimum(first, length - last) < pitch)
    return np.asarray(np.round(first[fits, None] + pitch[fits, None] * np.arange(count)), int)


def _are_all_the_pockets(centres: Array, rims: Array, shape: PocketShape) -> bool:
    """Whether rims show in each column and row of the centres, and no further column or row shows."""
    shown = _at(rims, centres)
    places, plainness = peaks(rims, shape)
    usual = shown.mean()
    in_line = np.abs(centres[:, None] - centres).transpose(2, 0, 1) < shape.least_radius_px  # axis x pocket x pocket
    lengths = in_line.sum(axis=2)
    each_shows = shown.min() > FAINTEST_SHARE * usual and (in_line @ shown / lengths).min() > LINE_SHARE * usual
    strays = np.count_nonzero(plainness[~_among(places, centres, shape, 2.2)] > STRAY_SHARE * usual)
    goes_on = any(_at(rims, each).mean() > LINE_SHARE * usual for each in _next_lines(centres, in_line, shape))
    return bool(usual > PLAIN_RIMS and each_shows and strays <= MOST_STRAYS and not goes_on)


def _next_lines(centres: Array, in_line: Array, shape: PocketShape) -> Iterator[Array]:
    """Where a further column or row would be, beyond each side of the lattice and in any wide gap."""
    for axis, together in enumerate(in_line):
        steps = len(centres) // together[0].sum() - 1
        pitch = np.eye(2)[axis] * np.ptp(centres[:, axis]) / max(steps, 1)
        for end, step in ((centres[:, axis].argmin(), -pitch), (centres[:, axis].argmax(), pitch)) if steps else ():
            yield centres[together[end]] + step
            if pitch[axis] > 5 * (shape.half_width_px, shape.half_height_px)[axis]:
                yield centres[together[end]] - step / 2


def _plain_pockets(rims: Array, shape: PocketShape) -> Array:
    """The centres whose rims all stand well clear of every other place. Empty if there is no such gap."""
    places, plainness = peaks(rims, shape)
    following = np.append(plainness[1:], 0)
    gaps = np.flatnonzero((plainness > PLAIN_RIMS) & (following < CLEAR_GAP_SHARE * plainness))
    return places[: gaps[-1] + 1 if len(gaps) else 0]


def _among(places: Array, centres: Array, shape: PocketShape, radii: float) -> Array:
    """Which places lie within so many radii of one of the centres."""
    apart = np.abs(places[:, None] - centres) / (shape.half_width_px, shape.half_height_px)
    return np.asarray(apart.max(axis=2).min(axis=1, initial=np.inf) < radii)


def _likelihood(sheet: FlatSheet, columns: int, rows: int) -> float:
    """Cells are seldom far from square, and a sheet is scored between them."""
    width, height = sheet.size_px
    scored = sum(_scored_span(sheet.scores[axis], cells)[0] > 0 for axis, cells in enumerate((columns, rows)))
    return 0.5 * scored - abs(math.log(width / columns / (height / rows)))


def _scored_span(scores: Array, cells: int) -> tuple[float, float, float]:
    """The depth of the scores that part so many cells, and where the cells start and end. No depth if none shows."""
    length = len(scores)
    tabs = np.arange(LONGEST_TAB_SHARE * length)
    starts, ends = np.concatenate([tabs, 0 * tabs]), length - np.concatenate([0 * tabs, tabs])
    if cells < 3:  # a single line may be anything
        return 0.0, 0.0, length
    partings = np.round(starts[:, None] + (ends - starts)[:, None] * np.arange(1, cells) / cells).astype(int)
    near = np.maximum(scores, np.roll(scores, 1)) - np.median(scores)
    depths = np.quantile(near[np.minimum(partings, length - 1)], 0.3, axis=1)
    best = depths.argmax()
    return (float(depths[best]), starts[best], ends[best]) if depths[best] > PLAIN_SCORE else (0.0, 0.0, length)
