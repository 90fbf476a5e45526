"""Section 3: rank the references by votes, inspect the top five in order, and alert if none passes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from rightpack.domain.catalogue import Catalogue, Reference
from rightpack.domain.picture import Array, Picture, Quad
from rightpack.domain.results import Candidate, Pack, Recognition, Verdict
from rightpack.papers.frame import as_quad, fit_within, foreground
from rightpack.papers.gallery import Description, Gallery, Learned, describe_all
from rightpack.papers.saitoh import freak
from rightpack.papers.saitoh.align import FreakFeatures
from rightpack.papers.saitoh.hessian import detect
from rightpack.papers.saitoh.inspection import Inspection, Template, inspect
from rightpack.papers.saitoh.ranking import VotingTree
from rightpack.papers.saitoh.template import Layout, lay_out, printed_texts, telling_areas
from rightpack.papers.votes import most_voted
from rightpack.recognition.stopwatch import Stopwatch

T_N = 5
FRAME = (2048, 2048)
PAIR_SAMPLES = 20_000  # keypoints from which FREAK's pairs are learned
MASK_STEP = 4  # the background is subtracted at every fourth pixel


@dataclass(frozen=True, slots=True)
class EnrolledTemplate:
    template: Template
    layout: Layout
    texts: frozenset[str]
    namesakes: Sequence[int]  # the references whose product's name begins with the same word


@dataclass(frozen=True, slots=True)
class TemplateIndex:
    pairs: Array
    tree: VotingTree
    entries: Sequence[EnrolledTemplate]


@dataclass(frozen=True, slots=True)
class Ranked:
    reference: Reference
    vote_rate: float
    inspection: Inspection = field(default_factory=Inspection)

    def candidate(self) -> Candidate:
        """Scored by the paper's sum, brought to between 0 and 1."""
        total = max(self.inspection.shape, 0) + self.inspection.colour + self.vote_rate
        return Candidate(self.reference.product_id, total / 3, self.reference.id)


