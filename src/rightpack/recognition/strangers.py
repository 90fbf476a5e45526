"""Looks at what keypoints could not explain: is it a pack, and does its print name anything enrolled?"""

import dataclasses
import math
from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz import fuzz, process

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition import reader, terms
from rightpack.recognition.align import Placement
from rightpack.recognition.locate import Cutout
from rightpack.recognition.outline import outline_around
from rightpack.recognition.shelf import Shelf
from rightpack.recognition.transcribe import Line, main_direction, read_either_way

MAX_LINES = 5
MAX_PLACEMENTS = 8


def print_in(picture: Picture, region: Array, taken: Sequence[Array]) -> list[Line]:
    """The largest legible lines of a region that belong to no pack found so far."""
    margin = 0.08 * max(geometry.sides(region))
    region = geometry.grown(region, margin, margin)
    share = geometry.area(region) / geometry.area(geometry.frame_of(picture))
    view_px = float(np.clip(900 * math.sqrt(share), 128, 480))
    view, to_picture = geometry.straighten(picture, region, view_px / math.sqrt(geometry.area(region)))
    boxes = [geometry.project(to_picture, box) for box in reader.find_lines(view, max(view.shape))]
    boxes = [box for box in boxes if not any(geometry.inside(other, box.mean(axis=0)[None])[0] for other in taken)]
    boxes = sorted(
        (box for box in boxes if geometry.sides(box)[0] > 1.3 * geometry.sides(box)[1]),
        key=lambda box: -geometry.sides(box)[1] * geometry.area(box),
    )
    lines = [read_either_way(picture, box, geometry.heading(box) + math.pi / 2) for box in boxes[:MAX_LINES]]
    return [line for line in lines if line.reading.certainty > 0.8 and line.reading.weight > 2.5]


def extent(picture: Picture, region: Cutout, lines: Sequence[Line], cutouts: Sequence[Cutout], alone: bool) -> Cutout:
    """The whole pack, of which the region may be only the busiest part."""
    centre = lines[0].corners.mean(axis=0)[None]
    for cutout in cutouts:
        if alone and cutout.is_rectangle and geometry.inside(cutout.corners, centre)[0]:
            return cutout
    if region.is_rectangle and geometry.area(region.corners) > 3 * sum(geometry.area(line.corners) for line in lines):
        return region
    boxes = [line.corners for line in lines]
    radians = main_direction(boxes)
    grown = outline_around(picture, boxes, radians)
    corners = geometry.bounds_along(
        np.concatenate([region.contour, grown] if alone else [region.contour, *boxes]), radians
    )
    return dataclasses.replace(region, corners=corners, contour=corners, fill=0.0)


def is_blank_pack(picture: Picture, region: Cutout, cutouts: Sequence[Cutout]) -> bool:
    """A rectangle with no legible print, such as a blister's pill side. A hand is no rectangle, and a lamp is burnt out."""
    shape = next(
        (
            each
            for each in cutouts
            if geometry.shared_area(each.corners, region.corners) > 0.7 * geometry.area(each.corners)
        ),
        None,
    )
    region = shape or region
    width, height = geometry.sides(region.corners)
    small = geometry.area(region.corners) < (0.004 if shape else 0.02) * geometry.area(geometry.frame_of(picture))
    if not region.is_rectangle or small or width > 6 * height or (region.cut_off and not shape):
        return False
    inner = geometry.straighten(picture, geometry.grown(region.corners, -0.1 * width, -0.1 * height), 64 / width)[0]
    return float(np.mean(inner.min(axis=2) > 245)) < 0.8


def place_by_name(picture: Picture, lines: Sequence[Line], shelf: Shelf) -> Iterator[Placement]:
    """Lays references on the pack by their name line. Crumpled foil and new artwork may share nothing else."""
    keys = shelf.index.name_keys()
    matches = [
        (match[1], line, match[0])
        for line in lines
        for word in terms.words(line.text)[:2]
        if len(word) > 3 and (match := process.extractOne(word, keys, scorer=fuzz.ratio, score_cutoff=82))
    ]
    pairs = [
        (line, each) for _, line, key in sorted(matches, key=lambda match: -match[0]) for each in shelf.index.named(key)
    ]
    for line, reference_id in pairs[:MAX_PLACEMENTS]:
        face = shelf.face(reference_id)
        names = [area for area in face.survey.areas if area.role is AreaRole.NAME]
        area = max(names, key=lambda each: fuzz.ratio(terms.fold(each.text), terms.fold(line.text)))
        (known_width, known_height), (width, height) = geometry.sides(area.corners), geometry.sides(line.corners)
        scale = width / known_width if abs(len(area.text) - len(line.text)) < 2 else height / known_height
        start, known_start = (np.mean([quad[0], quad[3]], axis=0) for quad in (line.corners, np.array(area.corners)))
        turn = geometry.turn(geometry.heading(line.corners) - geometry.heading(area.corners))
        matrix = geometry.shift(*start) @ turn @ np.diag([scale, scale, 1]) @ geometry.shift(*-known_start)
        yield Placement(face, matrix, 0, line.corners)
