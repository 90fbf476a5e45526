"""Further views of a reference's face: the other enrolled photos of it, and packs that it has learnt."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from rightpack.domain.catalogue import LearntView, Reference
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.networks import differences
from rightpack.recognition.compare.parts import parts_of
from rightpack.recognition.compare.pieces import pieces_of
from rightpack.recognition.match.fit import fit_on_face, fit_within
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.reference.face import Face
from rightpack.recognition.settings import VIEWS

_VIEWS_KEPT = 32


@dataclass(frozen=True, slots=True, eq=False)
class ReferenceView:
    picture: Picture  # bent onto the face's own view
    cells: Array  # where it has a vote
    photo_sha256: str
    learnt: bool


def further_views(face: Face, shelf: Shelf, learnt: bool = True) -> list[ReferenceView]:
    return list(islice(filter(None, _aligned(face, shelf, learnt)), VIEWS.most_of_reference))


def show_one_face(face: Face, other: Face) -> bool:
    return face is other or (_is_same_pack(face.reference, other.reference) and bool(_enrolled_view(face, other)))


def _aligned(face: Face, shelf: Shelf, learnt: bool) -> Iterator[ReferenceView | None]:
    reference = face.reference
    for other in shelf.of_product(reference.product_id):
        if other.id != reference.id and other.photo_sha256 and not other.problem and _is_same_pack(reference, other):
            yield _enrolled_view(face, shelf.face(other.id))
    for view in reference.learnt_views if learnt else ():
        yield _learnt_view(face, view, shelf)


def _is_same_pack(first: Reference, second: Reference) -> bool:
    return (first.product_id, first.pack_size_id, first.kind) == (second.product_id, second.pack_size_id, second.kind)


@lru_cache(_VIEWS_KEPT)
def _enrolled_view(face: Face, other: Face) -> ReferenceView | None:
    fit = fit_on_face(face, other)
    if fit is None or fit.likeness < VIEWS.same_face_likeness or fit.name_likeness < VIEWS.same_name_likeness:
        return None
    shown = geometry.project(np.linalg.inv(fit.overlay.to_picture) @ other.from_photo, other.outline)
    voting = cells.shrunk(cells.within([shown], parts_of(face).shape), 1)
    return ReferenceView(fit.overlay.seen, voting, other.reference.photo_sha256 or "", learnt=False)


@lru_cache(_VIEWS_KEPT)
def _learnt_view(face: Face, view: LearntView, shelf: Shelf) -> ReferenceView | None:
    """It is held against the enrolled photo itself, and has no vote where it shows a name or number otherwise."""
    fit = fit_within(shelf.picture(view.photo_sha256), np.array(view.outline, np.float32), [face])
    pieces = pieces_of(fit.overlay)[0] if fit else []
    if not fit or not pieces:
        return None
    parts = parts_of(face)
    shown = np.zeros(parts.shape, bool)
    if pieces[0].overlay is fit.overlay:
        shown = pieces[0].cells
    found = differences(face.view, fit.overlay.seen, shown)
    unfit = (np.maximum.reduce([found.covered, found.pen, found.illegible]) > 0) | (
        (np.maximum(found.changed, found.recoloured) > 0) & parts.identifying
    )
    return ReferenceView(fit.overlay.seen, shown & ~cells.grown(unfit, 2), view.photo_sha256, learnt=True)
