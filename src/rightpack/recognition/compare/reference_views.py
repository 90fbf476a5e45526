"""Further views of a reference's face: the other enrolled photos of it, and packs that it has learnt."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from PIL import Image

from rightpack.domain.catalogue import Fact, LearntView, Reference
from rightpack.domain.errors import NotFoundError
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.imaging.read import decode_picture
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.networks import differences, quick_differences
from rightpack.recognition.compare.parts import IDENTIFYING, parts_of
from rightpack.recognition.compare.pieces import pieces_of
from rightpack.recognition.compare.witness import unwitnessed_cells
from rightpack.recognition.match.fit import fit_on_face, fit_within
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.reference.face import Face
from rightpack.recognition.reference.features import features_key
from rightpack.recognition.settings import MARGINS, VIEWS

_VIEWS_KEPT = 32
_JPEG_QUALITY = 97


@dataclass(frozen=True, slots=True, eq=False)
class ReferenceView:
    picture: Picture  # bent onto the face's own view
    cells: Array  # where it has a vote
    photo_sha256: str
    learnt: bool
    vouched: bool = False  # a pharmacist had it learnt


def further_views(face: Face, shelf: Shelf, learnt: bool = True) -> list[ReferenceView]:
    """Enrolled ones come first. One that a pharmacist vouched for is asked however many there are."""
    views = list(
        islice(
            filter(None, (_enrolled_view(face, each) for each in _other_photos(face, shelf))), VIEWS.most_of_reference
        )
    )
    held = shelf.references.get(face.reference.id, face.reference).learnt_views if learnt else ()
    for view in sorted(held, key=lambda each: each.vouched_by is None):
        if view.vouched_by or len(views) < VIEWS.most_of_reference:
            views += filter(None, [shelf.learnt_view(face, view, _learnt_view)])
    return views


def show_one_face(face: Face, other: Face) -> bool:
    return face is other or (
        _is_same_pack(face.reference, other.reference)
        and bool(_enrolled_view(face, other) and _enrolled_view(other, face))
    )


def facts_lacking(face: Face, shelf: Shelf) -> frozenset[Fact]:
    """What was read on no photo of this face. One photo may lack a fact only because it was misread."""
    lacks = face.reference.lacks
    others = (each for each in _other_photos(face, shelf) if lacks and show_one_face(face, each))
    return lacks.intersection(*(each.reference.lacks for each in others))


def _other_photos(face: Face, shelf: Shelf) -> Iterator[Face]:
    reference = face.reference
    for other in shelf.of_product(reference.product_id):
        if other.id != reference.id and other.photo_sha256 and not other.problem and _is_same_pack(reference, other):
            yield shelf.face(other.id)


def _is_same_pack(first: Reference, second: Reference) -> bool:
    return (first.product_id, first.pack_size_id, first.kind) == (second.product_id, second.pack_size_id, second.kind)


@lru_cache(_VIEWS_KEPT)
def _enrolled_view(face: Face, other: Face) -> ReferenceView | None:
    fit = fit_on_face(face, other)
    if fit is None or fit.likeness < VIEWS.same_face_likeness or fit.name_likeness < VIEWS.same_name_likeness:
        return None
    shown = geometry.project(np.linalg.inv(fit.overlay.to_picture) @ other.from_photo, other.outline)
    voting = cells.shrunk(cells.within([shown], parts_of(face).shape), 1)
    if _has_other_print(face, fit.overlay.seen, voting):
        return None
    return ReferenceView(fit.overlay.seen, voting, other.reference.photo_sha256 or "", learnt=False)


def _has_other_print(face: Face, seen: Picture, shown: Array) -> bool:
    """Front and back often share all but a line or two. Other words in a line's place may look like a cover."""
    parts = parts_of(face)
    vital, inked = shown & parts.vital, shown & parts.inked & parts.inner
    found = quick_differences(face.view, seen, vital | inked)
    unlike = np.maximum(found.changed, found.covered) > MARGINS.consult
    lines = [vital & parts.of_lines([area], 0, -0.2) for area in face.lines(*IDENTIFYING)]
    limits = [(inked, VIEWS.same_face_unlike_share), *((line, VIEWS.same_line_unlike_share) for line in lines)]
    return bool((vital & (found.changed >= MARGINS.plain)).any()) or any(
        np.count_nonzero(where & unlike) > share * np.count_nonzero(where) for where, share in limits
    )


def _learnt_view(shelf: Shelf, face: Face, view: LearntView) -> ReferenceView | None:
    try:
        data = shelf.derived(learnt_view_key(face, view)) or align_view(face, view, shelf.picture(view.photo_sha256))
    except NotFoundError:  # its photo was erased a moment ago
        return None
    if data is None:
        return None
    with np.load(io.BytesIO(data), allow_pickle=False) as saved:
        picture, voting = decode_picture(saved["jpeg"].tobytes(), "a learnt view"), saved["voting"]
    return ReferenceView(picture, voting, view.photo_sha256, learnt=True, vouched=view.vouched_by is not None)


def learnt_view_key(face: Face, view: LearntView) -> str:
    reference = face.reference
    return f"view:{view.photo_sha256}:{reference.id}:{features_key('', reference.survey_sha256 or '')}"


def align_view(face: Face, view: LearntView, photo: Picture) -> bytes | None:
    """The pack bent onto the face, with the cells in which it votes, as it is cached. None if there are none.

    It is held against the enrolled photo itself, and has no vote where it is hidden, where it differs plainly, or
    where it shows a name or number otherwise. Blur makes another letter look like a slight doubt, so it has none in
    a doubtful line either, unless that is read as the same.
    """
    fit = fit_within(photo, np.array(view.outline, np.float32), [face])
    pieces = pieces_of(fit.overlay)[0] if fit else []
    if not fit or not pieces or pieces[0].overlay is not fit.overlay:
        return None
    found = differences(face.view, fit.overlay.seen, pieces[0].cells)
    parts = parts_of(face)
    limits = np.select([parts.numbers, parts.unteachable], [-MARGINS.in_numbers, 0], MARGINS.plain)
    unfit = np.maximum.reduce([found.covered, found.pen, found.illegible]) > 0
    voting = pieces[0].cells & ~cells.grown(unfit | (np.maximum(found.changed, found.recoloured) > limits), 2)
    voting &= ~unwitnessed_cells(pieces[0], found.changed > MARGINS.consult)
    if not voting.any():
        return None
    jpeg, file = io.BytesIO(), io.BytesIO()
    Image.fromarray(fit.overlay.seen).save(jpeg, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    np.savez_compressed(file, jpeg=np.frombuffer(jpeg.getvalue(), np.uint8), voting=voting)
    return file.getvalue()
