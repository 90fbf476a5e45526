"""Compares what a line reads with what its reference reads."""

from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from rightpack.recognition.text import terms
from rightpack.recognition.text.reader import Reading

# Letters that have one shape, so that the reader cannot tell them apart.
_SAME_SHAPE = str.maketrans("1l0ーヘペベニカロタエトハ", "iio一へぺべ二力口夕工卜八")


@dataclass(frozen=True, slots=True)
class Edit:
    """One character that is another, added or gone."""

    known: str
    seen: str
    certainty: float  # of the less certain reading
    place: float  # in the seen line, from 0 at the left to 1 at the right

    @property
    def in_number(self) -> bool:
        return all(char.isdigit() or char == "." for char in self.known + self.seen)


def edits(known: Reading, seen: Reading) -> list[Edit]:
    """Among letters, digits, per cent signs and decimal points. Spaces, case and other signs are read too poorly."""
    ours, theirs = _characters(known), _characters(seen)
    found = []
    for edit in Levenshtein.editops(
        *("".join(char for char, _, _ in each).translate(_SAME_SHAPE) for each in (ours, theirs))
    ):
        old = ("", known.certainty, 0.0) if edit.tag == "insert" else ours[edit.src_pos]
        new = ("", seen.certainty, old[2]) if edit.tag == "delete" else theirs[edit.dest_pos]
        found.append(Edit(old[0], new[0], min(old[1], new[1]), new[2]))
    return found


def _characters(reading: Reading) -> list[tuple[str, float, float]]:
    kept: list[tuple[str, float, float]] = []
    for at, (char, certainty) in enumerate(zip(reading.text, reading.certainties, strict=True)):
        if char in ".,·" and reading.text[at + 1 : at + 2].isdigit():
            kept.append((".", certainty, reading.places[at]))
        kept += [(part, certainty, reading.places[at]) for part in terms.fold(char) if part.isalnum() or part == "%"]
    return kept
