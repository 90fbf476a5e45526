"""Reads the pack's print at a place of its reference."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array
from rightpack.domain.results import Finding
from rightpack.imaging import geometry
from rightpack.recognition.compare import naming
from rightpack.recognition.compare.parts import IDENTIFYING
from rightpack.recognition.match.align.overlay import Overlay
from rightpack.recognition.settings import READER
from rightpack.recognition.text import reader, spelling
from rightpack.recognition.text.lines import Line, levelled
from rightpack.recognition.text.reader import Reading
from rightpack.recognition.threads import on_all_cores

MOST_LINES = 12
LABEL_HEIGHTS = 7  # along a line, in its own heights


def with_reading(finding: Finding, overlay: Overlay) -> Finding:
    """A line's plain difference, with what the pack says there, if that and the reference's line are read surely."""
    area = next(
        (each for each in overlay.face.lines(*IDENTIFYING, AreaRole.OTHER) if each.corners == finding.area), None
    )
    if area is None or finding.seen_at is None or finding.subject == "colour" or area.unsure:
        return finding
    box, known = np.array(finding.seen_at, np.float32), Reading.of(area)
    for margin in (0, 1.5 * geometry.sides(box)[1]):  # a suffix or one more digit stands beside the line
        seen = reader.read_line(overlay.picture, geometry.grown(box, margin, 0))
        if seen.least_certainty > READER.trusted and spelling.edits(known, seen):
            subject = naming.called(area).removeprefix("the ") if area.role.identifying else "print"
            subject = "print" if "print" in subject else subject
            detail = f"{subject} reads {seen.text.strip()}, enrolled is {area.text.strip()}"
            return replace(finding, detail=detail, quoted=seen.text.strip())
    return finding


def lines_around(
    overlay: Overlay, place: Array, reach_px: float, as_enrolled: Callable[[Array], Reading | None]
) -> list[Line]:
    """The pack's lines near a place, whichever way they read. Boxes are in the overlay's window.

    `as_enrolled` gives the text of a box that need not be read, since it is known to be the reference's.
    """
    region = geometry.grown(place, reach_px, reach_px)
    boxes, inner = _largest_lines(overlay, region), geometry.grown(region, -6, -6)
    # A line's label may stand beyond the reach.
    if cut := [box for box in boxes if geometry.shared_area(box, place) and not geometry.inside(inner, box).all()]:
        longer = (geometry.grown(box, LABEL_HEIGHTS * geometry.sides(box)[1], 0) for box in cut)
        boxes = _largest_lines(overlay, geometry.bounds_along(np.concatenate([region, *longer]), 0))
    return on_all_cores(
        lambda box: Line(box, known) if (known := as_enrolled(box)) else _read_either_way(overlay, box), boxes
    )


def _largest_lines(overlay: Overlay, region: Array) -> list[Array]:
    scale = min(1.1, 400 / np.sqrt(geometry.area(region)))
    view, to_picture = geometry.straighten(overlay.picture, overlay.in_picture(region), scale / _picture_px(overlay))
    boxes = sorted(reader.find_lines(view, max(view.shape)), key=lambda each: -geometry.area(each))[:MOST_LINES]
    return [overlay.in_seen(geometry.project(to_picture, levelled(box, 0))) for box in boxes]


def _read_either_way(overlay: Overlay, box: Array) -> Line:
    reading = reader.read_line(overlay.picture, overlay.in_picture(box))
    if reading.certainty >= 0.95:
        return Line(box, reading)
    turned = np.roll(box, 2, axis=0)
    other = reader.read_line(overlay.picture, overlay.in_picture(turned))
    return Line(turned, other) if other.weight > reading.weight else Line(box, reading)


def _picture_px(overlay: Overlay) -> float:
    """For each pixel of the view."""
    window = geometry.rectangle(*overlay.size_px)
    return float(np.sqrt(geometry.area(geometry.project(overlay.to_picture, window)) / geometry.area(window)))
