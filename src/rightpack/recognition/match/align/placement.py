"""Finds the plane transform that lays a reference on a picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.catalogue import Area, Kind
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.describe import keypoints
from rightpack.recognition.describe.keypoints import Keypoints
from rightpack.recognition.describe.strokes import as_grey, strokes
from rightpack.recognition.reference.face import Face
from rightpack.recognition.settings import BENDING

MIN_INLIERS = 8  # fewer keypoints agree by chance
MIN_CORNERS = 12


@dataclass(frozen=True, slots=True)
class Placement:
    face: Face
    to_picture: Array  # from the reference photo
    support: int  # how many keypoints or lines agree; 0 if it rests on the outline alone
    points: Array  # in the picture, where that support lies
    flat: bool = False  # the reference's corners were all found just where it puts them

    @property
    def outline(self) -> Array:
        return geometry.project(self.to_picture, self.face.outline)


def place(face: Face, seen: Keypoints, repeats: int = 1) -> Placement | None:
    """From keypoints. `repeats` is how many matches each may have, for print that repeats."""
    known = face.features.keypoints
    if min(len(known), len(seen)) < MIN_INLIERS:
        return None
    nearest, positions = keypoints.distances(known.codes, seen.codes, repeats + 1)
    ours, rank = np.nonzero((nearest < 68) & (nearest <= nearest[:, :1] + 8 * (repeats > 1) + 3))
    theirs = positions[ours, rank]
    if len(ours) < MIN_INLIERS:
        return None
    best = np.argsort(nearest[ours, rank], kind="stable")[:400]
    ours, theirs = ours[best], theirs[best]
    source, target = known.points[ours], seen.points[theirs]
    agreeing = _agreeing(
        source, target, seen.sizes[theirs] / known.sizes[ours], seen.angles[theirs] - known.angles[ours], face
    )
    if agreeing.sum() < MIN_INLIERS:
        return None
    matrix = _fit(source[agreeing], target[agreeing], face)
    if matrix is None:
        return None
    tolerance = 0.015 * max(geometry.sides(geometry.project(matrix, face.outline))) + 1
    inliers = np.hypot(*(geometry.project(matrix, source) - target).T) < tolerance
    # SIFT gives one place several keypoints; they are one piece of evidence.
    support = len(np.unique(np.round(target[inliers] / 2) @ np.array([1, 1 << 16])))
    return Placement(face, matrix, support, target[inliers]) if support >= MIN_INLIERS else None


def place_corners(face: Face, corners: Array) -> Placement:
    """From a cut-out pack's corners, which start with the side that the reference's layout starts with."""
    matrix = geometry.onto(corners, 1, 1) @ np.linalg.inv(
        geometry.onto(geometry.clockwise(np.array(face.survey.outline, np.float32)), 1, 1)
    )
    return Placement(face, matrix, 0, corners)


def place_line(face: Face, area: Area, corners: Array, same_length: bool) -> Placement:
    """From one line of print. Its length gives the scale best, unless one of the two has more words."""
    side = 0 if same_length else 1
    scale = geometry.sides(corners)[side] / geometry.sides(area.corners)[side]
    start, known_start = (np.mean([quad[0], quad[3]], axis=0) for quad in (corners, np.array(area.corners)))
    turn = geometry.turn(geometry.heading(corners) - geometry.heading(area.corners))
    matrix = geometry.shift(*start) @ turn @ np.diag([scale, scale, 1]) @ geometry.shift(*-known_start)
    return Placement(face, matrix, 1, corners)


def _agreeing(source: Array, target: Array, scales: Array, turns: Array, face: Face) -> Array:
    """Each match implies a scale, turn and place. Returns the matches that roughly agree with the best supported."""
    a, b = source @ np.array([1, 1j], np.complex64), target @ np.array([1, 1j], np.complex64)
    poses = (scales * np.exp(1j * turns)).astype(np.complex64)
    seeds = slice(0, 80)
    expected = poses[seeds, None] * (a - a[seeds, None])
    slack = 0.3 * np.abs(expected) + 0.015 * max(geometry.sides(face.outline)) * scales[seeds, None]
    votes = (np.abs(b - b[seeds, None] - expected) < slack) & (np.abs(poses / poses[seeds, None] - 1) < 0.55)
    return np.asarray(votes[votes.sum(axis=1).argmax()])


def _fit(source: Array, target: Array, face: Face) -> Array | None:
    """The freest transform that the matches can carry."""
    tolerance = 0.012 * float(np.ptp(target, axis=0).max()) + 1.5
    rigid, agreeing = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=1.5 * tolerance, maxIters=200)
    if rigid is None:
        return None
    spread = geometry.area(cv2.convexHull(source)) / geometry.area(face.outline)
    if len(source) >= 12 and spread > 0.04:
        free, inliers = cv2.findHomography(source, target, cv2.USAC_FAST, tolerance, maxIters=300)
        if free is not None and inliers.sum() > 1.05 * agreeing.sum() and _plausible(free, face):
            # One crease would pass for the perspective of a whole sheet.
            carried = geometry.area(cv2.convexHull(source[inliers.ravel() > 0])) > 0.25 * geometry.area(face.outline)
            if carried or face.survey.kind is not Kind.BLISTER:
                return np.asarray(free)
        affine, inliers = cv2.estimateAffine2D(source, target, ransacReprojThreshold=tolerance, maxIters=200)
        if (
            affine is not None
            and inliers.sum() >= agreeing.sum()
            and _plausible(matrix := np.vstack([affine, [0, 0, 1]]), face)
        ):
            return matrix
    matrix = np.vstack([rigid, [0, 0, 1]])
    return matrix if _plausible(matrix, face) else None


def _plausible(matrix: Array, face: Face) -> bool:
    """Whether a camera could see the face so."""
    corners = geometry.project(matrix, face.outline)
    if (
        not np.isfinite(corners).all()
        or cv2.contourArea(corners, oriented=True) < 900
        or not cv2.isContourConvex(corners)
    ):
        return False
    seen, known = (np.hypot(*(np.roll(quad, -1, axis=0) - quad).T) for quad in (corners, face.outline))
    stretch = seen / known
    squareness = geometry.area(corners) / np.prod(geometry.sides(corners))
    return bool(stretch.max() < 2 * stretch.min() and squareness > 0.75)


def refine(placement: Placement, picture: Picture, within: Array | None = None) -> Placement:
    """Follows the reference's corners into the picture: keypoints crowd into the name and leave the rest astray.

    `within` is a sheet's own outline, beyond which its print is not looked for.
    """
    face, matrix = placement.face, placement.to_picture
    to_photo = face.to_photo @ geometry.zoom(2)
    limits = [geometry.frame_of(picture), *([] if within is None else [within])]
    flat = False
    for _ in range(2):
        seen = geometry.cut(picture, matrix @ to_photo, *geometry.sides_px(face.strokes))
        usable = np.logical_and.reduce(
            [geometry.inside(each, geometry.project(matrix @ to_photo, face.corners)) for each in limits]
        )
        corners, moved = follow_corners(face, seen, face.corners[usable])
        if len(corners) < MIN_CORNERS:
            break
        step, inliers = _step(corners, moved, placement)
        if step is None or inliers.sum() < max(MIN_CORNERS, 0.3 * usable.sum()):
            break
        better = matrix @ to_photo @ step @ np.linalg.inv(to_photo)
        if not _plausible(better, face):
            break
        matrix, frame = better, geometry.frame_of(seen)
        if np.abs(geometry.project(step, frame) - frame).max() < 4:
            flat_px = BENDING.flat_foil_px if face.survey.kind is Kind.BLISTER else BENDING.flat_px
            near = 2 * np.hypot(*(geometry.project(step, corners) - moved).T) < flat_px
            flat = bool(near.mean() > BENDING.flat_share and len(corners) > BENDING.followed_share * usable.sum())
            break
    return Placement(face, matrix, placement.support, placement.points, flat)


def follow_corners(face: Face, seen: Picture, corners: Array) -> tuple[Array, Array]:
    """Those of the face's corners that are found in a picture of the size of its strokes, and where."""
    if len(corners) < MIN_CORNERS:
        return corners[:0], corners[:0]
    moved, found, errors = cv2.calcOpticalFlowPyrLK(
        as_grey(face.strokes), as_grey(strokes(seen)), corners, corners.copy(), winSize=(17, 17), maxLevel=2
    )
    good = (found.ravel() > 0) & (errors.ravel() < 26)
    return corners[good], moved[good]


def _step(source: Array, target: Array, placement: Placement) -> tuple[Array | None, Array]:
    spread = geometry.area(cv2.convexHull(source)) > 0.35 * placement.face.strokes.size
    if spread or (placement.support and placement.face.survey.kind is not Kind.BLISTER):
        return cv2.findHomography(source, target, cv2.USAC_FAST, 1.5, maxIters=300)
    # From print in one corner, a crease or chance would pass for the perspective of the whole face.
    affine, inliers = cv2.estimateAffine2D(source, target, ransacReprojThreshold=2, maxIters=300)
    return None if affine is None else np.vstack([affine, [0, 0, 1]]), inliers
