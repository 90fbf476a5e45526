"""What tracking hands to recognition: the views of one thing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

import cv2
import numpy as np

from rightpack.camera.blobs import Blob
from rightpack.camera.frames import Frame
from rightpack.domain.picture import Array, Picture, Point
from rightpack.imaging import geometry

_CLEAR_MARGIN_PX = 6  # of the shrunk frame
_SHARPNESS_WINDOW_PX = 128
_CUTTING_MARGIN = 0.25  # of a thing's shorter extent: a pack is found by the background around it
_LEAST_POINTS = 4
_FOLLOWED_SHARE = 0.55  # of a pack's points. A hand that covers more may have swapped it
_SLACK_SHARE = 0.03  # of its length, by which they may stray from moving as one: a rolled bottle's do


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

    def mask_of(self, outline: Array) -> Array:
        """An outline in the frame, as a mask like a blob's."""
        mask = np.zeros(self.blob.mask.shape, np.uint8)
        cv2.fillPoly(mask, [np.round(outline / self.scale - 0.5).astype(np.int32)], 1)
        return mask.view(bool)

    def cutting(self) -> tuple[Frame, Array]:
        """The part of the frame around the thing, and the thing's outline in that."""
        outline = np.array(self.outline(), np.float32)
        margin_px = _CUTTING_MARGIN * float(np.ptp(outline, axis=0).min())
        corners = np.maximum([outline.min(axis=0) - margin_px, outline.max(axis=0) + margin_px], 0).astype(int)
        (left, top), (right, bottom) = corners
        picture = np.ascontiguousarray(self.frame.picture[top:bottom, left:right])
        return replace(self.frame, picture=picture), geometry.hull((outline - corners[0]).astype(np.float32))

    def tidied(self, empty_view: Picture) -> Picture:
        """The frame without the hands and half packs at its edges, which cost time and have their own turn.

        It keeps its size, so that a calibration holds. Nothing near a whole thing is touched: that may be its print.
        So all whole things of a frame get the same picture.
        """
        intruders = [blob.mask for blob in self.neighbours.values() if not blob.whole]
        if not intruders:
            return self.frame.picture
        spread = np.ones((5, 5), np.uint8)
        erase = cv2.dilate(np.any(intruders, axis=0).astype(np.uint8), spread)
        own = np.zeros_like(erase)
        for blob in (self.blob, *(each for each in self.neighbours.values() if each.whole)):
            cv2.fillConvexPoly(own, blob.hull(), 1)
        erase[cv2.dilate(own, np.ones((2 * _CLEAR_MARGIN_PX + 1,) * 2, np.uint8)) > 0] = 0
        size = self.frame.picture.shape[1::-1]
        erase = cv2.resize(erase, size, interpolation=cv2.INTER_NEAREST)
        return cv2.copyTo(cv2.resize(empty_view, size), erase, self.frame.picture.copy())


def merit_of(frame: Frame, blob: Blob) -> float:
    """A score for choosing views: whole beats cut, then sharp and central wins, and of cut ones the largest."""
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
class Trail:
    """Points on a thing's print, in pixels of the frame: where they lay at its look, and where they are now."""

    first: Array  # the frame of that look, small and grey
    then: Array
    now: Array
    kept: Array  # whether each is surely still in sight

    def follow(self, outline: Array) -> Array | None:
        """Where the pack that had this outline is now. None unless it has surely stayed in sight."""
        own = geometry.inside(geometry.grown(outline, 2, 2), self.then)
        needed = max(_LEAST_POINTS, _FOLLOWED_SHARE * np.count_nonzero(own))
        if np.count_nonzero(own := own & self.kept) < needed:
            return None
        slack_px = _SLACK_SHARE * max(geometry.sides(outline))
        move, agree = cv2.estimateAffine2D(self.then[own], self.now[own], ransacReprojThreshold=slack_px)
        return None if move is None or agree.sum() < needed else cv2.transform(outline[None], move)[0]


@dataclass(frozen=True, slots=True, eq=False)
class Appearance:
    id: int
    track_id: int
    occasion: Occasion
    views: tuple[View, ...]  # best first. There are several only if a belt has carried it, untouched, between them
    empty_view: Picture
    earlier: Mapping[int, Array | None]  # appearances whose packs may be in this one again; on a belt, with their box
    trails: Mapping[int, Trail]  # from earlier appearances to the first view
    came_s: float  # when it came into view, by time.monotonic()
    due_s: float  # when it became ready for a verdict, by the same clock
    riding: bool
    heading: Array | None  # x, y: the way that it moves
    too_long: bool  # longer than the view, so that no frame showed all of it
    of_other_cameras: tuple[tuple[View, ...], ...] = ()  # for each further camera, the views that surely show it
