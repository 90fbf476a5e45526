"""Joins a watcher to the recorded check of an order."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from rightpack.domain.errors import ConflictError, NotFoundError
from rightpack.domain.people import Person
from rightpack.domain.picture import Picture
from rightpack.domain.results import Pack
from rightpack.station.checks import Checks
from rightpack.station.watch.tally import TalliedPack


@dataclass(frozen=True, slots=True)
class CheckTally:
    """Counts watched packs in a check.

    Without an order none passes, and expired and recalled packs are still flagged.
    """

    checks: Checks
    order_id: str | None
    person: Person
    record: bool = True  # packs of an order are always recorded

    def begin(self, run: str) -> None:
        if self.order_id is not None:
            self.checks.watches.begin(self.order_id, run, self.person)

    def end(self, run: str) -> None:
        if self.order_id is not None:
            self.checks.watches.end(self.order_id, run)

    def count(
        self,
        packs: Sequence[Pack],
        picture: Picture,
        run: str | None,
        together: str | None = None,
        views: Sequence[Picture] = (),
    ) -> list[TalliedPack]:
        if self.order_id is None and not self.record:
            return [TalliedPack(view.pack, None, view.problems) for view in self.checks.preview(packs)]
        if run:
            add = partial(self.checks.add_tracked, self.order_id, run=run, together=together, views=views)
            scans = [add(pack, picture, self.person) for pack in packs]
        else:
            scans = [self.checks.add_photo(self.order_id, picture, self.person, packs=packs)]
        shown = [view for scan in scans for view in scan.packs]
        has_order = self.order_id is not None
        return [TalliedPack(view.pack, view.number, view.problems, has_order and not view.counted) for view in shown]

    def take_out(self, entry: int, reason: str) -> None:
        if self.order_id is not None:
            with suppress(ConflictError, NotFoundError):  # a person was quicker, or it came after the finish
                self.checks.take_out(self.order_id, entry, self.person, reason)

    def note_diverted(self, reason: str) -> None:
        if self.order_id is not None:
            self.checks.watches.note_diverted(self.order_id, reason, self.person)

    def products(self) -> set[str]:
        packs = () if self.order_id is None else self.checks.view(self.order_id).packs
        return {pack.product_id for pack in packs if pack.product_id and not pack.taken_out}

    def note_gap(self, reason: str) -> None:
        if self.order_id is not None:
            self.checks.add_gap(self.order_id, reason, self.person)
