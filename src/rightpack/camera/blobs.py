"""Connected patches of foreground: a pack, a hand, or several of them touching."""

from dataclasses import dataclass
from enum import Flag, auto

import cv2
import numpy as np

from rightpack.domain.picture import Array

LEAST_SHARE = 0.003  # of the view; anything smaller has no legible print
_LEAST_CORE = np.ones((5, 5), np.uint8)  # anything thinner is a seam, a scratch or a cable


class Side(Flag):
    NONE = 0
    LEFT = auto()
    TOP = auto()
    RIGHT = auto()
    BOTTOM = auto()

    @property
    def opposite(self) -> "Side":
        return Side((self.value << 2 | self.value >> 2) & 0b1111)


@dataclass(frozen=True, slots=True, eq=False)
class Blob:
    """One patch of foreground, in pixels of the shrunk frame."""

    mask: Array  # bool, of the whole frame
    box: Array  # left, top, right, bottom; the last two lie outside
    centre: Array
    area: int
    sides: Side  # the edges of the view that it touches

    @property
    def whole(self) -> bool:
        """Wholly in view, and so not held: an arm always reaches an edge."""
        return not self.sides

    def overlap(self, other: "Blob", shift: Array) -> int:
        """The pixels that it would share with the other if it moved by x, y."""
        dx, dy = round(shift[0]), round(shift[1])
        left, top = max(self.box[0] + dx, other.box[0]), max(self.box[1] + dy, other.box[1])
        right, bottom = min(self.box[2] + dx, other.box[2]), min(self.box[3] + dy, other.box[3])
        if left >= right or top >= bottom:
            return 0
        moved = self.mask[top - dy : bottom - dy, left - dx : right - dx]
        return int(np.count_nonzero(moved & other.mask[top:bottom, left:right]))

    def coincides(self, other: "Blob") -> bool:
        return bool(np.abs(self.box - other.box).max() <= 2) and abs(self.area - other.area) <= 0.1 * self.area

    def step_to(self, later: "Blob") -> Array:
        """How far it moved. An edge of the view hides the movement of the side that it cuts off."""
        if self.whole and later.whole:
            return np.asarray(later.centre - self.centre)
        moves, cut = later.box - self.box, self.sides | later.sides
        step = np.zeros(2)
        for axis, sides in enumerate(((Side.LEFT, Side.RIGHT), (Side.TOP, Side.BOTTOM))):
            seen = [moves[axis + 2 * far] for far, side in enumerate(sides) if side not in cut]
            if seen and min(seen) * max(seen) > 0:  # sides that part show growth, not movement
                step[axis] = min(seen, key=abs)
        return step

    def hull(self) -> Array:
        """Corner points, n x 2."""
        contours, _ = cv2.findContours(self.mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        return cv2.approxPolyDP(cv2.convexHull(np.vstack(contours)), 1.0, closed=True).reshape(-1, 2)


def find_blobs(foreground: Array) -> list[Blob]:
    height, width = foreground.shape
    _, labels, stats, centres = cv2.connectedComponentsWithStats(foreground)
    blobs = []
    for label in np.unique(labels[cv2.erode(foreground, _LEAST_CORE) > 0]):
        left, top, across, down, area = (int(value) for value in stats[label])
        if area < LEAST_SHARE * foreground.size:
            continue
        reaches = (left == 0, top == 0, left + across == width, top + down == height)
        sides = Side(sum(side.value for side, reached in zip(Side, reaches, strict=True) if reached))
        blobs.append(
            Blob(labels == label, np.array((left, top, left + across, top + down)), centres[label], area, sides)
        )
    return blobs
