"""What watching needs of an order's check."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from rightpack.domain.picture import Picture
from rightpack.domain.results import Pack


@dataclass(frozen=True, slots=True)
class Counted:
    pack: Pack  # with the verdict that went on record
    entry: int | None = None
    problems: tuple[str, ...] = ()
    refused: bool = False  # it fills no line of the order


class Tally(Protocol):
    """A method that fails raises RightpackError. A `run` names one watcher, from its start to its end."""

    @property
    def order_id(self) -> str | None:
        """None if packs are only identified."""

    def begin(self, run: str) -> None:
        """From now on, packs that this run misses are this order's concern."""

    def end(self, run: str) -> None:
        """Every pack that the run saw for this order is on record."""

    def count(self, packs: Sequence[Pack], picture: Picture, run: str | None) -> list[Counted]:
        """`run` is None for a still photo, which may show a pack that has been counted before."""

    def products(self) -> Collection[str]:
        """Those of which the order already holds a pack."""

    def note_gap(self, reason: str) -> None:
        """Packs may have passed unseen."""
