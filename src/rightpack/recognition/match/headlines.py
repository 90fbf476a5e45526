"""Reads just enough of an item to tell that it has print, and to have its name, which is among the largest."""

import math

import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.text import reader
from rightpack.recognition.text.lines import Line

MAX_LINES = 4
VIEW_PX = 340  # the side of a square with the area at which an item is searched for print


def headlines(picture: Picture, outline: Array) -> list[Line]:
    """The largest legible lines within the outline."""
    view, to_picture = geometry.straighten(picture, outline, min(2.0, VIEW_PX / math.sqrt(geometry.area(outline))))
    boxes = [geometry.project(to_picture, box) for box in reader.find_lines(view, max(view.shape))]
    boxes = [box for box in boxes if geometry.sides(box)[0] > 1.3 * geometry.sides(box)[1]]
    lines: list[Line] = []
    for box in sorted(boxes, key=lambda each: -geometry.sides(each)[1] * geometry.area(each))[:MAX_LINES]:
        turns = [box, np.roll(box, 2, axis=0)]
        if lines and abs(lean := math.cos(geometry.heading(box) - geometry.heading(lines[-1].corners))) > 0.7:
            turns = [turns[lean < 0]]
        line = max(
            (Line(each, reader.read_line(picture, each)) for each in turns), key=lambda each: each.reading.weight
        )
        if line.reading.certainty > 0.8 and line.reading.weight > 2.5:
            lines.append(line)
        if len(lines) > 1 and sum(each.reading.weight for each in lines) > 8:
            break
    return lines
