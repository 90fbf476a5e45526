"""Keeps the incoming folder, the HL7 listener and the outgoing folder going while a station serves."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rightpack.domain.errors import InputError, RightpackError
from rightpack.station.intake.arrivals import Arrivals
from rightpack.station.intake.inbox import Inbox, put_back
from rightpack.station.intake.mllp import MllpListener, listening_host
from rightpack.station.intake.outbox import Outbox
from rightpack.store.orders.refusals import Channel
from rightpack.store.store import Store

POLL_S = 1.0
_PATIENCE_S = 10.0  # at the end, for work in hand. Cutting it off loses nothing.

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class IntakeSettings:
    """The incoming folder, the HL7 listener and the outgoing folder. Each is off unless it is named."""

    inbox: Path | None = None
    outbox: Path | None = None
    mllp_port: int | None = None  # 0: any that is free
    mllp_host: str | None = None
    mllp_senders: tuple[str, ...] = ()

    def refuse_unusable(self, store: Store) -> None:
        for option, folder in (("--inbox", self.inbox), ("--outbox", self.outbox)):
            if folder and not folder.is_dir():  # one made for a mistyped name would stay empty, unnoticed
                raise InputError(f"{option} {folder} is not a folder: make it first")
        folders = [folder.resolve() for folder in (self.inbox, self.outbox, store.folder) if folder]
        if len(set(folders)) < len(folders):
            raise InputError("--inbox, --outbox and --store each need a folder of their own")
        if self.mllp_port is None and (self.mllp_host or self.mllp_senders):
            raise InputError("--mllp-host and --mllp-sender need --mllp-port")
        listening_host(self.mllp_host, self.mllp_senders)


class Intake:
    """Runs the folders and the listener for the length of a `with` block."""

    def __init__(self, store: Store, settings: IntakeSettings, on_change: Callable[[str | None], None]) -> None:
        self.settings, self.arrivals = settings, Arrivals(store, on_change)
        self.listener: MllpListener | None = None
        self._store, self._on_change = store, on_change
        self._troubles: dict[str, str | None] = {}
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    @property
    def troubles(self) -> list[str]:
        """Why a folder is not being served at present."""
        return [f"the {name} folder: {cause}" for name, cause in self._troubles.copy().items() if cause]

    def retry(self, refusal_id: int) -> bool:
        """Has a refused file read again. False if this station does not have it, so that it must be sent again."""
        refusal, folder = self.arrivals.refusal(refusal_id), self.settings.inbox
        return folder is not None and refusal.channel is Channel.FOLDER and put_back(folder, refusal.reference)

    def __enter__(self) -> Self:
        settings = self.settings
        settings.refuse_unusable(self._store)
        if settings.mllp_port is not None:
            self.listener = MllpListener(self.arrivals, settings.mllp_port, settings.mllp_host, settings.mllp_senders)
        if settings.inbox:
            self._start("incoming", Inbox(settings.inbox, self.arrivals).look)
        if settings.outbox:
            self._start("outgoing", Outbox(settings.outbox, self._store).look)
        return self

    def __exit__(self, *_exception: object) -> None:
        self._stopping.set()
        if self.listener:
            self.listener.close()
        for thread in self._threads:
            thread.join(_PATIENCE_S)

    def _start(self, name: str, look: Callable[[], None]) -> None:
        self._threads.append(threading.Thread(target=self._keep_looking, args=(name, look), name=name, daemon=True))
        self._threads[-1].start()

    def _keep_looking(self, name: str, look: Callable[[], None]) -> None:
        while not self._stopping.is_set():
            try:
                look()
            except RightpackError as error:
                self._note(name, str(error))
            except OSError as error:
                self._note(name, error.strerror or "it cannot be used")  # without the file's name
            except Exception as error:
                self._note(name, "the station met a fault: its log says more", error)
            else:
                self._note(name, None)
            self._stopping.wait(POLL_S)

    def _note(self, name: str, trouble: str | None, fault: Exception | None = None) -> None:
        if trouble != self._troubles.get(name):
            self._troubles[name] = trouble
            logger.warning("the %s folder: %s", name, trouble or "it works again", exc_info=fault)
            self._on_change(None)
