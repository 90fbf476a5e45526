"""Names a place on a face, so that a person knows what to look at."""

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole
from rightpack.domain.picture import Array, Quad
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.parts import FaceParts
from rightpack.recognition.text import terms

# The gravest first.
_SUBJECTS = {AreaRole.STRENGTH: "strength", AreaRole.NAME: "name", AreaRole.DETAIL: "detail", AreaRole.OTHER: "print"}


def subject_of(area: Area | None) -> str:
    return _SUBJECTS.get(area.role, "print") if area else "print"


def gravity(area: Area | None) -> int:
    """0 for the strength, then the name, details, other print, and blank card."""
    return list(_SUBJECTS).index(area.role) if area else len(_SUBJECTS)


def called(area: Area | None) -> str:
    """A line is quoted only if the survey read all of it surely."""
    if area is None:
        return "part of the face"
    if area.role in (AreaRole.NAME, AreaRole.STRENGTH):
        return f"the {area.role}"
    if area.role is AreaRole.DETAIL and terms.pack_counts(area.text):
        return "the pack count"
    return "some print" if area.unsure or not area.text.strip() else f'the print "{area.text.strip()}"'


def line_at(parts: FaceParts, where: Array) -> Area | None:
    """The gravest line in those cells of the face or, failing that, next to them."""
    bounds = cells.bounds_px(where)
    low, high = bounds[0], bounds[2]
    for along in (0, 0.8):
        for role in _SUBJECTS:
            near = [area for area in parts.face.lines(role) if _reaches(parts.boxes[area], low, high)]
            shared = [np.count_nonzero(parts.of_lines([area], along, -0.15) & where) for area in near]
            if any(shared):
                return near[int(np.argmax(shared))]
    return None


def corners_of(parts: FaceParts, where: Array, area: Area | None) -> Quad:
    """In the reference photo: the line's, or else a box around those cells."""
    if area:
        return area.corners
    return geometry.as_quad(geometry.project(parts.face.to_photo, geometry.grown(cells.bounds_px(where), 6, 6)))


def _reaches(box: Array, low: Array, high: Array) -> bool:
    reach_px = min(geometry.sides(box))
    return bool((box.min(axis=0) - reach_px < high).all() and (box.max(axis=0) + reach_px > low).all())
