"""A folder into which another program puts order files.

A file is first renamed into `taking`, so that its sender cannot replace it unread, and is moved on only after the
commit. Whatever a crash leaves in `taking` is read again. Nothing is ever deleted.
"""

import glob
import re
import secrets
import stat
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from rightpack.domain.errors import InputError
from rightpack.exchange.partial_files import ends_within_a_line, lacks_a_beginning
from rightpack.exchange.read import MAX_FILE_MB
from rightpack.files import is_open_for_writing, read_file
from rightpack.station.intake.arrivals import Arrival, Arrivals, Fault
from rightpack.store.orders.refusals import Channel

QUIET_S = 3.0  # a file is read once it has not changed for so long
UNFINISHED_QUIET_S = 60.0  # after so long, one that is empty or that its writer has open is refused
GROWTH_WATCH_S = 3600.0  # a file that changes within this time after it was read is read again
SENDER = "the incoming folder"
OPEN_LAST_LINE = "open-last-line"  # its name for `orders ignore`

_STILL_OPEN = "the file may be unfinished: the program that writes it still has it open"
_CUT_SHORT = (
    "the file may be cut short: its last line does not end with a line break. If it is whole, import it by hand. "
    f"If its sender never ends that line, a pharmacist can say so with: rightpack orders ignore {OPEN_LAST_LINE}"
)
_TEMPORARY_SUFFIXES = {".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload"}
_KEPT_NAME = re.compile(r"\d{6}-\d{4}-[0-9A-F]{6}_")
_LONGEST_STEM = 45
_SYSTEM_FILES = {"thumbs.db", "desktop.ini"}


@dataclass(frozen=True, slots=True, order=True)
class _FileVersion:
    modified_ns: int
    path: Path
    size: int

    @staticmethod
    def of(path: Path) -> "_FileVersion | None":
        """The file's present state. None unless it is an ordinary file."""
        try:
            status = path.lstat()
        except FileNotFoundError:
            return None
        return _FileVersion(status.st_mtime_ns, path, status.st_size) if stat.S_ISREG(status.st_mode) else None


