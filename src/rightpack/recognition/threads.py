"""How many cores recognition takes."""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
from threadpoolctl import ThreadpoolController

_model_threads = min(4, os.cpu_count() or 1)


def use_one_thread() -> None:
    """For a worker process that shares the machine with others. Call it before any print is read."""
    global _model_threads
    _model_threads = 1
    cv2.setNumThreads(1)


def open_model(path: Path) -> Any:
    """An onnxruntime session. The import is slow, and many commands never need it."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = _model_threads
    # Its threads wait actively between a model's many small steps, and leave the cores to OpenCV after the last.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.enable_mem_pattern = False  # every view has another size
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


@contextmanager
def serial_matrices() -> Iterator[None]:
    """After each product of matrices, BLAS's idle threads spin on the cores that the reader and OpenCV need next."""
    with _pools().limit(limits=1, user_api="blas"):
        yield


@functools.cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()
