"""Keeps an order's record true to what the camera and the gate did, even if the store is away for a while."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from rightpack.domain.errors import RightpackError, StoreError
from rightpack.station.watch.tally import Tally
from rightpack.station.watch_events import Event, Notice, NoticeKind


class Bookkeeper:
    """Records gaps and withdrawals.

    What the store cannot take now is owed, and tried again until it does. Only the judging thread changes it.
    """

    def __init__(self, tell: Callable[[Event], None], is_under_way: Callable[[Tally], bool]) -> None:
        """`is_under_way` says whether packs of an order are still on their way to a gate."""
        self.run = secrets.token_hex(8)
        self._tell, self._is_under_way = tell, is_under_way
        self._owed: dict[tuple[Tally, object], Callable[[], None]] = {}  # by order and subject, oldest first
        self._wanted: Tally | None = None
        self._watched: dict[str | None, Tally] = {}  # by order, as the store has them

    def gap(self, reason: str, tally: Tally | None) -> None:
        """Asks for a recount, and says so."""
        if tally:
            self.owe_gap(reason, tally)
            self.catch_up()
        self._tell(Notice(NoticeKind.MISSED, f"Packs may have passed unseen: {reason}"))

    def owe_gap(self, reason: str, tally: Tally) -> None:
        self._owed.setdefault((tally, "gap"), partial(tally.note_gap, reason))

    def withdraw(self, entry: int, reason: str, tally: Tally) -> None:
        self._owed[tally, ("pack", entry)] = partial(tally.take_out, entry, reason)
        self.catch_up()

    def note_unseen(self, number: int, reason: str, tally: Tally) -> None:
        self._owed[tally, ("announced", number)] = partial(tally.note_diverted, reason)
        self.catch_up()

    def watch_for(self, tally: Tally | None) -> None:
        self._wanted = tally
        self.catch_up()

    def catch_up(self) -> None:
        """Records what is owed, and which orders are watched. If the station dies, each of those needs a recount."""
        for (tally, subject), write in list(self._owed.items()):
            try:
                write()
            except StoreError:
                return
            except RightpackError as error:
                self._tell(Notice(NoticeKind.NOT_RECORDED, f"Order {tally.order_id}: {error}"))
            del self._owed[tally, subject]
        with suppress(RightpackError):
            if self._wanted and self._wanted.order_id not in self._watched:
                self._wanted.begin(self.run)
                self._watched[self._wanted.order_id] = self._wanted
        with suppress(RightpackError):
            for order_id, tally in list(self._watched.items()):
                if not (self._wanted and self._wanted.order_id == order_id) and not self._is_under_way(tally):
                    tally.end(self.run)
                    del self._watched[order_id]

    def owes(self, tally: Tally) -> int:
        return sum(each.order_id == tally.order_id for each, _ in self._owed.copy())
