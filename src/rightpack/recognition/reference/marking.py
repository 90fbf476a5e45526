"""A person's marks on a reference photo. They say where print is, and never what it means."""

import dataclasses
from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Standing, Survey
from rightpack.domain.errors import InputError
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.reference.judging.judge import lines_of
from rightpack.recognition.reference.roles import cast
from rightpack.recognition.reference.survey import as_area, why_unclear
from rightpack.recognition.text import reader, terms
from rightpack.recognition.text.lines import Line

_KEY_ROLES = frozenset({AreaRole.NAME, AreaRole.STRENGTH})
_SMALLEST_MARK_PX = 6


def mark_reference(
    picture: Picture, name: str, survey: Survey, marks: Sequence[Area], marked_by: str, printed_name: str | None = None
) -> Survey:
    """`survey` has no marks. A mark replaces the areas under it, and takes over from those of its role."""
    if not marks:
        raise InputError("mark at least one area")
    radians = geometry.heading(survey.outline)
    marked = [(_read_mark(picture, mark, radians), mark.role) for mark in marks]
    for line, role in marked:
        _refuse_to_hide(line, role, survey)
    taken_over = _KEY_ROLES.intersection(mark.role for mark in marks)
    kept = (
        dataclasses.replace(area, role=AreaRole.DETAIL) if area.role in taken_over else area
        for area in survey.areas
        if not any(
            _share_under(line, np.array(area.corners)) > (0.8 if area.role.identifying else 0.5) for line, _ in marked
        )
    )
    corners = np.concatenate([np.array(survey.outline), *(line.corners for line, _ in marked)])
    within = geometry.inside(geometry.grown(survey.outline, 2, 2), corners).all()
    outline = survey.outline if within else geometry.as_quad(geometry.bounds_along(corners, radians))
    judgement = survey.judgement
    if judgement is None or judgement.standing is not Standing.CONTRADICTS:
        lines = _with_missed_lines(picture, lines_of(survey), [line for line, _ in marked])
        judgement = cast(lines, name, survey.kind, printed_name).judgement
    key_lines = [line for line, role in marked if role in _KEY_ROLES]
    return dataclasses.replace(
        survey,
        outline=outline,
        areas=(*(as_area(line, role) for line, role in marked), *kept),
        problem=why_unclear(picture, key_lines, survey.kind, outline) if key_lines else survey.problem,
        marked_by=marked_by,
        judgement=judgement,
    )


def _with_missed_lines(picture: Picture, found: list[Line], marked: Sequence[Line]) -> list[Line]:
    """A mark adds print that was missed. It never replaces a reading, or it could cut "150 mg" down to "50 mg"."""
    lines = list(found)
    for line in marked:
        if not any(each.legible and _share_under(each, line.corners) > 0.3 for each in lines):
            wider = geometry.grown(line.corners, 0.7 * line.height_px, 0)
            lines.append(Line(wider, reader.read_line(picture, wider)))
    return lines


def _refuse_to_hide(line: Line, role: AreaRole, survey: Survey) -> None:
    """Print that varies is not compared, and other print may lie under a sticker."""
    if role.identifying:
        return
    is_variable = role is AreaRole.VARIABLE
    vital = [
        area.text
        for area in survey.areas
        if _share_under(line, np.array(area.corners)) > (0.05 if is_variable else 0.5)
        and (
            area.role in _KEY_ROLES or (area.role is not AreaRole.VARIABLE and is_variable and _gives_amount(area.text))
        )
    ]
    if is_variable and _gives_amount(line.text) and not terms.varies_by_batch(line.text):
        vital.append(line.text)
    if vital:
        raise InputError(f'the {role} area covers "{vital[0]}", which identifies the pack and must always be compared')


def _gives_amount(text: str) -> bool:
    return terms.has_dose(text) or bool(terms.pack_counts(text))


def _share_under(line: Line, corners: Array) -> float:
    return geometry.shared_area(corners, line.corners) / max(geometry.area(corners), 1)


def _read_mark(picture: Picture, mark: Area, radians: float) -> Line:
    box = np.array(mark.corners, np.float32)
    frame = geometry.grown(geometry.frame_of(picture), 2, 2)
    if not np.isfinite(box).all() or not geometry.inside(frame, box).all():
        raise InputError(
            f"the {mark.role} area lies outside the photo of {picture.shape[1]} x {picture.shape[0]} pixels"
        )
    if min(geometry.sides(box)) < _SMALLEST_MARK_PX or not cv2.isContourConvex(box):
        raise InputError(
            f"the {mark.role} area must be a four-cornered shape at least {_SMALLEST_MARK_PX} pixels high and wide"
        )
    box = geometry.facing(geometry.clockwise(box), radians)
    turns = [np.roll(box, -quarter, axis=0) for quarter in range(4)]
    lines = [Line(corners, reader.read_line(picture, corners)) for corners in turns]
    line = max(lines, key=lambda each: each.reading.weight + (each is lines[0]))
    if mark.role.identifying and geometry.grey(geometry.straighten(picture, box)[0]).std() < 4:
        raise InputError(f"the {mark.role} area shows no print")
    return line
