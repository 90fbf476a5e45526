"""Learns from confirmed packs while the station is idle, so that no verdict waits for it."""

import atexit
import logging
import os
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from rightpack.checking.view import Basis, PackInCheck, ProblemKind, ScanResult
from rightpack.domain.errors import InputError, RightpackError
from rightpack.domain.results import Pack
from rightpack.recognition.settings import VIEWS
from rightpack.station.learning.learning import Learning
from rightpack.store.record.learnt_views import RecordedPack

if TYPE_CHECKING:
    from rightpack.recognition.pipeline import PrintRecogniser

IDLE_S = 10.0  # without a scan. No running belt leaves so long a gap
MOST_TRIED_AT_CLOSE = 6
_MOST_REFERENCES_WAITING = 200
_SUSPECT = frozenset({ProblemKind.RECALLED, ProblemKind.DUPLICATE_SERIAL})  # such a pack may be falsified
_SWITCH = {"yes": True, "1": True, "true": True, "no": False, "0": False, "false": False}

logger = logging.getLogger(__name__)


def is_switched_on() -> bool:
    setting = os.environ.get("RIGHTPACK_LEARN") or "yes"
    if setting.lower() not in _SWITCH:
        raise InputError(f"RIGHTPACK_LEARN must be yes or no, not {setting}")
    return _SWITCH[setting.lower()]


class SelfLearning:
    """Notes the latest few packs of each reference, and tries them on a thread of its own. Thread-safe."""

    def __init__(self, learning: Learning, recogniser: Callable[[], "PrintRecogniser"]) -> None:
        self._learning, self._recogniser = learning, recogniser
        self._waiting: dict[int, list[tuple[Pack, RecordedPack]]] = {}  # by reference
        self._idle_from_s = 0.0
        self._thread: threading.Thread | None = None
        self._closed = threading.Event()
        self._noting, self._trying = threading.Lock(), threading.Lock()

    def note(self, scan: ScanResult) -> None:
        """Takes a scan that has been recorded. It reads neither the store nor a picture."""
        order_id = scan.check.order_id if scan.check else None
        with self._noting:
            self._idle_from_s = time.monotonic() + IDLE_S
            for each in filter(_is_plainly_confirmed, scan.packs):
                assert each.pack.reference_id is not None and each.photo_sha256
                recorded = RecordedPack(
                    each.photo_sha256, each.pack.outline, order_id, each.number if order_id else None
                )
                earlier = self._waiting.pop(each.pack.reference_id, [])
                self._waiting[each.pack.reference_id] = [*earlier, (each.pack, recorded)][-2 * VIEWS.most_learnt :]
                if len(self._waiting) > _MOST_REFERENCES_WAITING:
                    del self._waiting[next(iter(self._waiting))]
            if self._waiting and self._thread is None and not self._closed.is_set():
                self._thread = threading.Thread(target=self._work_when_idle, name="learning", daemon=True)
                self._thread.start()
                atexit.unregister(self.close)
                atexit.register(self.close, catching_up=False)  # Python must not end in the midst of a comparison

    def catch_up(self) -> None:
        """Tries all waiting packs now."""
        while self._try_next():
            pass

    def close(self, catching_up: bool = True) -> None:
        """Stops learning.

        With `catching_up` a few waiting packs are tried first, as a command ends before it is ever idle.
        """
        self._closed.set()
        atexit.unregister(self.close)
        if thread := self._thread:
            thread.join()
        for _ in range(MOST_TRIED_AT_CLOSE if catching_up else 0):
            self._try_next()
        self._waiting.clear()

    def _work_when_idle(self) -> None:
        while not self._closed.wait(max(0, self._idle_from_s - time.monotonic())):
            if time.monotonic() >= self._idle_from_s:
                self._try_next()
            with self._noting:
                if not self._waiting:
                    self._thread = None
                    return

    def _try_next(self) -> bool:
        """Compares the first waiting pack that its reference has use for. False if there is none."""
        with self._trying:
            while waiting := self._take_next():
                reference_id, pack, recorded = waiting
                try:
                    if not self._learning.has_use_for(reference_id, recorded):
                        continue
                    self._learning.learn_confirmed(self._recogniser(), pack, recorded)
                except RightpackError as refusal:
                    logger.debug("no view of reference %d was learnt: %s", reference_id, refusal)
                except Exception:  # the pack's verdict is on record, and nothing depends on its being learnt
                    logger.exception("learning a view of reference %d failed", reference_id)
                return True
        return False

    def _take_next(self) -> tuple[int, Pack, RecordedPack] | None:
        """The next waiting pack with its reference's id, or None. The references take turns."""
        with self._noting:
            if not self._waiting:
                return None
            reference_id = next(iter(self._waiting))
            first, *rest = self._waiting.pop(reference_id)
            if rest:
                self._waiting[reference_id] = rest
            return reference_id, *first


def _is_plainly_confirmed(view: PackInCheck) -> bool:
    pack = view.pack
    is_by_print = view.basis is Basis.PRINT and not pack.by_code and pack.reference_id is not None
    is_photographed = bool(view.photo_sha256 and pack.outline)
    return is_by_print and is_photographed and not pack.excused and _SUSPECT.isdisjoint(view.problems)
