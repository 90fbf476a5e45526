"""What a watcher tells its listener, and what it shows."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from rightpack.camera.health import CameraState
from rightpack.domain.picture import Picture, Point
from rightpack.domain.results import Pack, Verdict


@dataclass(frozen=True, slots=True, eq=False)
class PackSeen:
    sequence: int  # from 1, without holes, in the order in which the packs came
    pack: Pack
    picture: Picture  # the whole frame that the verdict comes from
    order_id: str | None
    recorded: bool  # False if its order's check could not take it; a Notice says why
    latency_ms: float  # from the frame that made it ready for a verdict
    entry: int | None = None  # its number in that check
    problems: tuple[str, ...] = ()  # the kinds of problem that it raised there
    refused: bool = False  # it fills no line of its order
    time_s: float = 0.0  # of the frame, on the source's clock

    @property
    def may_pass(self) -> bool:
        """An order took it. A belt diverts every other pack."""
        return self.order_id is not None and self.is_sound

    @property
    def is_sound(self) -> bool:
        """Nothing speaks against it, though there may be no order."""
        return self.pack.verdict is Verdict.CONFIRMED and self.recorded and not (self.problems or self.refused)


@dataclass(frozen=True, slots=True)
class PackLeft:
    sequence: int


@dataclass(frozen=True, slots=True)
class CameraChanged:
    state: CameraState
    message: str


class NoticeKind(StrEnum):
    BEHIND = "behind"  # verdicts come late, or frames were dropped
    MISSED = "missed"  # packs may have passed unseen
    PARTLY_IN_VIEW = "partly_in_view"
    UNREADABLE = "unreadable"  # a photo, or the rest of a film
    NOT_RECORDED = "not_recorded"
    FAULT = "fault"  # recognition failed


@dataclass(frozen=True, slots=True)
class Notice:
    kind: NoticeKind
    message: str


Event: TypeAlias = PackSeen | PackLeft | CameraChanged | Notice


@dataclass(frozen=True, slots=True)
class Outline:
    """Something in view, in pixels of the frame. Until it has a verdict, `sequence` and `verdict` are None."""

    points: tuple[Point, ...]
    sequence: int | None
    verdict: Verdict | None
    whole: bool


@dataclass(frozen=True, slots=True, eq=False)
class LiveView:
    state: CameraState
    message: str
    picture: Picture | None = None  # the newest frame; None unless the camera is live
    frame_number: int = 0
    outlines: tuple[Outline, ...] = ()
    current: PackSeen | None = None  # the verdict that holds for what is in view now
    behind: bool = False
