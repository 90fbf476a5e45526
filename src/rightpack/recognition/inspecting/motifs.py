"""The distinct lines of a reference. On foil, one motif stands for all its repeats."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Survey
from rightpack.domain.picture import Picture, Quad
from rightpack.imaging import geometry
from rightpack.recognition.inspecting.pattern import Pattern, line_frame
from rightpack.recognition.inspecting.repeats import MIN_TO_FOLD, find_repeats, fold
from rightpack.recognition.reading import terms

REPEAT_LIKENESS = 0.72
MAX_FOLDS = 8


@dataclass(frozen=True, slots=True)
class Motif:
    area: Area
    repeats: tuple[Area, ...]  # the lines of the survey that read and look like it, itself among them

    @property
    def count(self) -> int:
        return len(self.repeats)


def fixed_lines(survey: Survey) -> list[Area]:
    """The print that does not vary by batch, each line once: strength, name, details, then the rest."""
    order = [AreaRole.STRENGTH, AreaRole.NAME, AreaRole.DETAIL, AreaRole.OTHER]
    once: dict[Quad, Area] = {}
    for role in order:
        for area in survey.areas:
            if area.role is role:
                once.setdefault(area.corners, area)
    return list(once.values())


def motifs_of(survey: Survey) -> list[Motif]:
    groups: list[list[Area]] = []
    by_text: dict[tuple[AreaRole, str], list[list[Area]]] = defaultdict(list)
    for area in fixed_lines(survey):
        same_text = by_text[area.role, "".join(terms.fold(area.text).split())]
        if group := next((group for group in same_text if _alike(group[0], area)), None):
            group.append(area)
        else:
            groups.append([area])
            same_text.append(groups[-1])
    return [Motif(_typical(group), tuple(group)) for group in groups]


def fold_motifs(photo: Picture, survey: Survey) -> dict[int, Picture]:
    """The median patch of each motif that repeats often enough, by the position of its area in the survey."""
    folds = {}
    for motif in [each for each in motifs_of(survey) if each.count > 1][:MAX_FOLDS]:
        to_photo, width, height = line_frame(motif.area.corners)
        single = Pattern(geometry.cut(photo, to_photo, width, height), to_photo)
        repeats = find_repeats(single, photo, to_photo, np.array(survey.outline), REPEAT_LIKENESS)
        if len(repeats) >= MIN_TO_FOLD:
            folds[survey.areas.index(motif.area)] = fold(single, photo, repeats)
    return folds


def _typical(group: list[Area]) -> Area:
    fewest = min(len(area.unsure) for area in group)
    sure = [area for area in group if len(area.unsure) == fewest]
    return sorted(sure, key=lambda area: math.prod(geometry.sides(area.corners)))[len(sure) // 2]


def _alike(first: Area, second: Area) -> bool:
    widths = [geometry.sides(area.corners)[0] for area in (first, second)]
    return geometry.read_the_same_way(first.corners, second.corners) and max(widths) < 1.2 * min(widths)
