"""Joins one camera to the order that is called up, and tells listeners what happens."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count
from typing import TypeAlias

from rightpack.camera.frames import FrameSource
from rightpack.camera.settings import CameraSettings
from rightpack.checking.steps import Action, Discrepancy, Scanned
from rightpack.checking.view import CheckView, PackInCheck, ScanResult, State
from rightpack.domain.codes import Code
from rightpack.domain.errors import NotFoundError
from rightpack.domain.people import Person
from rightpack.domain.picture import Picture
from rightpack.domain.results import LocatedItem, Pack, Recognition, ViewsOfPack
from rightpack.station.accounts.accounts import Accounts
from rightpack.station.checks import Checks
from rightpack.station.station import Station
from rightpack.station.watch import WatchSetup
from rightpack.station.watch_events import Event
from rightpack.station.workstation.attendance import NOBODY, Attendance, AttendedTally
from rightpack.station.workstation.camera import WorkstationCamera
from rightpack.store.orders.orders import find_called

RECENT_PACKS = 100


@dataclass(frozen=True, slots=True)
class Changed:
    """A check, or the workstation itself, is no longer as it was."""

    order_id: str | None
    scanned: tuple[PackInCheck, ...] = ()


@dataclass(frozen=True, slots=True)
class Recognised:
    seconds: float


WorkstationEvent: TypeAlias = Event | Changed | Recognised


class Workstation:
    """One camera and one order at a time, shared by every page and program that is connected. Thread-safe.

    Without a `source`, a browser may lend its camera, and is asked for the `lent_settings`. Packs that the camera sees
    are recorded under `attendant`, and under NOBODY once that person's access has ended.
    """

    def __init__(
        self,
        station: Station,
        source: FrameSource | None = None,
        attendant: Person = NOBODY,
        setup: WatchSetup | None = None,
        lent_settings: CameraSettings | None = None,
    ) -> None:
        self.station = station
        self.started_at = datetime.now(UTC)
        self._listeners: list[Callable[[WorkstationEvent], None]] = []
        recogniser = _PresentRecogniser(station, self._tell)
        self.checks = Checks(station.store, recogniser, self._on_step)
        self._accounts = Accounts(station.store)
        self._tally = AttendedTally(self.checks, None, Attendance(self._accounts, attendant))
        setup = replace(setup or WatchSetup(), note_recognition=lambda seconds: self._tell(Recognised(seconds)))
        self.camera = WorkstationCamera(source, recogniser, self._tell, self._tally, setup, lent_settings)
        self._recent: deque[PackInCheck] = deque(maxlen=RECENT_PACKS)
        self._numbers = count(1)
        self._scans_under_way: list[str | None] = []
        self._lock = threading.RLock()

    @property
    def order_id(self) -> str | None:
        return self._tally.order_id

    @property
    def attendant(self) -> Person:
        return self._tally.attendance.attendant()

    def listen(self, listener: Callable[[WorkstationEvent], None]) -> None:
        """Adds a listener for events. It is called from any thread, and must not block."""
        self._listeners.append(listener)

    def call_up(self, number: str | None, person: Person, secret: str | None = None) -> None:
        """Packs count toward this order from now on; with None they are only identified. The person attends."""
        order_id = None if number is None else self.checks.take_up(number, person)
        self._switch(order_id, Attendance(self._accounts, person, secret))

    def attend(self, person: Person, secret: str | None = None) -> None:
        """Records later packs under this person. With the `secret` of their session or token, only while that lasts."""
        with self._lock:
            self._switch(self.order_id, Attendance(self._accounts, person, secret))

    def leave(self, person: Person) -> None:
        with self._lock:
            if self._tally.attendance.person.name == person.name:
                self.attend(NOBODY)

    @contextmanager
    def receiving_scan(self, number: str | None) -> Iterator[None]:
        """Keeps the order with that number from being finished while a photo or a code is on its way to a verdict."""
        with self._lock:
            self._scans_under_way.append(number)
        try:
            yield
        finally:
            with self._lock:
                self._scans_under_way.remove(number)

    def finish(
        self,
        number: str,
        person: Person,
        key: str | None = None,
        short_reason: str | None = None,
        shown: Sequence[Discrepancy] | None = None,
    ) -> CheckView:
        """Seals the check and puts it away. One that is closed short stays called up, for its list and its owing."""
        order_id = self.checks.view(number).order_id
        tally = replace(self._tally, order_id=order_id)
        self.camera.refer_waiting(tally)
        waiting = self.camera.unanswered(tally)
        unchecked = (
            "a pack has no verdict yet, or has not reached the gate: wait for it, or take it away" if waiting else None
        )
        if self._has_scan_under_way(order_id):
            unchecked = "a photo or a scan is still being checked: wait for its verdict"
        view = self.checks.finish(
            order_id, person, short_reason=short_reason, unchecked=unchecked, shown=shown, key=key
        )
        with self._lock:
            if self.order_id == order_id and view.state is State.FINISHED and short_reason is None:
                self._switch(None, self._tally.attendance)
        return view

    def recent(self) -> list[PackInCheck]:
        """The latest packs that belong to no order, oldest first. They are numbered from the workstation's start."""
        with self._lock:
            return list(self._recent)

    def dismiss(self, number: int) -> None:
        """Takes a pack off the list of recent ones. Its record stays."""
        with self._lock:
            self._recent = deque((pack for pack in self._recent if pack.number != number), RECENT_PACKS)
        self._tell(Changed(None))

    def pack(self, order_id: str | None, number: int) -> PackInCheck:
        for pack in self.recent() if order_id is None else self.checks.view(order_id).packs:
            if pack.number == number:
                return pack
        raise NotFoundError(f"there is no pack {number}")

    def _has_scan_under_way(self, order_id: str) -> bool:
        with self._lock:
            numbers = set(filter(None, self._scans_under_way))
        with self.station.store.read() as connection:
            return any(order and order.order_id == order_id for order in (find_called(connection, n) for n in numbers))

    def _switch(self, order_id: str | None, attendance: Attendance) -> None:
        with self._lock:
            self._tally = AttendedTally(self.checks, order_id, attendance)
            self.camera.switch_order(self._tally)
        self._tell(Changed(order_id))

    def _on_step(self, action: Action, result: ScanResult) -> None:
        if result.check is None:
            with self._lock:
                self._recent += [replace(pack, number=next(self._numbers)) for pack in result.packs]
        order_id = result.check.order_id if result.check else None
        self._tell(Changed(order_id, result.packs if isinstance(action, Scanned) else ()))

    def _tell(self, event: WorkstationEvent) -> None:
        for listener in self._listeners:
            listener(event)


@dataclass(frozen=True, slots=True)
class _PresentRecogniser:
    """Fetches the station's recogniser for each picture, since that is replaced when the rig is calibrated."""

    station: Station
    tell: Callable[[Recognised], None]

    def recognise(self, picture: Picture) -> Recognition:
        started_s = time.perf_counter()
        recognition = self.station.recogniser.recognise(picture)
        self.tell(Recognised(time.perf_counter() - started_s))
        return recognition

    def items_in(self, picture: Picture) -> Sequence[LocatedItem]:
        return self.station.recogniser.items_in(picture)

    def viewing(self) -> ViewsOfPack:
        return self.station.recogniser.viewing()

    def with_code(self, pack: Pack | None, code: Code, picture: Picture | None = None) -> Pack:
        return self.station.recogniser.with_code(pack, code, picture)
