"""The unclear packs on a plate, which wait to be moved and are not yet on record."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from rightpack.camera.appearances import Appearance
from rightpack.domain.picture import Array
from rightpack.domain.quoted_words import without_quoted_words
from rightpack.domain.results import Pack
from rightpack.station.watch.looks import Footprint
from rightpack.station.watch.tally import Tally
from rightpack.station.watch.tracked import TrackedPack


@dataclass(frozen=True, slots=True, eq=False)
class WaitingPack:
    """A pack that is not yet on record, and what its record needs to know."""

    tracked: TrackedPack
    look: int  # the newest appearance that showed it
    track_id: int  # of that appearance
    footprint: Footprint
    due_s: float
    tally: Tally | None  # of the order under which it came
    on_plate: bool
    counted_before: Collection[str] | None  # if it was there when watching began: the products that the order held
    beside: frozenset[int]  # the sequence numbers of the packs that lay in view with it


class WaitingPacks:
    """The packs that wait. One thread changes them by replacing the tuple, so that others may read it."""

    def __init__(self) -> None:
        self._arrivals: tuple[WaitingPack, ...] = ()

    def those(self, is_meant: Callable[[WaitingPack], bool] = lambda _: True) -> list[WaitingPack]:
        return list(filter(is_meant, self._arrivals))

    def followed_into(self, appearance: Appearance) -> dict[TrackedPack, Array]:
        """Those that have stayed in sight until that appearance, and where each is now."""
        return {
            each.tracked: place
            for each in self._arrivals
            if each.look in appearance.trails
            and (place := appearance.trails[each.look].follow(each.tracked.place)) is not None
        }

    def keep(self, arrival: WaitingPack) -> None:
        self._arrivals = (*self.those(lambda each: each.tracked is not arrival.tracked), arrival)

    def remove(self, tracked: TrackedPack) -> None:
        self._arrivals = tuple(self.those(lambda each: each.tracked is not tracked))


def advice_for(pack: Pack) -> str:
    """What a person should do with an unclear pack. Some reasons say so themselves."""
    reason = without_quoted_words(pack).reason
    doubt, _, advice = reason.rpartition(": ")
    return f"{advice.capitalize()}: {doubt}" if advice.startswith(("turn ", "move ")) else f"Move it a little: {reason}"
