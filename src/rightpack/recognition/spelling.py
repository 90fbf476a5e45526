"""Compares what a line reads with what its reference reads."""

import re
from enum import Enum, auto

from rapidfuzz.distance import Levenshtein

from rightpack.recognition import terms
from rightpack.recognition.reader import SURE, Reading

# The reader cannot tell these apart by shape. They are equal within words only, never within numbers.
_SAME_SHAPE = str.maketrans("l1|0ー―ヘペベニカロタエトハ", "iiio一一へぺべ二力口夕工卜八")


class Spelling(Enum):
    SAME = auto()
    UNSURE_LETTER = auto()  # the same but for a few letters that were hard to read
    UNSURE = auto()  # too much, or part of a number, was hard to read
    DIFFERENT = auto()


def compare_spelling(known: Reading, seen: Reading) -> Spelling:
    (ours, our_certainty), (theirs, their_certainty) = _characters(known), _characters(seen)
    if not theirs or not ours:
        return Spelling.UNSURE
    our_dose, their_dose = _dose_positions(ours), _dose_positions(theirs)
    slips = doubts = 0
    for edit in Levenshtein.editops(_by_shape(ours, our_dose), _by_shape(theirs, their_dose)):
        certainties = []
        in_dose = False
        if edit.tag != "insert":
            certainties.append(our_certainty[edit.src_pos])
            in_dose |= edit.src_pos in our_dose
        if edit.tag != "delete":
            certainties.append(their_certainty[edit.dest_pos])
            in_dose |= edit.dest_pos in their_dose
        if min(certainties) >= SURE and seen.certainty > SURE and known.certainty > SURE:
            return Spelling.DIFFERENT
        doubts += in_dose
        slips += 1
    if (
        doubts
        or slips > 0.25 * len(ours)
        or any(their_certainty[at] < SURE for at in their_dose if theirs[at].isdigit())
    ):
        return Spelling.UNSURE
    return Spelling.UNSURE_LETTER if slips else Spelling.SAME


def states_other_number(known: Reading, seen: Reading) -> bool:
    """Whether a digit was surely read as another digit, whatever the words around it."""
    (ours, our_certainty), (theirs, their_certainty) = _characters(known), _characters(seen)
    return any(
        edit.tag == "replace"
        and (ours[edit.src_pos] + theirs[edit.dest_pos]).isdigit()
        and min(our_certainty[edit.src_pos], their_certainty[edit.dest_pos]) >= SURE
        for edit in Levenshtein.editops(ours, theirs)
    )


def _characters(reading: Reading) -> tuple[str, list[float]]:
    """Letters, digits, the signs of a dose, and decimal points."""
    text = ""
    certainties: list[float] = []
    source = reading.text
    for position, (char, certainty) in enumerate(zip(source, reading.certainties, strict=True)):
        decimal = char in ".,·" and source[position + 1 :].lstrip()[:1].isdigit() and text[-1:].isdigit()
        kept = "." if decimal else "".join(part for part in terms.fold(char) if part.isalnum() or part in "%ー")
        text += kept
        certainties += [certainty] * len(kept)
    return text, certainties


def _dose_positions(text: str) -> set[int]:
    """Digits, and the unit that follows them."""
    return {
        position for match in re.finditer(r"[\d.]+(?:mcg|[mμu]?[gl]|iu|%)?", text) for position in range(*match.span())
    }


def _by_shape(text: str, dose: set[int]) -> str:
    return "".join(
        char if position in dose and char != "l" else char.translate(_SAME_SHAPE) for position, char in enumerate(text)
    )
