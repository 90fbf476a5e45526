"""Whether a camera's frames can be trusted."""

import math
from collections import deque
from enum import StrEnum
from statistics import median

import numpy as np

from rightpack.camera.frames import Frame
from rightpack.domain.picture import Array

# Both leave time to show the fault within two seconds.
LOST_AFTER_S = 1.5
FROZEN_AFTER_S = 1.5
RECONNECT_EVERY_S = 6.0  # while frozen
STALLED_AFTER_S = 0.4  # enough for a fast belt to carry a pack through the view, or for one to rest on a plate
_STALLED_AFTER_FRAMES = 2.5


class CameraState(StrEnum):
    STARTING = "starting"
    LIVE = "live"
    LOST = "lost"
    FROZEN = "frozen"
    COVERED = "covered"
    ENDED = "ended"

    def describe(self, source_name: str) -> str:
        return {
            CameraState.STARTING: f"Waiting for {source_name}",
            CameraState.LIVE: f"Watching {source_name}",
            CameraState.LOST: f"No picture from {source_name}: check its power, cable, address and password",
            CameraState.FROZEN: f"The picture from {source_name} is frozen",
            CameraState.COVERED: f"The view of {source_name} is covered, or the light is off",
            CameraState.ENDED: f"Stopped watching {source_name}",
        }[self]


class FreezeDetector:
    """Notices a camera or driver that hangs: its frames repeat exactly, which a working sensor's noise rules out."""

    def __init__(self) -> None:
        self._sample: Array | None = None
        self._changed_s = 0.0

    def is_frozen(self, frame: Frame) -> bool:
        sample = frame.picture[::8]
        if self._sample is None or not np.array_equal(sample, self._sample):
            self._sample, self._changed_s = sample, frame.time_s
        return frame.time_s - self._changed_s >= FROZEN_AFTER_S


class StallDetector:
    """Notices a pause between frames, across which nothing that moved can be followed."""

    def __init__(self) -> None:
        self._last_s: float | None = None
        self._intervals_s: deque[float] = deque(maxlen=25)

    def stall_s(self, frame: Frame) -> float | None:
        """How long the pause before this frame was, if it was far longer than this camera's usual one."""
        last_s, self._last_s = self._last_s, frame.time_s
        if last_s is None:
            return None
        interval_s, usual_s = frame.time_s - last_s, median(self._intervals_s or [math.inf])
        self._intervals_s.append(interval_s)
        return interval_s if interval_s > max(STALLED_AFTER_S, _STALLED_AFTER_FRAMES * usual_s) else None
