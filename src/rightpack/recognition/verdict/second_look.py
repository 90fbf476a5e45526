"""A second look at lines in which the comparator has a slight doubt, as scuffs, compression and creases cause."""

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole
from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from rightpack.recognition.compare.reading import read_both
from rightpack.recognition.text import spelling, terms
from rightpack.recognition.verdict import limits
from rightpack.recognition.verdict.doubts import Doubts
from rightpack.recognition.verdict.fine_print import is_crumpled


def lines_shown_again(doubts: Doubts, place: Array) -> Array:
    """The cells of lines that are surely read as the reference's. On crumpled foil, a clear repeat will do too."""
    piece, crumpled = doubts.piece, is_crumpled(doubts.piece.overlay.face)
    slight = (piece.differences.changed < limits.SLIGHTLY_CHANGED[crumpled]) & (
        crumpled | ~doubts.hidden & ~doubts.illegible
    )
    slight &= piece.differences.recoloured < limits.RECOLOURED
    lines = [
        area
        for area in piece.overlay.face.lines(*AreaRole)
        if (piece.cells_of([area]) & place & slight).any()
        and not (piece.cells_of([area], 0, -0.15) & doubts.different & ~slight).any()
    ]
    shown = [area for area in dict.fromkeys(lines[: limits.MOST_PLACES]) if _is_shown(doubts, area, crumpled)]
    return np.asarray(piece.cells_of(shown) & slight)


def _is_shown(doubts: Doubts, area: Area, crumpled: bool) -> bool:
    piece, box = doubts.piece, doubts.piece.box(area)
    known, seen = read_both(piece.overlay, geometry.grown(box, 0.2 * geometry.sides(box)[1], 0), area)
    if (
        _letters(known.text) == _letters(seen.text)
        and min(known.least_certainty, seen.least_certainty) > limits.READ_AGAIN
    ):
        return True
    if not crumpled or any(edit.seen and edit.certainty > limits.SURELY_READ for edit in spelling.edits(known, seen)):
        return False
    text = _letters(area.text)
    twins = (piece.cells_of([each]) for each in piece.overlay.face.lines(*AreaRole) if _letters(each.text) == text)
    return len(text) > 3 and any(where.any() and (piece.cells & ~doubts.any)[where].all() for where in twins)


def _letters(text: str) -> str:
    return "".join(terms.fold(text).split())
