"""A reference's pockets and tab in its own photo, for a person to look at and correct."""

import math
from dataclasses import dataclass

import numpy as np

from rightpack.domain.errors import InputError
from rightpack.domain.picture import Point, Quad
from rightpack.imaging import geometry
from rightpack.recognition.blister.grid import Grid, arrangement_of, arrangements, even_grid, grid_of
from rightpack.recognition.blister.sheet import FlatSheet, flat_sheet
from rightpack.recognition.reference.face import Face

MOST_STRETCHED_CELL = 4.0  # a cell's longer side over its shorter one
LEAST_TAB_SHARE = 0.04  # of the sheet's side. Less is only an uneven margin


@dataclass(frozen=True, slots=True)
class GridChoice:
    """A person's correction. With no `tab_ends_at`, the tab is looked for. A corner of the sheet means it has none."""

    columns: int
    rows: int
    tab_ends_at: Point | None = None  # in the photo. The tab reaches from the sheet's nearest side to here


@dataclass(frozen=True, slots=True)
class SheetLayout:
    """Places are in pixels of the reference photo. Columns stand side by side along the outline's top."""

    outline: Quad
    pockets: tuple[Quad, ...]
    tab: Quad | None
    arrangement: tuple[int, int] | None  # columns and rows, if the pockets stand so
    arrangements: tuple[tuple[int, int], ...]  # those that a person may choose
    sure: bool  # cut pieces are counted by it with no question
    confirmed: bool  # by a person
    pockets_shown: int | None  # if the photo plainly shows another number than the catalogue gives


def sheet_layout(face: Face, choice: GridChoice | None = None) -> SheetLayout | None:
    """The one in use, or the one that a choice would give. None if the sheet's number of tablets is not known."""
    if (grid := grid_of(face)) is None:
        return None
    sheet, units, shown = flat_sheet(face), len(grid.centres), grid.pockets_shown
    if choice:
        if (choice.columns, choice.rows) not in arrangements(units):
            raise InputError(f"{choice.columns} columns of {choice.rows} are not the {units} tablets of this sheet")
        tab_ends_at = choice.tab_ends_at and geometry.project(np.linalg.inv(sheet.to_photo), [choice.tab_ends_at])[0]
        grid = even_grid(sheet, choice.columns, choice.rows, tab_ends_at)
    width, height = sheet.size_px
    arrangement = arrangement_of(grid.centres, grid.shape)
    likely = (
        (columns, rows)
        for columns, rows in arrangements(units)
        if abs(math.log(width / columns / (height / rows))) < math.log(MOST_STRETCHED_CELL)
        or (columns, rows) == arrangement
    )
    return SheetLayout(
        geometry.as_quad(face.outline),
        tuple(geometry.as_quad(geometry.project(sheet.to_photo, grid.shape.box(each))) for each in grid.centres),
        _tab(sheet, grid),
        arrangement,
        tuple(likely),
        grid.sure,
        confirmed=not choice and len(face.reference.pockets) == units,
        pockets_shown=shown,
    )


def _tab(sheet: FlatSheet, grid: Grid) -> Quad | None:
    """The strip by which the pockets keep further from one side than from the opposite one."""
    size = np.array(sheet.size_px, np.float64)
    uneven = grid.centres.min(axis=0) - (size - grid.centres.max(axis=0))
    axis = int(np.abs(uneven / size).argmax())
    if abs(uneven[axis]) < LEAST_TAB_SHARE * size[axis]:
        return None
    start, sides = np.zeros(2), size.copy()
    start[axis], sides[axis] = 0 if uneven[axis] > 0 else size[axis] + uneven[axis], abs(uneven[axis])
    return geometry.as_quad(geometry.project(sheet.to_photo, geometry.rectangle(*sides, *start)))
