"""The template and the look-alike areas, which the paper has a person draw, taken from a reference's survey."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Kind, Survey
from rightpack.domain.picture import Array

MARGIN_LINES = 0.1  # around the template's print, in heights of a line
SUFFIX_LINES = 1.5  # after a name, where "OD" would stand


@dataclass(frozen=True, slots=True)
class Layout:
    """Where the template lies in a reference photo. It is turned upright, and keeps the photo's scale."""

    from_photo: Array  # 2 x 3
    size_px: tuple[int, int]
    lines: tuple[Area, ...]

    def place(self, points: Array) -> Array:
        """Points of the photo in the template's pixels."""
        placed: Array = points @ self.from_photo[:, :2].T + self.from_photo[:, 2]
        return placed


def lay_out(survey: Survey, scale: float) -> Layout:
    """The template's place in the photo, which is reduced by `scale`. With no print located, it is the whole pack."""
    lines = _template_lines(survey)
    quads = np.array([line.corners for line in lines] or [survey.outline])
    along = (quads[:, 1] - quads[:, 0]).sum(axis=0)
    angle = np.arctan2(along[1], along[0])
    turn = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    upright = quads @ turn.T
    margin = MARGIN_LINES * np.ptp(upright[..., 1], axis=1).min() if lines else 0
    start, end = upright.min(axis=(0, 1)) - margin, upright.max(axis=(0, 1)) + margin
    width, height = np.maximum(np.ceil(end - start), 1).astype(int)
    return Layout(np.column_stack([turn, -start]), (int(width), int(height)), lines)


def _template_lines(survey: Survey) -> tuple[Area, ...]:
    """All identifying print; of a sheet that nobody marked, only the repeat nearest its middle."""
    lines = [area for area in survey.areas if area.role.identifying]
    if survey.kind is Kind.CARTON or survey.marked_by:
        return tuple(lines)
    chosen: list[Area] = []
    anchor = np.mean(survey.outline, axis=0)
    for role in (AreaRole.NAME, AreaRole.STRENGTH):
        if repeats := [line for line in lines if line.role is role]:
            distances = np.linalg.norm(np.mean([line.corners for line in repeats], axis=1) - anchor, axis=1)
            chosen.append(repeats[distances.argmin()])
            anchor = np.mean(chosen[-1].corners, axis=0)
    return tuple(chosen or lines)


def printed_texts(areas: Iterable[Area]) -> frozenset[str]:
    return frozenset("".join(area.text.casefold().split()) for area in areas if area.text)


def telling_areas(layout: Layout, similar: Sequence[frozenset[str]]) -> list[tuple[slice, slice]]:
    """Rows and columns of the template that tell it from similar references, given the texts printed on each."""
    telling = set()
    for texts in similar:
        differing = [line for line in layout.lines if not printed_texts([line]) & texts]
        telling.update(differing or [line for line in layout.lines if line.role is AreaRole.STRENGTH])
    areas = []
    for line in telling:
        left, top, width, height = cv2.boundingRect(layout.place(np.array(line.corners)).astype(np.float32))
        width += round(SUFFIX_LINES * height) if line.role is AreaRole.NAME else 0
        areas.append((slice(max(top, 0), top + height), slice(max(left, 0), left + width)))
    return areas
