"""A line of print as it is held against a name, and what can be said against it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

from rightpack.domain.catalogue import Kind
from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from rightpack.recognition.text import terms, vocabulary
from rightpack.recognition.text.lines import Line
from rightpack.recognition.text.names import Name, Word, plain, split_words
from rightpack.recognition.text.reader import SURE
from rightpack.recognition.text.terms import Quantity
from rightpack.recognition.threads import computed_once

_SHORTEST_MENDED_WORD = 5
_SHORTEST_WORD_WITH_A_GAP = 7
_MOST_WORDS_OF_A_HEADING = 6
_SMALLEST_DISPLAYED = 0.3  # of the height of the brand
_SAME_STROKE = {"I": "l", "l": "i"}
_SAME_SHAPE = {"o": "[o0]", "i": "[i1]", "l": "[l1]"}
_DIGIT_IN_WORD = re.compile("[a-z][01][a-z]")
_TRADE_MARK_SIGNS = ("r", "tm", "m", "t", "o", "e")  # as the reader takes them


class Subject(StrEnum):
    NAME = "name"
    STRENGTH = "strength"
    VARIANT = "variant"  # suffix, form, salt, maker or pack size


@dataclass(frozen=True, slots=True)
class Objection:
    subject: Subject
    cause: str
    printed: str | None = None  # what was surely read, and says otherwise; None for a mere doubt


@dataclass(frozen=True, eq=False)
class Printed:
    line: Line
    name: Name

    @computed_once
    def height_px(self) -> float:
        return self.line.height_px

    @computed_once
    def _characters(self) -> list[tuple[str, bool]]:
        reading = self.line.reading
        pairs = zip(reading.text, reading.certainties, strict=True)
        return [(part, certainty >= SURE) for character, certainty in pairs for part in plain(character)]

    @computed_once
    def text(self) -> str:
        """Folded. Inside a word of the name, a 0 or a 1 is the letter of that shape."""
        text = "".join(character for character, _ in self._characters)
        if _DIGIT_IN_WORD.search(text):
            for word in (self.name.brand, *self.name.words):
                inner = "".join(_SAME_SHAPE.get(letter, re.escape(letter)) for letter in word[1:-1])
                text = re.sub(re.escape(word[0]) + inner + re.escape(word[-1]), word, text) if len(word) > 3 else text
        return text

    @computed_once
    def is_readable(self) -> bool:
        """Print in a script that the reader lacks comes out as letters too, but few of them are sure."""
        sure = [is_sure for character, is_sure in self._characters if character.isalnum()]
        return bool(sure) and sum(sure) >= 0.7 * len(sure)

    @computed_once
    def quantities(self) -> list[Quantity]:
        coded = [word for word in split_words(self.text) if word.text[-1].isdigit()]  # B12
        return [q for q in terms.quantities(self.text) if not any(w.start <= q.start < w.end for w in coded)]

    @computed_once
    def words(self) -> list[Word]:
        """Without units, and spelt as in the name where they are the name's. The reader drops and adds spaces."""
        found = [w for w in split_words(self.text) if not any(q.start < w.start < q.end for q in self.quantities)]
        words = []
        while found:
            spans = (found[:length] for length in (3, 2, 1) if length <= len(found))
            span, parts = next(((each, parts) for each in spans if (parts := self._as_named(each))), (found[:1], None))
            words += parts or span
            found = found[len(span) :]
        return [word for word in words if not self._is_trade_mark_sign(word) and not self._is_of_number(word)]

    @computed_once
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @computed_once
    def is_heading(self) -> bool:
        return len(self.words) <= _MOST_WORDS_OF_A_HEADING and not terms.is_batch_label(self.text)

    def is_sure(self, part: Word | Quantity) -> bool:
        return all(sure for character, sure in self._characters[part.start : part.end] if character != " ")

    def digits_are_sure(self, quantity: Quantity) -> bool:
        return all(sure for character, sure in self._characters[quantity.start : quantity.end] if character.isdigit())

    @computed_once
    def surroundings(self) -> Array:
        return geometry.grown(self.line.corners, 3 * self.height_px, 2 * self.height_px)

    @computed_once
    def next_lines_reach(self) -> Array:
        return geometry.grown(self.line.corners, 1.2 * self.height_px, 0.6 * self.height_px)

    def stands_with(self, others: Sequence["Printed"]) -> bool:
        corners = self.line.corners
        return any(
            geometry.read_the_same_way(corners, each.line.corners) and geometry.shared_area(each.surroundings, corners)
            for each in others
        )

    def is_displayed(self, branded: Sequence["Printed"], kind: Kind) -> bool:
        """Large enough to be a part of the name and, among all the print on a sheet, close to it."""
        is_large = self.height_px >= _SMALLEST_DISPLAYED * branded[0].height_px
        return is_large and (kind is not Kind.BLISTER or self.stands_with(branded))

    def against(self, subject: Subject, what_the_name_has: str, is_sure: bool = True) -> Objection:
        cause = (
            f'the photo {"shows" if is_sure else "seems to show"} "{self.line.text}", but the name {what_the_name_has}'
        )
        return Objection(subject, cause, self.line.text if is_sure else None)

    def _as_named(self, span: Sequence[Word]) -> list[Word] | None:
        if any(self.text[first.end : second.start].strip(" -.'") for first, second in pairwise(span)):
            return None
        text, whole = "".join(word.text for word in span), replace(span[0], end=span[-1].end)
        unsure = [not sure for word in span for _, sure in self._characters[word.start : word.end]]
        named = [word for word in (self.name.brand, *self.name.words, *self.name.marks) if word]
        if text in named:
            return [replace(whole, text=text)]
        if match := next((word for word in named if self._looks_like(whole, word)), None):
            return [replace(whole, text=match)]
        if len(span) > 1:  # a suffix must not be taken for a word's ending in another language
            return None
        if match := next((word for word in named if _reads_as(word, text, unsure)), None):
            return [replace(whole, text=match)]
        parts = next(_run_together(text, named, [*named, *self.name.descriptions]), None)
        starts = [whole.start + sum(map(len, parts[:at])) for at in range(len(parts))] if parts else []
        return [Word(part, start, start + len(part)) for part, start in zip(parts or (), starts, strict=True)]

    def _looks_like(self, printed: Word, word: str) -> bool:
        """In many typefaces a capital I is a small l. Iodine is not Lodine, though."""
        cased = [character for character in self.line.reading.text for _ in plain(character)][
            printed.start : printed.end
        ]
        if len(cased) != len(word) or (cased[0], word[0]) == ("I", "l"):
            return False
        return all(
            wanted in (plain(character), _SAME_STROKE.get(character))
            for character, wanted in zip(cased, word, strict=True)
        )

    def _is_of_number(self, word: Word) -> bool:
        """The signs of "6+" and "50/12.5" join no ingredients."""
        is_sign = word.text in ("+", "/")
        return is_sign and (self.text[: word.start][-1:].isdigit() or self.text[word.end :].lstrip()[:1].isdigit())

    def _is_trade_mark_sign(self, word: Word) -> bool:
        return word.text in _TRADE_MARK_SIGNS and word.text not in self.name.marks and not self.is_sure(word)


