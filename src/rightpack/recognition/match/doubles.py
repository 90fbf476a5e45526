"""Notices one pack that was found twice."""

import math

import numpy as np

from rightpack.domain.catalogue import Kind
from rightpack.imaging import geometry
from rightpack.recognition.match.align.sheets import stepped, steps_over
from rightpack.recognition.match.fit import fit_of
from rightpack.recognition.match.sighted import Sighted

# Of the smaller outline. A sheet's two finds lie a repeat apart, so they overlap less than a carton's.
MIN_OVERLAP = {Kind.CARTON: 0.85, Kind.BOTTLE: 0.85, Kind.BLISTER: 0.15}
MAX_TURN_DEGREES = 8
IN_REGISTER_PX = 6  # of the reference's view


def as_one_pack(first: Sighted, second: Sighted) -> Sighted | None:
    """The two as one, if they are the same product, overlap and read the same way."""
    if not first.fits or not second.fits:
        return None
    ours, theirs = first.fits[0], second.fits[0]
    if ours.face.reference.product_id != theirs.face.reference.product_id:
        return None
    radians = geometry.heading(ours.face_outline)
    square = math.cos(radians - geometry.heading(theirs.face_outline)) > math.cos(math.radians(MAX_TURN_DEGREES))
    overlap = geometry.shared_area(first.outline, second.outline) / min(
        geometry.area(first.outline), geometry.area(second.outline)
    )
    if not square or (overlap < MIN_OVERLAP[ours.face.survey.kind] and not _share_foil(first, second)):
        return None
    outline = geometry.bounds_along(np.concatenate([first.outline, second.outline]), radians)
    better = max(first, second, key=lambda each: each.fits[0].score)
    # All of the joined sheet is compared. With no edge of its own, it is never taken as whole.
    fits = [
        fit_of(each.placement, each.overlay.picture, outline) if each.on_foil else each
        for each in (*better.fits, *better.more_fits())
    ]
    return Sighted(outline, fits, better.shortlist)


def _share_foil(first: Sighted, second: Sighted) -> bool:
    """A reference that is a cut piece fits a sheet in several places. Two sheets' print is never in register."""
    ours, theirs = first.fits[0], second.fits[0]
    reach = 0.3 * min(geometry.sides(second.outline))
    near = geometry.shared_area(first.outline, geometry.grown(second.outline, reach, reach))
    if (
        ours.face is not theirs.face
        or ours.face.survey.kind is not Kind.BLISTER
        or (first.region and second.region)
        or not near
    ):
        return False
    to_view = np.linalg.inv(theirs.overlay.to_picture)
    repeats = (stepped(ours.placement, step) for step in steps_over(ours.placement, second.outline))
    middles = [each.outline.mean(axis=0) for each in (theirs.placement, *repeats)]
    there, *here = geometry.project(to_view, np.array(middles))
    return bool(np.hypot(*(here - there).T).min() < IN_REGISTER_PX)
