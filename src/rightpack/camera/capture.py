"""Cameras, streams and video files, through OpenCV."""

import contextlib
import ctypes
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2

from rightpack.camera.controls import held_controls, hold_controls
from rightpack.camera.frames import Frame, Medium
from rightpack.camera.push import PushSource
from rightpack.camera.settings import USUAL_SIZE_PX, CameraSettings
from rightpack.domain.errors import InputError

OPEN_TIMEOUT_MS = 5000
READ_TIMEOUT_MS = 2000
RETRY_S = 0.5
CHECK_EVERY_S = 3.0  # what the camera gives
USUAL_FRAME_S = 1 / 25
_COUNTED_CONTAINERS = {".avi", ".mov", ".mp4"}  # others only estimate their number of frames


def open_stream(url: str) -> cv2.VideoCapture:
    _silence_libraries()
    # Each further decoding thread would hold one frame back.
    settings = [cv2.CAP_PROP_N_THREADS, 1]
    settings += [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, OPEN_TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, READ_TIMEOUT_MS]
    return cv2.VideoCapture(url, cv2.CAP_FFMPEG, settings)


def open_device(device: int | str, settings: CameraSettings) -> cv2.VideoCapture:
    _silence_libraries()
    capture = cv2.VideoCapture(device, cv2.CAP_ANY if isinstance(device, int) else cv2.CAP_V4L2)
    # Uncompressed, USB 2 carries only a few large frames a second.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    width, height = settings.size_px or USUAL_SIZE_PX
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
    if settings.fps:
        capture.set(cv2.CAP_PROP_FPS, settings.fps)
    hold_controls(capture, settings)
    return capture


def _silence_libraries() -> None:
    """Turns off the logs of OpenCV and FFmpeg, which print a failed stream's address with its password."""
    name, quiet = "OPENCV_FFMPEG_LOGLEVEL", "-8"  # AV_LOG_QUIET
    os.environ[name] = quiet
    if sys.platform == "win32":
        # OpenCV's FFmpeg DLL reads the copy of the environment in msvcrt.dll, which os.environ does not reach.
        ctypes.CDLL("msvcrt")._putenv(f"{name}={quiet}".encode())
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def _is_all(frames: int, promised: float) -> bool:
    return frames >= 0.95 * promised - 2  # an edit list may hide a few


