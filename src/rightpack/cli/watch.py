"""rightpack watch"""

import math
import os
import signal
import sys
import threading
import time
from contextlib import ExitStack, closing, redirect_stdout
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli import rig_options as rig
from rightpack.cli.identify import describe_pack
from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, StoreOption, acting
from rightpack.cli.orders.check import NOT_COMPLETE
from rightpack.cli.output import BAD_INPUT, VERDICT_STYLES, plain, print_json, say, warn
from rightpack.domain.errors import InputError, StoreError
from rightpack.domain.people import Role
from rightpack.domain.quoted_words import without_quoted_words

if TYPE_CHECKING:
    from rightpack.domain.people import Person
    from rightpack.station.checks import Checks
    from rightpack.station.station import Station
    from rightpack.station.watch import Watcher
    from rightpack.station.watch_events import Event, PackSeen

FIRST_FRAME_S = 10.0
_TICK_S = 0.2  # on Windows, Ctrl-C is not noticed until a wait has ended
SourceArgument = Annotated[
    str,
    typer.Argument(
        envvar="RIGHTPACK_SOURCE",
        help="A camera's number (0 is the first), an rtsp:// or http:// address, a video file or a folder.",
    ),
]
SourcesArgument = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="SOURCE...",
        help="A camera's number (0 is the first), an rtsp:// or http:// address, a video file or a folder. "
        "Further ones see the same place of a belt from other sides. The default is RIGHTPACK_SOURCE.",
    ),
]


def register(app: typer.Typer) -> None:
    app.command()(watch)


def watch(
    sources: SourcesArgument = None,
    store: StoreOption = DEFAULT_STORE,
    order: Annotated[str | None, typer.Option(help="Check the packs against this order: its number or file.")] = None,
    order_id: Annotated[str | None, typer.Option(help="Which order, if the file holds several.")] = None,
    json: JsonOption = False,
    by: ActorOption = None,
    record: Annotated[bool, typer.Option(help="Record each pack with its photo. An order always does.")] = True,
    real_time: Annotated[bool, typer.Option("--real-time", help="Play a video file at its own speed.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for ever for a camera's first picture.")] = False,
    teach: Annotated[bool, typer.Option("--teach", help="Enrol the faces of each pack that its code names.")] = False,
    camera_size: rig.SizeOption = None,
    camera_fps: rig.FpsOption = None,
    exposure_ms: rig.ExposureOption = None,
    focus: rig.FocusOption = None,
    white_balance: rig.WhiteBalanceOption = None,
    new_baseline: rig.NewBaselineOption = False,
    deadline_ms: rig.DeadlineOption = rig.DEADLINE_MS,
    gate_port: rig.GatePortOption = None,
    gate_controller: rig.GateControllerOption = None,
    barrier: rig.BarrierOption = rig.BARRIER,
    camera_lag_ms: rig.CameraLagOption = 0,
) -> None:
    """Follow a camera, stream, video file or folder, and report each pack once. Ctrl-C ends it."""
    from rightpack.camera.frames import Medium
    from rightpack.camera.other_camera import require_one_belt
    from rightpack.camera.sources import open_source
    from rightpack.station.checks import Checks
    from rightpack.station.orders import Orders
    from rightpack.station.station import Station
    from rightpack.station.watch import Watcher
    from rightpack.station.watch.teaching import Teacher
    from rightpack.station.watch_events import PackSeen
    from rightpack.station.watch_order import CheckTally

    # One address may hold spaces, so the variable is not split as Typer would.
    if not (sources := sources or list(filter(None, [os.environ.get("RIGHTPACK_SOURCE")]))):
        raise InputError("give the SOURCE to watch, or set RIGHTPACK_SOURCE")
    if teach and order is not None:
        raise InputError("a teaching run changes the catalogue, so it cannot check an order")
    if order_id is not None and order is None:
        raise InputError("--order-id chooses among the orders in a file: give that file with --order")
    camera = rig.camera_settings(camera_size, camera_fps, exposure_ms, focus, white_balance)
    belt = rig.BeltOptions(deadline_ms, gate_port, gate_controller, barrier, camera_lag_ms)
    with ExitStack() as stack:
        # Photos left over from an earlier order must not fill this one.
        opened = partial(open_source, paced=real_time or gate_port is not None, include_present=order is None)
        frames = stack.enter_context(closing(opened(sources[0], settings=camera)))
        others = [stack.enter_context(closing(opened(each, settings=camera))) for each in sources[1:]]
        require_one_belt([frames, *others])
        if teach and frames.medium is Medium.PHOTOS:
            raise InputError("a teaching run needs a camera or a video file: list photos for `rightpack enroll`")
        station = stack.enter_context(Station(store, create=False))
        person, checks = acting(by), Checks(station.store)
        number = None if order is None else Orders(station.store).call_up(order, person, order_id)
        if number is not None:
            checks.take_up(number, person)
        recogniser = station.recogniser
        recogniser.warm_up()
        printer = EventPrinter(station, json)
        teacher = stack.enter_context(closing(Teacher(station, acting(by, Role.PHARMACIST), warn))) if teach else None

        def on_event(event: "Event") -> None:
            printer.show(event)
            if teacher and isinstance(event, PackSeen):
                teacher.see(event)

        with rig.watch_setup(station, frames, person, belt, new_baseline) as setup:
            watcher = Watcher(frames, recogniser, on_event, CheckTally(checks, number, person, record), setup, others)
            if not run_watcher(watcher, printer.connected, math.inf if wait else FIRST_FRAME_S):
                raise InputError(f"no picture came from {frames.name} in {FIRST_FRAME_S:.0f} s; --wait keeps trying")
        complete = number is None or _conclude(checks, number, person, printer.failed, json)
    raise typer.Exit(BAD_INPUT if printer.failed else 0 if complete else NOT_COMPLETE)


