"""Judges one line of print: by its strokes if they are plainly the same, else by reading it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from rapidfuzz import fuzz

from rightpack.domain.catalogue import Area, AreaRole
from rightpack.domain.picture import Picture
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry
from rightpack.recognition import compare, limits, reader, terms
from rightpack.recognition.compare import Beside, Comparison, Pattern
from rightpack.recognition.reader import Reading
from rightpack.recognition.spelling import Spelling, compare_spelling, states_other_number

_SUBJECTS = {AreaRole.NAME: "name", AreaRole.STRENGTH: "strength", AreaRole.DETAIL: "detail", AreaRole.OTHER: "print"}


@dataclass(frozen=True)
class Sighting:
    """A reference's line and the place in the picture where it should be."""

    area: Area
    pattern: Pattern
    comparison: Comparison
    picture: Picture | None  # None if the patch is a fold of several repeats
    repeats_beside: bool = False  # on foil, what stands beside a line may be part of it

    @cached_property
    def beside(self) -> Beside:
        return compare.compare_beside(self.pattern, self.comparison.patch)

    @property
    def in_picture(self) -> bool:
        if self.picture is None:
            return True
        room = compare.NEAR / 2 if self.area.role in (AreaRole.NAME, AreaRole.STRENGTH) else 0
        box = geometry.project(self.comparison.to_picture, geometry.grown(self.pattern.box(room), -3, -4))
        return bool(geometry.inside(geometry.frame_of(self.picture), box).all())

    @property
    def looks_the_same(self) -> bool:
        seen = self.comparison
        worded = not terms.numbers(self.area.text) and self.area.role is not AreaRole.STRENGTH
        return (
            seen.mismatch < (limits.SAME_WORDS_MISMATCH if worded else limits.SAME_MISMATCH)
            and abs(seen.blur_px2) < limits.SAME_BLUR_PX2
            and seen.contrast > limits.MIN_CONTRAST
            and self.in_picture
        )

    @property
    def is_clear_beside(self) -> bool:
        missing = self.beside.missing if self.repeats_beside else 0
        return max(self.beside.added_near, self.beside.added_far, missing) < limits.BESIDE_INK

    @property
    def is_plain(self) -> bool:
        """Proven without reading."""
        return self.looks_the_same and self.is_clear_beside

    @property
    def plainly_differs(self) -> bool:
        """It differs where the picture is clear, and not for want of light or under a cover."""
        seen = self.comparison
        return (
            seen.mismatch > limits.PLAINLY_OTHER_MISMATCH
            and seen.likeness > limits.FOUND_LIKENESS
            and seen.contrast > 0.6
        )

    def read(self, beside: float = 0, ink_only: bool = False) -> Reading:
        box = self.pattern.box(beside)
        if self.picture is None:
            return reader.read_line(self.comparison.patch, box, ink_only)
        return reader.read_line(self.picture, geometry.project(self.comparison.to_picture, box), ink_only)


def judge_identifying(sighting: Sighting) -> Finding:
    area = sighting.area
    outcome, detail = _judge_line(sighting)
    if outcome is Outcome.PASSED and not sighting.is_clear_beside:
        outcome, detail = _judge_beside(sighting)
    return Finding(_SUBJECTS[area.role], outcome, detail, area.corners)


def needs_reading(sighting: Sighting) -> bool:
    """For print that need not be seen: whether it is legible and looks different enough to be read."""
    known, seen = Reading.of(sighting.area), sighting.comparison
    if known.certainty < 0.9 or known.weight < 2 or not sighting.in_picture:
        return False
    counts = terms.has_dose(known.text) or bool(terms.pack_counts(known.text))
    return seen.mismatch > (limits.SAME_WORDS_MISMATCH if counts else limits.OTHER_MISMATCH)


def judge_other(sighting: Sighting) -> Finding | None:
    """A finding only if the print surely differs."""
    known, seen = Reading.of(sighting.area), sighting.read()
    if terms.varies_by_batch(seen.text):
        return None
    other_number = sighting.comparison.likeness > limits.FOUND_LIKENESS and states_other_number(known, seen)
    other_words = (
        seen.certainty > 0.95
        and sighting.comparison.mismatch > limits.OTHER_MISMATCH
        and _rewords(known.text, seen.text)
    )
    if other_number or other_words:
        return Finding("print", Outcome.FAILED, _reads(sighting.area, seen), sighting.area.corners)
    return None


def _rewords(known: str, seen: str) -> bool:
    """A word that the reference lacks. Words that are only missing or cut short may be under a sticker."""
    letters = "".join(terms.words(known))
    return any(len(word) > 2 and fuzz.partial_ratio(word, letters) < 65 for word in terms.words(seen))


