"""Tells the user which print on a reference is too small or poor to be compared."""

import dataclasses
from pathlib import Path

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Catalogue, Reference
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.parts import parts_of
from rightpack.recognition.match.shortlist.shelf import Shelf


def unprotected_print(catalogue: Catalogue, cache_dir: Path, reference: Reference) -> list[Area]:
    """The survey's lines in which a look-alike could differ unnoticed, and with no text, such print that it missed."""
    face = Shelf(catalogue, cache_dir).read_face(reference)
    parts = parts_of(face)
    poor, small = parts.illegible(parts.own), parts.poor_lines
    boxes = {area: cells.within([face.in_view(area)], poor.shape) for area in face.lines(*AreaRole)}
    lines = [
        area
        for area in face.lines(AreaRole.OTHER)
        if area in small or poor[boxes[area]].sum() > 0.2 * boxes[area].sum()
    ]
    unread = cells.holding(poor & ~cells.grown(np.logical_or.reduce([np.zeros_like(poor), *boxes.values()]), 1), 3, 6)
    places = [
        geometry.as_quad(geometry.project(face.to_photo, cells.bounds_px(each))) for each in cells.clusters(unread, 1)
    ]
    areas = [*lines, *(Area(each, AreaRole.OTHER) for each in (*places, *face.survey.stock_labels))]
    return [dataclasses.replace(area, corners=face.in_real_photo(area.corners)) for area in areas]
