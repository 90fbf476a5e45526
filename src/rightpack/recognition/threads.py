"""How recognition shares out the cores."""

import functools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

import cv2
from loky import cpu_count
from threadpoolctl import ThreadpoolController

_T = TypeVar("_T")
_R = TypeVar("_R")
_cores = min(4, cpu_count())  # those that the process may use, by its affinity and its container's quota


def use_one_thread() -> None:
    """For a worker process that shares the machine with others. Call it before any print is read."""
    global _cores
    _cores = 1
    cv2.setNumThreads(1)


def open_model(path: Path, one_thread: bool = False) -> Any:
    """An onnxruntime session. The import is slow, and many commands never need it."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at the import; else it reports to Microsoft
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for Windows, and if another part of the program imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1 if one_thread else _cores
    # Its threads wait actively between a model's many small steps, and leave the cores to OpenCV after the last.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False  # every view has another size
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


class computed_once(Generic[_T]):  # noqa: N801
    """As `functools.cached_property`, which in Python 3.11 makes all instances of a class wait for one lock."""

    def __init__(self, compute: Callable[[Any], _T]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, _owner: type | None = None) -> _T:
        value: _T = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return value


class Errand(Generic[_T]):
    """Work for a spare core. If none has begun it when its result is wanted, the caller does it."""

    def __init__(self, work: Callable[[], _T]) -> None:
        self._work = work
        self._future = _spare_cores().submit(work) if _cores > 1 else None

    @computed_once
    def result(self) -> _T:
        return self._work() if self._future is None or self._future.cancel() else self._future.result()

    def put_off(self) -> None:
        """Unless a spare core has begun it, it is done only if its result is wanted."""
        if self._future:
            self._future.cancel()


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
