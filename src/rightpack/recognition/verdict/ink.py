"""Ink that one view has and the other lacks. It is measured in plain grey levels, so it rests on no network."""

import numpy as np

from rightpack.domain.picture import Array
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.pieces import Piece, Tones, print_cells
from rightpack.recognition.verdict import limits


def unmatched_ink(piece: Piece) -> tuple[Array, Array]:
    """The cells of bold strokes where the other view is blank, and those of print that is only a ghost on the pack."""
    known, seen = piece.tones
    bold = piece.cells & piece.of_face(print_cells(piece.overlay.face)) & (known.contrast > limits.BOLD_LEVELS)
    if not bold.any():
        return bold, bold
    light, kept = seen.palest / (known.palest + 1), seen.contrast / (known.contrast + 0.01)
    light /= max(np.median(light[bold]), 0.01)
    brighter, burnt = light > limits.GLARE_GAIN, seen.palest > limits.BURNT_LEVEL
    burnt_on_reference = (light < 1 / limits.GLARE_GAIN) & (known.palest > limits.BURNT_LEVEL)
    added = _alone(seen, known, bold) & ~cells.grown(brighter & burnt, 3)
    gone = _alone(known, seen, bold) & ~brighter & ~burnt & ~cells.grown(burnt_on_reference, 3)
    faded = bold & ~brighter & ~burnt & (kept < limits.FADED_CONTRAST * np.median(kept[bold]))
    return cells.holding(added | gone, 2, 2), faded


def _alone(view: Tones, other: Tones, bold: Array) -> Array:
    least = max(limits.BOLD_LEVELS, limits.LONE_CONTRAST * np.median(view.contrast[bold]))
    return np.asarray((view.contrast > least) & ~cells.grown(other.contrast > limits.BLANK_LEVELS, 2))
