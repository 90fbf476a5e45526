"""What tracking hands to recognition: a few good frames of one thing."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

import cv2
import numpy as np

from rightpack.camera.blobs import Blob
from rightpack.camera.frames import Frame
from rightpack.domain.picture import Array, Picture, Point

_CLEAR_MARGIN_PX = 6  # of the shrunk frame
_SHARPNESS_WINDOW_PX = 128


class Occasion(Enum):
    """Why a thing is worth a look, which also says how sure it is to be a pack."""

    PRESENTED = auto()  # put down, or carried through the view by a belt
    FOUND = auto()  # there when watching began: a pack or a fixture
    GLIMPSED = auto()  # left without having rested or ridden wholly in view: a pack or a hand
    OVERHANGING = auto()  # lies still across an edge of the view: a pack, a hand or a fixture


@dataclass(frozen=True, slots=True, eq=False)
class View:
    """One thing in one frame."""

    frame: Frame
    blob: Blob
    neighbours: Mapping[int, Blob]  # everything else in that frame, by track
    merit: float = 0.0

    @property
    def scale(self) -> float:
        """Frame pixels to one pixel of a blob."""
        return float(self.frame.picture.shape[1] / self.blob.mask.shape[1])

    def outline(self) -> tuple[Point, ...]:
        return tuple((float(x), float(y)) for x, y in (self.blob.hull() + 0.5) * self.scale)

    def mask_of(self, outline: tuple[Point, ...]) -> Array:
        """An outline in the frame, as a mask like a blob's."""
        mask = np.zeros(self.blob.mask.shape, np.uint8)
        if outline:
            cv2.fillPoly(mask, [np.round(np.array(outline) / self.scale - 0.5).astype(np.int32)], 1)
        return mask.view(bool)

    def tidied(self, empty_view: Picture) -> Picture:
        """The frame without the hands and half packs at its edges, which cost time and have their own turn.

        It keeps its size, so that a calibration holds. Nothing near the thing itself is touched: that may be its print.
        """
        intruders = [blob.mask for blob in self.neighbours.values() if not blob.whole]
        if not intruders:
            return self.frame.picture
        spread = np.ones((5, 5), np.uint8)
        erase = cv2.dilate(np.any(intruders, axis=0).astype(np.uint8), spread)
        own = cv2.fillConvexPoly(np.zeros_like(erase), self.blob.hull(), 1)
        erase[cv2.dilate(own, np.ones((2 * _CLEAR_MARGIN_PX + 1,) * 2, np.uint8)) > 0] = 0
        size = self.frame.picture.shape[1::-1]
        erase = cv2.resize(erase, size, interpolation=cv2.INTER_NEAREST)
        return cv2.copyTo(cv2.resize(empty_view, size), erase, self.frame.picture.copy())


def merit_of(frame: Frame, blob: Blob) -> float:
    """Any whole view beats any cut one. Of whole views the sharp and central is best, of cut ones the largest."""
    if not blob.whole:
        return blob.area / blob.mask.size - 1
    height, width = blob.mask.shape
    x, y = (blob.centre * frame.picture.shape[1] / width).astype(int)
    reach = _SHARPNESS_WINDOW_PX
    middle = np.ascontiguousarray(frame.picture[max(0, y - reach) : y + reach, max(0, x - reach) : x + reach, 1])
    sharpness = float(cv2.meanStdDev(cv2.Laplacian(middle, cv2.CV_16S))[1][0, 0])
    off_centre = float(np.abs(blob.centre / (width, height) - 0.5).sum())
    clear = min(*blob.box[:2], width - blob.box[2], height - blob.box[3]) >= _CLEAR_MARGIN_PX
    return sharpness * (1 - 0.6 * off_centre) * (1 if clear else 0.5)


@dataclass(frozen=True, slots=True, eq=False)
class Appearance:
    id: int
    track_id: int
    occasion: Occasion
    views: tuple[View, ...]  # best first
    empty_view: Picture
    earlier: Mapping[int, Array | None]  # appearances whose packs may be in this one again; on a belt, with their box
    came_s: float  # when it came into view, by time.monotonic()
    due_s: float  # when it became ready for a verdict, by the same clock
    riding: bool
    heading: Array | None  # x, y: the way that it moves
    too_long: bool  # longer than the view, so that no frame showed all of it
