"""Where a picture's time goes."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self.stage_ms: dict[str, float] = defaultdict(float)
        self._counted_ms = 0.0

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """A stage within a stage counts for the inner one alone."""
        start, counted_before = time.perf_counter(), self._counted_ms
        try:
            yield
        finally:
            own_ms = (time.perf_counter() - start) * 1000 - (self._counted_ms - counted_before)
            self.stage_ms[name] += own_ms
            self._counted_ms += own_ms
