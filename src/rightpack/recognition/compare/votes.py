"""Turns the scores of a pack's pieces into one vote for each cell of the face. A sheet's repeats vote together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rightpack.domain.picture import Array
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.evidence import Obstacle
from rightpack.recognition.compare.parts import FaceParts
from rightpack.recognition.compare.scores import Scores
from rightpack.recognition.settings import MARGINS

_COUNTS = 8  # the planes of `_counted`
FEW_STEPS = 16  # with no more, a small piece may stand for the far end of the reference only by two steps


@dataclass(frozen=True, slots=True, eq=False)
class Votes:
    """The first three are as `Evidence` holds them."""

    margins: Array
    obstacles: Array
    weak: Array
    doubted_by_most: Array  # of the repeats


def votes_of(parts: FaceParts, scores: Sequence[Scores], excused: Mapping[Scores, Array] = {}) -> Votes:
    steps = parts.face.features.repeat_steps
    counts = np.zeros((*parts.shape, _COUNTS), np.float32)
    for each in scores:
        planes = _counted(each, excused.get(each, np.zeros_like(each.hidden)), repeats=parts.face.repeats)
        each.piece.of_face(counts.transpose(2, 0, 1))[...] += planes
    margin, votes, doubts, weak, blurred, covered, glared, vetoes = cells.summed_over(
        counts, steps if len(steps) > FEW_STEPS else parts.face.far_steps
    ).transpose(2, 0, 1)
    margins = np.where(votes > 0, margin / votes.clip(MARGINS.weight_at_edge), np.float32(MARGINS.excused))
    margins += MARGINS.repeated * (1 - (votes / 2).clip(1) ** -0.5)
    margins = np.where(vetoes > 0, np.maximum(margins, MARGINS.unoutvoted), margins)
    causes = [votes + weak > 0, glared > 0, covered > 0, blurred > 0]
    if 2 * np.count_nonzero(causes[0] & parts.lanes) > np.count_nonzero(parts.lanes):
        causes[0] |= parts.lanes  # half of a lane holds a whole repeat of it
    obstacles = np.select(causes, [Obstacle.NONE, Obstacle.GLARE, Obstacle.COVER, Obstacle.BLUR], Obstacle.OUT_OF_VIEW)
    return Votes(margins, obstacles.astype(np.uint8), votes == 0, 2 * doubts > votes)


def _counted(scores: Scores, excused: Array, repeats: bool) -> Array:
    piece = scores.piece
    shown = piece.cells & ~(scores.at_edge & piece.of_face(piece.parts.lanes))
    if repeats:  # a cover or a slight change is let off at the rim, but cannot stand in for another repeat
        let_off = (np.maximum(scores.found.covers, scores.found.changed) >= 0) & ~piece.of_face(piece.parts.inner)
        shown &= scores.in_doubt | ~cells.grown(let_off, 1)
    if piece.parts.has_many_repeats:
        # A mark on one repeat cannot excuse what none of the others shows.
        shown, excused = shown & ~excused, np.zeros_like(excused)
    hidden, blurred = (cells.grown(each & ~excused, 1) & shown & ~excused for each in (scores.hidden, scores.illegible))
    margins = np.where(shown & ~excused & ~scores.hidden, scores.margins, np.float32(MARGINS.clear))
    margins = np.maximum(cells.spread(margins) if repeats else margins, MARGINS.clear)
    seen = shown & (~(hidden | blurred) | (scores.changed & (scores.margins >= MARGINS.unoutvoted)))
    weak = seen & (excused | (scores.burnt & (margins < 0)))
    voting = (seen & ~weak) * np.where(scores.at_edge & repeats, np.float32(MARGINS.weight_at_edge), 1)
    glared = hidden & cells.joined_to(hidden, hidden & scores.burnt, 0) if hidden.any() else hidden
    vetoes = shown & ~excused & scores.vetoes
    return np.array(
        [margins * voting, voting, (margins >= 0) * voting, weak, blurred, hidden, glared, vetoes], np.float32
    )
