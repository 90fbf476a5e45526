"""How recognition shares out the cores."""

import functools
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

import cv2
from loky import cpu_count
from threadpoolctl import ThreadpoolController

_T = TypeVar("_T")
_R = TypeVar("_R")
_cores = min(4, cpu_count())  # those that the process may use, by its affinity and its container's quota
_Queue = SimpleQueue["weakref.ref[Errand[Any]] | None"]  # None ends it
_queues = ContextVar[tuple[_Queue, ...]]("queues", default=())  # of the errand at hand, and of those that it serves
_for_spare_cores: set["Errand[Any]"] = set()  # waiting for one, or under way there
_waited_for: set["Errand[Any]"] = set()


def use_one_thread() -> None:
    """For a worker process that shares the machine with others. Call it before any print is read."""
    global _cores
    _cores = 1
    cv2.setNumThreads(1)


def all_cores() -> int:
    return _cores


def idle_cores() -> int:
    """How many cores the next step may use: all of them if no errand is under way or waiting, and else its own."""
    return _cores if len(_for_spare_cores) <= len(_waited_for) else 1


class computed_once(Generic[_T]):  # noqa: N801
    """As `functools.cached_property`, which in Python 3.11 makes all instances of a class wait for one lock."""

    def __init__(self, compute: Callable[[Any], _T]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, _owner: type | None = None) -> _T:
        value: _T = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return value


class Errand(Generic[_T]):
    """Work for a spare core. If none has begun it when its result is wanted, the caller does it.

    A caller that has to wait does the errands that this one hands out meanwhile.
    """

    def __init__(self, work: Callable[[], _T]) -> None:
        self._work, self._taken, self._outcome = work, threading.Lock(), Future[_T]()
        self._handed_out: _Queue = SimpleQueue()
        self._queues = (*_queues.get(), self._handed_out)
        if _cores > 1:
            _for_spare_cores.add(self)
            for queue in _queues.get():
                queue.put(weakref.ref(self))
            _spare_cores().submit(self._do_on_spare_core)

    @property
    def result(self) -> _T:
        self._do_here()
        while not self._outcome.done():
            _waited_for.add(self)
            handed_out = self._handed_out.get()
            _waited_for.discard(self)
            if handed_out is None:
                self._handed_out.put(None)  # for any other caller
            elif errand := handed_out():
                errand._do_here()
        return self._outcome.result()

    def put_off(self) -> None:
        """Unless a spare core has begun it, it is done only if its result is wanted."""
        if not self._taken.locked():
            _for_spare_cores.discard(self)

    def _do_on_spare_core(self) -> None:
        if self in _for_spare_cores and self._taken.acquire(blocking=False):
            self._do()

    def _do_here(self) -> None:
        if self._taken.acquire(blocking=False):
            _for_spare_cores.discard(self)
            self._do()

    def _do(self) -> None:
        outer = _queues.set(self._queues)
        try:
            self._outcome.set_result(self._work())
        except BaseException as error:
            self._outcome.set_exception(error)
            if isinstance(error, KeyboardInterrupt):  # nobody may ever ask for this result
                raise
        finally:
            _queues.reset(outer)
            _for_spare_cores.discard(self)
            self._handed_out.put(None)


def on_all_cores(work: Callable[[_T], _R], jobs: Sequence[_T]) -> list[_R]:
    """The results, in order. Spare cores take the jobs from the front, so the caller starts at the back."""
    errands = [Errand(functools.partial(work, each)) for each in jobs[:-1]]
    last = [work(each) for each in jobs[-1:]]
    return [each.result for each in reversed(errands)][::-1] + last


@functools.cache
def _spare_cores() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_cores - 1, "recognition")


class _SerialMatrices:
    """After each product of matrices, BLAS's idle threads spin on the cores that the reader and OpenCV need next."""

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    @computed_once
    def _pools(self) -> ThreadpoolController:
        return ThreadpoolController()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit.enter_context(self._pools.limit(limits=1, user_api="blas"))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.close()


serial_matrices = _SerialMatrices()
