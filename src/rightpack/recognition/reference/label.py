"""A round container's label, unrolled from its photo. All that is compared of it lies on this flat label."""

import dataclasses
import math
from collections.abc import Callable, Sequence

import numpy as np

from rightpack.domain.catalogue import Area, Survey
from rightpack.domain.picture import Array, Picture, Quad
from rightpack.imaging import geometry
from rightpack.imaging.cylinder import Cylinder

# From the middle of the photo to each side of the panel. Further round, print is too foreshortened to compare.
PANEL_RADIANS = math.radians(60)
# A side panel has so many lines, and starts no nearer than this share of the way from the name to the label's end.
SIDE_PANEL_LINES, SIDE_PANEL_FROM = 4, 0.3


def unrolled_photo(photo: Picture, container: Array | Quad) -> Picture:
    diameter_px, length_px = geometry.sides(container)
    size = round(math.pi / 2 * diameter_px), round(length_px)
    return Cylinder.of_silhouette(container).unrolled(photo, np.eye(3), *size)


def label_in_view(container: Array, barrel: Array) -> Array:
    """The part of the unrolled photo that faces the camera."""
    cylinder = Cylinder.of_silhouette(container)
    lengths = cylinder.on_label(barrel)[:, 1]
    left = (math.pi / 2 - PANEL_RADIANS) * cylinder.radius_px
    return geometry.rectangle(2 * PANEL_RADIANS * cylinder.radius_px, np.ptp(lengths), left, lengths.min())


def front_panel(label: Array, areas: Sequence[Area]) -> Array:
    """The label without its side panels: blocks of print that stand clear of the name, the strength and all between."""
    width, height = geometry.sides(label)
    to_photo = geometry.onto(label, width, height)
    boxes = [geometry.project(np.linalg.inv(to_photo), area.corners) for area in areas]
    spans = np.array([(box[:, 0].min(), box[:, 0].max()) for box in boxes]).reshape(-1, 2)
    front = np.array([area.role.identifying for area in areas], bool)
    if not front.any():
        return label
    for _ in areas:
        front = (spans[:, 1] > spans[front, 0].min()) & (spans[:, 0] < spans[front, 1].max())
    middle = (spans[front, 0].min() + spans[front, 1].max()) / 2
    before, after = spans[~front & (spans[:, 1] < middle), 1], spans[~front & (spans[:, 0] > middle), 0]
    left, right = 0, width
    if len(before) >= SIDE_PANEL_LINES and before.max() < (1 - SIDE_PANEL_FROM) * middle:
        left = before.max()
    if len(after) >= SIDE_PANEL_LINES and after.min() > middle + SIDE_PANEL_FROM * (width - middle):
        right = after.min()
    return geometry.project(to_photo, geometry.rectangle(right - left, height, left))


def on_label(survey: Survey) -> Survey:
    """The same survey, in pixels of the unrolled photo. That of a flat pack stays as it is."""
    return _moved(survey, Cylinder.of_silhouette(survey.container).on_label) if survey.container else survey


def on_photo(survey: Survey) -> Survey:
    """The inverse of `on_label`."""
    return _moved(survey, Cylinder.of_silhouette(survey.container).in_picture) if survey.container else survey


def _moved(survey: Survey, move: Callable[[Quad], Array]) -> Survey:
    areas = tuple(dataclasses.replace(area, corners=geometry.as_quad(move(area.corners))) for area in survey.areas)
    outline, *labels = (geometry.as_quad(move(each)) for each in (survey.outline, *survey.stock_labels))
    return dataclasses.replace(survey, outline=outline, areas=areas, stock_labels=tuple(labels))
