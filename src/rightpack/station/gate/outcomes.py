"""What a gate answers its controller, and what it tells the watcher."""

from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import TypeAlias


class GateAnswer(IntEnum):
    """What the controller is told of a pack, numbered as in the register map. Anything but PASS means divert."""

    WAIT = 0
    PASS = 1
    REFUSED = 2
    LATE = 3
    UNSEEN = 4
    UNSURE = 5

    @property
    def cause(self) -> str:
        """Why a pack with this answer was diverted."""
        return {
            GateAnswer.WAIT: "it had no answer yet",
            GateAnswer.PASS: "the controller diverted it, although it was passed",
            GateAnswer.REFUSED: "the order did not take it",
            GateAnswer.LATE: "its verdict came too late",
            GateAnswer.UNSEEN: "the camera did not see it",
            GateAnswer.UNSURE: "it could not be told from the packs around it",
        }[self]


class GateStatus(IntFlag):
    """The station's state, as the bits of the register map."""

    READY = 1
    NO_ORDER = 2
    BLIND = 4
    NO_HEARTBEAT = 8
    OUT_OF_STEP = 16
    BEHIND = 32
    BLURRED = 64
    LIGHT = 128
    COLOUR = 256
    REFERRALS = 512
    CAMERA_SETTINGS = 1024


@dataclass(frozen=True, slots=True)
class JudgedPack:
    """A pack that has its verdict, and is on record."""

    sequence: int
    may_pass: bool
    order_id: str | None
    entry: int | None  # its number in that order's check


@dataclass(frozen=True, slots=True)
class Withdrawn:
    """The outcome for packs that are on record and must not count."""

    packs: tuple[JudgedPack, ...]
    reason: str


@dataclass(frozen=True, slots=True)
class Unaccounted:
    """What went through the gate is not known, or not what was answered."""

    packs: tuple[JudgedPack, ...]
    at_s: float
    reason: str = ""


@dataclass(frozen=True, slots=True)
class GateActed:
    """The controller has reported what it did with the pack that it announced under `number`."""

    number: int
    passed: bool
    answer: GateAnswer
    packs: tuple[JudgedPack, ...]  # none if the camera did not see it
    announced_s: float
    camera_lag_ms: float | None  # how much later than the controller the camera saw a pack at the barrier


GateOutcome: TypeAlias = Withdrawn | Unaccounted | GateActed
