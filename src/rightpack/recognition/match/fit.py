"""How well a reference fits a pack, at a glance. It ranks the candidates, and proves nothing."""

from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.catalogue import AreaRole, Kind
from rightpack.domain.picture import Array, Picture, Point, Quad
from rightpack.imaging import geometry, ranks
from rightpack.recognition.describe.keypoints import keypoints_in
from rightpack.recognition.describe.strokes import correlation
from rightpack.recognition.describe.tint import tint_of, tints_apart
from rightpack.recognition.match.align.overlay import Overlay
from rightpack.recognition.match.align.placement import Placement, place, refine
from rightpack.recognition.match.align.rounds import Unrolled, unroll
from rightpack.recognition.match.align.sheets import stepped, steps_over
from rightpack.recognition.reference.face import Face
from rightpack.recognition.settings import CANDIDATES
from rightpack.recognition.threads import computed_once

WITHIN_VIEW_PX = 400
MOST_FOLDED = 15
ROUNDER_LIKENESS = 0.01  # a freer shape always fits a little better


class Fit:
    """On a round container, the overlay and the placement are on its unrolled picture, and not on the camera's."""

    def __init__(self, overlay: Overlay, unrolled: Unrolled | None = None) -> None:
        self.overlay, self.unrolled = overlay, unrolled
        self.placement, self.face = overlay.placement, overlay.face

    @property
    def on_foil(self) -> bool:
        return self.overlay.sheet is not None

    @property
    def outline(self) -> Array:
        """Of the pack, in the camera's picture."""
        if self.unrolled:
            return self.unrolled.outline
        return self.placement.outline if self.overlay.sheet is None else self.overlay.sheet

    @property
    def face_outline(self) -> Array:
        return self.in_picture(self.placement.outline)

    @property
    def face_middle(self) -> Array:
        """The corners of the face's middle, which is nearly flat even on a round container, in the camera's picture."""
        return self.in_picture(geometry.project(self.placement.to_picture, self.face.middle))

    def in_picture(self, corners: Array | Quad) -> Array:
        """From the overlay's picture to the camera's."""
        return self.unrolled.in_picture(corners) if self.unrolled else np.asarray(corners, np.float32)

    @computed_once
    def _inner(self) -> Array:
        """A pack's edge is its boldest stroke, and is never quite in register with its print."""
        return cv2.erode(self.overlay.shared, np.ones((13, 13), np.uint8))

    @computed_once
    def likeness(self) -> float:
        """The correlation of all the print in view."""
        return correlation(self.overlay.known_strokes, self.overlay.seen_strokes, self._inner)

    @computed_once
    def name_likeness(self) -> float:
        """That of the name's lines, or of all print where none of them is known or in view."""
        planes, likenesses = (self.overlay.known_strokes, self.overlay.seen_strokes, self.overlay.shared), []
        for area in self.face.lines(AreaRole.NAME)[:12]:
            left, top, width, height = cv2.boundingRect(self.face.in_view(area) / 2)
            ours, theirs, shared = (each[max(0, top) : top + height, max(0, left) : left + width] for each in planes)
            if np.count_nonzero(shared) > 0.5 * width * height:
                likenesses.append(correlation(ours, theirs, shared))
        return ranks.quantile(np.array(likenesses), 0.7) if likenesses else self.likeness

    @property
    def misfit(self) -> float:
        """At the worst glyph-sized place: 0 for the same strokes, about 1 for unrelated ones."""
        return float(self._misfits.max())

    def worst_place(self, *roles: AreaRole, room: float = 0) -> tuple[float, Point]:
        """The largest misfit in lines of those roles or so many heights beside them, and where it is in the view."""
        boxes = [self.face.in_view(area) / 2 for area in self.face.lines(*roles)]
        boxes = [geometry.grown(box, room * geometry.sides(box)[1], 0) for box in boxes] if room else boxes
        _, misfit, _, (x, y) = cv2.minMaxLoc(
            self._misfits * (geometry.filled(boxes, self._misfits.shape) & self._inner)
        )
        return misfit, (2 * x, 2 * y)

    @computed_once
    def _misfits(self) -> Array:
        """For each pixel at half scale.

        Endless print is first averaged over its repeats, which leaves what differs in all of them.
        """
        inner = self._inner.astype(np.float32)
        planes: list[Array] = [self.overlay.known_strokes * inner, self.overlay.seen_strokes * inner, inner]
        ours, theirs, counts = planes
        if self.face.repeats:
            steps = self.face.features.repeat_steps[:MOST_FOLDED] / 2
            ours, theirs, counts = cv2.split(geometry.summed_over(cv2.merge(planes), steps))
            ours, theirs = (each / np.maximum(counts, 1) for each in (ours, theirs))
        apart, energy = (cv2.blur(each, (5, 5)) for each in ((ours - theirs) ** 2, ours * ours + theirs * theirs))
        return np.asarray(apart / (energy + 2.5) * (counts >= 0.4 * counts.max()))

    @computed_once
    def score(self) -> float:
        """0 to 1. Likeness tells artworks apart, and the misfit tells one artwork's strengths apart."""
        likeness = max(0.0, 0.7 * self.likeness + 0.3 * self.name_likeness)
        if self.face.repeats:
            # Pockets lie elsewhere under each sheet's print, and may outweigh a digit. Its ink does not change.
            ours, theirs = (tint_of(each, self._inner) for each in (self.face.half_view, self.overlay.half_seen))
            return likeness * (1 - 0.5 * min(self.misfit + tints_apart(ours, theirs), 1))
        # A sticker or glare is the worst place for every candidate, and seldom lies on the numbers.
        in_numbers = self.worst_place(AreaRole.STRENGTH, AreaRole.DETAIL)[0]
        return likeness * (1 - 0.06 * min(self.misfit, 1) - 0.1 * min(in_numbers, 1))


