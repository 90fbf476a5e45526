"""How long upkeep tells of its progress."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Progress = Callable[[str, int, int], None]
"""Is told what is being done, how much of it is done, and how much there is, or 0 if that is unknown."""

T = TypeVar("T")
_TELL_EVERY = 200


def silent(_job: str, _done: int, _total: int) -> None:
    pass


def tracked(items: Iterable[T], job: str, total: int, progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        if done % _TELL_EVERY == 0:
            progress(job, min(done, total), total)
        yield item
    progress(job, total, total)
