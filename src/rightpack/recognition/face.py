"""A reference, ready to be compared."""

from functools import cached_property

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Reference, Survey
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.compare import Pattern, line_frame
from rightpack.recognition.features import Features


class Face:
    """Places on a face are given in pixels of its reference photo, as the survey gives them."""

    def __init__(self, reference: Reference, survey: Survey, features: Features) -> None:
        self.reference = reference
        self.survey = survey
        self.features = features
        self.outline = np.array(survey.outline, np.float32)
        self.from_photo = np.linalg.inv(features.face_to_photo)
        self._patterns: dict[Area, Pattern] = {}

    @cached_property
    def picture(self) -> Picture:
        return self.features.face()

    @cached_property
    def lines(self) -> list[Area]:
        """The fixed print, each line once, strength and name first."""
        order = [AreaRole.STRENGTH, AreaRole.NAME, AreaRole.DETAIL, AreaRole.OTHER]
        fixed = [area for role in order for area in self.survey.areas if area.role is role]
        return list({area.corners: area for area in reversed(fixed)}.values())[::-1]

    def roles_at(self, area: Area) -> set[AreaRole]:
        return {other.role for other in self.survey.areas if other.corners == area.corners}

    def cut(self, patch_to_photo: Array, width: int, height: int) -> Picture:
        return geometry.cut(self.picture, self.from_photo @ patch_to_photo, width, height)

    def pattern(self, area: Area) -> Pattern:
        if area not in self._patterns:
            to_photo, width, height = line_frame(area.corners)
            on_pack = geometry.project(np.linalg.inv(to_photo), self.outline)
            self._patterns[area] = Pattern(self.cut(to_photo, width, height), to_photo, on_pack)
        return self._patterns[area]