def fit_like(fit: Fit, other: Face) -> Fit | None:
    """Lays a similar artwork on the same pack, by way of the first."""
    between = place(other, fit.face.features.keypoints, repeats=3)
    if between is None:
        return None
    placement = Placement(
        other, fit.placement.to_picture @ between.to_picture, fit.placement.support, fit.placement.points
    )
    return Fit(laid_flat(placement, fit.overlay.picture, fit.overlay.sheet), fit.unrolled)


def fit_on_face(face: Face, other: Face) -> Fit | None:
    """Lays a reference on the view of another."""
    between = place(face, other.features.keypoints, repeats=3)
    if between is None:
        return None
    placement = Placement(face, other.from_photo @ between.to_picture, between.support, between.points)
    return Fit(laid_flat(placement, other.view, geometry.project(other.from_photo, other.outline)))


def fit_within(picture: Picture, outline: Array, faces: Sequence[Face]) -> Fit | None:
    """The best of those references on a pack whose outline is known, if it shows the artwork of any."""
    seen = keypoints_in(picture, outline, WITHIN_VIEW_PX) if faces else None
    placements = [placement for face in faces if seen and (placement := place(face, seen, repeats=3))]
    fits = [fit_of(each, picture, outline) for each in placements]
    return max(
        (each for each in fits if each.likeness > CANDIDATES.same_artwork), key=lambda each: each.score, default=None
    )


def fit_of(placement: Placement, picture: Picture, sheet: Array | None) -> Fit:
    """`sheet` is the pack's own outline, if that is known. Only a blister needs it."""
    face, flat = placement.face, Fit(laid_flat(placement, picture, sheet))
    # Artwork does not show whether it is for a flat face or a round one.
    may_be_round = face.cylinder or face.survey.kind is Kind.BOTTLE or (face.is_artwork and not flat.on_foil)
    if not may_be_round or not (wrapped := unroll(flat.placement, picture)):
        return flat
    on_label, unrolled = wrapped
    curved = Fit(Overlay(on_label, unrolled.picture), unrolled)
    return curved if face.cylinder or curved.likeness > flat.likeness + ROUNDER_LIKENESS else flat


def laid_flat(placement: Placement, picture: Picture, sheet: Array | None) -> Overlay:
    if placement.face.survey.kind is not Kind.BLISTER:
        return Overlay(refine(placement, picture), picture)
    sheet = placement.outline if sheet is None else sheet
    return Overlay(refine(stepped(placement, steps_over(placement, sheet)[0]), picture, sheet), picture, sheet)
