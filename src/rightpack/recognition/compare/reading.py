"""Reads the same place on the pack and on its reference."""

import numpy as np

from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from rightpack.recognition.align.overlay import Overlay
from rightpack.recognition.text import reader
from rightpack.recognition.text.reader import Reading

MOST_LINES = 12


def read_both(overlay: Overlay, box: Array) -> tuple[Reading, Reading]:
    """The reference's reading and the pack's, of one box in the overlay's window."""
    known, faint = reader.read_line(overlay.known, box), False
    if known.certainty < reader.SURE and (inked := reader.read_line(overlay.known, box, True)).weight > known.weight:
        known, faint = inked, True
    return known, reader.read_line(overlay.seen, box, faint)


def lines_around(overlay: Overlay, place: Array, reach_px: float) -> list[tuple[Array, Reading]]:
    """The pack's lines near a place, whichever way they read. Boxes are in the overlay's window."""
    region = geometry.grown(place, reach_px, reach_px)
    scale = min(1.5, 480 / np.sqrt(geometry.area(region)))
    view, to_picture = geometry.straighten(
        overlay.picture, geometry.project(overlay.to_picture, region), scale / _picture_px(overlay)
    )
    lines = []
    for box in sorted(reader.find_lines(view, max(view.shape)), key=lambda each: -geometry.area(each))[:MOST_LINES]:
        box = geometry.facing(box, 0) if geometry.sides(box)[0] < 1.4 * geometry.sides(box)[1] else box
        first = box if np.cos(geometry.heading(box)) >= 0 else np.roll(box, 2, axis=0)
        line = first, reader.read_line(view, first)
        if line[1].certainty < 0.95:
            turned = np.roll(first, 2, axis=0)
            line = max(line, (turned, reader.read_line(view, turned)), key=lambda each: each[1].weight)
        lines.append((geometry.project(np.linalg.inv(overlay.to_picture) @ to_picture, line[0]), line[1]))
    return lines


def _picture_px(overlay: Overlay) -> float:
    """For each pixel of the view."""
    window = geometry.rectangle(*overlay.size_px)
    return float(np.sqrt(geometry.area(geometry.project(overlay.to_picture, window)) / geometry.area(window)))
