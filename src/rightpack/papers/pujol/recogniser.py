"""Section 3: measure the box, choose its size cluster, and take the nearest stored view if it is near enough."""

from collections import Counter
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from rightpack.domain.catalogue import Catalogue, Reference
from rightpack.domain.picture import Array, Picture, Quad
from rightpack.domain.results import Candidate, Pack, Recognition, Verdict
from rightpack.papers.frame import as_quad, fit_within
from rightpack.papers.gallery import Description, Gallery, describe_all
from rightpack.papers.pujol.clusters import SizeClusters
from rightpack.papers.pujol.describe import Descriptors, describe, normalise, representations
from rightpack.papers.pujol.eigenspace import Eigenspace
from rightpack.papers.pujol.locate import locate_box
from rightpack.recognition.stopwatch import Stopwatch

PAPER_FRAME = (384, 247)
FULL_FRAME = (2048, 2048)
MOST_VIEWS = 6
MOST_CANDIDATES = 5

# The paper gives neither its similarity nor its threshold; docs/contributing/papers.md says how these were set.
USUAL_DISTANCES = (8.5, 680.0, 95.0)  # colour, appearance and edges, between two pictures of one box
LEAST_SIMILARITY = 0.35


@dataclass(frozen=True, slots=True)
class Cluster:
    owners: Array  # for each stored representation, the index of its reference
    spaces: tuple[Eigenspace, ...]  # in the order of Descriptors

    def similarities(self, target: Descriptors) -> Array:
        """The likeness to each stored view: 1 if equal, 0.5 at the usual distance of two pictures of one box."""
        squares = [
            space.squared_distances(vector) / usual**2
            for space, vector, usual in zip(self.spaces, target, USUAL_DISTANCES, strict=True)
        ]
        similarities: Array = 1 / (1 + np.sqrt(np.mean(squares, axis=0)))
        return similarities


@dataclass(frozen=True, slots=True)
class ClusterIndex:
    sizes: SizeClusters
    clusters: dict[int, Cluster]


class PujolRecogniser:
    """Finds one box in a picture. Every picture is first reduced to fit `frame_px`."""

    def __init__(self, catalogue: Catalogue, cache_dir: Path, frame_px: tuple[int, int] = FULL_FRAME) -> None:
        self._catalogue = catalogue
        self._frame_px = frame_px
        self._folder = cache_dir / f"pujol-1-{frame_px[0]}x{frame_px[1]}"
        self._requested: frozenset[str] | None = None
        self._gallery = Gallery(catalogue, self._learn)

    def among(self, product_ids: Collection[str]) -> Self:
        """The paper's own mode: the same index, searched only for the products of one request."""
        restricted = copy(self)
        restricted._requested = frozenset(product_ids)
        return restricted

    def recognise(self, picture: Picture) -> Recognition:
        watch = Stopwatch()
        with watch.stage("locate"):
            frame, scale = fit_within(picture, self._frame_px)
            box = locate_box(frame)
        if box is None:
            return Recognition((), watch.stage_ms)
        with watch.stage("describe"):
            target = describe(normalise(frame, box))
        with watch.stage("search"):
            candidates = self._nearest(np.array([box.long_px, box.short_px]), target)
        return Recognition((_judge(candidates, as_quad(box.corners / scale)),), watch.stage_ms)

    def _nearest(self, size_px: Array, target: Descriptors) -> tuple[Candidate, ...]:
        learned = self._gallery.current()
        cluster = learned.model.clusters.get(int(learned.model.sizes.of(size_px))) if learned.model else None
        if cluster is None:
            return ()
        similarities = cluster.similarities(target)
        best: dict[str, Candidate] = {}
        for row in np.argsort(-similarities, kind="stable"):
            owner = cluster.owners[row]
            reference = learned.references[owner]
            if learned.active[owner] and (self._requested is None or reference.product_id in self._requested):
                candidate = Candidate(reference.product_id, float(similarities[row]), reference.id)
                best.setdefault(reference.product_id, candidate)
            if len(best) == MOST_CANDIDATES:
                break
        return tuple(best.values())

    def _describe_view(self, photo: Picture, _: Reference) -> Description:
        frame = fit_within(photo, self._frame_px)[0]
        box = locate_box(frame)
        return () if box is None else (np.array([box.long_px, box.short_px]), normalise(frame, box))

    def _learn(self, references: Sequence[Reference]) -> ClusterIndex | None:
        views: Counter[str] = Counter()
        members = []
        for owner, view in enumerate(describe_all(self._catalogue, references, self._folder, self._describe_view)):
            if view and views[references[owner].product_id] < MOST_VIEWS:
                views[references[owner].product_id] += 1
                size_px, normalised = view
                members += [(owner, size_px, vectors) for vectors in representations(normalised, *size_px)]
        if not members:
            return None
        owners, sizes_px, descriptors = zip(*members, strict=True)
        sizes = SizeClusters.learn(np.array(sizes_px))
        labels = sizes.of(np.array(sizes_px))
        clusters = {}
        for label in np.unique(labels):
            rows = np.flatnonzero(labels == label)
            by_descriptor = zip(*(descriptors[row] for row in rows), strict=True)
            spaces = tuple(Eigenspace.learn(np.array(vectors)) for vectors in by_descriptor)
            clusters[int(label)] = Cluster(np.array(owners)[rows], spaces)
        return ClusterIndex(sizes, clusters)


def _judge(candidates: tuple[Candidate, ...], outline: Quad) -> Pack:
    if not candidates:
        return Pack(Verdict.UNKNOWN, None, "no product in this box's size cluster", (), outline)
    nearest = candidates[0]
    if nearest.score > LEAST_SIMILARITY:
        reason = f"similarity {nearest.score:.2f} is above {LEAST_SIMILARITY}"
        return Pack(Verdict.CONFIRMED, nearest.product_id, reason, candidates, outline)
    reason = f"similarity {nearest.score:.2f} is not above {LEAST_SIMILARITY}"
    return Pack(Verdict.REVIEW, None, reason, candidates, outline)
