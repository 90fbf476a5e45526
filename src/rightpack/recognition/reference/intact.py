"""Whether a reference photo's sheet has all its pockets unopened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks

VIEW_AREA_PX = 110 * 110
MIN_POCKET_SHARE, MAX_POCKET_SHARE = 0.004, 0.15
HOLE_SHADE = 0.5  # of the foil's brightness
HOLE_CONTRAST = 0.3  # the shading of a full pocket stays below this contrast with the foil around it


def looks_intact(picture: Picture, outline: Array, lines: Sequence[Array]) -> bool:
    """True if its foil has no unprinted patch that is round, or dark as a hole."""
    view, to_picture = _bare_foil(picture, outline)
    printed = geometry.filled([geometry.project(np.linalg.inv(to_picture), line) for line in lines], view.shape)
    return not any(
        printed[patch.mask].mean() < 0.3
        and (patch.is_round or np.median(view[patch.mask].max(axis=1)) < HOLE_SHADE * np.median(view))
        for patch in _odd_patches(view)
    )


def _bare_foil(picture: Picture, outline: Array) -> tuple[Picture, Array]:
    view, to_picture = geometry.straighten(picture, outline, np.sqrt(VIEW_AREA_PX / geometry.area(outline)))
    return cv2.medianBlur(view, 5), to_picture


@dataclass(frozen=True, slots=True)
class OddPatch:
    mask: Array
    is_round: bool


def _odd_patches(view: Picture) -> Iterator[OddPatch]:
    """Compact patches of up to a pocket's size that stand out from the foil around them."""
    plane = max(cv2.split(view), key=lambda channel: cv2.meanStdDev(channel)[1].item())
    usual, pale = (ranks.quantile(plane, share) for share in (0.5, 0.8))
    # On dark foil, or over a pale table, a hole is paler than the foil.
    for mask in (plane < 0.4 * pale, plane < 0.65 * pale, plane > 1.4 * usual + 10):
        solid = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
        for contour in cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
            size = cv2.contourArea(contour)
            _, (width, height), _ = cv2.minAreaRect(contour)
            at_edge = contour.min() == 0 or (contour.max(axis=0) >= np.subtract(plane.shape[::-1], 1)).any()
            if (
                at_edge
                or not MIN_POCKET_SHARE < size / plane.size < MAX_POCKET_SHARE
                or max(width, height) > 3 * min(width, height)
            ):
                continue
            patch = cv2.drawContours(np.zeros_like(solid), [contour], -1, (1,), cv2.FILLED) > 0
            if _contrast_of(view, patch) > HOLE_CONTRAST:
                convex = size > 0.88 * cv2.contourArea(cv2.convexHull(contour))
                yield OddPatch(patch, convex and size < 0.86 * width * height and size > 0.012 * plane.size)


def _contrast_of(view: Picture, patch: Array) -> float:
    near, far = (cv2.dilate(patch.astype(np.uint8), np.ones((side, side), np.uint8)) for side in (3, 7))
    inner, outer = np.median(view[patch], axis=0), np.median(view[far > near], axis=0)
    return float(np.abs(inner - outer).max() / max(inner.max(), outer.max(), 1))
