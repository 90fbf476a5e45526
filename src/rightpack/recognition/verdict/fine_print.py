"""Which print a reference shows too poorly to be required. Name, strength and pack count always are."""

from functools import lru_cache

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Kind
from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.pieces import own_legibility
from rightpack.recognition.reference.face import Face
from rightpack.recognition.text import terms
from rightpack.recognition.verdict import limits

IDENTIFYING = AreaRole.STRENGTH, AreaRole.NAME, AreaRole.DETAIL


@lru_cache(16)
def poor_lines(face: Face) -> list[Area]:
    """Small lines that the reader cannot make out on the reference itself. Many repeats make up for a poor one."""
    lines = [area for area in face.lines(AreaRole.OTHER) if not terms.pack_counts(area.text)]
    if is_crumpled(face):  # which of its small lines a crease spoils is chance
        return [
            area
            for area in lines
            if _is_small_on_foil(face, area) and (_is_unsure(area) or not terms.has_dose(area.text))
        ]
    if has_many_repeats(face):
        return []
    return [
        area
        for area in lines
        if len(area.text) > 3 and min(geometry.sides(area.corners)) < limits.PROTECTED_LINE_PX[_is_unsure(area)]
    ]


@lru_cache(16)
def strict_lines(face: Face) -> list[Area]:
    """Those for which no allowance is made on crumpled foil: the identifying ones, and every legible dose."""
    doses = (area for area in face.lines(AreaRole.OTHER) if terms.has_dose(area.text) and not _is_unsure(area))
    return [*face.lines(*IDENTIFYING), *doses]


def has_many_repeats(face: Face) -> bool:
    return len(face.features.repeat_steps) > limits.MANY_REPEATS


@lru_cache(16)
def is_crumpled(face: Face) -> bool:
    """A sheet with few repeats, on whose reference many small lines cannot be read."""
    if face.survey.kind is not Kind.BLISTER or has_many_repeats(face):
        return False
    unsure = [_is_unsure(area) for area in face.lines(AreaRole.OTHER) if _is_small_on_foil(face, area)]
    return len(unsure) >= limits.CRUMPLED_LINES and bool(np.mean(unsure) > limits.CRUMPLED_SHARE)


def illegible_cells(face: Face) -> Array:
    """Those in which the comparator finds the reference's own print illegible."""
    poor = cells.grown(own_legibility(face) > limits.UNPROTECTED, 1)
    boxes = [face.in_view(area) for area in face.lines(*IDENTIFYING)]
    tight = [geometry.grown(box, 0, -0.15 * geometry.sides(box)[1]) for box in boxes]
    return np.asarray(poor & ~cells.within(tight, poor.shape))


def _is_unsure(area: Area) -> bool:
    return any(area.text[at].isalnum() for at in area.unsure)


def _is_small_on_foil(face: Face, area: Area) -> bool:
    return min(geometry.sides(face.in_view(area))) < limits.CRUMPLED_LINE_PX
