"""Tells the fixtures of a rig from items, by a picture of the rig with nothing on it."""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks

WORKING_SIDE_PX = 480
# A pixel is as it was if it is within this many levels, and this share, of the empty rig's pixels around it.
SAME_LEVELS, SAME_SHARE = 8, 0.08
MOST_GAIN = 1.3  # by which the light may have changed


@dataclass(frozen=True, slots=True, eq=False)
class EmptyRig:
    small: Picture

    @classmethod
    def of(cls, picture: Picture) -> "EmptyRig":
        return cls(geometry.shrink(picture, WORKING_SIDE_PX)[0])

    def shows_the_same(self, picture: Picture, outline: Array) -> bool:
        """Whether all within the outline looks as it did. Whatever lies on a fixture, or in its place, does not."""
        small, to_picture = geometry.shrink(picture, WORKING_SIDE_PX)
        if small.shape != self.small.shape:
            return False
        region = geometry.filled(
            [geometry.grown(geometry.project(np.linalg.inv(to_picture), outline), 3, 3)], small.shape
        )
        known, seen = (cv2.GaussianBlur(each.astype(np.float32), (0, 0), 1) for each in (self.small, small))
        gain = np.clip(
            ranks.median_colour(((known + 8) / (seen + 8))[::8, ::8].reshape(-1, 3)), 1 / MOST_GAIN, MOST_GAIN
        )
        seen, nearby = (seen + 8) * gain - 8, np.ones((3, 3), np.uint8)  # the camera may have shaken by a pixel
        beyond = np.maximum(cv2.erode(known, nearby) - seen, seen - cv2.dilate(known, nearby))
        differs = (beyond > SAME_LEVELS + SAME_SHARE * known).any(axis=2).astype(np.uint8) & region
        return bool(region.any()) and not cv2.erode(differs, np.ones((2, 2), np.uint8)).any()
