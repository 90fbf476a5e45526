"""A store's files are for their owner alone: they hold password hashes, and photos that may show a patient's label."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def make_private(paths: Iterable[Path]) -> None:
    """Takes away other users' rights to these paths, as far as this user may."""
    for path in exposed(paths):
        with suppress(OSError):
            path.chmod(stat.S_IMODE(path.stat().st_mode) & ~_OTHERS)


def exposed(paths: Iterable[Path]) -> list[Path]:
    """Those that exist and that other users may open. Windows has no such bits, and goes by the folder's rights."""
    found = []
    for path in paths if os.name == "posix" else ():
        with suppress(OSError):
            if path.stat().st_mode & _OTHERS:
                found.append(path)
    return found
