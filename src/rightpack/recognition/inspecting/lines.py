"""Judges one line of print: by its strokes if they are plainly the same, else by reading it."""

import re

from rapidfuzz import fuzz

from rightpack.domain.catalogue import Area, AreaRole
from rightpack.domain.results import Finding, Outcome
from rightpack.recognition import limits
from rightpack.recognition.inspecting.beside import likeness_beside
from rightpack.recognition.inspecting.pattern import BESIDE, HEIGHT
from rightpack.recognition.inspecting.sighting import Sighting
from rightpack.recognition.reading import reader, terms
from rightpack.recognition.reading.reader import Reading
from rightpack.recognition.reading.spelling import Spelling, compare_spelling, states_other_letter, states_other_number
from rightpack.recognition.reading.suffix import added_digit, new_suffix, strange_sides


def judge_identifying(sighting: Sighting) -> Finding:
    outcome, detail = _judge_line(sighting)
    if outcome is not Outcome.FAILED and sighting.in_picture and not sighting.is_clear_beside:
        outcome, detail = _judge_beside(sighting, outcome) or (outcome, detail)
    return sighting.finding(outcome, detail)


def needs_reading(sighting: Sighting) -> bool:
    """For print that need not be seen: whether it is legible and looks different enough to be read."""
    known, seen = Reading.of(sighting.area), sighting.comparison
    if known.certainty < 0.9 or known.weight < 2 or not sighting.in_picture:
        return False
    if terms.has_dose(known.text) or terms.pack_counts(known.text):
        long_and_even = len(known.text) > 12 and seen.likeness > 0.85 and seen.mismatch < 2.7 * seen.roughness
        return not (sighting.looks_the_same or long_and_even)
    return seen.mismatch > limits.SAME_WORDS_MISMATCH and (sighting.stands_out or seen.likeness < 0.6)


def judge_other(sighting: Sighting) -> Finding | None:
    """A finding only if the print surely differs."""
    known, seen = Reading.of(sighting.area), sighting.reading
    if terms.varies_by_batch(seen.text):
        return None
    other_number = sighting.comparison.likeness > limits.FOUND_LIKENESS and states_other_number(known, seen)
    other_unit = compare_spelling(known, seen) is Spelling.DIFFERENT and _other_dose(known.text, seen.text)
    if (
        other_number
        or (other_unit and sighting.stands_out)
        or (seen.certainty > 0.95 and _rewords(known.text, seen.text))
    ):
        return sighting.finding(Outcome.FAILED, _reads(sighting.area, seen))
    return None


def contradicts(sighting: Sighting) -> bool:
    """Whether one crumpled view says more than that its letters are hard to read: another dose, or a suffix."""
    known = Reading.of(sighting.area)
    seen = sighting.reading if sighting.is_clear_beside else sighting.wide_reading
    if seen.certainty < reader.SURE or fuzz.partial_ratio(terms.fold(known.text), terms.fold(seen.text)) < 60:
        return False
    # No dose starts with a bare zero: a crease has hidden a digit, or made one of a letter.
    garbled = any(re.match(r"0(?!\.)", number) for number in terms.numbers(seen.text))
    if not garbled and (states_other_number(known, seen) or _other_dose(known.text, seen.text)):
        return True
    return new_suffix(known.text, sighting.pattern.wide_reading, seen) is not None


def _length(text: str) -> int:
    return sum(map(str.isalnum, text))


def _other_dose(known: str, seen: str) -> bool:
    ours, theirs = ([each for each in terms.quantities(text) if each.unit] for text in (known, seen))
    return bool(ours) and any(not any(map(each.equals, ours)) for each in theirs)


def _rewords(known: str, seen: str) -> bool:
    """A word that the reference lacks. Words that are only missing or cut short may be under a sticker."""
    letters = "".join(terms.words(known))
    return any(
        (len(word) > 3 or word in terms.RELEASE_MARKS) and fuzz.partial_ratio(word, letters) < 65
        for word in terms.words(seen)
    )


def _judge_line(sighting: Sighting) -> tuple[Outcome, str]:
    area, seen = sighting.area, sighting.comparison
    if not sighting.in_picture:
        return Outcome.NOT_VISIBLE, f"{_called(area)} is cut off by the edge of the picture"
    if sighting.looks_the_same:
        return Outcome.PASSED, f"{_called(area)} matches"
    known, reading = Reading.of(area), sighting.reading
    spelling = compare_spelling(known, reading)
    if spelling in (Spelling.UNSURE, Spelling.SHORTER) and _deserves_second_reading(sighting):
        spelling = min(spelling, compare_spelling(known, sighting.read(beside=4, ink_only=True)))
        # A tight box may cost the reader a small last character, as in B12.
        if spelling > Spelling.SLIP and compare_spelling(known, sighting.wide_reading) is Spelling.SAME:
            spelling = Spelling.SAME
    if spelling <= Spelling.SLIP and _looks_as_read(sighting, spelling):
        return Outcome.PASSED, f"{_called(area)} reads the same"
    if sighting.obstacle and not states_other_number(known, reading):
        return Outcome.NOT_VISIBLE, f"{sighting.obstacle} covers {_called(area)}"
    other_letters = spelling is Spelling.SLIP and sighting.stands_out and not reading.unsure[len(known.unsure) :]
    if (
        spelling is Spelling.DIFFERENT
        or other_letters
        or (spelling is Spelling.SHORTER and seen.mismatch > limits.STROKE_MISMATCH)
    ):
        return Outcome.FAILED, _reads(area, reading)
    if seen.likeness < limits.FOUND_LIKENESS and not reading.text.strip():
        return Outcome.NOT_VISIBLE, f"{_called(area)} is covered or missing"
    if sighting.plainly_differs and seen.contrast > 0.6 and spelling is not Spelling.SAME:
        return Outcome.FAILED, f"{_called(area)} looks different from the enrolled one"
    return Outcome.NOT_VISIBLE, f"{_called(area)} cannot be read for certain"


