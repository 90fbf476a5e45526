"""Finds the pack in a reference photo and reads all its print."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.locating.cutouts import Backdrop
from rightpack.recognition.locating.outline import ground_colour, is_flat_artwork, outline_around, stand_on_background
from rightpack.recognition.reading import reader, terms
from rightpack.recognition.reading.reader import Reading

MAX_LINES = 120
# The long side in pixels, and whether contrast is added.
OTHER_VIEWS = ((512, True), (320, False), (928, False), (736, True), (1408, False))


@dataclass(frozen=True, slots=True, eq=False)
class Line:
    corners: Array
    reading: Reading

    @property
    def text(self) -> str:
        return self.reading.text.strip()

    @property
    def height_px(self) -> float:
        return geometry.sides(self.corners)[1]

    @property
    def legible(self) -> bool:
        return self.reading.certainty > 0.85 and self.reading.weight > 1.2

    def part(self, start: int, end: int) -> "Line":
        """The characters of the reading from `start` up to `end`, in a box of their own."""
        reading, (width, height) = self.reading, geometry.sides(self.corners)
        left = max(0.0, reading.places[start] * width - 0.5 * height)
        right = min(width, reading.places[end - 1] * width + 0.55 * height)
        places = tuple((place * width - left) / (right - left) for place in reading.places[start:end])
        to_picture = geometry.onto(self.corners, width, height)
        corners = geometry.project(to_picture, geometry.rectangle(right - left, height, left))
        return Line(corners, Reading(reading.text[start:end], reading.certainties[start:end], places))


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
    if is_flat_artwork(picture, seeds, radians):
        return Transcript(geometry.facing(geometry.frame_of(picture), radians), lines, exact=True)
    outline = outline_around(picture, seeds, main_direction(seeds))
    within = [line for line in lines if geometry.inside(outline, line.corners.mean(axis=0)[None])[0]]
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
        box = _levelled(geometry.project(to_picture, found), radians)
        rivals = [line for line in lines if _overlap(line.corners, box) > 0.5]
        if any(
            line.reading.certainty > 0.97 and geometry.area(line.corners) > 0.75 * geometry.area(box) for line in rivals
        ):
            continue
        line = _read_either_way(picture, box, radians)
        if line.reading.weight > sum(rival.reading.weight for rival in rivals) + 0.3:
            lines = [*(other for other in lines if other not in rivals), line]
    return Transcript(transcript.outline, lines, transcript.exact)


def _overlap(first: Array, second: Array) -> float:
    return geometry.shared_area(first, second) / max(min(geometry.area(first), geometry.area(second)), 1)


def _local_contrast(view: Picture) -> Picture:
    equaliser = cv2.createCLAHE(4.0, (4, 4))
    return cv2.merge([equaliser.apply(channel) for channel in cv2.split(view)])


def main_direction(boxes: list[Array]) -> float:
    """The direction of most print, but for a half turn."""
    angles = np.array([geometry.heading(box) for box in boxes])
    weights = np.array([(width - height) * math.sqrt(height) + 1e-3 for width, height in map(geometry.sides, boxes)])
    near = np.cos(2 * (angles[:, None] - angles)) > 0.94
    chosen = near[(near @ weights).argmax()]
    return float(np.angle((weights * np.exp(2j * angles))[chosen].sum()) / 2)


def find_region_lines(picture: Picture, region: Array, enlarge: float = 1.0) -> list[Array]:
    """Line boxes in a region, found on a view that is turned so that most print is level."""
    for _ in range(2):
        width, height = geometry.sides(region)
        scale = min(max(enlarge, 384 / max(width, height)), 700 / math.sqrt(width * height), 1280 / max(width, height))
        view, to_picture = geometry.straighten(picture, region, scale)
        boxes = reader.find_lines(view, max(view.shape))
        if not boxes or abs(main_direction(boxes)) < math.pi / 4:
            break
        region = np.roll(region, -1, axis=0)
    return [geometry.project(to_picture, box) for box in boxes]


def read_region(picture: Picture, region: Array, enlarge: float = 1.0) -> tuple[list[Line], float]:
    """All lines in a region, and the direction in which most of them read."""
    boxes = sorted(find_region_lines(picture, region, enlarge), key=geometry.area, reverse=True)[:MAX_LINES]
    if not boxes:
        return [], 0.0
    radians = main_direction(boxes)
    boxes = [_levelled(box, radians) for box in boxes]
    if _upside_down(picture, [box for box in boxes if math.cos(geometry.heading(box) - radians) > 0.9]):
        radians += math.pi
        boxes = [np.roll(box, 2, axis=0) for box in boxes]
    lines: list[Line] = []
    stamps: list[Array] = []
    for box in boxes:
        stamp = _stamp(picture, box)
        twin = next(
            (line for line, other in zip(lines, stamps, strict=True) if _repeats(stamp, box, other, line)), None
        )
        lines.append(Line(box, twin.reading) if twin else _read_either_way(picture, box, radians))
        stamps.append(stamp)
    return lines, radians


def _levelled(box: Array, radians: float) -> Array:
    """A short box has no direction of its own, so it takes that of the other print."""
    width, height = geometry.sides(box)
    if width < 1.4 * height:
        return geometry.facing(box, radians)
    return box if math.cos(geometry.heading(box) - radians) >= 0 else np.roll(box, 2, axis=0)


def _upside_down(picture: Picture, boxes: list[Array]) -> bool:
    lead = 0.0
    for box in boxes[:6]:
        width, height = geometry.sides(box)
        sample = geometry.grown(box, min(0, (5 * height - width) / 2), 0)
        lead += reader.read_line(picture, sample).weight - reader.read_line(picture, np.roll(sample, 2, axis=0)).weight
        if abs(lead) > 5:
            break
    return lead < 0


def _read_either_way(picture: Picture, box: Array, radians: float) -> Line:
    line = Line(box, reader.read_line(picture, box))
    if line.reading.certainty < 0.9:
        line = max(line, Line(box, reader.read_line(picture, box, ink_only=True)), key=lambda x: x.reading.weight)
    if line.reading.certainty > (0.8 if math.cos(geometry.heading(box) - radians) > 0.7 else 0.97):
        return line
    turned = np.roll(box, 2, axis=0)
    other = Line(turned, reader.read_line(picture, turned))
    return other if other.legible and other.reading.weight > line.reading.weight + 1 else line


def _stamp(picture: Picture, box: Array) -> Array:
    return geometry.grey(geometry.straighten(picture, box, 20 / geometry.sides(box)[1])[0])


def _repeats(stamp: Array, box: Array, other_stamp: Array, other: Line) -> bool:
    """Foil repeats its print many times; reading each repeat would make enrolment three times slower."""
    (width, height), (other_width, other_height) = geometry.sides(box), geometry.sides(other.corners)
    if (
        other.reading.certainty < 0.95
        or abs(width - other_width) > 0.2 * height
        or abs(height / other_height - 1) > 0.2
    ):
        return False
    core = cv2.resize(stamp, other_stamp.shape[::-1])[2:-2, 2:-2]
    return min(core.shape) > 4 and float(cv2.matchTemplate(other_stamp, core, cv2.TM_CCOEFF_NORMED).max()) > 0.88
