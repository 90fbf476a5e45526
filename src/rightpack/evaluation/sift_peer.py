"""What one would assemble from OpenCV instead: RootSIFT votes, then RANSAC on the top five."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from rightpack.domain.catalogue import Catalogue, Reference
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Candidate, Pack, Recognition, Verdict
from rightpack.papers.frame import fit_within, foreground, rim
from rightpack.papers.gallery import Description, Gallery, describe_all
from rightpack.papers.votes import Ballot, Distance, most_voted
from rightpack.recognition.stopwatch import Stopwatch

RIG_FRAME = (1280, 1280)
CLUTTERED_FRAME = (800, 800)
MASK_STEP = 4
PLAIN_RIM_SHARE = 0.02  # of the picture's rim may differ from the background
MOST_KEYPOINTS = 800
SHORTLIST = 5
NEAREST_RATIO = 0.9  # lenient, since a blister repeats its print
RANSAC_PX = 4.0
LEAST_INLIERS = 25  # the benchmark's plot shows what any other threshold would give

KD_FOREST = {"algorithm": 1, "trees": 4}
CHECKS = 64


@dataclass(frozen=True, slots=True)
class SiftIndex:
    features: Sequence[Description]  # points and SIFT descriptors, for each reference
    ballot: Ballot


class SiftPeer:
    """Finds one pack in a picture."""

    def __init__(self, catalogue: Catalogue, cache_dir: Path) -> None:
        self._catalogue = catalogue
        self._folder = cache_dir / "sift-1"
        self._gallery = Gallery(catalogue, self._learn)

    def recognise(self, picture: Picture) -> Recognition:
        watch = Stopwatch()
        learned = self._gallery.current()
        with watch.stage("features"):
            points, descriptors = _features(picture)
            query = _rooted(descriptors)
        if not len(points):
            return Recognition((), watch.stage_ms)
        with watch.stage("votes"):
            shortlist = most_voted(learned.model.ballot.count(query, learned.active), SHORTLIST)
        with watch.stage("RANSAC"):
            inliers = {owner: _inliers(points, query, learned.model.features[owner]) for owner in shortlist}
        best: dict[str, Candidate] = {}
        for owner in sorted(inliers, key=inliers.__getitem__, reverse=True):
            reference = learned.references[owner]
            score = inliers[owner] / (inliers[owner] + LEAST_INLIERS)
            best.setdefault(reference.product_id, Candidate(reference.product_id, score, reference.id))
        most, candidates = max(inliers.values(), default=0), tuple(best.values())
        if most >= LEAST_INLIERS:
            pack = Pack(Verdict.CONFIRMED, candidates[0].product_id, f"{most} inliers", candidates, ())
        else:
            pack = Pack(Verdict.REVIEW if most else Verdict.UNKNOWN, None, f"only {most} inliers", candidates, ())
        return Recognition((pack,), watch.stage_ms)

    def _learn(self, references: Sequence[Reference]) -> SiftIndex:
        features = describe_all(self._catalogue, references, self._folder, lambda photo, _: _features(photo))
        rooted = [_rooted(descriptors) for _, descriptors in features]
        return SiftIndex(features, Ballot(rooted, KD_FOREST, Distance.EUCLIDEAN, CHECKS))


def _features(picture: Picture) -> tuple[Array, Array]:
    grey = cv2.cvtColor(_cut_out(picture), cv2.COLOR_RGB2GRAY)
    keypoints, descriptors = cv2.SIFT.create(MOST_KEYPOINTS).detectAndCompute(grey, None)
    if not keypoints:
        return np.empty((0, 2), np.float32), np.empty((0, 128), np.uint8)
    return np.array([keypoint.pt for keypoint in keypoints], np.float32), descriptors.astype(np.uint8)


def _cut_out(picture: Picture) -> Picture:
    """The straightened pack if the background is plain, which spares SIFT most of its work; else all, reduced."""
    frame = fit_within(picture, RIG_FRAME)[0]
    mask = foreground(np.ascontiguousarray(frame[::MASK_STEP, ::MASK_STEP]))
    regions = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not regions or rim(mask).mean() > PLAIN_RIM_SHARE:
        return fit_within(frame, CLUTTERED_FRAME)[0]
    corners = cv2.boxPoints(cv2.minAreaRect(max(regions, key=cv2.contourArea) * MASK_STEP))[:3]
    width, height = (max(1, round(float(side))) for side in np.linalg.norm(np.diff(corners, axis=0), axis=1))
    warp = cv2.getAffineTransform(corners, np.array([[0, 0], [width, 0], [width, height]], np.float32))
    return cv2.warpAffine(frame, warp, (width, height))


def _rooted(descriptors: Array) -> Array:
    rooted = descriptors.astype(np.float32)
    rooted /= np.maximum(rooted.sum(axis=1, keepdims=True), 1)
    return np.sqrt(rooted, out=rooted)


def _inliers(points: Array, query: Array, reference: Description) -> int:
    their_points, descriptors = reference
    if len(their_points) < 4:
        return 0
    nearest_two = cv2.BFMatcher().knnMatch(query, _rooted(descriptors), 2)
    pairs = np.array(
        [(m.queryIdx, m.trainIdx) for m, rival in nearest_two if m.distance < NEAREST_RATIO * rival.distance]
    )
    if len(pairs) < 4:
        return 0
    homography, agreeing = cv2.findHomography(
        points[pairs[:, 0]], their_points[pairs[:, 1]], cv2.USAC_MAGSAC, RANSAC_PX
    )
    return 0 if homography is None else int(agreeing.sum())
