"""Everything in a picture that needs a verdict, and what is left of an item once some packs are known."""

from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.locate.cutouts import Backdrop, Cutout
from rightpack.recognition.locate.items import find_items
from rightpack.recognition.locate.regions import enclosed_regions
from rightpack.recognition.threads import computed_once

GRID_PX = 64  # an item is measured as a square of this side
# Shares of an item. Less may be left by a rough outline; with more, it is another item than the packs that touch it.
MIN_LEFT_OVER, MOSTLY = 0.2, 0.65


class Inventory:
    """The finder says what is an item. Where a background is plain, it gives the exact corners."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        backdrop = Backdrop(picture)
        self._rectangles = [each for each in backdrop.cutouts if each.is_rectangle]
        # Plain: nothing is in view but rectangles on a background of one colour.
        self.is_plain = 0 < len(self._rectangles) == len(backdrop.cutouts) and backdrop.shows_only(self._rectangles)
        self.cutouts = self._rectangles if self.is_plain else []
        # Patches of any shape, if all else is surely background.
        self._patches = backdrop.cutouts if backdrop.cutouts and backdrop.is_bare_beside(backdrop.cutouts) else []
        self.is_bare = self.is_plain and bool(self._patches)  # but for those rectangles

    def find_items(self) -> list[Cutout]:
        items = [_rough(each.corners) for each in find_items(self._picture)]
        for cutout in self.cutouts:
            parts = [each for each in items if _share_within(each.corners, cutout.corners) > 0.5]
            # Packs that lie flush make one rectangle. One that the finder missed is kept, unless it is a lamp.
            if len(parts) == 1 or not (parts or _is_burnt_out(self._picture, cutout.corners)):
                items = [cutout, *(each for each in items if each not in parts)]
        return items

    @computed_once
    def shapes(self) -> list[Cutout]:
        """Whatever has an edge all round: a pack, a pile or a reflection."""
        return self.cutouts or self._patches or [*self._rectangles, *enclosed_regions(self._picture)]

    def is_background(self, rest: Cutout) -> bool:
        """Whether what a pack leaves of an item is only the slack of the finder's outline."""
        within = (_share_within(rest.corners, each.bounds) for each in self._patches)
        return bool(self._patches) and sum(within) < MIN_LEFT_OVER


def left_over(item: Cutout, faces: Sequence[Array]) -> Cutout | None:
    """The item, or the part of it that is not one of those faces, or None if they account for it."""
    to_picture = geometry.onto(item.corners, GRID_PX, GRID_PX)
    # Only the item that holds a face may be put down to its sides. A thin one beside it is no side.
    taken = [
        with_sides(each) if _share_within(each, item.corners) > MOSTLY else each
        for each in faces
        if geometry.shared_area(each, item.corners)
    ]
    if not taken:
        return item
    rest = 1 - geometry.filled(
        [geometry.project(np.linalg.inv(to_picture), each) for each in taken], (GRID_PX, GRID_PX)
    )
    rest = cv2.morphologyEx(rest, cv2.MORPH_OPEN, np.ones((9, 9), np.uint8), borderValue=(0,))
    if rest.mean() < MIN_LEFT_OVER:
        return None
    if rest.mean() > MOSTLY:
        return item
    largest = max(cv2.findContours(rest, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    return _rough(geometry.clockwise(cv2.boxPoints(cv2.minAreaRect(geometry.project(to_picture, largest)))))


def with_sides(face: Array) -> Array:
    """With room for the sides of its carton, which a camera at a slant sees too."""
    margin = 0.3 * min(geometry.sides(face))
    return geometry.grown(face, margin, margin)


def _rough(corners: Array) -> Cutout:
    """With no fill, since no size may be measured from it."""
    return Cutout(corners, corners, fill=0.0, cut_off=False)


def _share_within(polygon: Array, other: Array) -> float:
    return geometry.shared_area(polygon, other) / max(geometry.area(polygon), 1)


def _is_burnt_out(picture: Picture, corners: Array) -> bool:
    width, height = geometry.sides(corners)
    inner = geometry.straighten(picture, geometry.grown(corners, -0.1 * width, -0.1 * height), 64 / width)[0]
    return bool(np.mean(inner.min(axis=2) > 245) > 0.97)
