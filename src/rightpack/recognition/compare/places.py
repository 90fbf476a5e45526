"""Gives a verdict's places in the real photo and picture, where the comparison had them on an unrolled label."""

from dataclasses import replace

import cv2
import numpy as np

from rightpack.domain.picture import Array, Quad
from rightpack.domain.results import Finding, Pack
from rightpack.imaging import geometry
from rightpack.recognition.match.fit import Fit


def in_real_pictures(pack: Pack, fit: Fit) -> Pack:
    def seen_at(corners: Quad | None) -> Quad | None:
        return corners and geometry.as_quad(fit.in_picture(corners))

    expiry, lot = pack.printed_expiry, pack.printed_lot
    return replace(
        pack,
        findings=tuple(real_finding(each, fit) for each in pack.findings),
        reference_to_picture=tuple(photo_to_picture(fit).ravel().tolist()),
        printed_expiry=expiry and replace(expiry, seen_at=seen_at(expiry.seen_at)),
        printed_lot=lot and replace(lot, seen_at=seen_at(lot.seen_at)),
    )


def real_finding(finding: Finding, fit: Fit) -> Finding:
    if not finding.area:
        return finding
    seen_at = fit.in_picture(finding.seen_at or geometry.project(fit.placement.to_picture, finding.area))
    return replace(finding, area=fit.face.in_real_photo(finding.area), seen_at=geometry.as_quad(seen_at))


def side_turned_away(fit: Fit) -> str | None:
    """The side of a round container's label that is out of view, as its print reads."""
    if not fit.unrolled:
        return None
    corners = geometry.project(fit.unrolled.to_surface, fit.placement.outline)
    arcs, (first, last) = (corners[:, 0] + np.roll(corners[:, 0], -1)) / 2, fit.unrolled.arcs_in_view
    beyond = np.maximum(first - arcs, arcs - last)
    return ("top", "right side", "bottom", "left side")[beyond.argmax()] if beyond.max() > 0 else None


def photo_to_picture(fit: Fit) -> Array:
    """Of a round container, it holds only about the middle of the panel."""
    if not (fit.unrolled or fit.face.cylinder):
        return fit.placement.to_picture
    return cv2.getPerspectiveTransform(np.array(fit.face.in_real_photo(fit.face.middle), np.float32), fit.face_middle)
