"""Finds the catalogue's confusable references without comparing all pairs."""

from dataclasses import dataclass, replace

import numpy as np
from rapidfuzz import fuzz

from rightpack.domain.picture import Array, Homography, Quad
from rightpack.domain.results import Finding
from rightpack.imaging import geometry
from rightpack.recognition.compare.comparison import Depth, compare
from rightpack.recognition.compare.parts import parts_of
from rightpack.recognition.compare.places import real_finding
from rightpack.recognition.compare.reading import with_reading
from rightpack.recognition.match.fit import fit_on_face
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.reference.face import Face
from rightpack.recognition.settings import CANDIDATES
from rightpack.recognition.verdict.adding_up import add_up
from rightpack.recognition.verdict.findings import findings_of, tells_apart

NEIGHBOURS = 6


@dataclass(frozen=True, slots=True)
class LookalikePair:
    first_id: int
    second_id: int
    first_to_second: Homography  # between their photos
    differences: tuple[Finding, ...]  # in the first's photo; none if the two cannot be told apart


@dataclass(frozen=True, slots=True)
class LookalikeGroup:
    reference_ids: tuple[int, ...]
    pairs: tuple[LookalikePair, ...]  # enough to join the group, not every pair in it


def find_lookalikes(shelf: Shelf) -> list[LookalikeGroup]:
    """Each reference is compared with its few nearest neighbours in the index."""
    groups = {
        reference_id: LookalikeGroup((reference_id,), ())
        for reference_id in sorted(shelf.index.entries)
        if shelf.references[reference_id].active
    }
    compared: set[frozenset[int]] = set()
    for first_id in list(groups):
        first = shelf.face(first_id)
        votes = shelf.index.by_keypoints(first.features.keypoints.codes[first.features.indexed], NEIGHBOURS)
        near = [each for each, count in votes if count > 0.08 * votes[0][1]]
        for second_id in dict.fromkeys([*near, *shelf.index.namesakes(first_id)[:NEIGHBOURS]]):
            if second_id not in groups:
                continue
            ours, theirs = groups[first_id], groups[second_id]
            other_product = shelf.references[second_id].product_id != first.reference.product_id
            # Within a group, only a pair with the same numbers can add something: that it cannot be told apart.
            news = ours is not theirs or shelf.index.entries[second_id].numbers == first.features.numbers
            if not other_product or not news or frozenset((first_id, second_id)) in compared:
                continue
            compared.add(frozenset((first_id, second_id)))
            if pair := _compare(first, shelf.face(second_id)):
                members = tuple(sorted({*ours.reference_ids, *theirs.reference_ids}))
                joined = LookalikeGroup(members, tuple(dict.fromkeys([*ours.pairs, *theirs.pairs, pair])))
                groups.update(dict.fromkeys(members, joined))
    return [group for reference_id, group in groups.items() if group.pairs and group.reference_ids[0] == reference_id]


def _compare(first: Face, second: Face) -> LookalikePair | None:
    if (fit := fit_on_face(first, second)) is None:
        return None
    # Two names of one length in one typeface correlate fairly well, whatever their letters.
    spelt_alike = fuzz.ratio(first.features.name_key, second.features.name_key) >= CANDIDATES.lookalike_spelling
    if fit.name_likeness < (CANDIDATES.lookalike_likeness if spelt_alike else CANDIDATES.lookalike_unspelt_likeness):
        return None

    def in_second_photo(corners: Array | Quad) -> Quad:
        return second.in_real_photo(geometry.project(second.to_photo, corners))

    evidence = compare(fit, depth=Depth.THOROUGH).evidence
    findings = findings_of(parts_of(first), [evidence], add_up([evidence]), None)
    failed = (real_finding(with_reading(each, fit.overlay), fit) for each in findings if tells_apart(each))
    differences = [replace(each, seen_at=each.seen_at and in_second_photo(each.seen_at)) for each in failed]
    there = in_second_photo(geometry.project(fit.placement.to_picture, first.middle))
    matrix = geometry.onto(there, 1, 1) @ np.linalg.inv(geometry.onto(first.in_real_photo(first.middle), 1, 1))
    return LookalikePair(first.reference.id, second.reference.id, tuple(matrix.ravel().tolist()), tuple(differences))