def _judge_line(sighting: Sighting) -> tuple[Outcome, str]:
    area, seen = sighting.area, sighting.comparison
    if not sighting.in_picture:
        return Outcome.NOT_VISIBLE, f"{_called(area)} is cut off by the edge of the picture"
    if sighting.looks_the_same:
        return Outcome.PASSED, f"{_called(area)} matches"
    known = Reading.of(area)
    reading = sighting.read()
    spelling = compare_spelling(known, reading)
    if (
        spelling is not Spelling.SAME
        and seen.likeness > limits.CLOSE_LIKENESS
        and not _surely_differs(sighting, reading)
    ):
        second = sighting.read(ink_only=True)
        if (again := compare_spelling(known, second)).value < spelling.value:
            reading, spelling = second, again
    washed_out = seen.contrast < limits.MIN_CONTRAST
    if spelling is Spelling.SAME and seen.mismatch < limits.READ_MISMATCH and not washed_out:
        return Outcome.PASSED, f"{_called(area)} reads the same"
    if spelling is Spelling.UNSURE_LETTER and seen.mismatch < limits.UNSURE_LETTER_MISMATCH and not washed_out:
        return Outcome.PASSED, f"{_called(area)} reads the same"
    if _has_glare(sighting):
        if not states_other_number(known, reading):
            return Outcome.NOT_VISIBLE, f"glare covers {_called(area)}"
    elif spelling is not Spelling.DIFFERENT and seen.likeness < limits.FOUND_LIKENESS and not reading.text.strip():
        return Outcome.NOT_VISIBLE, f"{_called(area)} is covered or missing"
    if spelling is Spelling.DIFFERENT:
        return Outcome.FAILED, _reads(area, reading)
    return Outcome.NOT_VISIBLE, f"{_called(area)} cannot be read for certain"


def _surely_differs(sighting: Sighting, reading: Reading) -> bool:
    """A second reading must never talk a changed digit back into the expected one."""
    return terms.numbers(reading.text) != terms.numbers(sighting.area.text) and len(
        "".join(terms.numbers(reading.text))
    ) >= len("".join(terms.numbers(sighting.area.text)))


def _judge_beside(sighting: Sighting) -> tuple[Outcome, str]:
    """Ink beside a line may be a suffix, another digit, or the edge of something that hides one."""
    area = sighting.area
    wide = reader.read_line(sighting.pattern.patch, sighting.pattern.box(compare.BESIDE))
    reading = sighting.read(compare.BESIDE)
    spelling = compare_spelling(wide, reading)
    if spelling is Spelling.DIFFERENT and compare_spelling(Reading.of(area), reading) is not Spelling.SAME:
        return Outcome.FAILED, _reads(area, reading)
    key = area.role in (AreaRole.NAME, AreaRole.STRENGTH)
    if key and max(sighting.beside.added_near, sighting.beside.missing * sighting.repeats_beside) > limits.BESIDE_INK:
        return Outcome.NOT_VISIBLE, f"the space beside {_called(area)} is covered or marked"
    if key and sum(map(str.isalnum, reading.text)) > max(
        sum(map(str.isalnum, text)) for text in (wide.text, area.text)
    ):
        return Outcome.NOT_VISIBLE, f"there may be more print beside {_called(area)}"
    return Outcome.PASSED, f"{_called(area)} matches"


def _has_glare(sighting: Sighting) -> bool:
    """Whether ink of the reference is burnt out to white where the line differs most."""
    pattern = sighting.pattern
    middle = compare.BESIDE + round(sighting.comparison.place * (pattern.width - 2 * compare.BESIDE))
    window = pattern.core[0], slice(middle - 10, middle + 10)
    known, seen = (
        cv2.cvtColor(patch[window], cv2.COLOR_RGB2GRAY) for patch in (pattern.patch, sighting.comparison.patch)
    )
    return bool(
        np.median(seen) > 240
        and seen.min() > known.min() + 40
        and np.median(sighting.comparison.patch[window].min(axis=2)) > 235
    )


def _called(area: Area) -> str:
    if area.role in (AreaRole.NAME, AreaRole.STRENGTH):
        return f"the {area.role}"
    return f'the print "{area.text.strip()}"'


def _reads(area: Area, reading: Reading) -> str:
    seen, known = reading.text.strip(), area.text.strip()
    same_numbers = terms.numbers(seen) == terms.numbers(known) and not terms.has_dose(known)
    subject = "print" if area.role is AreaRole.STRENGTH and same_numbers else _SUBJECTS[area.role]
    if area.role is AreaRole.DETAIL:
        subject = "pack count" if terms.pack_counts(known) and not same_numbers else "print"
    return f"{subject} reads {seen}, enrolled is {known}"
