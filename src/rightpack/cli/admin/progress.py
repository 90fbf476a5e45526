"""The progress of long upkeep, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import progress as bars
from rich.console import Console

from rightpack.cli.output import warn

if TYPE_CHECKING:
    from rightpack.store.upkeep.progress import Progress

_LINE_EVERY_S = 5


@contextmanager
def shown_progress() -> Iterator["Progress"]:
    """A bar in a terminal. Elsewhere, as in a log, a line every few seconds, so that a short job prints none."""
    if not sys.stderr.isatty():
        yield _Lines().show
        return
    columns = bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TaskProgressColumn()
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:

        def show(job: str, done: int, total: int) -> None:
            if not bar.tasks or bar.tasks[0].description != job:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(job, total=total or None)
            bar.update(bar.task_ids[0], completed=done)

        yield show


class _Lines:
    def __init__(self) -> None:
        self._shown_at_s = time.monotonic()

    def show(self, job: str, done: int, total: int) -> None:
        if time.monotonic() - self._shown_at_s >= _LINE_EVERY_S:
            self._shown_at_s = time.monotonic()
            warn(f"{job}: {done:,} of {total:,}" if total else job, "")