def run_watcher(watcher: "Watcher", connected: threading.Event, patience_s: float) -> bool:
    """Watches to the end, and gives False if no picture came. After Ctrl-C or SIGTERM, seen packs are still judged."""
    terminated = threading.Event()

    def terminate(*_signal: object) -> None:
        terminated.set()
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGTERM, terminate)
    try:
        watcher.start()
        until_s = time.monotonic() + patience_s
        while not connected.wait(_TICK_S):
            if time.monotonic() >= until_s:
                return False
        watcher.wait()
    except KeyboardInterrupt:
        pass
    finally:
        signal.signal(signal.SIGTERM, before)
        watcher.stop(cut_off=terminated.is_set())
    return True


def _conclude(checks: "Checks", number: str, person: "Person", failed: bool, json: bool) -> bool:
    from rightpack.checking.view import Status
    from rightpack.cli.orders.check_table import show_check

    view = checks.conclude(number, person, "not everything that passed could be checked" if failed else None)
    with redirect_stdout(sys.stderr if json else sys.stdout):
        say()
        show_check(view, json=False)
    return view.status is Status.COMPLETE


class EventPrinter:
    """Verdicts go to standard output, and all else to standard error."""

    def __init__(self, station: "Station", json: bool) -> None:
        self._station, self._json = station, json
        self.connected = threading.Event()
        self.failed = False

    def show(self, event: "Event") -> None:
        from rightpack.camera.health import CameraState
        from rightpack.station.gate.outcomes import GateActed
        from rightpack.station.watch.event_json import seen_json
        from rightpack.station.watch_events import CameraChanged, Notice, NoticeKind, PackSeen

        match event:
            case PackSeen() if self._json:
                print_json(seen_json(event))
            case PackSeen():
                self._show_pack(event)
            case GateActed():
                lag = "" if event.camera_lag_ms is None else f" (camera lag {event.camera_lag_ms:.0f} ms)"
                did = "passed" if event.passed else f"was diverted: {event.answer.cause}"
                warn(f"The controller's pack {event.number} {did}{lag}", "dim")
            case CameraChanged(state, message):
                if state is not CameraState.LOST:
                    self.connected.set()
                if state is not CameraState.ENDED:
                    warn(message, "dim" if state is CameraState.LIVE else "red")
            case Notice(kind, message):
                self.failed |= kind in (NoticeKind.UNREADABLE, NoticeKind.NOT_RECORDED, NoticeKind.FAULT)
                warn(message)

    def _show_pack(self, event: "PackSeen") -> None:
        pack = event.pack
        line = plain(f"{event.sequence:>4}  ") + plain(f"{pack.verdict:<10} ", VERDICT_STYLES[pack.verdict])
        try:
            line += plain(describe_pack(self._station, pack))
        except StoreError:  # a name is not worth stopping for
            line += plain(pack.product_id or without_quoted_words(pack).reason)
        if pack.product_id and not event.is_sound:
            line += plain(f"  take it out: {', '.join(event.problems) or 'not counted'}", "bold red")
        elif pack.product_id and event.order_id and not event.may_pass:
            line += plain("  not counted: " + ("too late" if event.late else "diverted"), "bold red")
        say(line)
