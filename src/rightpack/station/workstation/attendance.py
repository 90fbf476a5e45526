"""Whom a workstation's camera records under. That is asked for each pack, since access can end at any moment."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rightpack.checking.second_person import UNATTENDED
from rightpack.domain.people import Person
from rightpack.domain.picture import Picture
from rightpack.domain.results import Pack
from rightpack.station.accounts.accounts import Accounts
from rightpack.station.checks import Checks
from rightpack.station.watch.tally import TalliedPack
from rightpack.station.watch_order import CheckTally

NOBODY = Person(UNATTENDED)


@dataclass(frozen=True, slots=True)
class Attendance:
    """Who attends, for as long as the session or token with that `secret` lasts, or else the account is active."""

    accounts: Accounts
    person: Person
    secret: str | None = field(default=None, repr=False)

    def attendant(self) -> Person:
        if self.person is NOBODY or not self.accounts.exist():
            return self.person
        found = self.accounts.with_secret(self.secret) if self.secret else self.accounts.with_name(self.person.name)
        return found or NOBODY


@dataclass(frozen=True, slots=True)
class AttendedTally:
    """A tally that records under whoever attends.

    Two of one order are equal whoever attends, so what a watcher still owes that order is found by either.
    """

    checks: Checks
    order_id: str | None
    attendance: Attendance = field(compare=False)

    def begin(self, run: str) -> None:
        self._now().begin(run)

    def end(self, run: str) -> None:
        self._now().end(run)

    def count(
        self,
        packs: Sequence[Pack],
        picture: Picture,
        run: str | None,
        together: str | None = None,
        views: Sequence[Picture] = (),
    ) -> list[TalliedPack]:
        return self._now().count(packs, picture, run, together, views)

    def take_out(self, entry: int, reason: str) -> None:
        self._now().take_out(entry, reason)

    def note_diverted(self, reason: str) -> None:
        self._now().note_diverted(reason)

    def products(self) -> set[str]:
        return self._now().products()

    def note_gap(self, reason: str) -> None:
        self._now().note_gap(reason)

    def _now(self) -> CheckTally:
        return CheckTally(self.checks, self.order_id, self.attendance.attendant())