class SaitohRecogniser:
    """Finds one pack in a picture. With `ranking_alone` nothing is inspected, so nothing is confirmed."""

    def __init__(self, catalogue: Catalogue, cache_dir: Path, ranking_alone: bool = False) -> None:
        self._catalogue = catalogue
        self._folder = cache_dir / "saitoh-1"
        self._ranking_alone = ranking_alone
        self._gallery = Gallery(catalogue, self._learn)

    def recognise(self, picture: Picture) -> Recognition:
        watch = Stopwatch()
        learned = self._gallery.current()
        rng = np.random.default_rng(0)  # the same picture always gets the same answer
        with watch.stage("features"):
            frame, scale = fit_within(picture, FRAME)
            features = _query_features(frame, learned.model.pairs)
        if not len(features.points):
            return Recognition((), watch.stage_ms)
        outline = as_quad(cv2.boxPoints(cv2.minAreaRect(features.points)) / scale)
        with watch.stage("ranking"):
            rates = learned.model.tree.vote_rates(features.descriptors, learned.active, rng)
            top = {owner: Ranked(learned.references[owner], float(rates[owner])) for owner in most_voted(rates, T_N)}
        if not top:
            pack = Pack(Verdict.UNKNOWN, None, "no reference got a vote", (), outline)
        elif self._ranking_alone:
            by_votes = [
                Candidate(each.reference.product_id, each.vote_rate, each.reference.id) for each in top.values()
            ]
            pack = Pack(Verdict.REVIEW, None, "ranked by votes, and not inspected", _one_each(by_votes), outline)
        else:
            with watch.stage("inspection"):
                for owner in top:
                    template = learned.model.entries[owner].template
                    inspection = inspect(frame, features, template, _look_alike_areas(learned, owner), rng)
                    top[owner] = replace(top[owner], inspection=inspection)
                    if inspection.passed:
                        break
            pack = judge(list(top.values()), outline)
        return Recognition((pack,), watch.stage_ms)

    def _describe_reference(self, photo: Picture, reference: Reference) -> Description:
        survey = self._catalogue.survey(reference.id)
        frame, scale = fit_within(photo, FRAME)
        grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
        pack = cv2.fillConvexPoly(np.zeros_like(grey), np.rint(np.array(survey.outline) * scale).astype(np.int32), [1])
        keypoints = detect(grey, pack)
        layout = lay_out(survey, scale)
        image = cv2.warpAffine(photo, layout.from_photo, layout.size_px, borderMode=cv2.BORDER_REPLICATE)
        return keypoints.points / scale, keypoints.sigmas, freak.sample_fields(grey, keypoints), image, np.array(scale)

    def _learn(self, references: Sequence[Reference]) -> TemplateIndex:
        described = describe_all(self._catalogue, references, self._folder, self._describe_reference)
        samples = np.concatenate([np.empty((0, freak.FIELDS), np.float16), *(parts[2] for parts in described)])
        pairs = freak.select_pairs(samples[:: 1 + len(samples) // PAIR_SAMPLES])
        by_first_word: dict[tuple[str, ...], list[int]] = defaultdict(list)
        entries, descriptors = [], []
        for owner, (points, sigmas, fields, image, scale) in enumerate(described):
            survey = self._catalogue.survey(references[owner].id)
            layout = lay_out(survey, float(scale))
            descriptors.append(freak.encode(fields, pairs))
            placed = layout.place(points).astype(np.float32)
            inside = ((placed >= 0) & (placed < layout.size_px)).all(axis=1)
            template = Template(image, FreakFeatures(placed[inside], sigmas[inside], descriptors[-1][inside]))
            namesakes = by_first_word[tuple(references[owner].product_name.casefold().split()[:1])]
            namesakes.append(owner)
            entries.append(EnrolledTemplate(template, layout, printed_texts(survey.areas), namesakes))
        return TemplateIndex(pairs, VotingTree(descriptors), entries)


def judge(ranked: Sequence[Ranked], outline: Quad) -> Pack:
    """The first in order of votes that passed; else an alert, with the references sorted again by their sums."""
    by_sum = sorted(ranked, key=lambda entry: -entry.candidate().score)
    passed = next((entry for entry in ranked if entry.inspection.passed), None)
    if passed is None:
        reason = f"no reference passed inspection, so verify by eye; the best has {by_sum[0].inspection}"
        return Pack(Verdict.REVIEW, None, reason, _one_each([entry.candidate() for entry in by_sum]), outline)
    candidates = _one_each([entry.candidate() for entry in (passed, *by_sum)])
    reason = f"passed inspection with {passed.inspection}"
    return Pack(Verdict.CONFIRMED, passed.reference.product_id, reason, candidates, outline)


def _one_each(candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    first: dict[str, Candidate] = {}
    for candidate in candidates:
        first.setdefault(candidate.product_id, candidate)
    return tuple(first.values())


def _look_alike_areas(learned: Learned[TemplateIndex], owner: int) -> list[tuple[slice, slice]]:
    entries, product_id = learned.model.entries, learned.references[owner].product_id
    similar = [
        entries[other].texts
        for other in entries[owner].namesakes
        if learned.active[other] and learned.references[other].product_id != product_id
    ]
    return telling_areas(entries[owner].layout, similar)


def _query_features(frame: Picture, pairs: Array) -> FreakFeatures:
    grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    keypoints = detect(grey, _placed_area(frame))
    return FreakFeatures(keypoints.points, keypoints.sigmas, freak.encode(freak.sample_fields(grey, keypoints), pairs))


def _placed_area(frame: Picture) -> Array:
    """Section 2's background subtraction: a mask of the convex hull of all that is not background."""
    mask = np.zeros(frame.shape[:2], np.uint8)
    points = cv2.findNonZero(foreground(np.ascontiguousarray(frame[::MASK_STEP, ::MASK_STEP])))
    return mask if points is None else cv2.fillConvexPoly(mask, cv2.convexHull(points) * MASK_STEP, [1])
