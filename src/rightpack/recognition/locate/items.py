"""Outlines every item in a picture, whatever it is. docs/contributing/finder.md is the model card.

Each cell of the picture says whether it lies on an item, and votes for that item's rectangle.
"""

import functools
import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.model import Model
from rightpack.recognition.threads import on_all_cores

WEIGHTS = Path(__file__).with_name("finder.onnx")
VIEW_PX = 222  # the side of a square with the area of the view
CELL_PX = 8
STRIDE_PX = 32  # the sides of a view are multiples of this
# The network's planes. Offsets are in units of the size, which is the root of the item's area. Stretch is the log of
# length over width, pointing at twice the item's heading; squareness points at four times, so a square has one too.
ON_ITEM, TRUST, OFFSET, LOG_SIZE, STRETCH, SQUARENESS = 0, 1, slice(2, 4), 4, slice(5, 7), slice(7, 9)
PLANES = 9
USUAL_SIZE_PX = 64
MIN_CELLS = 3
MIN_OWN_SHARE = 0.3  # of a rectangle, that must be cells which no better one explains
MIN_CERTAINTY, MIN_CERTAINTY_IN_RIM = 0.5, 0.68
# So many cells, this surely on an item and so far from all rectangles, widen the nearest or are an item too.
MIN_LEFT_CELLS, LEFT_ON_ITEM, SLACK_PX = 3, 0.5, 3
RIM_PX = 35  # of the view
MAX_OVERLAP = 0.3  # of the smaller rectangle


@dataclass(frozen=True, slots=True, eq=False)
class Item:
    corners: Array  # clockwise, long side first
    certainty: float  # from 0 to 1: how sure its cells are that they lie on an item, and how well they agree


def find_items(picture: Picture, tight: bool = False) -> list[Item]:
    """The surest first. Unless they are to be `tight`, the outlines take in all that may lie on an item."""
    if min(picture.shape[:2]) < 2 * CELL_PX:
        return []
    view, to_picture = _view_of(picture)
    planes = _planes_of(view)
    items = _joined([each for each in _elect(planes) if each.certainty > _least_certainty(each, view)])
    for patch in [] if tight else _left_unexplained(planes, items):
        touched = [geometry.shared_area(patch.corners, each.corners) for each in items]
        if any(touched):
            nearest = int(np.argmax(touched))
            items[nearest] = _holding_both(items[nearest], patch)
        elif patch.certainty > MIN_CERTAINTY_IN_RIM and not _is_in_rim(patch, view):
            items.append(patch)
    return [Item(geometry.clockwise(geometry.project(to_picture, each.corners)), each.certainty) for each in items]


@functools.cache
def load_model() -> Model:
    return Model(WEIGHTS)


def _view_of(picture: Picture) -> tuple[Picture, Array]:
    """The picture, stretched a little to fit the strides, and the matrix back to it."""
    height, width = picture.shape[:2]
    scale = VIEW_PX / math.sqrt(width * height)
    size = [STRIDE_PX * min(16, max(2, round(side * scale / STRIDE_PX))) for side in (width, height)]
    view = cv2.resize(geometry.shrink(picture, 2 * max(size))[0], size, interpolation=cv2.INTER_AREA)
    return view, geometry.zoom(width / size[0], height / size[1])


def _planes_of(view: Picture) -> Array:
    """The mean of two looks, one of them upside down: their errors seldom agree."""
    looks = [np.ascontiguousarray(each.transpose(2, 0, 1)[None], np.float32) for each in (view, view[::-1, ::-1])]
    model = load_model()  # here, or both cores would load it for the first picture
    upright, turned = on_all_cores(lambda each: model.run(view=each)[0], looks)
    turned[OFFSET] *= -1
    return np.asarray((upright + turned[:, ::-1, ::-1]) / 2)


def _least_certainty(item: Item, view: Picture) -> float:
    return MIN_CERTAINTY_IN_RIM if _is_in_rim(item, view) else MIN_CERTAINTY


def _is_in_rim(item: Item, view: Picture) -> bool:
    """Along the picture's edge, the floor beyond a table looks much like the end of a pack."""
    return bool(min(*item.corners.max(axis=0), *(view.shape[1::-1] - item.corners.min(axis=0))) <= RIM_PX)


