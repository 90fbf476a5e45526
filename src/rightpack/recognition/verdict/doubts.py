"""Sorts a pack's cells into those shown to be the same and those in doubt. Nothing passes by default."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rightpack.domain.catalogue import Kind
from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.pieces import Piece, sure_cells
from rightpack.recognition.reference.face import Face
from rightpack.recognition.verdict import limits
from rightpack.recognition.verdict.fine_print import (
    IDENTIFYING,
    has_many_repeats,
    illegible_cells,
    is_crumpled,
    poor_lines,
    strict_lines,
)
from rightpack.recognition.verdict.ink import unmatched_ink


@dataclass(frozen=True, slots=True, eq=False)
class Doubts:
    """Masks over the cells of one piece."""

    piece: Piece
    different: Array  # in print or ink
    plainly_different: Array
    hidden: Array  # covered, or written over
    illegible: Array

    @property
    def any(self) -> Array:
        return np.asarray(self.different | self.hidden | self.illegible)


def rim_px(face: Face) -> float:
    return max(limits.RIM_PX, limits.RIM_SHARE * float(np.sqrt(np.prod(face.size_px))))


def doubts_of(piece: Piece) -> Doubts:
    face, found = piece.overlay.face, piece.differences

    def reaches(logits: Array, limit: float) -> Array:
        return np.asarray(piece.cells & ~(logits < limit))  # so that a logit that is no number is a doubt

    inner = piece.of_face(sure_cells(face, limits.OUTER_RIMS * rim_px(face)))
    if (crumpled := is_crumpled(face)) and piece.overlay.sheet is not None:  # it may be cut anywhere in its print
        sheet = geometry.project(np.linalg.inv(piece.overlay.to_picture), piece.overlay.sheet)
        inner = inner & cells.within([geometry.grown(sheet, *[-limits.OUTER_RIMS * rim_px(face)] * 2)], inner.shape)
    changed, illegible = (
        reaches(found.changed, limits.REPEATEDLY_CHANGED if has_many_repeats(face) else limits.CHANGED),
        reaches(found.illegible, limits.ILLEGIBLE),
    )
    if (soft := reaches(found.illegible, limits.BLURRED)).any():
        illegible |= soft & (piece.sharpness < limits.SHARPNESS)
    changed &= inner | reaches(found.changed, limits.OUTER_CHANGED)
    key = piece.cells_of(face.lines(*IDENTIFYING), 0.5, -0.15)
    if crumpled:
        changed &= piece.cells_of(strict_lines(face), 0.5, -0.15) | reaches(found.changed, limits.CRUMPLED_CHANGED)
    fine = piece.cells_of(poor_lines(face), 0.3 * crumpled) & ~key
    # The pair is no more legible than the reference, so plainly legible print spares the second pass.
    if (cells.grown((changed | illegible) & ~fine, 2) & reaches(found.illegible, limits.UNPROTECTED - 2)).any():
        fine |= piece.of_face(illegible_cells(face))
    changed &= ~fine | reaches(found.changed, limits.UNPROTECTED_CHANGED[crumpled])
    illegible &= ~fine
    faded = np.zeros_like(changed)
    if face.survey.kind is not Kind.BLISTER:  # foil's contrast changes with every crease
        lone, faded = unmatched_ink(piece)
        changed |= lone & piece.cells & inner & ~fine
    recoloured = reaches(found.recoloured, limits.RECOLOURED) & inner
    hidden = (reaches(found.covered, limits.COVERED) | reaches(found.pen, limits.PEN)) & inner
    # Print that is half hidden looks changed. It stays in doubt, but says nothing against the pack.
    covers = (found.covered > limits.COVER_NEARBY) | (found.pen > limits.PEN)
    at_cover = cells.joined_to(changed | recoloured | hidden, covers, 2)
    different = (changed | recoloured) & ~at_cover
    plain = different & reaches(found.changed, limits.PLAINLY_CHANGED)
    illegible &= cells.holding(cells.grown(illegible, 1), 3, 6)
    illegible |= faded & ~fine
    return Doubts(piece, different, plain, hidden | ((changed | recoloured) & at_cover), illegible)


def unproven_cells(face: Face, doubts: Sequence[Doubts], own: Array) -> tuple[Array, Array]:
    """Of the face's own cells: those that no repeat has in view, and those in view that are not shown to be the same.

    Repeats vote. On crumpled foil, one that is clearly the same outweighs another that a crease has put in doubt.
    """
    counts = np.zeros((4, *own.shape), np.uint8)
    for each in doubts:
        piece, hidden = each.piece, cells.grown(each.hidden | each.illegible, 1)
        different = cells.grown(each.different, 1) & ~hidden
        same = ~hidden & ~different
        clear = same & ~cells.grown(~(piece.differences.changed < limits.REPEATEDLY_CHANGED), 1)
        for count, mask in zip(counts, (piece.cells, same, different, clear), strict=True):
            piece.of_face(count)[...] += mask & piece.cells
    in_view, same, different, clear = (
        np.sum([cells.shifted(count, step) for step in face.features.repeat_steps], axis=0) for count in counts
    )
    shown = (same > different) | (is_crumpled(face) & (clear > 0) & (same == different))
    return own & (in_view == 0), own & (in_view > 0) & ~shown
