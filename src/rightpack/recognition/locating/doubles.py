"""Notices one pack that was found twice."""

import math

import numpy as np

from rightpack.domain.catalogue import Kind
from rightpack.imaging import geometry
from rightpack.recognition.decide import Sighted
from rightpack.recognition.inspecting.blister import BlisterInspection

# Of the smaller outline. A sheet's two finds lie a repeat apart, so they overlap less than a carton's.
MIN_OVERLAP = {Kind.CARTON: 0.7, Kind.BLISTER: 0.15}
MAX_TURN_DEGREES = 8
IN_REGISTER_SHARE = 0.04  # of the distance between two neighbouring repeats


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
    if not square or (overlap < MIN_OVERLAP[ours.face.survey.kind] and not _share_foil(first, second)):
        return None
    kept = second if theirs.failed or not (ours.passed or ours.failed) else first
    outline = geometry.bounds_along(np.concatenate([first.outline, second.outline]), radians)
    # With no edge of its own, a sheet is never taken as whole.
    return Sighted(outline, kept.inspections, kept.shortlist)


def _share_foil(first: Sighted, second: Sighted) -> bool:
    """A reference that is a cut piece fits a sheet in several places. Two sheets' print is never in register."""
    ours, theirs = first.inspections[0], second.inspections[0]
    if not isinstance(ours, BlisterInspection) or not isinstance(theirs, BlisterInspection):
        return False
    reach = 0.3 * min(geometry.sides(second.outline))
    if (first.region and second.region) or not geometry.shared_area(
        first.outline, geometry.grown(second.outline, reach, reach)
    ):
        return False
    here, there = (each.strength_places @ np.array([1, 1j]) for each in (ours, theirs))
    enrolled = [
        geometry.project(ours.placement.to_picture, [np.mean(area.corners, axis=0) for area in motif.repeats[:6]])
        @ np.array([1, 1j])
        for motif in ours.face.motifs[:3]
    ]
    steps = np.concatenate([np.subtract.outer(places, places).ravel() for places in (here, there, *enrolled)])
    if not len(here) or not len(there) or not steps.any():
        return False
    across = min(np.subtract.outer(there, here).ravel(), key=abs)
    misses = np.abs(np.add.outer(steps, steps) - across)
    return bool(misses.min() < IN_REGISTER_SHARE * np.abs(steps[steps != 0]).min())
