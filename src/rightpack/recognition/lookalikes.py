"""Finds the catalogue's confusable references without comparing all pairs."""

from dataclasses import dataclass, replace

import numpy as np
from rapidfuzz import fuzz

from rightpack.domain.picture import Array, Homography, Quad
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry
from rightpack.recognition.align.placement import Placement, place
from rightpack.recognition.compare.fit import Fit, laid_flat
from rightpack.recognition.reference.face import Face
from rightpack.recognition.shortlist.shelf import Shelf
from rightpack.recognition.verdict import limits
from rightpack.recognition.verdict.places import real_finding
from rightpack.recognition.verdict.proof import Proof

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
    overlay = place(first, second.features.keypoints, repeats=3)
    if overlay is None:
        return None
    placement = Placement(first, second.from_photo @ overlay.to_picture, overlay.support, overlay.points)
    fit = Fit(laid_flat(placement, second.view, geometry.project(second.from_photo, second.outline)))
    # Two names of one length in one typeface correlate fairly well, whatever their letters.
    spelt_alike = fuzz.ratio(first.features.name_key, second.features.name_key) >= limits.LOOKALIKE_SPELLING
    if fit.name_likeness < (limits.LOOKALIKE_LIKENESS if spelt_alike else limits.LOOKALIKE_UNSPELT_LIKENESS):
        return None

    def in_second_photo(corners: Array | Quad) -> Quad:
        return second.in_real_photo(geometry.project(second.to_photo, corners))

    failed = (real_finding(each, fit) for each in Proof(fit).checks() if each.outcome is Outcome.FAILED)
    differences = [replace(each, seen_at=each.seen_at and in_second_photo(each.seen_at)) for each in failed]
    there = in_second_photo(geometry.project(fit.placement.to_picture, first.middle))
    matrix = geometry.onto(there, 1, 1) @ np.linalg.inv(geometry.onto(first.in_real_photo(first.middle), 1, 1))
    return LookalikePair(first.reference.id, second.reference.id, tuple(matrix.ravel().tolist()), tuple(differences))
