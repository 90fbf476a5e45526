"""Where a picture's time goes."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self.stage_ms: dict[str, float] = defaultdict(float)
        self._counted_ms, self._thread = 0.0, threading.get_ident()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """A stage within a stage counts for the inner one alone. What a spare core does meanwhile is not counted."""
        if threading.get_ident() != self._thread:
            yield
            return
        start, counted_before = time.perf_counter(), self._counted_ms
        try:
            yield
        finally:
            own_ms = (time.perf_counter() - start) * 1000 - (self._counted_ms - counted_before)
            self.stage_ms[name] += own_ms
            self._counted_ms += own_ms
