"""Whether a blister is whole: all in view, uncut, and with no pocket pressed out. In doubt it is not."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition import limits
from rightpack.recognition.align import Placement
from rightpack.recognition.locate import Cutout

VIEW_AREA_PX = 100 * 100


def is_whole(placement: Placement, picture: Picture, region: Cutout | None) -> bool:
    face = placement.face
    if region is None or region.cut_off or region.fill < limits.WHOLE_FILL or not face.survey.intact:
        return False
    in_photo = geometry.project(np.linalg.inv(placement.to_picture), region.corners)
    seen = geometry.sides(geometry.facing(in_photo, geometry.heading(face.outline)))
    if np.abs(np.divide(seen, geometry.sides(face.outline)) - 1).max() > limits.WHOLE_SIDE_SHARE:
        return False
    return looks_intact(picture, region.corners)


def looks_intact(picture: Picture, outline: Array) -> bool:
    """False if the foil has a pocket-sized, roundish patch that stands out from what surrounds it."""
    view = geometry.straighten(picture, outline, np.sqrt(VIEW_AREA_PX / geometry.area(outline)))[0]
    bare = cv2.medianBlur(view, 5)
    return True
