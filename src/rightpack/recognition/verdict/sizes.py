"""Whether a pack has its reference's size, and whether a sheet is whole. In doubt it is not."""

import cv2
import numpy as np

from rightpack.domain.catalogue import Calibration, Survey
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry
from rightpack.recognition.align.placement import Placement
from rightpack.recognition.locate.calibration import size_mm
from rightpack.recognition.locate.cutouts import Cutout
from rightpack.recognition.locate.pockets import bare_foil, contrast_of, odd_patches
from rightpack.recognition.verdict import limits


def check_size(survey: Survey, picture: Picture, outline: Array, calibration: Calibration | None) -> list[Finding]:
    """No finding where either size is unknown. A reference from before the calibration is measured by it now."""
    seen = size_mm(geometry.sides_px(picture), outline, calibration)
    known = survey.size_mm or size_mm(survey.frame_px, survey.outline, calibration)
    if seen is None or known is None:
        return []
    same = all(abs(a - b) <= limits.SIZE_SHARE * b + limits.SIZE_MM for a, b in zip(seen, known, strict=True))
    detail = f"size is {seen[0]:.0f} x {seen[1]:.0f} mm, enrolled is {known[0]:.0f} x {known[1]:.0f} mm"
    return [Finding("size", Outcome.PASSED if same else Outcome.FAILED, detail, survey.outline)]


def is_whole(placement: Placement, picture: Picture, region: Cutout | None) -> bool:
    face = placement.face
    if region is None or region.cut_off or region.fill < limits.WHOLE_FILL or not face.survey.intact:
        return False
    in_photo = geometry.project(np.linalg.inv(placement.to_picture), region.corners)
    seen = geometry.sides(geometry.facing(in_photo, geometry.heading(face.outline)))
    if np.abs(np.divide(seen, geometry.sides(face.outline)) - 1).max() > limits.WHOLE_SIDE_SHARE:
        return False
    view, to_picture = bare_foil(picture, region.corners)
    if not (patches := list(odd_patches(view))):
        return True
    to_photo = np.linalg.inv(placement.to_picture) @ to_picture
    known = cv2.medianBlur(geometry.cut(face.view, face.from_photo @ to_photo, view.shape[1], view.shape[0]), 5)
    on_reference = geometry.filled([geometry.project(np.linalg.inv(to_photo), face.outline)], view.shape) > 0
    # A patch that the reference has too is print.
    return all(
        on_reference[patch.mask].mean() > 0.7 and contrast_of(known, patch.mask) > 0.5 * contrast_of(view, patch.mask)
        for patch in patches
    )
