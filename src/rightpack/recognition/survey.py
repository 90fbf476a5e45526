"""Surveys a reference photo once, at enrolment: where its pack and its identifying print are."""

import dataclasses
import functools
import itertools
import re
from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Calibration, Kind, Survey
from rightpack.domain.errors import InputError
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.calibration import frame_px, size_mm
from rightpack.recognition.inspecting.pockets import looks_intact
from rightpack.recognition.locating.cutouts import Backdrop
from rightpack.recognition.reading import reader, terms
from rightpack.recognition.reading.reader import Reading
from rightpack.recognition.surveying.reread import reread_name_lines
from rightpack.recognition.surveying.roles import Casting, Name, cast, shows
from rightpack.recognition.surveying.transcribe import OTHER_VIEWS, Line, Transcript, look_again, transcribe

SURVEY_VERSION = 1
MAX_BLUR = 0.048  # of a line's height; beyond it a 3 and an 8 run together
# A carton must also show its pack count, which is smaller than its name and strength.
MIN_LINE_HEIGHT_PX = {Kind.CARTON: 18, Kind.BLISTER: 13}


def survey_reference(picture: Picture, name: str, kind: Kind | None, calibration: Calibration | None = None) -> Survey:
    """Never raises for a bad photo: the survey's `problem` says why it confirms nothing."""
    transcript = transcribe(picture, functools.partial(shows, Name.parse(name).brand))
    if transcript is None:
        everything = geometry.as_quad(geometry.frame_of(picture))
        return Survey(SURVEY_VERSION, kind or Kind.CARTON, everything, (), _why_no_print(picture))
    kind = kind or _guess_kind(picture, transcript, Name.parse(name).brand)
    casting = _cast(picture, transcript, name, kind)
    for attempt in range(len(OTHER_VIEWS)):
        if casting.problem is None or (casting.contradicts and attempt):
            break
        transcript = look_again(picture, transcript, attempt)
        casting = _cast(picture, transcript, name, kind)
    areas = tuple(_area(line, role) for line, role in casting.roles)
    key_lines = [line for line, role in casting.roles if role in (AreaRole.NAME, AreaRole.STRENGTH)]
    outline = (
        geometry.facing(transcript.outline, geometry.heading(key_lines[0].corners)) if key_lines else transcript.outline
    )
    frame = frame_px(picture) if transcript.exact else None
    unclear = None if casting.contradicts else _why_unclear(picture, key_lines or transcript.lines, kind)
    return Survey(
        SURVEY_VERSION,
        kind,
        geometry.as_quad(outline),
        areas,
        problem=unclear or casting.problem,
        size_mm=size_mm(frame, outline, calibration),
        frame_px=frame,
        intact=kind is Kind.CARTON
        or looks_intact(picture, outline, [line.corners for line in transcript.lines if line.legible]),
    )


def mark_reference(picture: Picture, name: str, survey: Survey, marks: Sequence[Area], marked_by: str) -> Survey:
    """A person's marks replace the found areas of the same role. They cannot overrule a contradicting strength."""
    if not marks:
        raise InputError("mark at least one area")
    radians = geometry.heading(survey.outline)
    marked = [(_read_mark(picture, mark, radians), mark.role) for mark in marks]
    replaced = {mark.role for mark in marks} & {AreaRole.NAME, AreaRole.STRENGTH}
    kept = [
        dataclasses.replace(area, role=AreaRole.OTHER) if area.role in replaced else area
        for area in survey.areas
        if (area.role in (AreaRole.NAME, AreaRole.STRENGTH) and area.role not in replaced)
        or not any(
            geometry.shared_area(np.array(area.corners), line.corners) > 0.5 * geometry.area(np.array(area.corners))
            for line, _ in marked
        )
    ]
    areas = (*(_area(line, role) for line, role in marked), *kept)
    corners = np.concatenate([np.array(survey.outline), *(line.corners for line, _ in marked)])
    within = geometry.inside(geometry.grown(survey.outline, 2, 2), corners).all()
    outline = survey.outline if within else geometry.as_quad(geometry.bounds_along(corners, radians))
    problem = _problem_after_marking(
        picture, name, survey, [line for line, role in marked if role.identifying], replaced
    )
    return dataclasses.replace(survey, outline=outline, areas=areas, problem=problem, marked_by=marked_by)


def _problem_after_marking(
    picture: Picture, name: str, survey: Survey, marked: Sequence[Line], replaced: set[AreaRole]
) -> str | None:
    found = [Line(np.array(area.corners, np.float32), Reading.of(area)) for area in survey.areas]
    if AreaRole.STRENGTH in replaced and (casting := cast(marked, name, survey.kind)).contradicts:
        return casting.problem
    casting = cast([*found, *marked], name, survey.kind)
    if AreaRole.STRENGTH not in replaced and casting.missing_strength:
        return casting.problem
    if AreaRole.NAME not in replaced and casting.problem and not casting.missing_strength:
        return casting.problem
    if AreaRole.NAME not in replaced and not any(area.role is AreaRole.NAME for area in survey.areas):
        return "the name cannot be located on the pack"
    return _why_unclear(picture, marked, survey.kind)