class Inbox:
    def __init__(self, folder: Path, arrivals: Arrivals) -> None:
        self._folder, self._arrivals = folder, arrivals
        self._taking, self._done, self._refused = (folder / name for name in ("taking", "done", "refused"))
        self._seen_since_s: dict[_FileVersion, float] = {}
        self._filed: dict[Path, tuple[_FileVersion, float]] = {}  # as each was read, and when

    def look(self, now_s: float | None = None) -> None:
        """Takes in the files that are ready, oldest first. Raises OSError or StoreError if any has to wait."""
        now_s = time.monotonic() if now_s is None else now_s
        ready = self._ready(now_s)
        if not ready and not self._claimed():
            return
        for folder in (self._taking, self._done, self._refused):
            folder.mkdir(exist_ok=True)
        # Stations take turns, so that two versions of an order are applied in the order in which they came.
        with suppress(Timeout), FileLock(self._taking / ".lock", blocking=False):
            self._take_all(ready, now_s)

    def _take_all(self, ready: list[_FileVersion], now_s: float) -> None:
        for claimed in self._claimed():
            self._take(claimed, now_s)
        stuck = None
        for version in ready:
            if _FileVersion.of(version.path) != version:  # another station has taken it, or it has grown
                continue
            try:
                claimed = self._join_to_earlier(version) or self._claim(version.path)
            except OSError as error:  # as on Windows, while its writer has it open
                stuck = error
                continue
            self._take(claimed, now_s)
        if stuck:
            raise stuck

    def _claim(self, path: Path) -> Path:
        return path.rename(self._taking / _kept_name(path))

    def _join_to_earlier(self, version: _FileVersion) -> Path | None:
        """Appends a file with no header to the earlier one of its name, and gives the joined file, or else None.

        A writer that opens its file anew for each line goes on in a new file, once the first part is moved away.
        Another station, or an earlier run, may have taken that part.
        """
        path = version.path
        if _KEPT_NAME.match(path.name) or version.size > MAX_FILE_MB * 1_000_000:
            return None
        if not lacks_a_beginning(path.read_bytes()):
            return None
        pattern = f"??????-????-??????_{glob.escape(_short_name(path))}"
        namesakes = (_FileVersion.of(each) for folder in (self._done, self._refused) for each in folder.glob(pattern))
        earlier = max(filter(None, namesakes), default=None)
        if earlier is None or version.modified_ns - earlier.modified_ns > GROWTH_WATCH_S * 1e9:
            return None
        rest = path.rename(self._done / f"{_kept_name(path)}.joined")
        claimed = self._claim(earlier.path)
        with claimed.open("ab") as file:
            file.write(rest.read_bytes())
        return claimed

    def _is_being_written(self, path: Path) -> bool:
        """Whether the file has a writer. Some network shares say so of every file, and then it means nothing."""
        if not is_open_for_writing(path):
            return False
        (closed := self._taking / ".closed").touch()
        return not is_open_for_writing(closed)

    def _take(self, claimed: Path, now_s: float) -> None:
        arrival, version = Arrival(Channel.FOLDER, SENDER, claimed.name.partition("_")[0]), _FileVersion.of(claimed)
        try:
            data = read_file(claimed, MAX_FILE_MB)
        except InputError as error:
            # People call files after patients.
            faults = [Fault(None, str(error).replace(str(claimed), "the file"))]
            self._arrivals.record(arrival, faults)
        else:
            saved_at = datetime.fromtimestamp(claimed.stat().st_mtime, UTC)
            objection = None
            if self._is_being_written(claimed):
                objection, version = _STILL_OPEN, version and replace(version, size=-1)  # so that it is read again
            elif ends_within_a_line(data) and not self._arrivals.rules().ignores(OPEN_LAST_LINE):
                objection = _CUT_SHORT
            faults = self._arrivals.take(replace(arrival, saved_at=saved_at, objection=objection), data)
        if faults:
            causes = "".join(f"{fault}\n" for fault in faults)
            (self._refused / f"{arrival.reference}.txt").write_text(causes, "utf-8", "replace")
        filed = claimed.replace((self._refused if faults else self._done) / claimed.name)
        if version:
            self._filed[filed] = _FileVersion(version.modified_ns, filed, version.size), now_s

    def _claimed(self) -> list[Path]:
        return sorted(path for path in self._taking.glob("*") if _KEPT_NAME.match(path.name) and _FileVersion.of(path))

    def _ready(self, now_s: float) -> list[_FileVersion]:
        """The files that have not changed for long enough, by this machine's clock, as a file server's may differ."""
        self._filed = {path: kept for path, kept in self._filed.items() if now_s - kept[1] < GROWTH_WATCH_S}
        paths = [*filter(_is_offered, self._folder.iterdir()), *self._filed]
        versions = set(filter(None, map(_FileVersion.of, paths))) - {version for version, _ in self._filed.values()}
        self._seen_since_s = {version: self._seen_since_s.get(version, now_s) for version in versions}
        return sorted(
            version
            for version, since_s in self._seen_since_s.items()
            if now_s - since_s >= UNFINISHED_QUIET_S
            or (now_s - since_s >= QUIET_S and version.size and not is_open_for_writing(version.path))
        )


def put_back(folder: Path, reference: str) -> bool:
    """Moves a refused file into the folder, to be read again. False if it is no longer there."""
    kept = [path for path in (folder / "refused").glob("*_*") if path.name.startswith(f"{reference}_")]
    with suppress(FileNotFoundError):
        for path in kept[:1]:
            return bool(path.rename(folder / path.name))
    return False


def _is_offered(path: Path) -> bool:
    name = path.name.lower()
    return not (name.startswith((".", "~")) or path.suffix.lower() in _TEMPORARY_SUFFIXES or name in _SYSTEM_FILES)


def _kept_name(path: Path) -> str:
    """A reference, which goes on record, and as much of the file's own name as any file system holds."""
    if _KEPT_NAME.match(path.name):  # it has grown or was put back, and must not become a second order
        return path.name
    return f"{datetime.now():%y%m%d-%H%M}-{secrets.token_hex(3).upper()}_{_short_name(path)}"


def _short_name(path: Path) -> str:
    """Long names that differ only at their ends stay different."""
    stem = path.stem
    if len(stem) > _LONGEST_STEM:
        stem = f"{stem[: _LONGEST_STEM - 9]}~{zlib.crc32(stem.encode(errors='replace')):08x}"
    return f"{stem}{path.suffix[:10]}"