class _FedSource(PushSource):
    """A source that its own thread feeds. That starts at the first read, so that no old frames pile up before it."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._stopping = threading.Event()
        self._feeder = threading.Thread(target=self._feed, name="capture", daemon=True)

    def _feed(self) -> None:
        raise NotImplementedError

    def read(self, timeout_s: float) -> Frame | None:
        if self._feeder.ident is None:
            self._feeder.start()
        return super().read(timeout_s)

    def _end(self) -> None:
        self._stopping.set()
        super().close()

    def close(self) -> None:
        self._end()
        if self._feeder.is_alive():
            self._feeder.join(OPEN_TIMEOUT_MS / 1000 + 1)  # Python aborts if it exits while OpenCV is in a call


class CameraSource(_FedSource):
    """Drains a camera as fast as it delivers, so that its buffers hold no old frames, and reopens it when it fails."""

    def __init__(
        self,
        name: str,
        connect: Callable[[], cv2.VideoCapture],
        settings: CameraSettings,
        usual_size_px: tuple[int, int] | None = None,
    ) -> None:
        super().__init__(name)
        self._connect, self._settings, self._usual_size_px = connect, settings, usual_size_px
        self._reopen = threading.Event()

    def reconnect(self) -> None:
        self._reopen.set()

    def _feed(self) -> None:
        while not self._stopping.is_set():
            self._reopen.clear()
            with contextlib.suppress(cv2.error):
                self._drain(self._connect())
            self._stopping.wait(RETRY_S)

    def _drain(self, capture: cv2.VideoCapture) -> None:
        # An address may serve a recording. That must not race past, nor start again and count its packs twice.
        recorded_frames = capture.get(cv2.CAP_PROP_FRAME_COUNT)
        opened_s, given = time.monotonic(), 0
        checked = opened_s, given  # the time and the count of frames
        try:
            while not (self._stopping.is_set() or self._reopen.is_set()):
                asked_s = time.monotonic()
                delivered, bgr = capture.read()
                # When a read times out, the decoder hands over the old frame that it was still holding.
                if not delivered or (given and time.monotonic() - asked_s > 0.9 * READ_TIMEOUT_MS / 1000):
                    break
                given += 1
                if recorded_frames > 1:
                    due_s = opened_s + capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                    self._stopping.wait(min(due_s - time.monotonic(), 1.0))
                if given == 1 or time.monotonic() - checked[0] >= CHECK_EVERY_S:
                    fps = (given - checked[1]) / (time.monotonic() - checked[0]) if given > 1 else None
                    self._check(capture, (bgr.shape[1], bgr.shape[0]), fps)
                    checked = time.monotonic(), given
                self.push(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
        finally:
            capture.release()
        if recorded_frames > 1 and _is_all(given, recorded_frames):
            self._end()

    def _check(self, capture: cv2.VideoCapture, size_px: tuple[int, int], fps: float | None) -> None:
        """Notes how the camera falls short of its settings, after setting anew any control that slipped.

        Size and rate are measured, as drivers claim what they were asked for.
        """
        held = CameraSettings()
        if self._settings.has_controls:
            if self._settings.shortfalls(held_controls(capture)):
                hold_controls(capture, self._settings)
            held = held_controls(capture)
        self.shortfalls = self._settings.shortfalls(replace(held, size_px=size_px, fps=fps), self._usual_size_px)


class FilmSource:
    """Every frame of a video file, as fast as they are asked for."""

    medium = Medium.FILM

    def __init__(self, path: Path) -> None:
        _silence_libraries()
        self.name = str(path)
        self._capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        self._grabbed = self._capture.grab()
        if not self._grabbed:
            raise InputError(f"{path} is not a video that can be read")
        counted = path.suffix.lower() in _COUNTED_CONTAINERS
        self._promised = int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)) if counted else 0
        self._given = 0
        self._time_s = -USUAL_FRAME_S

    def read(self, timeout_s: float = math.inf) -> Frame:
        delivered, bgr = self._capture.retrieve() if self._grabbed else self._capture.read()
        self._grabbed = False
        if not delivered:
            promised, self._promised = self._promised, 0
            if not _is_all(self._given, promised):
                raise InputError(f"{self.name} is cut short or damaged: it ends at frame {self._given} of {promised}")
            raise EOFError
        self._given += 1
        stamp_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        self._time_s = stamp_s if stamp_s > self._time_s else self._time_s + USUAL_FRAME_S
        return Frame(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), self._time_s, time.monotonic())

    def reconnect(self) -> None:
        """Does nothing: a file has no connection."""

    def close(self) -> None:
        self._capture.release()


class PlaybackSource(_FedSource):
    """A video file at its own speed. Like a camera, it does not wait for a slow station."""

    medium = Medium.PLAYBACK

    def __init__(self, film: FilmSource) -> None:
        super().__init__(film.name)
        self._film = film
        self._damage: InputError | None = None

    def read(self, timeout_s: float) -> Frame | None:
        try:
            return super().read(timeout_s)
        except EOFError:
            damage, self._damage = self._damage, None
            raise damage or EOFError from None

    def _feed(self) -> None:
        started_s = time.monotonic()
        try:
            while True:
                frame = self._film.read()
                if self._stopping.wait(started_s + frame.time_s - time.monotonic()):
                    return
                self.push(frame.picture, frame.time_s)
        except InputError as error:
            self._damage = error
        except EOFError:
            pass
        finally:
            self._film.close()
            self._end()
