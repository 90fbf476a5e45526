"""How many cores recognition takes."""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
from threadpoolctl import ThreadpoolController

_reader_threads = min(4, os.cpu_count() or 1)


def use_one_thread() -> None:
    """For a worker process that shares the machine with others. Call it before any print is read."""
    global _reader_threads
    _reader_threads = 1
    cv2.setNumThreads(1)


def reader_threads() -> int:
    return _reader_threads


@contextmanager
def serial_matrices() -> Iterator[None]:
    """After each product of matrices, BLAS's idle threads spin on the cores that the reader and OpenCV need next."""
    with _pools().limit(limits=1, user_api="blas"):
        yield


@functools.cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()
