"""Chooses where the colour of a pack's lines of print is measured."""

from collections import Counter

import cv2
import numpy as np

from rightpack.domain.catalogue import Area, AreaRole
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.networks import CELL_PX
from rightpack.recognition.compare.parts import IDENTIFYING
from rightpack.recognition.compare.pieces import Piece
from rightpack.recognition.settings import COLOUR, LEGIBILITY
from rightpack.recognition.text.reader import Reading


def lines_to_measure(piece: Piece, usable: Array, in_doubt: Array) -> dict[Area, Array]:
    """Lines, and a box in each that nothing covers. Of a sheet's repeats a few will do.

    A name or number that is nowhere clear as a whole is measured on its longest clear stretch, in any repeat.
    """
    clear = usable & ~cells.grown(in_doubt, 1)
    if piece.parts.has_many_repeats:
        clear &= ~_around_glare(piece.overlay.seen, usable)
    legible, boxes, repeats = legible_lines(piece), {}, Counter[str]()
    for area in legible:
        if repeats[area.text] < COLOUR.most_repeats and area not in boxes:
            where = piece.cells_of([area], 0, -0.15)
            if where.any() and clear[where].all():
                boxes[area] = piece.box(area)
                repeats[area.text] += 1
    for area in (each for each in legible if each.role.identifying and not repeats[each.text]):
        stretches = (_clear_stretch(piece.box(area) + step, clear) for step in piece.overlay.face.features.repeat_steps)
        if found := [each for each in stretches if each is not None]:
            boxes[area] = max(found, key=geometry.area)
            repeats[area.text] += 1
    return boxes


def legible_lines(piece: Piece) -> list[Area]:
    lines = piece.overlay.face.lines(*IDENTIFYING, AreaRole.OTHER)
    return [area for area in lines if area not in piece.parts.poor_lines and Reading.of(area).weight > 0.9]


def _clear_stretch(box: Array, clear: Array) -> Array | None:
    width, height = geometry.sides(box)
    steps = max(1, round(width / CELL_PX))
    to_box = geometry.onto(box, steps, 1)
    places = np.dstack(np.meshgrid(np.arange(steps) + 0.5, (0.2, 0.5, 0.8)))
    on_cells = geometry.project(np.linalg.inv(cells.TO_PX) @ to_box, places).reshape(places.shape)
    is_clear = cv2.remap(clear.view(np.uint8), on_cells, None, cv2.INTER_NEAREST).all(axis=0)
    runs = np.flatnonzero(np.diff(is_clear, prepend=False, append=False)).reshape(-1, 2).tolist()
    start, end = max(runs, key=lambda each: each[1] - each[0], default=(0, 0))
    if (end - start) * CELL_PX < COLOUR.least_stretch_heights * height:
        return None
    return geometry.project(to_box, geometry.rectangle(end - start, 1, start))


def _around_glare(seen: Picture, usable: Array) -> Array:
    """Only a spot counts. Where much of the foil is burnt out, no repeat shows its ink better than another."""
    burnt = usable & (geometry.grey(seen[::CELL_PX, ::CELL_PX]) > LEGIBILITY.burnt_level)
    near = cells.grown(cells.holding(burnt, 2, 2), COLOUR.glare_cells)
    return np.asarray(near & (np.count_nonzero(near & usable) < np.count_nonzero(usable) / 3))
