"""Finds what stands beside a line of print, and tells a suffix such as OD from the line's own surroundings."""

import re

from rapidfuzz import fuzz

from rightpack.recognition.reading import terms
from rightpack.recognition.reading.reader import SURE, Reading

# Small letters that hang on a line are its own end, or a misread trade mark sign.
_NEXT_WORD = re.compile(r"[a-z]{0,3}+(?:TM)?+[\W_]*+([^\W\d_]+)(?!\w)")


def new_suffix(line: str, known_wide: Reading, seen_wide: Reading) -> str | None:
    """The word that was surely read after the line, if the reference has no such word there."""
    word = _word_after(line, seen_wide)
    if word is None or min(word.certainties) < SURE:
        return None
    seen, known = terms.fold(word.text), _word_after(line, known_wide)
    cut_by_view = word.places[-1] > 1 - 1.5 / len(seen_wide.text)
    # On a band of endless print, the line is followed by itself.
    for expected in [*terms.words(line)[:1], *([terms.fold(known.text)] if known else [])]:
        if seen[:2] == expected[:2] or seen[:-1] == expected or (cut_by_view and expected.startswith(seen)):
            return None
    return word.text


def added_digit(line: str, known_wide: Reading, seen_wide: Reading) -> float:
    """How surely one more digit was read at a number that starts or ends the line, as in 13 mg for 3 mg; else 0."""
    first, last = re.match(r"\d+", line.strip()), re.search(r"\d+$", line.strip())
    longer = filter(None, [first and rf"(\d)[.,]?{first[0]}(?!\d)", last and rf"(?<!\d){last[0]}[.,]?(\d)"])
    for pattern in longer:
        found = list(re.finditer(pattern, seen_wide.text))
        if len(found) > max(len(re.findall(pattern, text)) for text in (line, known_wide.text)):
            return min(seen_wide.certainties[each.start(1)] for each in found)
    return 0


def strange_sides(line: str, wide: Reading) -> tuple[bool, bool]:
    """Whether anything but the line's own repeats was read before it, and after it."""
    ours, (start, end) = _characters(line), _span(line, wide)
    before, after = _characters(wide.text[:start]), _characters(wide.text[end:])
    if not ours.isascii() or not ours[:2].isalpha():
        return bool(before), bool(after)
    return (
        bool(before) and not (len(before) > 1 and before[-2:] in ours[-3:]),
        bool(after) and ours[:2] not in after[:3],
    )


def _word_after(line: str, wide: Reading) -> Reading | None:
    found = _NEXT_WORD.match(wide.text, _span(line, wide)[1])
    if not found:
        return None
    span = slice(*found.span(1))
    return Reading(wide.text[span], wide.certainties[span], wide.places[span])


def _span(line: str, wide: Reading) -> tuple[int, int]:
    """Where the line starts and ends in a reading that takes in its surroundings."""
    ours = _characters(line)
    kept = [(part, at) for at, char in enumerate(wide.text) for part in _characters(char)]
    match = fuzz.partial_ratio_alignment(ours, "".join(part for part, _ in kept))
    if not match or not ours or len(kept) <= len(ours):
        return 0, len(wide.text)
    start, end = kept[match.dest_start][1], kept[match.dest_end - 1][1] + 1
    # A line that ends in a misread sign is a character too long, and its match runs on into the next word.
    ran_on = end > 1 and not wide.text[end - 2].isalnum() and kept[match.dest_end - 1][0] != ours[-1]
    return start, end - ran_on


def _characters(text: str) -> str:
    return "".join(filter(str.isalnum, terms.fold(text)))
