"""Times the stages of one recognition."""

import time


class Stopwatch:
    def __init__(self) -> None:
        self.stage_ms: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        """Book the time since the last lap to that stage."""
        now = time.perf_counter()
        self.stage_ms[stage] = (now - self._last) * 1000
        self._last = now
