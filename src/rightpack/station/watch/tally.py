"""What watching needs of an order's check."""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from rightpack.domain.picture import Picture
from rightpack.domain.results import Pack


@dataclass(frozen=True, slots=True)
class TalliedPack:
    pack: Pack  # with the verdict that went on record
    entry: int | None = None
    problems: tuple[str, ...] = ()
    refused: bool = False  # it fills no line of the order


class Tally(Protocol):
    """Counts watched packs toward one order.

    A method that fails raises RightpackError. A `run` names one watcher, from its start to its end.
    """

    @property
    def order_id(self) -> str | None:
        """None if packs are only identified."""

    def begin(self, run: str) -> None:
        """Notes that the run watches this order, so that packs which it misses are this order's concern."""

    def end(self, run: str) -> None:
        """Notes that every pack which the run saw for this order is on record."""

    def count(
        self,
        packs: Sequence[Pack],
        picture: Picture,
        run: str | None,
        together: str | None = None,
        views: Sequence[Picture] = (),
    ) -> list[TalliedPack]:
        """`run` is None for a still photo, which may show a pack that has been counted before.

        So may a plate: there, only packs with the same `together` are known to be different ones.
        `views` are all the frames that a tracked pack's verdict rests on.
        """

    def take_out(self, entry: int, reason: str) -> None:
        """Records that the pack with that entry is not in the tote."""

    def note_diverted(self, reason: str) -> None:
        """Records that a gate threw off a pack that has no entry."""

    def products(self) -> Collection[str]:
        """Those of which the order already holds a pack."""

    def note_gap(self, reason: str) -> None:
        """Records that packs may have passed unseen."""


def order_of(tally: Tally | None) -> str | None:
    return tally.order_id if tally else None


class CalledUp:
    """The latest orders, each with the time from which it was called up. Thread-safe."""

    def __init__(self, first: Tally | None) -> None:
        self._since: deque[tuple[float, Tally | None]] = deque([(0.0, first)], maxlen=100)

    @property
    def latest(self) -> Tally | None:
        return self._since[-1][1]

    def add(self, since_s: float, tally: Tally | None) -> None:
        self._since.append((since_s, tally))

    def at(self, time_s: float) -> Tally | None:
        orders = self._since.copy()
        return next((tally for since_s, tally in reversed(orders) if since_s <= time_s), orders[0][1])

    def named(self, order_id: str | None) -> Tally | None:
        tallies = (tally for _, tally in reversed(self._since.copy()))
        return next((tally for tally in tallies if order_id is not None and order_of(tally) == order_id), None)
