"""Compares what a line reads with what its reference reads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto

from rapidfuzz.distance import Levenshtein

from rightpack.recognition.reading import terms
from rightpack.recognition.reading.reader import SURE, Reading

_SIGNS = str.maketrans("", "", "¹²³")  # a raised digit is a misread trade mark sign
# Letters that have one shape, so that the reader cannot tell them apart.
_SAME_SHAPE = str.maketrans("lłーヘペベニカロタエトハ", "ii一へぺべ二力口夕工卜八")
_MISREAD_UNIT = "nm"  # the reference's "ng", and the "mg" that it stands for


class Spelling(IntEnum):
    SAME = auto()
    SLIP = auto()  # the same but for a few letters of long words, or letters that were hard to read
    UNSURE = auto()  # too much, or part of a number, was hard to read
    SHORTER = auto()  # characters are missing, and the rest is the same
    DIFFERENT = auto()


def compare_spelling(known: Reading, seen: Reading) -> Spelling:
    ours, theirs = _Characters.of(known), _Characters.of(seen)
    if not theirs.text or not ours.text:
        return Spelling.UNSURE
    edits = Levenshtein.editops(ours.shapes, theirs.shapes)
    few = len(edits) <= max(1, 0.25 * len(ours.text))
    worst = Spelling.SLIP if edits else Spelling.SAME
    for edit in edits:
        sides = [(ours, edit.src_pos)] * (edit.tag != "insert") + [(theirs, edit.dest_pos)] * (edit.tag != "delete")
        sure = min(known.certainty, seen.certainty, *(each.certainties[at] for each, at in sides)) >= SURE
        in_dose = any(at in each.dose for each, at in sides)
        if in_dose and _mends_unit(ours, edit.src_pos, "".join(each.text[at] for each, at in sides)):
            continue
        # One letter in a long sentence is a slip wherever it stands.
        in_sentence = len(ours.text) > 20 and not in_dose
        if sure and (in_dose or not few or not (in_sentence or all(at in each.long_words for each, at in sides))):
            worst = max(worst, Spelling.SHORTER if edit.tag == "delete" else Spelling.DIFFERENT)
        elif in_dose or not few:
            worst = max(worst, Spelling.UNSURE)
    if any(theirs.certainties[at] < SURE for at in theirs.dose if theirs.text[at].isdigit()):
        return max(worst, Spelling.UNSURE)
    return worst


def _mends_unit(ours: "_Characters", position: int, letters: str) -> bool:
    """The reference's own reading of the unit was unsure, or gave "ng" for "mg"; the strokes must decide."""
    return letters == _MISREAD_UNIT or (
        letters.isalpha() and min(ours.certainties[max(0, position - 1) : position + 1]) < SURE
    )


def states_other_number(known: Reading, seen: Reading) -> bool:
    """Whether a digit was surely read as another digit, whatever the words around it."""
    return any((ours + theirs).isdigit() for ours, theirs in _sure_replacements(known, seen))


def states_other_letter(known: Reading, seen: Reading) -> bool:
    return any(
        (ours + theirs).isalpha() and ours + theirs != _MISREAD_UNIT for ours, theirs in _sure_replacements(known, seen)
    )


def _sure_replacements(known: Reading, seen: Reading) -> Iterator[tuple[str, str]]:
    ours, theirs = _Characters.of(known), _Characters.of(seen)
    return (
        (ours.text[edit.src_pos], theirs.text[edit.dest_pos])
        for edit in Levenshtein.editops(ours.shapes, theirs.shapes)
        if edit.tag == "replace" and min(ours.certainties[edit.src_pos], theirs.certainties[edit.dest_pos]) >= SURE
    )


@dataclass(frozen=True, slots=True)
class _Characters:
    """Letters, digits, per cent signs and decimal points, without spaces."""

    text: str
    certainties: list[float]
    dose: set[int]  # positions of digits and their units
    long_words: set[int]

    @classmethod
    def of(cls, reading: Reading) -> "_Characters":
        source = reading.text
        in_long_word = {at for word in re.finditer(r"[^\W\d_]{5,}", source) for at in range(*word.span())}
        kept: list[tuple[str, int]] = []
        for at, char in enumerate(source):
            if char in ".,·" and source[at + 1 :].lstrip()[:1].isdigit() and kept and kept[-1][0].isdigit():
                kept.append((".", at))
            kept += [(part, at) for part in terms.fold(char.translate(_SIGNS)) if part.isalnum() or part == "%"]
        text = "".join(char for char, _ in kept)
        dose = {at for match in re.finditer(r"[\d.]+(?:mcg|[mμu]?[gl]|iu|%)?", text) for at in range(*match.span())}
        long_words = {position for position, (_, at) in enumerate(kept) if at in in_long_word}
        return cls(text, [reading.certainties[at] for _, at in kept], dose, long_words)

    @property
    def shapes(self) -> str:
        return "".join(char if char.isdigit() else char.translate(_SAME_SHAPE) for char in self.text)
