"""How many cores recognition takes."""

import os

import cv2

_reader_threads = min(4, os.cpu_count() or 1)


def use_one_thread() -> None:
    """For a worker process that shares the machine with others. Call it before any print is read."""
    global _reader_threads
    _reader_threads = 1
    cv2.setNumThreads(1)


def reader_threads() -> int:
    return _reader_threads
