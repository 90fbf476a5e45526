"""Tunes the C library's allocator for a process that does nothing but handle pictures."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_MEGABYTE = 1 << 20


def keep_freed_memory() -> None:
    """glibc hands large buffers back to the kernel at once, so every picture would page its pyramids in anew."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 32 * _MEGABYTE)
        libc.mallopt(_M_TRIM_THRESHOLD, 128 * _MEGABYTE)
