"""From what a user types to a source of frames."""

import os
import re
from functools import partial
from pathlib import Path

from rightpack.camera.capture import CameraSource, FilmSource, PlaybackSource, open_device, open_stream
from rightpack.camera.folder import FolderSource
from rightpack.camera.frames import FrameSource
from rightpack.camera.settings import USUAL_SIZE_PX, CameraSettings
from rightpack.domain.errors import InputError
from rightpack.imaging.read import IMAGE_SUFFIXES

STREAM_SCHEMES = ("rtsp", "rtsps", "http", "https")
_EXPECTED = "expected a camera's number, an rtsp:// or http:// address, a video file or a folder"
_ADDRESS = re.compile(r"(?:[^/?#]*@)?(?P<host>(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::\d{1,5})?)(?:[/?#][^@]*)?")


def open_source(
    text: str, *, paced: bool = False, include_present: bool = False, settings: CameraSettings | None = None
) -> FrameSource:
    """The camera, stream, folder or video file that the text names.

    A camera or stream need not answer yet: it is tried until it does.

    `paced` plays a file at its own speed. `include_present` also reads the photos that a folder already holds. A USB
    camera is given the `settings`. Of a stream, the size and rate are only checked.
    """
    text, settings = text.strip(), settings or CameraSettings()
    scheme, separator, rest = text.partition("://")
    if separator:
        return _stream(scheme.lower(), rest, settings)
    if re.fullmatch(r"[0-9]{1,3}", text):
        return CameraSource(f"camera {int(text)}", partial(open_device, int(text), settings), settings, USUAL_SIZE_PX)
    if text.startswith(("/dev/video", "/dev/v4l/")):
        return CameraSource(text, partial(open_device, text, settings), settings, USUAL_SIZE_PX)
    if not os.path.exists(text):  # noqa: PTH110 (Path("") is the current folder, and a long name raises)
        shown = "The source" if not text or re.search(r"[@=]|:.*[:/]", text[2:]) else text  # a mistyped address
        raise InputError(f"{shown} does not exist: {_EXPECTED}")
    path = Path(text)
    if settings != CameraSettings():
        raise InputError(f"{path} is no camera, so its size, rate, exposure, focus and white balance cannot be set")
    if path.is_dir():
        return FolderSource(path, include_present)
    if path.suffix.lower() in IMAGE_SUFFIXES:
        raise InputError(f"{path} is a single photo: use `rightpack identify`, or watch its folder")
    film = FilmSource(path)
    return PlaybackSource(film) if paced else film


def _stream(scheme: str, rest: str, settings: CameraSettings) -> FrameSource:
    if settings.has_controls:
        raise InputError("a stream's exposure, focus and white balance are set on the camera's own page")
    if scheme not in STREAM_SCHEMES:
        raise InputError(f"That kind of address cannot be watched: {_EXPECTED}")
    # Cameras also take passwords in the path and the query, so only the host is ever shown.
    address = _ADDRESS.fullmatch(rest)
    if address is None:
        raise InputError(
            f"The stream's address cannot be read: expected {scheme}://user:password@host:port/path, "
            "with any @ / ? # in the password written as %40 %2F %3F %23"
        )
    return CameraSource(f"{scheme}://{address['host']}", partial(open_stream, f"{scheme}://{rest}"), settings)
