"""Finds and reads all the lines in a part of a picture."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.text import reader
from rightpack.recognition.text.reader import Reading

MAX_LINES = 120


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
    boxes = [levelled(box, radians) for box in boxes]
    is_upside_down, read = _which_way_up(picture, boxes, radians)
    if is_upside_down:
        radians += math.pi
        boxes = [np.roll(box, 2, axis=0) for box in boxes]
    lines: list[Line] = []
    stamps: list[Array] = []
    for at, box in enumerate(boxes):
        stamp = _stamp(picture, box)
        twin = next(
            (line for line, other in zip(lines, stamps, strict=True) if _repeats(stamp, box, other, line)), None
        )
        lines.append(Line(box, twin.reading) if twin else read_either_way(picture, box, radians, read.get(at)))
        stamps.append(stamp)
    return lines, radians


def levelled(box: Array, radians: float) -> Array:
    """A short box has no direction of its own, so it takes that of the other print."""
    width, height = geometry.sides(box)
    if width < 1.4 * height:
        return geometry.facing(box, radians)
    return box if math.cos(geometry.heading(box) - radians) >= 0 else np.roll(box, 2, axis=0)


def _which_way_up(picture: Picture, boxes: list[Array], radians: float) -> tuple[bool, dict[int, Reading]]:
    """Whether the boxes are upside down, and by their places the right way's readings that it took to find out."""
    upright: dict[int, Reading] = {}
    turned: dict[int, Reading] = {}
    lead = 0.0
    for at in [at for at, box in enumerate(boxes) if math.cos(geometry.heading(box) - radians) > 0.9][:6]:
        upright[at] = reader.read_line(picture, boxes[at])
        lead += upright[at].weight
        if upright[at].certainty < 0.98 or upright[at].weight < 5:  # nothing reads that well upside down
            turned[at] = reader.read_line(picture, np.roll(boxes[at], 2, axis=0))
            lead -= turned[at].weight
        if abs(lead) > 5:
            break
    return lead < 0, turned if lead < 0 else upright


def read_either_way(picture: Picture, box: Array, radians: float, upright: Reading | None = None) -> Line:
    """`upright` is what the box reads as it stands, if that is known already."""
    line = Line(box, upright or reader.read_line(picture, box))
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