def _left_unexplained(planes: Array, items: list[Item]) -> list[Item]:
    """Patches of cells that lie on an item and in no rectangle, as where one pack peeps out from under another."""
    on_item = 1 / (1 + np.exp(-planes[ON_ITEM].clip(-20, 20)))
    rows, columns = np.nonzero(on_item > LEFT_ON_ITEM)
    cells = (np.column_stack([columns, rows]) + 0.5) * CELL_PX - 0.5
    left = np.zeros(on_item.shape, np.uint8)
    left[rows, columns] = 1
    for item in items:
        left[rows, columns] &= ~geometry.inside(geometry.grown(item.corners, SLACK_PX, SLACK_PX), cells)
    count, patches = cv2.connectedComponents(left, connectivity=4)
    found = []
    for own in (patches[rows, columns] == number for number in range(1, count)):
        if np.count_nonzero(own) >= MIN_LEFT_CELLS:
            centre, (width, height), degrees = cv2.minAreaRect(cells[own].astype(np.float32))
            corners = cv2.boxPoints((centre, (width + 1.5 * CELL_PX, height + 1.5 * CELL_PX), degrees))
            found.append(Item(geometry.clockwise(corners), float(on_item[rows, columns][own].mean())))
    return found


def _joined(items: list[Item]) -> list[Item]:
    """Rectangles that are square to each other and share much are two guesses at one long or panelled item."""
    kept: list[Item] = []
    for item in items:
        for position, other in enumerate(kept):
            radians, smaller = geometry.heading(other.corners), min(map(geometry.area, (item.corners, other.corners)))
            square = math.cos(4 * (geometry.heading(item.corners) - radians)) > 0.9
            if square and geometry.shared_area(item.corners, other.corners) > MAX_OVERLAP * smaller:
                kept[position] = _holding_both(other, item)
                break
        else:
            kept.append(item)
    return kept


def _holding_both(item: Item, other: Item) -> Item:
    both = np.concatenate([item.corners, other.corners])
    return Item(geometry.bounds_along(both, geometry.heading(item.corners)), item.certainty)


def _elect(planes: Array) -> list[Item]:
    """Items in pixels of the view. The most trusted cell that is left gathers those that vote as it does."""
    on_item, trust = 1 / (1 + np.exp(-planes[[ON_ITEM, TRUST]].clip(-20, 20)))
    rows, columns = np.nonzero(on_item > 0.5)
    cells = (np.column_stack([columns, rows]) + 0.5) * CELL_PX - 0.5
    votes, on_item, trust = planes[:, rows, columns].T, on_item[rows, columns], trust[rows, columns]
    votes[:, OFFSET] = cells + votes[:, OFFSET] * USUAL_SIZE_PX * np.exp(votes[:, [LOG_SIZE]])
    undecided, unexplained = np.ones(len(cells), bool), np.ones(len(cells), bool)
    items = []
    while undecided.any():
        leader = np.argmax(undecided * trust * on_item)
        corners = _rectangle(votes[leader])
        middle = geometry.grown(corners, *(-0.27 * side for side in geometry.sides(corners)))
        voters = undecided & geometry.inside(middle, votes[:, OFFSET])
        voters[leader] = True  # even if its rectangle is too small to hold its own centre
        undecided &= ~voters
        weights = (trust * on_item)[voters] ** 3
        corners = _rectangle(np.average(votes[voters], axis=0, weights=weights))
        within = geometry.inside(corners, cells)
        own = np.count_nonzero(within & unexplained)
        if min(own, voters.sum()) >= MIN_CELLS and own * CELL_PX**2 > MIN_OWN_SHARE * geometry.area(corners):
            items.append(Item(corners, float(np.average((trust * on_item)[voters], weights=weights))))
            unexplained &= ~within
    return items


def _rectangle(vote: Array) -> Array:
    stretch, squareness = complex(*vote[STRETCH]), complex(*vote[SQUARENESS])
    radians = float(np.angle(squareness + stretch**2)) / 4
    elongation = math.exp((stretch * np.exp(-2j * radians)).real / 2)
    size_px = USUAL_SIZE_PX * math.exp(vote[LOG_SIZE])
    width, height = size_px * elongation, size_px / elongation
    upright = geometry.rectangle(width, height, -width / 2, -height / 2)
    return geometry.project(geometry.shift(*vote[OFFSET]) @ geometry.turn(radians), upright)
