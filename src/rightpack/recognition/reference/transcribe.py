"""Finds the pack in a reference photo and reads all its print."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.locate.cutouts import Backdrop
from rightpack.recognition.locate.outline import (
    ground_colour,
    is_flat_artwork,
    outline_around,
    stand_on_background,
    whole_item,
)
from rightpack.recognition.text import reader, terms
from rightpack.recognition.text.lines import MAX_LINES, Line, levelled, main_direction, read_either_way, read_region

# The long side in pixels, and whether contrast is added.
OTHER_VIEWS = ((512, True), (320, False), (928, False), (736, True), (1408, False))


@dataclass(frozen=True, slots=True)
class Transcript:
    outline: Array
    lines: list[Line]
    exact: bool = False  # the outline is the pack's own edge, seen against a plain background


def transcribe(picture: Picture, is_name: Callable[[str], bool]) -> Transcript | None:
    """None if the photo shows no print at all."""
    backdrop = Backdrop(picture)
    cutouts = backdrop.cutouts
    if cutouts and cutouts[0].is_rectangle and not cutouts[0].cut_off and backdrop.shows_only(cutouts[:1]):
        lines, radians = read_region(picture, cutouts[0].corners)
        if any(line.legible for line in lines):
            return Transcript(geometry.facing(cutouts[0].corners, radians), lines, exact=True)
    boxes = reader.find_lines(picture, min(800, 1.5 * max(picture.shape)))
    if not boxes:
        return None
    lines, radians = _read_around(picture, boxes, main_direction(boxes))
    if not lines:
        return None
    anchor = max(lines, key=lambda line: (is_name(line.text), line.legible and line.reading.weight > 2, line.height_px))
    seeds = _on_same_pack(picture, anchor, lines)
    if (
        math.cos(4 * (geometry.heading(anchor.corners) - radians)) < 0.96
    ):  # other print than the pack's set the direction
        lines, radians = _read_around(picture, seeds, geometry.heading(anchor.corners))
    if is_flat_artwork(picture, [line.corners for line in lines], radians):
        return Transcript(geometry.facing(geometry.frame_of(picture), radians), lines, exact=True)
    outline = whole_item(picture, outline_around(picture, seeds, main_direction(seeds)))
    within = [line for line in lines if geometry.holds_middle(outline, line.corners)]
    return Transcript(geometry.facing(outline, radians), within)


def _read_around(picture: Picture, boxes: list[Array], radians: float) -> tuple[list[Line], float]:
    region = geometry.bounds_along(np.concatenate(boxes), radians)
    margin = 0.08 * max(geometry.sides(region))
    return read_region(picture, geometry.grown(region, margin, margin), enlarge=1.6)


def _on_same_pack(picture: Picture, anchor: Line, lines: list[Line]) -> list[Array]:
    """The boxes of the name and the print that goes with it. Notes on the desk lie askew, or on its colour."""
    radians = geometry.heading(anchor.corners)
    square = [
        line
        for line in lines
        if line is not anchor
        and line.legible
        and line.reading.weight > 2
        and math.cos(4 * (geometry.heading(line.corners) - radians)) > 0.5
    ]
    own_ground, *grounds = stand_on_background(picture, [line.corners for line in (anchor, *square)])
    medical = (
        terms.has_dose(line.text) or terms.names_form(line.text) or terms.names_company(line.text) for line in square
    )
    return [
        anchor.corners,
        *(
            line.corners
            for line, outside, kept in zip(square, grounds, medical, strict=True)
            if own_ground or kept or not outside or _may_be_on_pale_card(picture, line, anchor)
        ),
    ]


def _may_be_on_pale_card(picture: Picture, line: Line, anchor: Line) -> bool:
    """Close to the name, white card cannot be told from a white table. From wood it can."""
    reach = 0.9 * geometry.sides(anchor.corners)[0]
    if not geometry.shared_area(geometry.grown(anchor.corners, 0.5 * reach, reach), line.corners):
        return False
    ground = ground_colour(picture, line.corners)
    return bool(np.ptp(ground) < 0.3 * ground.max() + 10)


def look_again(picture: Picture, transcript: Transcript, attempt: int) -> Transcript:
    """Adds lines that the first look missed or misread. Faint, tiny and huge print each need another view."""
    long_side_px, sharpen = OTHER_VIEWS[attempt]
    margin = 0.05 * max(geometry.sides(transcript.outline))
    region = geometry.grown(transcript.outline, margin, margin)
    view, to_picture = geometry.straighten(picture, region, long_side_px / max(geometry.sides(region)))
    radians = geometry.heading(transcript.outline)
    lines = list(transcript.lines)
    boxes = reader.find_lines(_local_contrast(view) if sharpen else view, long_side_px)
    for found in sorted(boxes, key=geometry.area, reverse=True)[:MAX_LINES]:
        box = levelled(geometry.project(to_picture, found), radians)
        rivals = [line for line in lines if _overlap(line.corners, box) > 0.5]
        if any(
            line.reading.certainty > 0.97 and geometry.area(line.corners) > 0.75 * geometry.area(box) for line in rivals
        ):
            continue
        line = read_either_way(picture, box, radians)
        if line.reading.weight > sum(rival.reading.weight for rival in rivals) + 0.3:
            lines = [*(other for other in lines if other not in rivals), line]
    return Transcript(transcript.outline, lines, transcript.exact)


def _overlap(first: Array, second: Array) -> float:
    return geometry.shared_area(first, second) / max(min(geometry.area(first), geometry.area(second)), 1)


def _local_contrast(view: Picture) -> Picture:
    equaliser = cv2.createCLAHE(4.0, (4, 4))
    return cv2.merge([equaliser.apply(channel) for channel in cv2.split(view)])
