"""The reader as a second witness. It can put in doubt what the comparator passed, and never the reverse."""

from collections.abc import Iterator

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole
from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.parts import IDENTIFYING
from rightpack.recognition.compare.pieces import Piece
from rightpack.recognition.settings import MARGINS, READER
from rightpack.recognition.text import reader, spelling, terms
from rightpack.recognition.text.reader import Reading


def misread_cells(piece: Piece, margins: Array) -> Array:
    """The cells of characters that are surely read as others, where the pixels come near to a doubt too.

    Only lines that read the same each time on the reference count.
    """
    accused, near = np.zeros_like(piece.cells), piece.cells & (margins >= -READER.accused_margin)
    if piece.parts.has_many_repeats and (fold := piece.fold) and near.any():
        near &= (fold(cells.grown(near, 1)) >= 0.5) | (margins >= 0)  # a look-alike differs in every repeat
    for area in list(_suspect_lines(piece, margins, near))[: READER.most_lines]:
        box, surveyed = piece.box(area), Reading.of(area)
        seen = reader.read_line(piece.overlay.seen, box)
        if _read_as_others(surveyed, seen, box, near).any():
            known = reader.read_line(piece.overlay.known, box)
            if not spelling.edits(surveyed, known):
                accused |= _read_as_others(known, seen, box, near)
    return accused


def _read_as_others(known: Reading, seen: Reading, box: Array, near: Array) -> Array:
    """Those of the `near` cells in which both readings are sure of another character.

    Compression drops thin letters, so one that is gone counts only in a number.
    """
    places = [each.place for each in sure_edits(known, seen) if each.seen or each.in_number]
    return np.asarray(near & cells.within([around(box, each) for each in places], near.shape))


def is_spelt_otherwise(piece: Piece, area: Area) -> bool:
    known, seen = (reader.read_line(each, piece.box(area)) for each in (piece.overlay.known, piece.overlay.seen))
    return bool(sure_edits(known, seen)) and not spelling.edits(Reading.of(area), known)


def sure_edits(known: Reading, seen: Reading) -> list[spelling.Edit]:
    return [each for each in spelling.edits(known, seen) if each.certainty > READER.trusted]


def unsure_number_cells(piece: Piece) -> Array:
    """With few pixels a 6 and an 8 look alike, so a small strength or count must also be read as the same."""
    unsure, to_picture = [], piece.overlay.placement.to_picture
    for area in piece.parts.number_lines:
        heights = (geometry.sides(each)[1] for each in (area.corners, geometry.project(to_picture, area.corners)))
        is_small = min(heights) < READER.sure_number_px and terms.numbers(area.text)
        if is_small and piece.cells[cells.at(piece.box(area).mean(axis=0), piece.cells.shape)]:
            seen = reader.read_line(piece.overlay.seen, piece.box(area))
            certainties = [value for char, value in zip(seen.text, seen.certainties, strict=True) if char.isdigit()]
            has_other_digits = any(
                any(map(str.isdigit, each.known + each.seen)) for each in spelling.edits(Reading.of(area), seen)
            )
            if has_other_digits or min(certainties, default=1) < READER.legible:
                unsure.append(area)
    return np.asarray(piece.cells_of(unsure, 0, -0.15) & piece.cells)


def unwitnessed_cells(piece: Piece, near: Array) -> Array:
    """The lines that have a cell `near` a doubt, and are not read letter for letter as the reference's."""
    unwitnessed = []
    for area in piece.overlay.face.lines(*IDENTIFYING, AreaRole.OTHER):
        if area not in piece.parts.poor_lines and (piece.cells_of([area], 0.5, -0.15) & near).any():
            known, seen = (
                reader.read_line(each, piece.box(area)) for each in (piece.overlay.known, piece.overlay.seen)
            )
            if _letters(seen.text) not in (_letters(known.text), _letters(area.text)):
                unwitnessed.append(area)
    return piece.cells_of(unwitnessed, 0.5, 0)


def _letters(text: str) -> str:
    return "".join(text.split())


def _suspect_lines(piece: Piece, margins: Array, near: Array) -> Iterator[Area]:
    """Those that the comparator only just passed, the least plain first."""
    peaks = {
        area: margins[where].max()
        for area in piece.lines_at(near)
        if area.role is not AreaRole.VARIABLE
        and area not in piece.parts.poor_lines
        and ((where := piece.cells_of([area], 0, -0.1)) & near).any()
        and piece.cells[where].all()
    }
    # A number is read on until its difference is plain, since its pack then needs no second look.
    enough = {area: np.inf if area in piece.parts.number_lines else MARGINS.unoutvoted for area in peaks}
    yield from (area for area in sorted(peaks, key=lambda each: -peaks[each]) if peaks[area] < enough[area])


def around(box: Array, place: float) -> Array:
    """The corners of a character and of half of each neighbour."""
    width, height = geometry.sides(box)
    square = geometry.rectangle(height, height, place * width - height / 2)
    return geometry.project(geometry.onto(box, width, height), square)
