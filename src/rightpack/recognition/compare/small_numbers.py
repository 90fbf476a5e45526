"""Reads the numbers in small print, where the comparator takes a 6 for an 8 about once in fifty times.

A strength or count needs none of this, since it is compared closely and held to a stricter limit.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rightpack.domain.catalogue import Area
from rightpack.domain.picture import Array
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.scores import Scores
from rightpack.recognition.compare.witness import around, sure_edits
from rightpack.recognition.settings import MARGINS, READER
from rightpack.recognition.text import reader, terms

_Repeat = tuple[Scores, Area, Array]  # with a box around the line's numbers, in the piece's window


def with_numbers_read(scores: list[Scores]) -> list[Scores]:
    """The same list, unless a digit surely reads as another. That is a doubt, and plain if two repeats say so."""
    raised: dict[Scores, Array] = {}
    for repeats in _repeats_by_text(scores):
        swaps = _swapped_digits(repeats)
        margin = MARGINS.plain if len(swaps) > 1 else MARGINS.plain - 0.1
        for each, where in swaps:
            margins = raised.setdefault(each, each.margins.copy())
            np.maximum(margins, margin, out=margins, where=where)
    return [replace(each, margins=raised.get(each, each.margins)) for each in scores] if raised else scores


def _repeats_by_text(scores: Sequence[Scores]) -> list[list[_Repeat]]:
    """Of each line, those that are wholly in view, the clearest first."""
    found = defaultdict[str, list[_Repeat]](list)
    for each in scores:
        for area, box in each.piece.parts.small_number_boxes:
            if each.piece.holds(box):
                found[area.text].append((each, area, box - each.piece.origin_px))
    return [sorted(repeats, key=_cells_in_doubt)[: READER.most_repeats] for repeats in found.values()]


def _cells_in_doubt(repeat: _Repeat) -> int:
    scores, _, box = repeat
    return int(np.count_nonzero(scores.in_doubt & cells.within([box], scores.hidden.shape)))


def _swapped_digits(repeats: Sequence[_Repeat]) -> list[tuple[Scores, Array]]:
    """The cells of such digits. There are none if any repeat reads as the reference does."""
    swaps = []
    for scores, area, box in repeats:
        overlay, numbers = scores.piece.overlay, set(terms.numbers(area.text))
        if numbers <= set(terms.numbers((seen := reader.read_line(overlay.seen, box)).text)):
            return []
        if numbers <= set(terms.numbers((known := reader.read_line(overlay.known, box)).text)):
            edits = [each for each in sure_edits(known, seen) if each.known.isdigit() and each.seen.isdigit()]
            if edits:
                swaps.append((scores, cells.within([around(box, each.place) for each in edits], scores.hidden.shape)))
    return swaps
