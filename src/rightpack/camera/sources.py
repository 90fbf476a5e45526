"""From what a user types to a source of frames."""

import os
import re
from functools import partial
from pathlib import Path

from rightpack.camera.capture import CameraSource, FilmSource, PlaybackSource, open_device, open_stream
from rightpack.camera.folder import FolderSource
from rightpack.camera.frames import Source
from rightpack.domain.errors import InputError
from rightpack.imaging.read import IMAGE_SUFFIXES

STREAM_SCHEMES = ("rtsp", "rtsps", "http", "https")
_EXPECTED = "expected a camera's number, an rtsp:// or http:// address, a video file or a folder"
_ADDRESS = re.compile(r"(?:[^/?#]*@)?(?P<host>(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::\d{1,5})?)(?:[/?#][^@]*)?")


def open_source(text: str, *, paced: bool = False, include_present: bool = False) -> Source:
    """A camera or stream need not answer yet: it is tried until it does.

    `paced` plays a file at its own speed. `include_present` also reads the photos that a folder already holds.
    """
    text = text.strip()
    scheme, separator, rest = text.partition("://")
    if separator:
        return _stream(scheme.lower(), rest)
    if re.fullmatch(r"[0-9]{1,3}", text):
        return CameraSource(f"camera {int(text)}", partial(open_device, int(text)))
    if text.startswith(("/dev/video", "/dev/v4l/")):
        return CameraSource(text, partial(open_device, text))
    if not os.path.exists(text):  # noqa: PTH110 (Path("") is the current folder, and a long name raises)
        shown = "The source" if not text or re.search(r"[@=]|:.*[:/]", text[2:]) else text  # a mistyped address
        raise InputError(f"{shown} does not exist: {_EXPECTED}")
    path = Path(text)
    if path.is_dir():
        return FolderSource(path, include_present)
    if path.suffix.lower() in IMAGE_SUFFIXES:
        raise InputError(f"{path} is a single photo: use `rightpack identify`, or watch its folder")
    film = FilmSource(path)
    return PlaybackSource(film) if paced else film


def _stream(scheme: str, rest: str) -> Source:
    if scheme not in STREAM_SCHEMES:
        raise InputError(f"That kind of address cannot be watched: {_EXPECTED}")
    # Cameras also take passwords in the path and the query, so only the host is ever shown.
    address = _ADDRESS.fullmatch(rest)
    if address is None:
        raise InputError(
            f"The stream's address cannot be read: expected {scheme}://user:password@host:port/path, "
            "with any @ / ? # in the password written as %40 %2F %3F %23"
        )
    return CameraSource(f"{scheme}://{address['host']}", partial(open_stream, f"{scheme}://{rest}"))
