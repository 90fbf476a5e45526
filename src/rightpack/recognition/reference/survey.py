"""Surveys a reference photo once, at enrolment: where its pack and its identifying print are."""

import dataclasses
import functools
import itertools
import math
import re
from collections import Counter
from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.codes.read import read_codes
from rightpack.domain.catalogue import Area, AreaRole, Calibration, Judgement, Kind, Standing, Survey
from rightpack.domain.codes import ProductCode
from rightpack.domain.picture import Array, Picture, Quad
from rightpack.imaging import geometry
from rightpack.recognition.locate.bodies import Body, find_body
from rightpack.recognition.locate.calibration import size_mm
from rightpack.recognition.locate.cutouts import Backdrop
from rightpack.recognition.locate.outline import fills_frame
from rightpack.recognition.locate.stickers import stock_labels
from rightpack.recognition.reference.intact import looks_intact
from rightpack.recognition.reference.judging.amounts import printed_counts
from rightpack.recognition.reference.judging.judge import as_face, lines_of
from rightpack.recognition.reference.label import front_panel, label_in_view, on_photo, unrolled_photo
from rightpack.recognition.reference.reread import reread_name_lines
from rightpack.recognition.reference.roles import Casting, Name, cast, shows
from rightpack.recognition.reference.transcribe import OTHER_VIEWS, Transcript, look_again, transcribe
from rightpack.recognition.text import terms
from rightpack.recognition.text.lines import Line, read_region

SURVEY_VERSION = 2
# Beyond these a 3 and an 8 run together: the first is of the name's height, the second of the face's long side.
MAX_BLUR, MAX_FACE_BLUR = 0.048, 0.0036
_LENS_BLUR_PX = 2.2  # up to here a photo is as sharp as its pixels allow
# A carton must also show its pack count, which is smaller than its name and strength.
MIN_LINE_HEIGHT_PX = {Kind.CARTON: 18, Kind.BOTTLE: 18, Kind.BLISTER: 13}
_ROOM_FOR_A_DIGIT = 0.55  # of a line's height, from the middle of its outermost character
_BLURRED = "the photo is too blurred: hold the camera still and focus on the print"
_TOO_SMALL = "the print is too small in the photo: come closer, or use more pixels"
_NO_PACK = "the photo shows no pack"
_NO_PRINT = "the photo shows no pack with legible print: it is too blurred, or the printed side is not in view"
_PHOTO_FAULTS = (_BLURRED, _TOO_SMALL, _NO_PACK, _NO_PRINT)


def survey_reference(
    picture: Picture,
    name: str,
    kind: Kind | None,
    calibration: Calibration | None = None,
    printed_name: str | None = None,
) -> Survey:
    """Never raises for a bad photo: the survey's `problem` says why it is of no use."""
    sought = Name.parse(name).as_printed(printed_name)
    transcript = transcribe(picture, functools.partial(shows, sought.brand))
    if transcript is None:
        everything, problem = geometry.as_quad(geometry.frame_of(picture)), _why_no_print(picture)
        unsettled = Judgement(Standing.UNSETTLED, problem)
        return Survey(SURVEY_VERSION, kind or Kind.CARTON, everything, (), problem, judgement=unsettled)
    if not (body := _round_body(picture, transcript, kind)):
        kind = kind or _guess_kind(picture, transcript, sought.brand)
        return _survey(picture, transcript, name, printed_name, kind, calibration)
    label, in_view = unrolled_photo(picture, body.container), label_in_view(body.container, body.barrel)
    lines, radians = read_region(label, in_view)
    transcript = Transcript(geometry.facing(in_view, radians), lines)
    survey = _survey(label, transcript, name, printed_name, Kind.BOTTLE, None)
    return on_photo(dataclasses.replace(survey, container=geometry.as_quad(body.container)))


def _round_body(picture: Picture, transcript: Transcript, kind: Kind | None) -> Body | None:
    """One sign of roundness will do for what is listed as a bottle. A carton's flap or shadow may give one too."""
    if (
        kind not in (None, Kind.BOTTLE)
        or not transcript.lines
        or fills_frame(transcript.outline, geometry.frame_of(picture))
    ):
        return None
    body = find_body(picture, transcript.outline.mean(axis=0))
    if body is None or body.has_neck + body.is_shaded < (1 if kind else 2):
        return None
    middles = np.array([line.corners.mean(axis=0) for line in transcript.lines])
    return body if geometry.inside(body.container, middles).mean() > 0.8 else None  # or it is a shape in the artwork


