"""The queue between following frames, which must keep time, and judging packs, which may be slow."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from rightpack.station.watch.tally import Tally


@dataclass(frozen=True, slots=True)
class Job:
    run: Callable[[], object]
    tally: Tally | None = None  # the order that cannot be finished before it
    holds_frames: bool = False
    queued_s: float = field(default_factory=time.monotonic)


class Jobs:
    """First in, first out. A job stays in the queue until it is done."""

    def __init__(self, most_with_frames: int) -> None:
        self._jobs: deque[Job] = deque()
        self._most_with_frames = most_with_frames
        self._closed = False
        self._changed = threading.Condition()

    def add(self, job: Job) -> None:
        """Blocks while the queue holds too many frames."""
        with self._changed:
            self._jobs.append(job)
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._closed or self.with_frames() <= self._most_with_frames)

    def work(self, when_idle: Callable[[], None]) -> None:
        """Run jobs until the queue is closed and empty."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs or self._closed, timeout=1.0)
                if self._closed and not self._jobs:
                    return
                job = self._jobs[0] if self._jobs else None
            if job is None:
                when_idle()
                continue
            job.run()
            with self._changed:
                self._jobs.popleft()
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def with_frames(self) -> int:
        with self._changed:
            return sum(job.holds_frames for job in self._jobs)

    def waiting_for(self, tally: Tally) -> int:
        with self._changed:
            return sum(job.tally is not None and job.tally.order_id == tally.order_id for job in self._jobs)

    def delay_s(self) -> float:
        with self._changed:
            return time.monotonic() - self._jobs[0].queued_s if self._jobs else 0.0
