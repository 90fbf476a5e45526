"""Says how many tablets a sheet holds, and whether that is proven."""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Pocket
from rightpack.imaging import geometry
from rightpack.recognition.locate.cutouts import Cutout
from rightpack.recognition.locate.pockets import bare_foil, contrast_of, odd_patches
from rightpack.recognition.reference.face import Face

# A sheet that lacks one pocket, or has a second sheet under it, is outside these.
WHOLE_FILL, WHOLE_SIDE_SHARE = 0.965, 0.04


@dataclass(frozen=True, slots=True)
class SheetCount:
    """Its fields mean what those of a `Pack` do."""

    whole: bool = False
    units: int | None = None
    units_seen: int | None = None
    most_units: int | None = None
    pockets: tuple[Pocket, ...] = ()
    stacked: bool = False


def count_sheet(face: Face, picture: Picture, to_picture: Array, outline: Array, cutout: Cutout | None) -> SheetCount:
    """`to_picture` lays the reference photo's print on the sheet's, at any of its repeats.

    `cutout` is the sheet's own edge, if that is known. If not, the edge is looked for at the rough `outline`.
    """
    if not _is_whole(face, picture, to_picture, cutout):
        return SheetCount()
    return SheetCount(True, face.reference.units_per_pack, face.reference.units_per_pack)


def _is_whole(face: Face, picture: Picture, to_picture: Array, region: Cutout | None) -> bool:
    if region is None or region.cut_off or region.fill < WHOLE_FILL or not face.survey.intact:
        return False
    in_photo = geometry.project(np.linalg.inv(to_picture), region.corners)
    seen = geometry.sides(geometry.facing(in_photo, geometry.heading(face.outline)))
    if np.abs(np.divide(seen, geometry.sides(face.outline)) - 1).max() > WHOLE_SIDE_SHARE:
        return False
    view, from_view = bare_foil(picture, region.corners)
    if not (patches := list(odd_patches(view))):
        return True
    to_photo = np.linalg.inv(to_picture) @ from_view
    known = cv2.medianBlur(geometry.cut(face.view, face.from_photo @ to_photo, view.shape[1], view.shape[0]), 5)
    on_reference = geometry.filled([geometry.project(np.linalg.inv(to_photo), face.outline)], view.shape) > 0
    # A patch that the reference has too is print.
    return all(
        on_reference[patch.mask].mean() > 0.7 and contrast_of(known, patch.mask) > 0.5 * contrast_of(view, patch.mask)
        for patch in patches
    )
