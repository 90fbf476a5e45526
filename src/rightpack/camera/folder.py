"""A folder into which a camera or another program puts photos."""

import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG

from rightpack.camera.frames import Frame, Medium
from rightpack.domain.errors import InputError
from rightpack.imaging.read import IMAGE_SUFFIXES, read_picture

POLL_S = 0.1
UNFINISHED_S = 3.0  # a file that cannot be read is given this long to grow before it is called damaged


@dataclass(frozen=True, slots=True, order=True)
class _PhotoVersion:
    """One state of a photo's file. A camera that overwrites the file gives a new one."""

    modified_ns: int
    name: str
    size: int


class FolderSource:
    medium = Medium.PHOTOS

    def __init__(self, folder: Path, include_present: bool = False) -> None:
        self.name = str(folder)
        self._folder = folder
        try:
            self._listed = self._list()
        except OSError as error:
            raise InputError(f"{folder} cannot be read: {error.strerror}") from None
        self._done = set() if include_present else set(self._listed)
        self._steady: deque[_PhotoVersion] = deque()
        self._failing_since_s: dict[_PhotoVersion, float] = {}
        self._closed = False
        self.reachable = True

    def read(self, timeout_s: float) -> Frame | None:
        if self._closed:
            raise EOFError
        if not self._steady:
            time.sleep(min(timeout_s, POLL_S))
            self._poll()
        while self._steady:
            version = self._steady.popleft()
            now_s = time.monotonic()
            try:
                picture = read_picture(self._folder / version.name)
            except InputError:
                if now_s - self._failing_since_s.setdefault(version, now_s) < UNFINISHED_S:
                    continue
                self._done.add(version)
                raise
            self._done.add(version)
            return Frame(picture, now_s, now_s)
        return None

    def reconnect(self) -> None:
        """Does nothing: every poll starts afresh."""

    def close(self) -> None:
        self._closed = True

    def _poll(self) -> None:
        try:
            listed = self._list()
        except OSError:
            self.reachable = False  # what is done is remembered, for a share that comes back
            return
        self.reachable = True
        self._steady.extend(sorted((listed & self._listed) - self._done))
        self._listed = listed
        if listed:  # a share that is not mounted looks empty
            self._done &= listed
        self._failing_since_s = {
            version: since for version, since in self._failing_since_s.items() if version in listed
        }

    def _list(self) -> set[_PhotoVersion]:
        versions = set()
        for path in self._folder.iterdir():
            if path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith("."):
                with suppress(FileNotFoundError):
                    status = path.stat()
                    if S_ISREG(status.st_mode):
                        versions.add(_PhotoVersion(status.st_mtime_ns, path.name, status.st_size))
        return versions
