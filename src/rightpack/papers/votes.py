"""Voting by approximate nearest neighbour, through FLANN."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

import cv2
import numpy as np

from rightpack.domain.picture import Array

NEIGHBOURS_PAST_RETIRED = 48  # a sheet repeats its print, so a retired one fills many of the nearest places


class Distance(IntEnum):
    """FLANN's numbers, which OpenCV's Python bindings do not name."""

    EUCLIDEAN = 1
    HAMMING = 9


class Ballot:
    """An index of every reference's descriptors. A search compares about `checks` of them."""

    def __init__(self, descriptors: Sequence[Array], tree: Mapping[str, int], distance: Distance, checks: int) -> None:
        self._owners = np.repeat(np.arange(len(descriptors)), [len(rows) for rows in descriptors])
        self._checks = checks
        cv2.setRNGSeed(0)
        self._index = cv2.flann.Index(np.concatenate(descriptors), {**tree}, distance) if len(self._owners) else None

    def count(self, voters: Array, active: Array) -> Array:
        """Votes for each reference: a descriptor votes for the owner of its nearest neighbour among the active."""
        if self._index is None or not len(voters):
            return np.zeros(len(active), int)
        neighbours = 1 if active.all() else min(NEIGHBOURS_PAST_RETIRED, len(self._owners))
        rows: Array = self._index.knnSearch(voters, neighbours, params={"checks": self._checks})[0]
        owners = self._owners[rows]
        nearest = owners[np.arange(len(owners)), active[owners].argmax(axis=1)]
        return np.bincount(nearest[active[nearest]], minlength=len(active))


def most_voted(votes: Array, places: int) -> list[int]:
    return [int(owner) for owner in np.argsort(-votes, kind="stable")[:places] if votes[owner]]
