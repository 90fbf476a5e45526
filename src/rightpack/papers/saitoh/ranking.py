"""Section 3.1: each of 300 query features votes for the reference that owns its nearest neighbour."""

from collections.abc import Sequence

import numpy as np

from rightpack.domain.picture import Array
from rightpack.papers.votes import Ballot, Distance

VOTERS = 300

CLUSTERING_TREES = {"algorithm": 5, "branching": 32, "trees": 4, "leaf_max_size": 100}
CHECKS = 512


class VotingTree:
    """Hierarchical clustering trees over the binary descriptors of all references."""

    def __init__(self, descriptors: Sequence[Array]) -> None:
        self._ballot = Ballot(descriptors, CLUSTERING_TREES, Distance.HAMMING, CHECKS)

    def vote_rates(self, query: Array, active: Array, rng: np.random.Generator) -> Array:
        """Each reference's share of the votes. Only those marked in `active` get any."""
        voters = query[rng.permutation(len(query))[:VOTERS]]
        return self._ballot.count(voters, active) / max(len(voters), 1)
