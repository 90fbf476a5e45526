"""Files that a user named, and files that other programs write or wait for."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from rightpack.domain.errors import InputError


def read_file(path: Path, limit_mb: int) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder with no file to read")
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file" if path.exists() else f"{path} does not exist")
        if path.stat().st_size > limit_mb * 1_000_000:
            raise InputError(f"{path} is too large: the limit is {limit_mb} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None


def is_open_for_writing(path: Path) -> bool:
    """Whether the file is known to have a writer.

    Only Linux tells, and only of a file that this user owns: it refuses a read lease on one that has a writer.
    """
    if sys.platform == "linux":
        import fcntl

        try:
            with path.open("rb") as file:
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # if the lease is broken, SIGIO would end the process
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False


def write_durably(path: Path, data: bytes) -> None:
    """A new file, which is on the disk under its name when this returns."""
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        _flush(file.fileno())
    flush_folder(path.parent)


def flush_folder(folder: Path) -> None:
    """Makes new names in it last through a power failure. Windows and some network shares have no way to ask."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _flush(descriptor)
        finally:
            os.close(descriptor)


def _flush(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # there, fsync leaves the data in the drive's own cache
        import fcntl

        with suppress(OSError):  # not every file system can
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
