"""Tunes the C library's allocator for a process that handles pictures."""

import ctypes
import os
import platform
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_MEGABYTE = 1 << 20


@cache
def keep_freed_memory() -> None:
    """Makes glibc keep freed buffers for the whole process, unless the user has tuned it through its variables.

    By default it hands large buffers back to the kernel at once, so every picture would page its pyramids in anew.
    """
    is_set = {"MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"} & os.environ.keys()
    if platform.libc_ver()[0] == "glibc" and not (is_set or "glibc.malloc." in os.environ.get("GLIBC_TUNABLES", "")):
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 * _MEGABYTE)
        libc.mallopt(_M_TRIM_THRESHOLD, 128 * _MEGABYTE)
