"""The queue between following frames, which must keep time, and judging packs, which may be slow."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from rightpack.station.watch.tally import Tally


@dataclass(frozen=True, slots=True)
class Job:
    run: Callable[[], object]
    tally: Tally | None = None  # the order that cannot be finished before it
    holds_frames: bool = False


class Jobs:
    """A queue, first in and first out. A job stays in it until it is done."""

    def __init__(self, most_with_frames: int, clock: Callable[[], float]) -> None:
        self._jobs: deque[Job] = deque()
        self._queued_s: deque[float] = deque()
        self._clock = clock
        self._most_with_frames = most_with_frames
        self._closed = False
        self._changed = threading.Condition()

    def add(self, job: Job) -> None:
        """Queues a job. One that holds frames blocks while the queue has too many of them. No other does."""
        with self._changed:
            self._jobs.append(job)
            self._queued_s.append(self._clock())
            self._changed.notify_all()
            if job.holds_frames:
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
                self._queued_s.popleft()
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def with_frames(self) -> int:
        with self._changed:
            return sum(job.holds_frames for job in self._jobs)

    def waiting_for(self, tally: Tally, only_with_frames: bool = False) -> int:
        with self._changed:
            jobs = (job for job in self._jobs if job.holds_frames or not only_with_frames)
            return sum(job.tally is not None and job.tally.order_id == tally.order_id for job in jobs)

    def delay_s(self) -> float:
        with self._changed:
            return self._clock() - self._queued_s[0] if self._jobs else 0.0
