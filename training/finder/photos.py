"""Real photos whose items have been outlined."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.imaging.read import read_picture

# For each photo, by the start of its SHA-256, a polygon for each item in thousandths of the long side.
OUTLINES = Path(__file__).with_name("outlines.json")
LONG_SIDE_PX = 400


@dataclass(frozen=True, slots=True)
class Photo:
    picture: Picture
    owners: Array  # uint8: for each pixel, the number of its item from 1, or 0

    def sprites(self) -> list[Array]:
        """The items that are wholly in view, cut out and turned level."""
        found = []
        for number in range(1, self.owners.max() + 1):
            mask = (self.owners == number).astype(np.uint8)
            corners = geometry.clockwise(cv2.boxPoints(cv2.minAreaRect(cv2.findNonZero(mask))))
            if mask.sum() > 0.85 * geometry.area(corners) and mask[2:-2, 2:-2].sum() == mask.sum():
                found.append(geometry.straighten(np.dstack([self.picture, 255 * mask]), corners)[0])
        return found


def outlined_photos(folders: Sequence[Path]) -> list[Photo]:
    """Those of the folders' photos that have outlines. All others are left for measuring."""
    outlines = json.loads(OUTLINES.read_text(encoding="utf-8"))
    paths = {
        hashlib.sha256(path.read_bytes()).hexdigest()[:12]: path for each in folders for path in each.rglob("*.jpg")
    }
    if missing := outlines.keys() - paths.keys():
        raise SystemExit(f"{len(missing)} of the {len(outlines)} outlined photos are in none of those folders")
    return [_photo(paths[digest], polygons) for digest, polygons in outlines.items()]


def _photo(path: Path, polygons: list[list[int]]) -> Photo:
    picture = geometry.shrink(read_picture(path), LONG_SIDE_PX)[0]
    owners = np.zeros(picture.shape[:2], np.uint8)
    for number, polygon in enumerate(polygons, 1):
        points = np.reshape(polygon, (-1, 2)) * max(owners.shape) / 1000
        cv2.fillPoly(owners, [np.round(points).astype(np.int32)], (number,))
    return Photo(picture, owners)