def _survey(
    picture: Picture,
    transcript: Transcript,
    name: str,
    printed_name: str | None,
    kind: Kind,
    calibration: Calibration | None,
) -> Survey:
    sought = Name.parse(name).as_printed(printed_name)
    labels = list(stock_labels(picture, transcript.lines, functools.partial(shows, sought.brand)))
    casting = cast(_lines(picture, transcript, sought, kind, labels), name, kind, printed_name)
    for attempt in range(len(OTHER_VIEWS)):
        if casting.problem is None or (casting.contradicts and attempt):
            break
        transcript = look_again(picture, transcript, attempt)
        casting = cast(_lines(picture, transcript, sought, kind, labels), name, kind, printed_name)
    if labels and casting.problem:
        # A label may be all that names a plain box. It proves nothing, but once approved it must be compared.
        roles, labels = cast(_lines(picture, transcript, sought, kind, []), name, kind, printed_name).roles, []
        casting = dataclasses.replace(casting, roles=roles)
    key_lines = [line for line, role in casting.roles if role in (AreaRole.NAME, AreaRole.STRENGTH)]
    outline = (
        geometry.facing(transcript.outline, geometry.heading(key_lines[0].corners)) if key_lines else transcript.outline
    )
    frame = geometry.sides_px(picture) if transcript.exact else None
    areas = tuple(as_area(line, role) for line, role in casting.roles)
    if kind is Kind.BOTTLE:
        outline = front_panel(outline, areas)
        areas = tuple(area for area in areas if geometry.holds_middle(outline, area.corners))
    return Survey(
        SURVEY_VERSION,
        kind,
        geometry.as_quad(outline),
        areas,
        problem=why_unclear(picture, key_lines or transcript.lines, kind, outline),
        size_mm=size_mm(frame, outline, calibration),
        frame_px=frame,
        intact=kind is not Kind.BLISTER
        or looks_intact(picture, outline, [line.corners for line in transcript.lines if line.legible]),
        judgement=casting.judgement,
        pack_counts=_pack_counts(casting, sought, kind),
        barcodes=read_barcodes(picture, geometry.as_quad(outline)),
        stock_labels=tuple(map(geometry.as_quad, labels)),
    )


def judge_again(survey: Survey, name: str) -> Survey:
    """For a survey of version 1, from the print that it holds. Its marks may have given the strength any role."""
    casting = cast(lines_of(survey), name, survey.kind)
    vital = {geometry.as_quad(line.corners): role for line, role in casting.roles if role.identifying}
    areas = (
        area if area.role.identifying else dataclasses.replace(area, role=vital.get(area.corners, area.role))
        for area in survey.areas
    )
    return dataclasses.replace(
        survey,
        version=SURVEY_VERSION,
        areas=tuple(areas) if survey.marked_by else survey.areas,
        problem=survey.problem if survey.problem in _PHOTO_FAULTS else None,  # the others were about the name
        judgement=casting.judgement,
        pack_counts=_pack_counts(casting, Name.parse(name), survey.kind),
    )


def read_barcodes(picture: Picture, outline: Quad) -> tuple[ProductCode, ...]:
    return tuple(number for code in read_codes(picture, outline) for number in code.products)


def as_area(line: Line, role: AreaRole) -> Area:
    return Area(geometry.as_quad(line.corners), role, line.reading.text, line.reading.unsure)


def _pack_counts(casting: Casting, name: Name, kind: Kind) -> tuple[int, ...]:
    """A sheet's print may give the count of the carton that it came from."""
    fixed = [line for line, role in casting.roles if role is not AreaRole.VARIABLE and kind is not Kind.BLISTER]
    return tuple(sorted(printed_counts(as_face(fixed, name))))


def _lines(picture: Picture, transcript: Transcript, name: Name, kind: Kind, labels: Sequence[Array]) -> list[Line]:
    """The pack's own: what stands on those stock labels is no evidence."""
    lines = [line for line in transcript.lines if not any(geometry.holds_middle(each, line.corners) for each in labels)]
    if kind is Kind.BLISTER:
        lines = [part for line in lines for part in _split_repeats(line, name.brand)]
        lines = [line for line in lines if not transcript.exact or _clear_of_edge(line, transcript.outline)]
    return reread_name_lines(picture, lines, name)


def _clear_of_edge(line: Line, outline: Array) -> bool:
    """Endless print is cut anywhere, and the "5 mg" at a sheet's edge may be the end of "25 mg".

    Print that runs across a sheet has narrow margins. There it is enough that a further digit would have shown.
    """
    height_px, places = line.height_px, line.reading.places
    runs_across = abs(math.cos(geometry.heading(line.corners) - geometry.heading(geometry.clockwise(outline)))) < 0.2
    if not (runs_across and places):
        return bool(geometry.inside(outline, geometry.grown(line.corners, 0.4 * height_px, -0.1 * height_px)).all())
    width_px, room_px = geometry.sides(line.corners)[0], _ROOM_FOR_A_DIGIT * height_px
    left_px, right_px = places[0] * width_px - room_px, places[-1] * width_px + room_px
    needed = geometry.rectangle(right_px - left_px, 0.8 * height_px, left_px, 0.1 * height_px)
    return bool(
        geometry.inside(outline, geometry.project(geometry.onto(line.corners, width_px, height_px), needed)).all()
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


def why_unclear(picture: Picture, lines: Sequence[Line], kind: Kind, outline: Array | Quad) -> str | None:
    """Large print stays legible under a blur that wipes out the pack count, so the face's size is a measure too."""
    if not lines:
        return None
    shares = np.array([_blur_share(picture, line.corners) for line in lines[:6]])
    blur_px = np.median(shares * [line.height_px for line in lines[:6]])
    if np.median(shares) > MAX_BLUR or blur_px > max(MAX_FACE_BLUR * max(geometry.sides(outline)), _LENS_BLUR_PX):
        return _BLURRED
    return _TOO_SMALL if max(line.height_px for line in lines) < MIN_LINE_HEIGHT_PX[kind] else None


def _why_no_print(picture: Picture) -> str:
    backdrop = Backdrop(picture)
    is_bare = (backdrop.is_plain and not backdrop.cutouts) or geometry.grey(geometry.shrink(picture, 64)[0]).std() < 6
    return _NO_PACK if is_bare else _NO_PRINT
