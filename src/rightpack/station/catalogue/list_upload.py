"""A catalogue list that arrives file by file with its photos, and is enrolled in the background."""

import logging
import os
import secrets
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path, PureWindowsPath

from rightpack.domain.errors import ConflictError, InputError, NotFoundError, RightpackError
from rightpack.domain.people import Person, Role
from rightpack.station.catalogue.enrol import EnrolmentReport, Surveys
from rightpack.station.catalogue.examine import MAX_WORKERS
from rightpack.station.catalogue.list_columns import Header, headers_of, remember_columns, remembered_matches
from rightpack.station.station import Station

MAX_FILES = 50_000
MAX_TOTAL_GB = 10
_DEEPEST = 20

logger = logging.getLogger(__name__)


class UploadStage(StrEnum):
    UPLOADING = "uploading"
    PREVIEWING = "previewing"
    PREVIEWED = "previewed"
    ENROLLING = "enrolling"
    DONE = "done"
    FAILED = "failed"


_OPEN = (UploadStage.UPLOADING, UploadStage.PREVIEWED)


@dataclass(frozen=True, slots=True)
class UploadStatus:
    id: str
    stage: UploadStage = UploadStage.UPLOADING
    path: str | None = None  # of the list
    keep_unlisted: bool = False
    rows_done: int = 0
    rows: int = 0
    report: EnrolmentReport | None = None
    error: str | None = None


class ListUploads:
    """The uploads of lists, one at a time. A new one replaces any that is not being enrolled."""

    def __init__(self, station: Station) -> None:
        self._station = station
        self.latest: UploadStatus | None = None
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._files = self._bytes = 0
        self._surveys: Surveys = {}
        self._enrolling: threading.Thread | None = None
        self._closing = False
        self._lock = threading.Lock()

    def begin(self, by: Person) -> UploadStatus:
        by.require(Role.PHARMACIST, "change the catalogue")
        with self._lock:
            if self.latest and self.latest.stage in (UploadStage.PREVIEWING, UploadStage.ENROLLING):
                raise ConflictError("another list is being enrolled: wait until it is done")
            self._clear_away()
            self._folder = tempfile.TemporaryDirectory(prefix="rightpack-list-")
            self.latest, self._files, self._bytes = UploadStatus(secrets.token_hex(8)), 0, 0
            return self.latest

    def add_file(self, upload_id: str, path: str, data: bytes) -> None:
        with self._lock:
            file = self._place(upload_id, path)
            if self._files >= MAX_FILES or self._bytes + len(data) > MAX_TOTAL_GB * 10**9:
                raise InputError(f"an import may have at most {MAX_FILES:,} files and {MAX_TOTAL_GB} GB")
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
            except OSError as error:
                raise InputError(f"{path} cannot be kept: {error.strerror}") from None
            self._files, self._bytes = self._files + 1, self._bytes + len(data)

    def headers(self, upload_id: str, list_path: str) -> list[Header]:
        with self._list(upload_id, list_path) as file:
            return headers_of(file, remembered_matches(self._station.store))

    def match_columns(self, upload_id: str, list_path: str, columns: Mapping[str, str], by: Person) -> None:
        with self._list(upload_id, list_path) as file:
            remember_columns(self._station.store, file, columns, by)

    def enrol(
        self, upload_id: str, list_path: str, by: Person, keep_unlisted: bool = False, dry_run: bool = False
    ) -> UploadStatus:
        with self._list(upload_id, list_path) as file:
            assert self._folder
            stage = UploadStage.PREVIEWING if dry_run else UploadStage.ENROLLING
            status = self.latest = UploadStatus(upload_id, stage, list_path, keep_unlisted)
            self._enrolling = threading.Thread(target=self._enrol, args=(status, file, self._folder.name, by))
            self._enrolling.start()
            return status

    def close(self) -> None:
        """Stops an enrolment after the product that it is at, and removes the uploaded files."""
        self._closing = True
        if self._enrolling:
            self._enrolling.join()
        self._clear_away()

    @contextmanager
    def _list(self, upload_id: str, path: str) -> Iterator[Path]:
        with self._lock:
            file = self._place(upload_id, path)
            assert self._folder
            try:
                yield file
            except InputError as error:
                raise InputError(_as_uploaded(str(error), self._folder.name)) from None

    def _place(self, upload_id: str, path: str) -> Path:
        if not (self.latest and self._folder and self.latest.id == upload_id and self.latest.stage in _OPEN):
            raise NotFoundError("that import has been started, or replaced by a newer one")
        written = PureWindowsPath(path)  # takes both kinds of slash, and knows drives
        if written.anchor or not 0 < len(written.parts) <= _DEEPEST or any(map(_is_odd, written.parts)):
            raise InputError(f"{path!r} is not a path inside the import's folder")
        return Path(self._folder.name, *written.parts)

    def _enrol(self, status: UploadStatus, file: Path, folder: str, by: Person) -> None:
        def on_progress(rows_done: int, rows: int) -> None:
            nonlocal status
            if self._closing:
                raise RightpackError("the station was stopped")
            status = self.latest = replace(status, rows_done=rows_done, rows=rows)

        workers = min(max(1, (os.cpu_count() or 1) - 1), MAX_WORKERS)  # a core stays free for the camera
        dry_run = status.stage is UploadStage.PREVIEWING
        try:
            report = self._station.enroll(
                file,
                by=by,
                progress=on_progress,
                keep_unlisted=status.keep_unlisted,
                workers=workers,
                dry_run=dry_run,
                confined=True,
                surveys=self._surveys,
            )
            refused = tuple(replace(fault, cause=_as_uploaded(fault.cause, folder)) for fault in report.refused)
            stage = UploadStage.PREVIEWED if dry_run else UploadStage.DONE
            status = replace(status, stage=stage, report=replace(report, refused=refused))
        except RightpackError as error:
            status = replace(status, stage=UploadStage.FAILED, error=_as_uploaded(str(error), folder))
        except Exception:
            logger.exception("Enrolling an uploaded list failed")
            status = replace(status, stage=UploadStage.FAILED, error="enrolment failed: the station's log says why")
        with self._lock:
            if status.stage is not UploadStage.PREVIEWED:
                self._clear_away()
            self.latest = status

    def _clear_away(self) -> None:
        if self._folder:
            self._folder.cleanup()
        self._folder, self._surveys = None, {}


def _as_uploaded(message: str, folder: str) -> str:
    return message.replace(folder + os.sep, "").replace(folder, "the list's folder")


def _is_odd(part: str) -> bool:
    return not part.strip(". ") or "\0" in part or bool(PureWindowsPath(part).drive)
