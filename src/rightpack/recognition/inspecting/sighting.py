"""A line of a reference, as it is seen in a picture."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry
from rightpack.recognition import limits
from rightpack.recognition.inspecting.beside import Beside, compare_beside
from rightpack.recognition.inspecting.compare import Comparison
from rightpack.recognition.inspecting.pattern import ABOVE, BESIDE, HEIGHT, Pattern
from rightpack.recognition.reading import reader, terms
from rightpack.recognition.reading.reader import Reading

_SUBJECTS = {AreaRole.NAME: "name", AreaRole.STRENGTH: "strength", AreaRole.DETAIL: "detail", AreaRole.OTHER: "print"}


@dataclass(frozen=True, eq=False)
class Sighting:
    """A reference's line and the place in the picture where it should be."""

    area: Area
    pattern: Pattern
    comparison: Comparison
    picture: Picture | None  # None if the patch is a fold of several repeats
    shown_by: Array | None = None  # for a fold, from the patch to its best repeat in the picture
    repeats_beside: bool = False  # on foil, what stands beside a line may be part of it

    @cached_property
    def beside(self) -> Beside:
        return compare_beside(self.pattern, self.comparison)

    @property
    def is_key(self) -> bool:
        return self.area.role in (AreaRole.NAME, AreaRole.STRENGTH)

    @property
    def _starts_with_digit(self) -> bool:
        return self.area.text.strip()[:1].isdigit()

    @cached_property
    def in_picture(self) -> bool:
        """With the room that one more digit or the start of a suffix would take."""
        if self.picture is None:
            return True
        start, end = self.pattern.ink_span
        left = start - 5 if self._starts_with_digit and self.pattern.on_pack[start - 5] else start + 1
        right = end + 8 if self.is_key and self.pattern.on_pack[end + 8] else end - 1
        box = geometry.rectangle(right - left, HEIGHT - 12, left, ABOVE + 6)
        seen_at = geometry.project(self.comparison.to_picture, box)
        return bool(geometry.inside(geometry.frame_of(self.picture), seen_at).all())

    @property
    def stands_out(self) -> bool:
        """Whether one place differs more than noise and blur would make it."""
        seen = self.comparison
        return seen.mismatch > max(limits.SLIGHT_MISMATCH, limits.STANDING_OUT * seen.roughness)

    @property
    def _box_in_picture(self) -> Array | None:
        to_picture = self.comparison.to_picture if self.picture is not None else self.shown_by
        return None if to_picture is None else geometry.project(to_picture, self.pattern.box())

    @property
    def _definition(self) -> float:
        """Up to 1. With few pixels, in the reference or in the picture, a changed digit differs less."""
        boxes = geometry.project(self.pattern.to_photo, self.pattern.box()), self._box_in_picture
        height_px = min(geometry.sides(box)[1] for box in boxes if box is not None)
        return min(1.0, height_px / limits.WELL_DEFINED_LINE_PX) ** 2

    @cached_property
    def looks_the_same(self) -> bool:
        seen = self.comparison
        worded = not terms.numbers(self.area.text) and self.area.role is not AreaRole.STRENGTH
        return (
            seen.mismatch < (limits.SAME_WORDS_MISMATCH if worded else limits.SAME_MISMATCH * self._definition)
            and not self.stands_out
            and abs(seen.blur_px2) < limits.SAME_BLUR_PX2 * (1.5 if worded and not self.is_key else 1)
            and seen.contrast > limits.MIN_CONTRAST
            and self.in_picture
        )

    @property
    def is_crowded(self) -> bool:
        """Something stands where one more digit or a suffix would."""
        beside = self.beside
        ink = max(beside.after, beside.before * self._starts_with_digit, beside.missing * self.repeats_beside)
        return ink > limits.BESIDE_INK + max(0, self.comparison.roughness - 0.05)  # creases leave marks of their own

    @property
    def is_clear_beside(self) -> bool:
        beside = self.beside
        may_lead, may_follow = self._starts_with_digit, self.is_key or self.area.text.strip()[-1:].isdigit()
        changed = max(beside.changed_before * may_lead, beside.changed * may_follow)
        if self.picture is not None and changed > limits.BESIDE_CHANGE:
            return False
        # A pale pack's outline may stop short at its print, and must hide neither a digit nor a suffix.
        return (
            beside.ahead * may_lead < limits.LEADING_INK
            and max(beside.added, beside.beyond * may_follow) < limits.BESIDE_INK
            and not self.is_crowded
        )

    @property
    def is_plain(self) -> bool:
        """Proven without reading."""
        return self.looks_the_same and self.is_clear_beside

    @property
    def is_close(self) -> bool:
        return self.comparison.mismatch < limits.SAME_WORDS_MISMATCH and not self.is_crowded

    @property
    def plainly_differs(self) -> bool:
        """It differs in one place, and nothing lies over that place."""
        seen = self.comparison
        return (
            seen.mismatch > limits.PLAINLY_OTHER_MISMATCH
            and self.stands_out
            and seen.likeness > limits.FOUND_LIKENESS
            and self.obstacle is None
        )

    @cached_property
    def obstacle(self) -> str | None:
        """What hides the place where the line differs most, judged by the ground that the print stands on."""
        pattern = self.pattern
        middle = BESIDE + round(self.comparison.place * (pattern.width - 2 * BESIDE))
        place = pattern.core[0], slice(middle - 7, middle + 7)
        known, seen = geometry.grey(pattern.patch), geometry.grey(self.comparison.patch)
        washed = int(seen[pattern.core].min()) > int(known[pattern.core].min()) + 50
        glow = float(np.median(seen[place]))
        if glow > 251 or (glow > 240 and (washed or glow > np.quantile(seen, 0.35) + 8)):
            return "glare"
        # Print that is missing leaves the line's own ground; a sticker, band or finger brings another.
        colours = self.comparison.patch[pattern.core].reshape(-1, 3)
        ground = np.abs(pattern.ink[pattern.core].ravel()) < 0.5 * pattern.contrast.max()
        usual = np.median(colours[ground], axis=0) if ground.any() else colours[0]
        nearest = np.abs(self.comparison.patch[place].reshape(-1, 3) - usual).max(axis=1)
        return "something" if np.quantile(nearest, 0.2) > 40 else None

    @cached_property
    def reading(self) -> Reading:
        return self.read()

    @cached_property
    def wide_reading(self) -> Reading:
        return self.read(BESIDE)

    def read(self, beside: float = 0, ink_only: bool = False) -> Reading:
        box = self.pattern.box(beside)
        if self.picture is None:
            return reader.read_line(self.comparison.patch, box, ink_only)
        return reader.read_line(self.picture, geometry.project(self.comparison.to_picture, box), ink_only)

    def finding(self, outcome: Outcome, detail: str) -> Finding:
        seen_at = None if (box := self._box_in_picture) is None else geometry.as_quad(box)
        return Finding(_SUBJECTS[self.area.role], outcome, detail, self.area.corners, seen_at)
