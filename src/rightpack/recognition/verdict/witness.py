"""The reader as a second witness, which can veto what the comparator passed."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rightpack.domain.catalogue import Area
from rightpack.imaging import geometry
from rightpack.recognition.compare.pieces import Piece
from rightpack.recognition.compare.reading import read_both
from rightpack.recognition.text import spelling, terms
from rightpack.recognition.text.reader import Reading
from rightpack.recognition.verdict import limits
from rightpack.recognition.verdict.fine_print import is_crumpled, strict_lines


def misread_lines(piece: Piece, lines: Sequence[Area]) -> Iterator[Area]:
    """Those in which the reader's doubt and the comparator's add up to a difference. The least plain are read first."""
    repeats, crumpled = len(piece.overlay.face.features.repeat_steps) > 1, is_crumpled(piece.overlay.face)
    views: dict[str | Area, list[tuple[float, Area]]] = defaultdict(list)
    for area in lines:
        peak = float(piece.differences.changed[piece.cells_of([area], 0, -0.15)].max())
        views[area.text if repeats else area].append((peak, area))
    ranked = sorted(
        ((statistics.median(peak for peak, _ in each), each) for each in views.values()), key=lambda each: -each[0]
    )
    for peak, each in ranked[: limits.MOST_WITNESSED_LINES]:
        # Of a line that repeats, the plainest views are read.
        plainest = [area for _, area in sorted(each, key=lambda view: view[0])[:2]]
        if crumpled and plainest[0] not in strict_lines(piece.overlay.face):  # creases alone lift such print so far
            peak -= limits.CRUMPLED_CHANGED - limits.CHANGED
        if (
            peak > limits.WITNESS_FROM[len(plainest) > 1]
            and peak + _logits_against(piece, plainest) > limits.WITNESSED_CHANGED
        ):
            yield plainest[0]


def unsure_numbers(piece: Piece, lines: Sequence[Area]) -> Iterator[Area]:
    """With few pixels a 6 and an 8 look alike, so a small strength or count must also be read as the same."""
    overlay, proven = piece.overlay, set()
    unsure: dict[str, Area] = {}
    for area in lines:
        if area.role.identifying and terms.numbers(area.text) and area.text not in proven:
            boxes = area.corners, geometry.project(overlay.placement.to_picture, area.corners)
            if min(geometry.sides(box)[1] for box in boxes) >= limits.SURE_NUMBER_PX or _has_same_numbers(piece, area):
                proven.add(area.text)
            unsure.setdefault(area.text, area)
    return (area for text, area in unsure.items() if text not in proven)


def _has_same_numbers(piece: Piece, area: Area) -> bool:
    known, seen = read_both(piece.overlay, piece.box(area), area)
    return terms.numbers(known.text) == terms.numbers(seen.text) and _least_digit_certainty(seen) > limits.SURELY_READ


def has_another_number(area: Area, known: Reading, seen: Reading) -> bool:
    """Two readings of the reference agree on its digits, however poor its letters are, and the pack has others."""
    surveyed, ours, theirs = ([char for char in text if char.isdigit()] for text in (area.text, known.text, seen.text))
    return bool(ours) and surveyed == ours != theirs and _least_digit_certainty(seen) > limits.READ_AGAIN


def _least_digit_certainty(reading: Reading) -> float:
    pairs = zip(reading.text, reading.certainties, strict=True)
    return min((certainty for char, certainty in pairs if char.isdigit()), default=0)


def _logits_against(piece: Piece, views: Sequence[Area]) -> float:
    """Surer edits count more, as do those in a number, and those in a line that is read surely on the reference."""
    known, seen = read_both(piece.overlay, piece.box(views[0]), views[0])
    if len(views) == 1 and has_another_number(views[0], known, seen):
        return math.inf
    edits = spelling.edits(known, seen)
    if edits and len(views) > 1:  # a slip of the reader seldom comes twice
        again = {
            (edit.known, edit.seen) for edit in spelling.edits(*read_both(piece.overlay, piece.box(views[1]), views[1]))
        }
        edits = [edit for edit in edits if (edit.known, edit.seen) in again]
    if any(edit.known and edit.seen and edit.certainty > limits.BEYOND_DOUBT[len(views) > 1] for edit in edits):
        return math.inf
    weight = sum(edit.certainty**2 * (1 + edit.in_number) for edit in edits)
    return min(weight, limits.MOST_EDITS) * 2 * known.least_certainty**2
