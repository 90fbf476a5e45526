"""Which packs that were put down by hand are surely different packs.

One that was lifted off may be put down again, so only those that lay in view together are. The check takes the packs
of one run for different, and asks a person about the others. So each such group is given a run of its own.
"""

from collections.abc import Collection
from dataclasses import dataclass

from rightpack.domain.results import Pack


@dataclass(frozen=True, slots=True)
class _Together:
    run: str
    sequences: frozenset[int]


class SeenTogether:
    def __init__(self) -> None:
        self._order_id: str | None = None
        self._latest: dict[str | None, _Together] = {}  # by likeliest product

    def run_of(self, pack: Pack, sequence: int, order_id: str | None, beside: Collection[int], new_run: str) -> str:
        """The run of its product's latest group if all of that lies `beside` it, and otherwise `new_run`."""
        if order_id != self._order_id:
            self._order_id, self._latest = order_id, {}
        product_id = pack.product_id or next((candidate.product_id for candidate in pack.candidates), None)
        group = self._latest.get(product_id)
        if group is None or not group.sequences.issubset(beside):
            group = _Together(new_run, frozenset())
        self._latest[product_id] = _Together(group.run, group.sequences | {sequence})
        return group.run
