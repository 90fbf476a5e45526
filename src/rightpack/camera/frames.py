"""What every source of pictures gives."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from rightpack.domain.picture import Picture


@dataclass(frozen=True, slots=True)
class Frame:
    picture: Picture
    time_s: float  # on the source's own clock: only differences mean anything
    arrived_s: float  # by the station's clock
    dropped_before: int = 0  # frames that were thrown away because nobody fetched them in time
    shortfalls: tuple[str, ...] = ()  # each way in which the camera differs from what it was asked for


class Medium(Enum):
    CAMERA = auto()  # does not wait, and can be lost or freeze
    PLAYBACK = auto()  # a film at its own speed: does not wait
    FILM = auto()  # waits for its reader
    PHOTOS = auto()  # single pictures that have nothing to do with each other


class FrameSource(Protocol):
    @property
    def name(self) -> str:
        """Safe to show: never holds a password."""

    @property
    def medium(self) -> Medium: ...

    def read(self, timeout_s: float) -> Frame | None:
        """The next frame, or None if none came in time.

        Raises EOFError after the last frame, and InputError for a piece that cannot be read; reading may then go on.
        """

    def reconnect(self) -> None:
        """Start afresh, if the source can. Does not block."""

    def close(self) -> None: ...
