"""What a watcher tells its listener, and what it shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

from rightpack.camera.appearances import View
from rightpack.camera.health import CameraState
from rightpack.domain.picture import Picture, Point
from rightpack.domain.results import Pack, Verdict
from rightpack.station.gate.outcomes import GateActed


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
    late: bool = False  # a belt had carried it past its deadline, so it does not count
    diverted: bool = False  # the gate does not let it pass, whatever its verdict
    faces: Sequence[View] = ()  # the best view of each camera that saw it alone and whole

    @property
    def may_pass(self) -> bool:
        """An order took it in time. A belt diverts every other pack."""
        return self.order_id is not None and self.is_sound and not (self.late or self.diverted)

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
    UNCLEAR = "unclear"  # a pack on the plate waits to be moved
    UNREADABLE = "unreadable"  # a photo, or the rest of a film
    NOT_RECORDED = "not_recorded"
    FAULT = "fault"  # recognition failed
    # The rest are troubles that last, and are told once as they begin.
    BLURRED = "blurred"
    LIGHT = "light"
    COLOUR = "colour"
    REFERRALS = "referrals"
    CAMERA_SETTINGS = "camera_settings"  # the camera does not give what it was asked for
    OTHER_CAMERA = "other_camera"  # its packs cannot be paired with the first camera's
    NO_CONTROLLER = "no_controller"
    OUT_OF_STEP = "out_of_step"  # the light barrier's packs and the camera's


TROUBLES = tuple(NoticeKind)[tuple(NoticeKind).index(NoticeKind.BLURRED) :]


@dataclass(frozen=True, slots=True)
class Notice:
    kind: NoticeKind
    message: str


Event: TypeAlias = PackSeen | PackLeft | CameraChanged | Notice | GateActed


@dataclass(frozen=True, slots=True)
class RigReadings:
    """What the latest packs and frames show of the rig. Each is None until it is known."""

    blur_px: float | None = None
    light_ratio: float | None = None  # to the baseline
    colour_ratio: float | None = None  # between the channels that have moved most and least from the baseline
    referral_share: float | None = None


@dataclass(frozen=True, slots=True)
class LiveOutline:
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
    outlines: tuple[LiveOutline, ...] = ()
    current: PackSeen | None = None  # the verdict that holds for what is in view now
    advice: str | None = None  # what to do with an unclear pack that waits for a further view
    behind: bool = False
    troubles: Mapping[NoticeKind, str] = field(default_factory=dict)  # those that last, each with its message
    readings: RigReadings = field(default_factory=RigReadings)