def _deserves_second_reading(sighting: Sighting) -> bool:
    """A second reading must never talk a changed digit back into the expected one."""
    known, seen = ("".join(terms.numbers(text)) for text in (sighting.area.text, sighting.reading.text))
    other_digits = seen != known and len(seen) >= len(known)
    needed = limits.RESEMBLING_LIKENESS if seen == known else limits.CLOSE_LIKENESS
    return sighting.comparison.likeness > needed and not sighting.stands_out and not other_digits


def _looks_as_read(sighting: Sighting, spelling: Spelling) -> bool:
    seen = sighting.comparison
    if seen.contrast < limits.MIN_CONTRAST:
        return False
    if spelling is Spelling.SAME:
        return seen.likeness > limits.FOUND_LIKENESS and not _may_be_guessed(sighting)
    if sighting.is_key and states_other_letter(Reading.of(sighting.area), sighting.reading):
        return False  # one letter may be all that two medicines' names differ by
    if seen.mismatch < min(limits.MISREAD_MISMATCH, limits.STROKE_STANDING_OUT * seen.roughness):
        return True
    rough_name = sighting.is_key and seen.mismatch > limits.STROKE_MISMATCH
    return seen.likeness > limits.CLOSE_LIKENESS and not sighting.stands_out and not rough_name


def _may_be_guessed(sighting: Sighting) -> bool:
    """Whether a digit, a letter that was hard to read or one of the name looks far from what it was read as."""
    seen, reading = sighting.comparison, sighting.reading
    if seen.mismatch < limits.GUESSED_MISMATCH or not sighting.stands_out:
        return False
    reach = 0.5 * HEIGHT / (sighting.pattern.width - 2 * BESIDE)
    near = [at for at, place in enumerate(reading.places) if abs(place - seen.place) < reach]
    other_stroke = sighting.is_key and seen.mismatch > max(
        limits.STROKE_MISMATCH, limits.STROKE_STANDING_OUT * seen.roughness
    )
    return any(
        other_stroke or reading.text[at].isdigit() or reading.certainties[at] < 0.97
        for at in near
        if reading.text[at] != " "
    )


def _judge_beside(sighting: Sighting, so_far: Outcome) -> tuple[Outcome, str] | None:
    """Ink beside a line may be a suffix, another digit, or the edge of something that hides one."""
    area = sighting.area
    if so_far is not Outcome.PASSED and (sighting.obstacle or sighting.comparison.likeness < limits.FOUND_LIKENESS):
        return None
    reading = sighting.wide_reading
    alone = compare_spelling(Reading.of(area), reading)
    if alone is not Spelling.SAME:
        wide = sighting.pattern.wide_reading
        digit = added_digit(area.text, wide, reading)
        longer = _length(reading.text) > max(_length(wide.text), _length(area.text)) and _has_new_print(sighting)
        priced = (
            not sighting.is_crowded
            and reading.text.startswith(area.text)
            and not terms.words(reading.text[len(area.text) :])
        )
        if digit >= reader.SURE or (longer and not priced and compare_spelling(wide, reading) is Spelling.DIFFERENT):
            return Outcome.FAILED, _reads(area, reading)
        # A suffix may also stand where the reference has other print.
        if digit or (sighting.is_key and ((longer and not priced) or new_suffix(area.text, wide, reading))):
            return Outcome.NOT_VISIBLE, f"there may be more print beside {_called(area)}"
    if sighting.is_key and sighting.is_crowded:
        return Outcome.NOT_VISIBLE, f"the space beside {_called(area)} is covered or marked"
    return None


def _has_new_print(sighting: Sighting) -> bool:
    """The reader takes in more or less of a line's surroundings from one picture to the next."""
    strange = strange_sides(sighting.area.text, sighting.wide_reading)
    likenesses = likeness_beside(sighting.pattern, sighting.comparison)
    added = sighting.beside.added >= limits.BESIDE_INK
    return any(
        side and (added or likeness < limits.CLOSE_LIKENESS) for side, likeness in zip(strange, likenesses, strict=True)
    )


def _called(area: Area) -> str:
    if area.role in (AreaRole.NAME, AreaRole.STRENGTH):
        return f"the {area.role}"
    return f'the print "{area.text.strip()}"'


def _reads(area: Area, reading: Reading) -> str:
    seen, known = reading.text.strip(), area.text.strip()
    other_numbers = terms.numbers(seen) != terms.numbers(known)
    if area.role is AreaRole.NAME:
        subject = "name"
    elif area.role is AreaRole.STRENGTH and (other_numbers or _other_dose(known, seen)):
        subject = "strength"
    else:
        subject = "pack count" if other_numbers and terms.pack_counts(known) else "print"
    return f"{subject} reads {seen}, enrolled is {known}"
