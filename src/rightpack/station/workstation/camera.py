"""A workstation's camera: its own, or one that a browser lends it frame by frame."""

import logging
import secrets
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from rightpack.camera.frames import FrameSource
from rightpack.camera.health import CameraState
from rightpack.camera.push import PushSource
from rightpack.camera.settings import USUAL_SIZE_PX, CameraSettings
from rightpack.domain.errors import ConflictError, InputError
from rightpack.domain.picture import Picture
from rightpack.domain.results import ViewRecogniser
from rightpack.station.watch import Watcher, WatchSetup
from rightpack.station.watch.tally import Tally
from rightpack.station.watch_events import Event, LiveView, PackSeen
from rightpack.station.workstation.attendance import AttendedTally

MAX_FRAME_MEGAPIXELS = 9  # 4K. A second of frames may wait in memory.
_OFF = LiveView(CameraState.ENDED, "No camera is on")
_MOST_IN_VIEW = 200

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Judged:
    """What was first said of a pack in view, and where it stands on record."""

    sequence: int | None = None
    may_pass: bool = False
    is_sound: bool = False
    order_id: str | None = None
    pack_number: int | None = None


class WorkstationCamera:
    def __init__(
        self,
        source: FrameSource | None,
        recogniser: ViewRecogniser,
        tell: Callable[[Event], None],
        tally: AttendedTally,
        setup: WatchSetup | None = None,
        lent_settings: CameraSettings | None = None,
    ) -> None:
        self.lent_settings = lent_settings or CameraSettings()
        self._setup, self._lent_gives = setup, CameraSettings()
        self._own_source, self._recogniser, self._tell, self._tally = source, recogniser, tell, tally
        self._watcher: Watcher | None = None
        self._lent: tuple[PushSource, tuple[int, ...]] | None = None  # with the shape of its frames
        self._lease: str | None = None
        self._saw_a_pack = False
        self._judged: deque[Judged] = deque(maxlen=_MOST_IN_VIEW)
        self._changing = threading.RLock()  # held while a watcher ends, so its threads must never wait for it
        self._switching = threading.Lock()

    @property
    def is_own(self) -> bool:
        return self._own_source is not None

    @property
    def is_on(self) -> bool:
        return self._watcher is not None

    def start(self) -> None:
        if self._own_source is not None:
            self._watch(self._own_source)

    def stop(self, *, cut_off: bool = False) -> None:
        """Stops watching. Packs that were seen still get their verdicts."""
        with self._changing:
            if self._watcher:
                self._watcher.stop(cut_off=cut_off)
            self._watcher = self._lent = self._lease = None

    def borrow(self, given: CameraSettings | None = None) -> str:
        """A lease to send frames under. It ends the one before, since two cameras' frames must never be mixed.

        `given` is what the lender's camera says it holds.
        """
        self._require_none_of_its_own()
        with self._changing:
            self._lease, self._lent_gives = secrets.token_urlsafe(12), given or CameraSettings()
            return self._lease

    def give_back(self) -> None:
        self._require_none_of_its_own()
        with self._changing:
            self._note_pack_in_view()
            self.stop()

    def push(self, lease: str, picture: Picture) -> None:
        if picture.shape[0] * picture.shape[1] > MAX_FRAME_MEGAPIXELS * 1_000_000:
            raise InputError(f"a frame may have at most {MAX_FRAME_MEGAPIXELS} megapixels")
        with self._changing:
            if lease != self._lease:
                raise ConflictError("the camera was turned off, or another browser has taken over")
            # The watcher outlives a reloaded page, so that a pack which lies there is not counted again.
            if self._lent is None or self._lent[1] != picture.shape or self.view().state is CameraState.ENDED:
                self.give_back()
                self._lease, self._lent = lease, (PushSource(), picture.shape)
                self._watch(self._lent[0])
            given = replace(self._lent_gives, size_px=(picture.shape[1], picture.shape[0]))
            self._lent[0].shortfalls = self.lent_settings.shortfalls(given, self._lent_gives.size_px and USUAL_SIZE_PX)
            self._lent[0].push(picture)
            self._saw_a_pack = self._sees_a_pack()

    def view(self) -> LiveView:
        watcher = self._watcher
        return watcher.view() if watcher else _OFF

    def judged(self, sequence: int | None) -> Judged:
        """What was said of a pack that is still in view. One that has no verdict yet does not pass."""
        return next((each for each in self._judged.copy() if each.sequence == sequence), Judged())

    def switch_order(self, tally: AttendedTally) -> None:
        with self._switching:
            self._tally = tally
            if watcher := self._watcher:
                watcher.switch_order(tally)

    def refer_waiting(self, tally: Tally | None = None) -> None:
        """Puts the unclear packs that wait to be moved on record: those of that order, or else all."""
        if watcher := self._watcher:
            watcher.refer_waiting(tally)

    def unanswered(self, tally: Tally) -> int:
        """How many things of that order are not yet on record, whoever attended when they came."""
        watcher = self._watcher
        return watcher.unanswered(replace(self._tally, order_id=tally.order_id)) if watcher else 0

    def _watch(self, source: FrameSource) -> None:
        self._judged.clear()
        with self._switching:
            watcher = self._watcher = Watcher(source, self._recogniser, self._on_event, self._tally, self._setup)
            watcher.start()
        threading.Thread(target=_log_fault, args=(watcher,), daemon=True).start()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, PackSeen):
            number = event.entry if event.order_id else None
            self._judged.append(Judged(event.sequence, event.may_pass, event.is_sound, event.order_id, number))
        self._tell(event)

    def _note_pack_in_view(self) -> None:
        """Records a gap if a pack is in view, which a new watcher would take for a new pack."""
        if self._sees_a_pack():
            self._tally.note_gap("the camera was changed or turned off with a pack in view, which may count twice")
        self._saw_a_pack = False

    def _sees_a_pack(self) -> bool:
        """Whether a pack is in view, or was when the camera last gave a picture."""
        view = self.view()
        return self._saw_a_pack if view.picture is None else bool(view.outlines)

    def _require_none_of_its_own(self) -> None:
        if self.is_own:
            raise ConflictError("this station has its own camera")


def _log_fault(watcher: Watcher) -> None:
    try:
        watcher.wait()
    except Exception:
        logger.exception("Watching the camera failed")
