"""Holds a pack's colours against each view of its reference."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells, naming
from rightpack.recognition.compare.colour_margins import ColourScores, ink_margins, score_colours
from rightpack.recognition.compare.ink_lines import legible_lines, lines_to_measure
from rightpack.recognition.compare.pieces import Piece
from rightpack.recognition.compare.reference_views import ReferenceView
from rightpack.recognition.compare.scores import Scores
from rightpack.recognition.compare.tone_curve import toned_like
from rightpack.recognition.settings import COLOUR, MARGINS
from rightpack.recognition.threads import Errand


def early_colours(piece: Piece) -> Errand[ColourScores]:
    """What they are if the print leaves no cell in doubt. A spare core works them out while that is compared."""
    _ = piece.overlay.seen  # or both cores would
    return Errand(partial(_against, piece.overlay.known, piece, _coloured(piece), np.zeros_like(piece.cells)))


def colours_of(
    scores: Scores, excused: Array, views: Callable[[], Sequence[ReferenceView]], early: Errand[ColourScores] | None
) -> ColourScores:
    """Against the reference's own photo and, if that leaves a doubt, the mean over its enrolled photos.

    A colour that plainly agrees with another enrolled photo passes, since gloss may have tinted the first. A learnt
    view has no vote, or it could teach another shade.
    """
    piece = scores.piece
    usable = _coloured(piece) & ~cells.grown(excused | scores.hidden, 2)
    in_doubt = scores.in_doubt
    is_clear = not (in_doubt | excused).any()
    own = early.result if early and is_clear else _against(piece.overlay.known, piece, usable, in_doubt)
    if own.obstacle or not (own.margins >= 0).any():
        return own
    enrolled = [own.margins]
    for view in (each for each in views() if not each.learnt):
        voting = usable & piece.of_face(view.cells)
        theirs = _against(view.picture[piece.overlay.window], piece, voting, in_doubt)
        enrolled.append(np.where(voting & (not theirs.obstacle), theirs.margins, np.nan))
    mean = np.nansum(enrolled, axis=0) / np.isfinite(enrolled).sum(axis=0).clip(1)
    best = np.fmin.reduce(enrolled)
    mean = np.where(best < COLOUR.unmeasured, np.minimum(mean, COLOUR.unmeasured), mean)
    return replace(own, margins=np.where(own.margins >= 0, mean, own.margins).astype(np.float32))


def _coloured(piece: Piece) -> Array:
    return np.asarray(piece.cells & piece.of_face(piece.parts.coloured))


def _against(known: Picture, piece: Piece, usable: Array, in_doubt: Array) -> ColourScores:
    """A photograph on a pack shows each camera's own tone curve, so one view makes no colour of it differ plainly."""
    colours = _measured(known, piece.overlay.seen, piece, usable, in_doubt)
    if colours.worst and (toned := toned_like(known, piece.overlay.seen, usable)) is not None:
        if toned is not piece.overlay.seen:
            colours = _measured(known, toned, piece, usable, in_doubt)
        return replace(colours, margins=np.minimum(colours.margins, MARGINS.unoutvoted))
    return colours


def _measured(known: Picture, seen: Picture, piece: Piece, usable: Array, in_doubt: Array) -> ColourScores:
    face = piece.overlay.face
    colours = score_colours(known, seen, usable, piece.parts.on_foil, face.repeats)
    boxes = lines_to_measure(piece, usable, in_doubt)
    for area, margin in ink_margins(known, seen, list(boxes.items())):
        if margin >= max(0, np.nanmax(colours.margins)):
            colours = replace(colours, worst=f"{naming.called(area)} is printed in another colour or shade")
        where = cells.within([geometry.grown(boxes[area], 0, -0.15 * geometry.sides(boxes[area])[1])], usable.shape)
        colours.margins[where] = np.fmax(colours.margins[where], margin)
    # On a carton, whatever hides a name or strength is a doubt of its own. On a sheet, other repeats stand in for it.
    for role in (AreaRole.STRENGTH, AreaRole.NAME) if face.repeats and not colours.obstacle else ():
        texts = {area.text for area in legible_lines(piece) if area.role is role}
        if texts and texts.isdisjoint(area.text for area in boxes):
            return replace(colours, obstacle=f"the {role} is nowhere clear enough to check its colour")
    return colours