def _reads_as(word: str, text: str, unsure: Sequence[bool]) -> bool:
    """But for its language's spelling, or for one letter that was hard to read. No sure letter is ever excused."""
    if vocabulary.international(word) == vocabulary.international(text):
        return True
    for at in (at for at, is_unsure in enumerate(unsure) if is_unsure and len(word) >= _SHORTEST_MENDED_WORD - 1):
        before, after = text[:at], text[at + 1 :]
        is_inner = bool(before and after) and len(word) >= _SHORTEST_WORD_WITH_A_GAP
        if word == before + after and (is_inner or text[at] in _TRADE_MARK_SIGNS):
            return True
        if word.startswith(before) and word.endswith(after) and len(word) >= _SHORTEST_MENDED_WORD:
            meant = word[at : len(word) - len(after)]
            lost_its_neighbour = is_inner and len(meant) == 2 and text[at] in meant
            if len(meant) == 1 or lost_its_neighbour or (text[at], meant) == ("m", "rn"):
                return True
        if text[at - 1 : at + 1] == "rn" and word == f"{before[:-1]}m{after}":
            return True
    return False


def _run_together(text: str, firsts: Sequence[str], others: Sequence[str]) -> Iterator[list[str]]:
    """Ways to cut the text into a word of the name, and more of them or of the vocabulary."""
    for first in firsts:
        rest = text.removeprefix(first)
        if rest in (text, "") or (len(first) < 2 and not (len(rest) > 5 and rest in vocabulary.FORMS)):
            continue
        if rest in (*others, *vocabulary.MARKS, "tm") or (len(rest) > 3 and vocabulary.describes(rest)):
            yield [first, rest]
        yield from ([first, *more] for more in _run_together(rest, others, others))
