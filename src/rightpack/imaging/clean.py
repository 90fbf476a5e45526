"""Photos without their metadata: no place, time, camera, author, thumbnail or attached film."""

import hashlib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from PIL import ExifTags, Image

from rightpack.imaging.read import decode_picture, open_image

# JPEG markers: ITU-T T.81, table B.1. Inside a scan, FF 00 is data and FF D0 to FF D7 are restarts.
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_START, _END = b"\xff\xd8", b"\xff\xd9"
_START_OF_SCAN, _COMMENT = 0xDA, 0xFE
_APP0, _APP1, _APP2, _APP14, _APP15 = 0xE0, 0xE1, 0xE2, 0xEE, 0xEF


@dataclass(frozen=True, slots=True)
class CleanPhoto:
    data: bytes
    sha256: str


def clean_photo(data: bytes, name: str) -> CleanPhoto:
    """The photo without metadata, with the same pixels. A JPEG keeps its compressed data, and others become PNGs."""
    with open_image(data, name) as image:
        if data.startswith(_START):
            cleaned = _clean_jpeg(data, image.getexif().get(ExifTags.Base.Orientation))
        else:
            buffer = io.BytesIO()
            Image.fromarray(decode_picture(data, name)).save(buffer, "PNG", compress_level=1)
            cleaned = buffer.getvalue()
    return CleanPhoto(cleaned, hashlib.sha256(cleaned).hexdigest())


def media_type(cleaned: bytes) -> str:
    return "image/jpeg" if cleaned.startswith(_START) else "image/png"


def _clean_jpeg(data: bytes, orientation: Any) -> bytes:
    parts = [_START, *_picture_segments(data), _END]
    if orientation in range(2, 9):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = int(orientation)
        parts.insert(2 if parts[1][1] == _APP0 else 1, _segment(_APP1, exif.tobytes()))
    return b"".join(parts)


def _picture_segments(data: bytes) -> Iterator[bytes]:
    """The JPEG's segments that bear on its first picture's pixels. Phones append more pictures, with their own GPS."""
    found = _MARKER.search(data, len(_START))
    while found and found.group() != _END:
        start, marker = found.start(), found.group()[1]
        end = start + 2 + max(2, int.from_bytes(data[start + 2 : start + 4]))
        payload = data[start + 4 : end]
        found = _MARKER.search(data, end)
        if marker == _START_OF_SCAN:
            yield data[start : found.start() if found else None]
        elif marker == _APP0 and payload.startswith(b"JFIF\0"):
            yield _segment(_APP0, payload[:12] + b"\0\0")  # with a thumbnail of 0 x 0
        elif _describes_colour(marker, payload) or not (_APP0 <= marker <= _APP15 or marker == _COMMENT):
            yield data[start:end]


def _describes_colour(marker: int, payload: bytes) -> bool:
    return (marker, payload[:12]) == (_APP2, b"ICC_PROFILE\0") or (marker, payload[:5]) == (_APP14, b"Adobe")


def _segment(marker: int, payload: bytes) -> bytes:
    return bytes((0xFF, marker)) + (len(payload) + 2).to_bytes(2) + payload
