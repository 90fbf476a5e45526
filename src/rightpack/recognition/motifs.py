"""The distinct lines of a blister's print, each folded if it repeats."""

import math
from dataclasses import dataclass
from functools import cached_property

from rightpack.domain.catalogue import Area, AreaRole
from rightpack.imaging import geometry
from rightpack.recognition import compare, terms
from rightpack.recognition.compare import Pattern
from rightpack.recognition.face import Face
from rightpack.recognition.repeats import MIN_TO_FOLD, find_repeats, fold

REPEAT_LIKENESS = 0.72


@dataclass(frozen=True)
class Motif:
    face: Face
    area: Area
    count: int  # of lines in the survey that read and look like it

    @cached_property
    def folded(self) -> Pattern | None:
        if self.count < 2:
            return None
        single, face = self.face.pattern(self.area), self.face
        to_face = face.from_photo @ single.to_photo
        repeats = find_repeats(
            single, face.picture, to_face, geometry.project(face.from_photo, face.outline), REPEAT_LIKENESS
        )
        return Pattern(fold(single, face.picture, repeats), single.to_photo) if len(repeats) >= MIN_TO_FOLD else None

    @property
    def pattern(self) -> Pattern:
        return self.folded or self.face.pattern(self.area)


def motifs_of(face: Face) -> list[Motif]:
    """Strength and name first, and within a role the largest print first."""
    groups: list[list[Area]] = []
    for area in face.lines:
        group = next((group for group in groups if _alike(group[0], area)), None)
        if group is None:
            groups.append([area])
        else:
            group.append(area)
    return [Motif(face, _typical(group), len(group)) for group in groups]


def _typical(group: list[Area]) -> Area:
    sure = [area for area in group if len(area.unsure) == min(len(each.unsure) for each in group)]
    return sorted(sure, key=lambda area: compare.line_frame(area.corners)[1])[len(sure) // 2]


def _alike(first: Area, second: Area) -> bool:
    if first.role is not second.role or terms.fold(first.text).split() != terms.fold(second.text).split():
        return False
    widths = [geometry.sides(area.corners)[0] for area in (first, second)]
    level = math.cos(geometry.heading(first.corners) - geometry.heading(second.corners)) > 0.9
    return level and max(widths) < (1.15 if first.role is AreaRole.OTHER else 1.2) * min(widths)
