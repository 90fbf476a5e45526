"""Finds the packs that no reference explains, by their print or their plain shape."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.locating.cutouts import Cutout
from rightpack.recognition.locating.outline import outline_around
from rightpack.recognition.reading import reader
from rightpack.recognition.surveying.transcribe import Line, main_direction

MAX_LINES = 4
MAX_GROUPS = 20
VIEW_PX = 620  # the side of a square with the area at which a whole picture is searched for print


@dataclasses.dataclass(frozen=True, slots=True)
class Stranger:
    region: Cutout
    lines: list[Line]  # its largest legible ones


def printed_packs(
    picture: Picture,
    busy_bounds: Sequence[Array],
    shapes: Sequence[Cutout],
    taken: Sequence[Array],
    view_px: float = VIEW_PX,
) -> list[Stranger]:
    """Groups the print that lies within the bounds and outside the packs found so far."""
    boxes = [box for bounds in busy_bounds for box in line_boxes(picture, bounds, view_px)]
    boxes = _outside(sorted(boxes, key=_prominence, reverse=True), taken)
    # A shape that fills the picture is the table's grain, or else a pack whose print gives its place as well.
    shapes = [each for each in shapes if geometry.area(each.corners) < 0.9 * geometry.area(geometry.frame_of(picture))]
    found: list[Stranger] = []
    for _ in range(MAX_GROUPS):
        if not boxes:
            break
        members = _neighbours(boxes, shapes)
        lines = largest_lines(picture, members)
        boxes = [box for box in boxes if not any(box is member for member in members)]
        # One stray word is a note on the desk, or a label on the rig.
        if sum(line.reading.weight for line in lines) > 5 or (lines and _shape_around(members, shapes)):
            region = _shape_around(members, shapes) or _grown_around(picture, members)
            found = _joined(found, Stranger(region, lines))
            boxes = _outside(boxes, [geometry.grown(region.corners, *[0.2 * min(geometry.sides(region.corners))] * 2)])
    return found


def same_pack(first: Array, second: Array) -> bool:
    """Two parts of one pack's print are square to each other, and touch or nearly."""
    margin = 0.25 * max(min(geometry.sides(first)), min(geometry.sides(second)))
    square = math.cos(4 * (geometry.heading(first) - geometry.heading(second))) > 0.85
    return square and geometry.shared_area(geometry.grown(first, margin, margin), second) > 0


def _joined(found: list[Stranger], new: Stranger) -> list[Stranger]:
    for other in found:
        if same_pack(other.region.corners, new.region.corners):
            both = np.concatenate([other.region.corners, new.region.corners])
            corners = geometry.bounds_along(both, geometry.heading(other.region.corners))
            whole = Stranger(Cutout(corners, corners, fill=0.0, cut_off=False), [*other.lines, *new.lines])
            return _joined([each for each in found if each is not other], whole)
    return [*found, new]


def largest_lines(picture: Picture, boxes: Sequence[Array]) -> list[Line]:
    """Reads just enough to tell that it is print, and to have the name, which is among the largest."""
    lines: list[Line] = []
    radians: float | None = None
    for box in sorted(boxes, key=_prominence, reverse=True)[:MAX_LINES]:
        turns = [box, np.roll(box, 2, axis=0)]
        if radians is not None and abs(lean := math.cos(geometry.heading(box) - radians)) > 0.7:
            turns = [turns[lean < 0]]
        line = max(
            (Line(each, reader.read_line(picture, each)) for each in turns), key=lambda each: each.reading.weight
        )
        if line.reading.certainty > 0.8 and line.reading.weight > 2.5:
            lines.append(line)
            radians = geometry.heading(line.corners)
        if len(lines) > 1 and sum(each.reading.weight for each in lines) > 8:
            break
    return lines


def _prominence(box: Array) -> float:
    return geometry.sides(box)[1] * geometry.area(box)


def line_boxes(picture: Picture, bounds: Array, view_px: float = VIEW_PX) -> list[Array]:
    view, to_picture = geometry.straighten(
        picture, bounds, min(2.0, view_px / math.sqrt(geometry.area(geometry.frame_of(picture))))
    )
    boxes = [geometry.project(to_picture, box) for box in reader.find_lines(view, max(view.shape))]
    return [box for box in boxes if geometry.sides(box)[0] > 1.3 * geometry.sides(box)[1]]


def _outside(boxes: Sequence[Array], outlines: Sequence[Array]) -> list[Array]:
    return [box for box in boxes if not any(geometry.inside(each, box.mean(axis=0)[None])[0] for each in outlines)]


def _neighbours(boxes: Sequence[Array], shapes: Sequence[Cutout]) -> list[Array]:
    """The first box and those on the same pack: square to it, within reach, and not on a pack of their own."""
    members = [boxes[0]]
    radians = geometry.heading(boxes[0])
    own = _shape_around(members, shapes)
    while True:
        bounds = geometry.bounds_along(np.concatenate(members), radians)
        reach = 0.75 * max(geometry.sides(bounds))
        around = geometry.grown(bounds, 0.6 * reach, reach)
        joined = [
            box
            for box in boxes
            if box is boxes[0]
            or (own and geometry.inside(own.corners, box.mean(axis=0)[None])[0])
            or (
                math.cos(4 * (geometry.heading(box) - radians)) > 0.75
                and geometry.shared_area(around, box) > 0
                and not (own and _on_another_pack(box, boxes, shapes))
            )
        ]
        if len(joined) <= len(members):
            return members
        members = joined


def _on_another_pack(box: Array, boxes: Sequence[Array], shapes: Sequence[Cutout]) -> bool:
    """A rectangle with one line in it is a logo or a panel."""
    shape = _shape_around([box], shapes)
    return shape is not None and len(boxes) - len(_outside(boxes, [shape.corners])) > 2


def _shape_around(boxes: Sequence[Array], shapes: Sequence[Cutout]) -> Cutout | None:
    """A rectangle that holds the boxes and is more than a panel behind one of them."""
    centres = np.array([box.mean(axis=0) for box in boxes])
    least = 4 * max(map(geometry.area, boxes))
    return next(
        (
            each
            for each in shapes
            if geometry.area(each.corners) > least and geometry.inside(each.corners, centres).all()
        ),
        None,
    )


def _grown_around(picture: Picture, boxes: list[Array]) -> Cutout:
    corners = outline_around(picture, boxes, main_direction(boxes))
    return Cutout(corners, corners, fill=0.0, cut_off=False)


def is_blank_pack(picture: Picture, shape: Cutout, plain_background: bool) -> bool:
    """A rectangle with no legible print, such as a blister's pill side. A hand is no rectangle; a lamp is burnt out."""
    width, height = geometry.sides(shape.corners)
    frame = geometry.frame_of(picture)
    if plain_background:
        likely = width * height > 0.005 * geometry.area(frame) and width < 6 * height
    else:
        clear_of_rim = geometry.inside(
            geometry.grown(frame, *(-0.02 * side for side in geometry.sides(frame))), shape.corners
        ).all()
        likely = bool(clear_of_rim) and width * height > 0.025 * geometry.area(frame) and width < 3.5 * height
    if not likely or not shape.is_rectangle or shape.cut_off:
        return False
    inner = geometry.straighten(picture, geometry.grown(shape.corners, -0.1 * width, -0.1 * height), 64 / width)[0]
    return float(np.mean(inner.min(axis=2) > 245)) < 0.8
