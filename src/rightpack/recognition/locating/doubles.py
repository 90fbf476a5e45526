"""Notices one pack that was found twice."""

import math

import numpy as np

from rightpack.domain.catalogue import Kind
from rightpack.imaging import geometry
from rightpack.recognition.decide import Sighted

# Of the smaller outline. A sheet's two finds lie a repeat apart, so they overlap less than a carton's.
MIN_OVERLAP = {Kind.CARTON: 0.7, Kind.BLISTER: 0.15}
MAX_TURN_DEGREES = 8


def as_one_pack(first: Sighted, second: Sighted) -> Sighted | None:
    """The two as one, if they are the same product, overlap and read the same way. What speaks against either stays."""
    if not first.inspections or not second.inspections:
        return None
    ours, theirs = first.inspections[0], second.inspections[0]
    if ours.face.reference.product_id != theirs.face.reference.product_id:
        return None
    radians = geometry.heading(ours.placement.outline)
    square = math.cos(radians - geometry.heading(theirs.placement.outline)) > math.cos(math.radians(MAX_TURN_DEGREES))
    overlap = geometry.shared_area(first.outline, second.outline) / min(
        geometry.area(first.outline), geometry.area(second.outline)
    )
    if not square or overlap < MIN_OVERLAP[ours.face.survey.kind]:
        return None
    kept = second if theirs.failed or not (ours.passed or ours.failed) else first
    outline = geometry.bounds_along(np.concatenate([first.outline, second.outline]), radians)
    # With no edge of its own, a sheet is never taken as whole.
    return Sighted(outline, kept.inspections, kept.shortlist)
