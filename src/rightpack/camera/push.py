"""A source that is fed from outside, such as by the browser's camera."""

import threading
import time
from collections import deque

from rightpack.camera.frames import Frame, Medium
from rightpack.domain.picture import Picture

BUFFERED_FRAMES = 30  # rides out a hiccup of about a second; with more, verdicts would come from stale frames


class PushSource:
    medium = Medium.CAMERA

    def __init__(self, name: str = "the browser's camera") -> None:
        self.name = name
        self.shortfalls: tuple[str, ...] = ()  # whoever feeds it may say what the camera fails to give
        self._waiting: deque[tuple[Picture, float, float]] = deque()
        self._dropped = 0
        self._closed = False
        self._changed = threading.Condition()

    def push(self, picture: Picture, time_s: float | None = None) -> None:
        """Never blocks. The picture must not be changed afterwards. `time_s` is when it was taken, if known."""
        with self._changed:
            if self._closed:
                return
            if len(self._waiting) == BUFFERED_FRAMES:
                # One clean break leaves whole passes after it; dropping frames singly would spoil them all.
                self._dropped += len(self._waiting)
                self._waiting.clear()
            arrived_s = time.monotonic()
            self._waiting.append((picture, arrived_s if time_s is None else time_s, arrived_s))
            self._changed.notify()

    def read(self, timeout_s: float) -> Frame | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed, timeout_s)
            if not self._waiting:
                if self._closed:
                    raise EOFError
                return None
            picture, time_s, arrived_s = self._waiting.popleft()
            dropped, self._dropped = self._dropped, 0
            return Frame(picture, time_s, arrived_s, dropped, self.shortfalls)

    def reconnect(self) -> None:
        """Does nothing: only the sender can reconnect."""

    def close(self) -> None:
        """Frames that are waiting can still be read."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
