"""A reference, ready to be compared."""

from functools import cached_property, lru_cache

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Reference, Survey
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.features import Features
from rightpack.recognition.inspecting.motifs import Motif, fixed_lines, motifs_of
from rightpack.recognition.inspecting.pattern import Pattern, line_frame

PICTURES_IN_MEMORY = 24
_KEYPOINT_BYTES, _PATTERN_BYTES = 30_000, 80_000  # of a usual face, and of a usual line


class Face:
    """Places on a face are given in pixels of its reference photo, as the survey gives them."""

    def __init__(self, reference: Reference, survey: Survey, features: Features) -> None:
        self.reference = reference
        self.survey = survey
        self.features = features
        self.outline = np.array(survey.outline, np.float32)
        self.from_photo = np.linalg.inv(features.face_to_photo)
        self._patterns: dict[Area, Pattern] = {}

    @property
    def picture(self) -> Picture:
        return _decoded(self)

    @property
    def grown_bytes(self) -> int:
        """About what it holds once every line has been compared."""
        lines = len({area.text for area in self.survey.areas})
        return self.features.face_jpeg.nbytes + _KEYPOINT_BYTES + lines * _PATTERN_BYTES

    @cached_property
    def lines(self) -> list[Area]:
        return fixed_lines(self.survey)

    @cached_property
    def motifs(self) -> list[Motif]:
        return motifs_of(self.survey)

    @cached_property
    def folds(self) -> dict[Area, Picture]:
        return {self.survey.areas[at]: patch for at, patch in self.features.folds.items()}

    def roles_at(self, area: Area) -> set[AreaRole]:
        return {other.role for other in self.survey.areas if other.corners == area.corners}

    def cut(self, patch_to_photo: Array, width: int, height: int) -> Picture:
        return geometry.cut(self.picture, self.from_photo @ patch_to_photo, width, height)

    def pattern(self, area: Area) -> Pattern:
        if area not in self._patterns:
            to_photo, width, height = line_frame(area.corners)
            if area in self.folds:
                self._patterns[area] = Pattern(self.folds[area], to_photo)
            else:
                on_pack = geometry.project(np.linalg.inv(to_photo), self.outline)
                self._patterns[area] = Pattern(
                    self.cut(to_photo, width, height), to_photo, on_pack, self.survey.frame_px is not None
                )
        return self._patterns[area]


@lru_cache(PICTURES_IN_MEMORY)
def _decoded(face: Face) -> Picture:
    """Kept apart from its face, since it is larger than all the rest and few candidates need it twice."""
    return face.features.face()
