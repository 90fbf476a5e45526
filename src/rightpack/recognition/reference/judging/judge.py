"""Gives a photo's print its standing. It agrees only when nothing can be said against it."""

import functools
from collections.abc import Sequence

import numpy as np

from rightpack.domain.catalogue import Judgement, Kind, Standing, Survey
from rightpack.recognition.reference.judging import amounts, wording
from rightpack.recognition.reference.judging.printed import Objection, Printed, Subject
from rightpack.recognition.text.lines import MAX_LINES, Line
from rightpack.recognition.text.names import Name
from rightpack.recognition.text.reader import Reading


def lines_of(survey: Survey) -> list[Line]:
    """The survey's lines of print, each once, though it may have two roles."""
    areas = {area.corners: area for area in survey.areas}.values()
    return [Line(np.array(area.corners, np.float32), Reading.of(area)) for area in areas]


def as_face(lines: Sequence[Line], name: Name) -> list[Printed]:
    """Tallest first."""
    return sorted((_printed(line, name) for line in lines if line.height_px > 0), key=lambda each: -each.height_px)


@functools.lru_cache(2 * MAX_LINES)
def _printed(line: Line, name: Name) -> Printed:
    """A survey holds each line against the name several times, and dividing it into words is slow."""
    return Printed(line, name)


def objections(lines: Sequence[Line], name: Name, kind: Kind, printed_name: str | None = None) -> list[Objection]:
    """Contradictions come first."""
    printed = name.as_printed(printed_name)
    face = as_face(lines, printed)
    found = [
        *wording.objections(face, printed, kind),
        *amounts.objections(face, printed, kind, wording.brand_lines(face, printed)),
    ]
    # A printed name says how the name is worded on the pack, and cannot vouch for another strength.
    for dose in name.doses if printed.doses is not name.doses else ():
        if not any(map(dose.equals, printed.doses)) and not amounts.stating(face, dose, printed):
            found.append(Objection(Subject.STRENGTH, f"the name says {dose.text}, and the printed name does not"))
    return sorted(found, key=lambda each: each.printed is None)


def judgement(found: Sequence[Objection]) -> Judgement:
    if not found:
        return Judgement(Standing.AGREES)
    return Judgement(Standing.CONTRADICTS if found[0].printed else Standing.UNSETTLED, found[0].cause, found[0].printed)
