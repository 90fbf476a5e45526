"""Lays a label on a round container, and unrolls that so that it can be compared as a flat face is."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from rightpack.domain.picture import Array, Picture, Quad
from rightpack.imaging import geometry
from rightpack.imaging.cylinder import Cylinder
from rightpack.recognition.match.align.placement import MIN_CORNERS, Placement, follow_corners
from rightpack.recognition.reference.face import Face

MOST_RADIANS = math.radians(77)  # from the camera; print that is turned further is out of view
ROUGH_ROUNDS, ROUNDS = 4, 3  # each follows the label's corners further round
# How far round its container flat artwork may reach.
ARTWORK_RADIANS = np.radians([35, 55, 75, 95, 115, 135, 160, 190, 230, 280, 340])
MARGIN_SHARE = 0.1  # of the face, unrolled with it for a look-alike that is larger
_GRID = 64


@dataclass(frozen=True, slots=True, eq=False)
class Unrolled:
    """The part of a container's surface that is in view, as a flat picture."""

    picture: Picture
    cylinder: Cylinder
    to_surface: Array  # from that picture
    arcs_in_view: tuple[float, float]
    outline: Array  # of the whole container, in the camera's picture

    def in_picture(self, corners: Array | Quad) -> Array:
        return self.cylinder.seen_at(geometry.project(self.to_surface, corners))


def unroll(placement: Placement, picture: Picture) -> tuple[Placement, Unrolled] | None:
    """From a flat placement, which holds only where the label faces the camera. The new one is on the flat picture."""
    face = placement.face
    cylinder = _wrapped(placement, picture)
    if cylinder is None:
        return None
    label = geometry.project(cylinder.to_surface, face.outline)
    low, high = label.min(axis=0), label.max(axis=0)
    arcs = cylinder.arcs_in_view((low[1] + high[1]) / 2, MOST_RADIANS)
    container = geometry.project(cylinder.to_surface, face.features.photo_frame)[:, 1]
    outline = cylinder.silhouette(container.min(), container.max())
    margin = MARGIN_SHARE * (high - low)
    low, high = np.maximum(low - margin, (arcs[0], -np.inf)), np.minimum(high + margin, (arcs[1], np.inf))
    if (high <= low).any() or (window := _within_picture(cylinder, low, high, picture)) is None:
        return None
    view_scale = face.size_px[0] / geometry.sides(face.outline)[0]
    scale = min(geometry.sides(outline)[1] / np.ptp(container), 2 * view_scale)
    width, height = (round(side * scale) for side in geometry.sides(window))
    if min(width, height) < 16:
        return None
    to_surface = geometry.onto(window, width, height)
    to_label = np.linalg.inv(cylinder.to_surface) @ to_surface
    unrolled = Unrolled(cylinder.unrolled(picture, to_label, width, height), cylinder, to_surface, arcs, outline)
    return Placement(face, np.linalg.inv(to_label), placement.support, placement.points), unrolled


def _wrapped(placement: Placement, picture: Picture) -> Cylinder | None:
    face = placement.face
    to_label, size = face.to_photo @ geometry.zoom(2), geometry.sides_px(face.strokes)
    tolerance_px = 0.7 * math.sqrt(geometry.area(placement.outline) / np.prod(size))
    seen = geometry.cut(picture, placement.to_picture @ to_label, *size)
    in_picture: Callable[[Array], Array] = partial(geometry.project, placement.to_picture)
    bounds = geometry.bounds_along(placement.outline, geometry.heading(placement.outline))
    reach, cylinder = geometry.grown(bounds, *geometry.sides(bounds)), None
    for fitted in [Cylinder.from_afar] * ROUGH_ROUNDS * bool(face.cylinder) + [Cylinder.fitted] * ROUNDS:
        corners, moved = follow_corners(face, seen, face.corners)
        if len(corners) < MIN_CORNERS:
            break
        source, target = geometry.project(to_label, corners), in_picture(geometry.project(to_label, moved))
        fits = (fitted(source, target, *shape, tolerance_px) for shape in _shapes(face))
        cylinder = max(fits, key=lambda each: each[1])[0]
        in_picture = cylinder.in_picture
        if not geometry.inside(reach, in_picture(face.outline)).all():
            return None
        seen = cylinder.unrolled(picture, to_label, *size)
    return cylinder


def _shapes(face: Face) -> Iterator[tuple[float, Array]]:
    """The radii and axes that the label may have. Artwork shows neither."""
    if face.cylinder:
        yield face.cylinder.radius_px, face.cylinder.to_surface
        return
    centred = geometry.turn(-geometry.heading(face.outline)) @ geometry.shift(*-face.outline.mean(axis=0))
    whole = geometry.sides(geometry.facing(face.features.photo_frame, geometry.heading(face.outline)))
    for side_px, turn in zip(whole, (0, math.pi / 2), strict=True):
        for radians in ARTWORK_RADIANS:
            yield side_px / radians, geometry.turn(turn) @ centred


def _within_picture(cylinder: Cylinder, low: Array, high: Array, picture: Picture) -> Array | None:
    """That part of the surface, trimmed until all of it is in the picture: what lies beyond was not seen."""
    nodes = np.stack(np.meshgrid(*np.linspace(low, high, _GRID).T), axis=2)
    outside = ~geometry.inside(geometry.frame_of(picture), cylinder.seen_at(nodes.reshape(-1, 2))).reshape(_GRID, -1)
    trims = np.s_[1:], np.s_[:-1], np.s_[:, 1:], np.s_[:, :-1]
    while outside.any() and min(outside.shape) > 1:
        trim = trims[np.argmax([each.mean() for each in (outside[0], outside[-1], outside[:, 0], outside[:, -1])])]
        nodes, outside = nodes[trim], outside[trim]
    return None if outside.any() else geometry.rectangle(*(nodes[-1, -1] - nodes[0, 0]), *nodes[0, 0])