def _read_mark(picture: Picture, mark: Area, radians: float) -> Line:
    box = np.array(mark.corners, np.float32)
    frame = geometry.grown(geometry.frame_of(picture), 2, 2)
    if not np.isfinite(box).all() or not geometry.inside(frame, box).all():
        raise InputError(
            f"the {mark.role} area lies outside the photo of {picture.shape[1]} x {picture.shape[0]} pixels"
        )
    if min(geometry.sides(box)) < 6 or not cv2.isContourConvex(box):
        raise InputError(f"the {mark.role} area must be a four-cornered shape at least 6 pixels high and wide")
    box = geometry.facing(geometry.clockwise(box), radians)
    turns = [np.roll(box, -quarter, axis=0) for quarter in range(4)]
    lines = [Line(corners, reader.read_line(picture, corners)) for corners in turns]
    line = max(lines, key=lambda each: each.reading.weight + (each is lines[0]))
    if mark.role.identifying and geometry.grey(geometry.straighten(picture, box)[0]).std() < 4:
        raise InputError(f"the {mark.role} area shows no print")
    return line


def _area(line: Line, role: AreaRole) -> Area:
    return Area(geometry.as_quad(line.corners), role, line.reading.text, line.reading.unsure)


def _cast(picture: Picture, transcript: Transcript, name: str, kind: Kind) -> Casting:
    lines = transcript.lines
    if kind is Kind.BLISTER:
        brand = Name.parse(name).brand
        lines = [part for line in lines for part in _split_repeats(line, brand)]
        lines = [line for line in lines if not transcript.exact or _clear_of_edge(line, transcript.outline)]
    return cast(reread_name_lines(picture, lines, Name.parse(name)), name, kind)


def _clear_of_edge(line: Line, outline: Array) -> bool:
    """Endless print is cut anywhere, and the "5 mg" at a sheet's edge may be the end of "25 mg"."""
    return bool(
        geometry.inside(outline, geometry.grown(line.corners, 0.4 * line.height_px, -0.1 * line.height_px)).all()
    )


def _split_repeats(line: Line, brand: str) -> list[Line]:
    """Cuts a row of endless print at each start of the name."""
    reading = line.reading
    starts = [match.start() for match in re.finditer(re.escape(brand[:4]), reading.text.lower())] if brand else []
    if not starts or (len(starts) == 1 and (starts[0] < 2 or geometry.sides(line.corners)[0] < 9 * line.height_px)):
        return [line]
    parts = []
    for start, end in itertools.pairwise(sorted({0, *starts, len(reading.text)})):
        end = start + len(reading.text[start:end].rstrip())
        if end - start > 1:
            parts.append(line.part(start, end))
    return parts if any(shows(brand, part.text) for part in parts) else [line]


def _guess_kind(picture: Picture, transcript: Transcript, brand: str) -> Kind:
    """Foil repeats its print, and is knurled or crumpled between the lines."""
    texts = Counter(terms.fold(line.text) for line in transcript.lines if line.legible and len(line.text) > 3)
    if max(texts.values(), default=0) >= 3 or sum(count > 1 for count in texts.values()) >= 5:
        return Kind.BLISTER
    if sum(shows(brand, line.text) * max(1, terms.fold(line.text).count(brand)) for line in transcript.lines) >= 5:
        return Kind.BLISTER
    face, to_picture = geometry.straighten(picture, transcript.outline, 400 / max(geometry.sides(transcript.outline)))
    grey = geometry.grey(face)
    grain = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    printed = [geometry.project(np.linalg.inv(to_picture), line.corners) for line in transcript.lines]
    bare = grain[geometry.filled(printed, grey.shape) == 0]
    return Kind.BLISTER if bare.size and np.median(bare) > 0.11 * np.median(grey) + 2 else Kind.CARTON


def _blur_share(picture: Picture, corners: Array) -> float:
    """The width of a line's edges as a share of its height, from how little a known blur weakens them."""
    ink = geometry.grey(geometry.straighten(picture, corners, 48 / geometry.sides(corners)[1])[0]).astype(np.float32)
    fine, coarse = (
        np.quantile(cv2.magnitude(cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1)), 0.97)
        for soft in (cv2.GaussianBlur(ink, (0, 0), sigma) for sigma in (0.7, 2.5))
    )
    ratio = max(float(fine / max(coarse, 1e-3)) ** 2, 1.01)
    return float(np.sqrt(max(0, (2.5**2 - ratio * 0.7**2) / (ratio - 1))) / 48)


def _why_unclear(picture: Picture, lines: Sequence[Line], kind: Kind) -> str | None:
    if not lines:
        return None
    if np.median([_blur_share(picture, line.corners) for line in lines[:6]]) > MAX_BLUR:
        return "the photo is too blurred: hold the camera still and focus on the print"
    if max(line.height_px for line in lines) < MIN_LINE_HEIGHT_PX[kind]:
        return "the print is too small in the photo: come closer, or use more pixels"
    return None


def _why_no_print(picture: Picture) -> str:
    backdrop = Backdrop(picture)
    if (backdrop.is_plain and not backdrop.cutouts) or geometry.grey(geometry.shrink(picture, 64)[0]).std() < 6:
        return "the photo shows no pack"
    return "the photo shows no pack with legible print: it is too blurred, or the printed side is not in view"
