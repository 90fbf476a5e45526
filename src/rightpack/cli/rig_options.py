"""The options with which `watch` and `serve` are told about their camera and belt."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.camera.settings import CameraSettings, parse_size
from rightpack.cli.output import warn
from rightpack.domain.errors import InputError

if TYPE_CHECKING:
    from rightpack.camera.frames import FrameSource
    from rightpack.domain.people import Person
    from rightpack.station.station import Station
    from rightpack.station.watch import WatchSetup

DEADLINE_MS = 300
BARRIER = 0.5
_CAMERA, _BELT = "Camera", "Belt"


def _number(value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise typer.BadParameter("nan is not a number")
    return value


SizeOption = Annotated[
    str | None, typer.Option(metavar="WxH", help="The size to ask for; else 1920x1080.", rich_help_panel=_CAMERA)
]
FpsOption = Annotated[
    float | None, typer.Option(min=1, max=240, callback=_number, help="Frames a second.", rich_help_panel=_CAMERA)
]
ExposureOption = Annotated[
    float | None,
    typer.Option(min=0.1, max=1000, callback=_number, help="Hold this exposure time.", rich_help_panel=_CAMERA),
]
FocusOption = Annotated[
    float | None,
    typer.Option(
        min=0, max=65535, callback=_number, help="Hold this focus, in the camera's steps.", rich_help_panel=_CAMERA
    ),
]
WhiteBalanceOption = Annotated[
    int | None,
    typer.Option(min=1000, max=20000, metavar="KELVIN", help="Hold this white balance.", rich_help_panel=_CAMERA),
]
NewBaselineOption = Annotated[
    bool, typer.Option("--new-baseline", help="Take the rig as it is now for its baseline.", rich_help_panel=_CAMERA)
]
DeadlineOption = Annotated[
    int, typer.Option(min=1, help="From a riding pack's last frame to its verdict, at most.", rich_help_panel=_BELT)
]
GatePortOption = Annotated[
    int | None,
    typer.Option(min=0, max=65535, help="Answer a gate's controller over Modbus TCP here.", rich_help_panel=_BELT),
]
GateControllerOption = Annotated[
    list[str] | None,
    typer.Option(metavar="ADDRESS", help="A controller on another machine. May be repeated.", rich_help_panel=_BELT),
]
BarrierOption = Annotated[
    float,
    typer.Option(
        min=0.3,
        max=0.9,
        callback=_number,
        help="The light barrier's place: 0 where the belt enters the view, 1 where it leaves.",
        rich_help_panel=_BELT,
    ),
]
CameraLagOption = Annotated[
    int, typer.Option(min=0, max=1500, help="How late the camera's frames arrive.", rich_help_panel=_BELT)
]


def camera_settings(
    size: str | None, fps: float | None, exposure_ms: float | None, focus: float | None, white_balance_k: float | None
) -> CameraSettings:
    return CameraSettings(None if size is None else parse_size(size), fps, exposure_ms, focus, white_balance_k)


@dataclass(frozen=True, slots=True)
class BeltOptions:
    deadline_ms: int
    gate_port: int | None
    gate_controllers: list[str] | None
    barrier: float
    camera_lag_ms: int

    def __post_init__(self) -> None:
        if self.gate_port is None and (self.gate_controllers or self.barrier != BARRIER or self.camera_lag_ms):
            raise InputError("--gate-controller, --barrier and --camera-lag-ms describe a gate: give --gate-port too")


@contextmanager
def watch_setup(
    station: "Station", source: "FrameSource | None", person: "Person", belt: BeltOptions, new_baseline: bool
) -> Iterator["WatchSetup"]:
    """The watcher's setup from the options. The gate, if there is one, answers its controller until the block ends."""
    from rightpack.camera.frames import Medium
    from rightpack.station.gate.gate import Gate, GateSettings
    from rightpack.station.watch.setup import WatchSetup, rig_drift

    deadline_s = belt.deadline_ms / 1000
    drift = None if source is None else rig_drift(station, source, person, new_baseline)
    if belt.gate_port is None:
        yield WatchSetup(deadline_s, drift=drift)
        return
    if source is None or source.medium is Medium.PHOTOS:
        raise InputError("a gate needs the station's own camera, a stream or a video file as the source")
    from rightpack.station.gate.modbus import ModbusListener

    gate = Gate(GateSettings(belt.barrier, belt.camera_lag_ms / 1000, deadline_s))
    with closing(ModbusListener(gate, belt.gate_port, belt.gate_controllers or ())) as listener:
        warn(f"The gate's controller is answered on {listener.host}, port {listener.port}.", "dim")
        yield WatchSetup(deadline_s, gate, drift)
