"""Two photos of a pack, shown the same way up and at the same size, with what was checked marked."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.catalogue import Kind, Reference, Survey
from rightpack.domain.errors import NotFoundError
from rightpack.domain.picture import Array, Homography, Picture, Point, Quad
from rightpack.domain.results import Finding, Outcome, Pack, Pocket, PocketState
from rightpack.imaging import geometry
from rightpack.imaging.lettering import Colour
from rightpack.imaging.read import decode_picture
from rightpack.imaging.views import Window
from rightpack.store.catalogue.reading import StoredCatalogue

OUTCOME_COLOURS: dict[Outcome, Colour] = {
    Outcome.PASSED: (18, 128, 70),
    Outcome.FAILED: (204, 30, 40),
    Outcome.NOT_VISIBLE: (214, 126, 0),
}
_POCKET_COLOURS = {
    PocketState.FULL: OUTCOME_COLOURS[Outcome.PASSED],
    PocketState.EMPTY: OUTCOME_COLOURS[Outcome.FAILED],
    PocketState.UNCLEAR: OUTCOME_COLOURS[Outcome.NOT_VISIBLE],
}
_GRAVEST_OUTCOME_FIRST = (Outcome.FAILED, Outcome.NOT_VISIBLE, Outcome.PASSED)
_WEIGHTIEST_SUBJECT_FIRST = {"strength": 0, "name": 1}
# In heights of the line: wide enough to show a suffix that stands after it.
_CLOSE_UP_MARGIN = (1.2, 0.25)
_ASKEW_RADIANS = 0.08
_GROUND_PX = 31  # wider than a stroke of print, so that the median over it is the ground
_INK_CONTRAST = 50


@dataclass(frozen=True, slots=True, eq=False)
class EnrolledPhoto:
    photo: Picture
    survey: Survey

    @classmethod
    def load(cls, catalogue: StoredCatalogue, reference: Reference) -> "EnrolledPhoto | None":
        """The reference's photo and survey.

        None for an enrolment by code alone, and for a photo that has been erased.
        """
        if reference.photo_sha256 is None:
            return None
        try:
            data = catalogue.photo(reference.photo_sha256)
        except NotFoundError:
            return None
        return cls(decode_picture(data, f"the photo of {reference.product_id}"), catalogue.survey(reference.id))

    def window(self, within_px: tuple[int, int]) -> Window:
        return Window.onto(self.survey.outline, within_px)

    def levelled(self, area: Quad) -> Array:
        """The area, turned level with the pack if only a little askew, so that level print is not shown slanted."""
        to_photo = geometry.onto(self.survey.outline, *geometry.sides(self.survey.outline))
        upright = geometry.project(np.linalg.inv(to_photo), area)
        if abs(geometry.heading(upright)) > _ASKEW_RADIANS:
            return np.array(area, np.float32)
        width, height = geometry.sides(upright)
        left, top = upright.mean(axis=0) - (width / 2, height / 2)
        return geometry.project(to_photo, geometry.rectangle(width, height, left, top))


@dataclass(frozen=True, slots=True, eq=False)
class PhotoPair:
    """An enrolled photo and another of its pack. Each pair of pictures that it gives has the enrolled one second."""

    enrolled: EnrolledPhoto
    other: Picture
    other_outline: Sequence[Point]
    enrolled_to_other: Homography

    def faces(self, findings: Sequence[Finding], within_px: tuple[int, int]) -> tuple[Picture, Picture]:
        window = self.enrolled.window(within_px)
        other_window = window.carried(np.reshape(self.enrolled_to_other, (3, 3)))
        if self.enrolled.survey.kind is Kind.BLISTER:
            # Endless print is out of register with the sheet, so aligning the print shifts the sheet.
            other_window = other_window.centred_on(self.other_outline)
        plain = other_window.view(self.other), window.view(self.enrolled.photo)
        other, enrolled = (view.copy() for view in plain)
        for finding in reversed(gravest_first(findings)):
            if finding.area:
                colour, thickness_px = OUTCOME_COLOURS[finding.outcome], 2 if finding.outcome is Outcome.PASSED else 4
                area = self.enrolled.levelled(finding.area)
                window.mark(enrolled, area, colour, thickness_px)
                other_window.mark(other, geometry.project(self._to_other(finding), area), colour, thickness_px)
        lines = [area.corners for area in self.enrolled.survey.areas]
        lines_in_other = [geometry.project(np.reshape(self.enrolled_to_other, (3, 3)), each) for each in lines]
        return (
            _with_print_on_top(other, plain[0], [other_window.place(each) for each in lines_in_other]),
            _with_print_on_top(enrolled, plain[1], [window.place(each) for each in lines]),
        )

    def counted_faces(self, pockets: Sequence[Pocket], within_px: tuple[int, int]) -> tuple[Picture, Picture]:
        """Both faces, with the other photo's pockets marked, and those that hold a tablet numbered."""
        window = self.enrolled.window(within_px)
        other_window = window.carried(np.reshape(self.enrolled_to_other, (3, 3))).centred_on(self.other_outline)
        other, numbers = other_window.view(self.other), itertools.count(1)
        for pocket in pockets:
            box, colour = cv2.minAreaRect(other_window.place(pocket.outline)), _POCKET_COLOURS[pocket.state]
            cv2.ellipse(other, box, (255, 255, 255), 5, cv2.LINE_AA)
            cv2.ellipse(other, box, colour, 3, cv2.LINE_AA)
            # The label sits on the rim, and leaves the foil in view.
            x, y = (round(middle - 0.36 * min(box[1])) for middle in box[0])
            label = "0" if pocket.state is PocketState.EMPTY else str(next(numbers))
            (width, height), _ = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 1)
            cv2.circle(other, (x, y), 12, colour, -1, cv2.LINE_AA)
            corner = x - width // 2, y + height // 2 - 1
            cv2.putText(other, label, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
        return other, window.view(self.enrolled.photo)

    def faces_of(self, pack: Pack, product_id: str | None, within_px: tuple[int, int]) -> tuple[Picture, Picture]:
        """Both faces, marked with the findings, or with the pockets if only a known sheet's count is in question."""
        if pack.pockets and not pack.whole and product_id == pack.candidates[0].product_id:
            return self.counted_faces(pack.pockets, within_px)
        return self.faces(pack.findings, within_px)

    def close_ups(self, finding: Finding, within_px: tuple[int, int]) -> tuple[Picture, Picture]:
        """The finding's area in both photos, enlarged. A finding with no area is about the whole face."""
        area = self.enrolled.levelled(finding.area or self.enrolled.survey.outline)
        window = Window.onto(area, within_px, _CLOSE_UP_MARGIN)
        return window.carried(self._to_other(finding)).view(self.other), window.view(self.enrolled.photo)

    def _to_other(self, finding: Finding) -> Array:
        """The matrix from the enrolled photo to the other, for this finding.

        On a blister, each line may have been judged on another repeat of the print.
        """
        if finding.area and finding.seen_at:
            return cv2.getPerspectiveTransform(
                np.array(finding.area, np.float32), np.array(finding.seen_at, np.float32)
            )
        return np.reshape(self.enrolled_to_other, (3, 3))


def _with_print_on_top(marked: Picture, plain: Picture, lines: list[Array]) -> Picture:
    """The marked picture with the lines' ink restored, as the box around one line may run through the next."""
    is_ink = cv2.absdiff(plain, cv2.medianBlur(plain, _GROUND_PX)).max(axis=-1) > _INK_CONTRAST
    is_print = is_ink & (geometry.filled(lines, is_ink.shape) > 0)
    return np.where(is_print[..., None], plain, marked)


def gravest_first(findings: Sequence[Finding]) -> list[Finding]:
    return sorted(
        findings,
        key=lambda each: (_GRAVEST_OUTCOME_FIRST.index(each.outcome), _WEIGHTIEST_SUBJECT_FIRST.get(each.subject, 2)),
    )
