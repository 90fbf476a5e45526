"""rightpack prove"""

from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli import rig_options as rig
from rightpack.cli.options import DEFAULT_STORE, ActorOption, StoreOption, acting
from rightpack.cli.output import plain, say
from rightpack.cli.watch import FIRST_FRAME_S, EventPrinter, SourceArgument, run_watcher
from rightpack.domain.errors import InputError

if TYPE_CHECKING:
    from rightpack.station.watch_events import Event

NOT_PASSED = 1


def register(app: typer.Typer) -> None:
    app.command()(prove)


def prove(
    challenge: Annotated[Path, typer.Argument(help="A list with a row for each pack, and the column `expected`.")],
    source: SourceArgument,
    store: StoreOption = DEFAULT_STORE,
    out: Annotated[Path | None, typer.Option(help="The report, a new HTML file. Else it is named by date.")] = None,
    least_confirmed: Annotated[
        int, typer.Option(min=1, max=100, metavar="PERCENT", help="Of the right packs, to pass.")
    ] = 98,
    by: ActorOption = None,
    camera_size: rig.SizeOption = None,
    camera_fps: rig.FpsOption = None,
    exposure_ms: rig.ExposureOption = None,
    focus: rig.FocusOption = None,
    white_balance: rig.WhiteBalanceOption = None,
    deadline_ms: rig.DeadlineOption = rig.DEADLINE_MS,
) -> None:
    """Run your own right and wrong packs past the camera, and write a report to sign. Ctrl-C ends a camera's run."""
    from rightpack.camera.frames import Medium
    from rightpack.camera.sources import open_source
    from rightpack.station.proof.challenge import read_challenge
    from rightpack.station.proof.report import ChallengeRun
    from rightpack.station.station import Station
    from rightpack.station.watch import Watcher, WatchSetup
    from rightpack.station.watch.setup import rig_drift

    out = out or Path(f"rightpack-proof-{datetime.now():%Y-%m-%d-%H%M%S}.html")
    if out.exists() or not out.parent.is_dir():
        raise InputError(f"{out} exists already" if out.exists() else f"the folder {out.parent} does not exist")
    camera, person = rig.camera_settings(camera_size, camera_fps, exposure_ms, focus, white_balance), acting(by)
    with closing(open_source(source, settings=camera)) as frames, Station(store, create=False) as station:
        if frames.medium is Medium.PHOTOS:
            raise InputError(f"{source} is a folder: show the packs to a camera, or give a film of them")
        run = ChallengeRun(read_challenge(challenge, {product.id for product in station.products()}), least_confirmed)
        printer = EventPrinter(station, json=False)

        def on_event(event: "Event") -> None:
            run.note(event)
            printer.show(event)

        station.recogniser.warm_up()
        setup = WatchSetup(deadline_ms / 1000, drift=rig_drift(station, frames, person))
        watcher = Watcher(frames, station.recogniser, on_event, setup=setup)
        if not run_watcher(watcher, printer.connected, FIRST_FRAME_S):
            raise InputError(f"no picture came from {frames.name} in {FIRST_FRAME_S:.0f} s")
        run.write_report(out, station, person, frames.name, camera, watcher.view().readings)
    say()
    for each in run.criteria():
        mark = plain("met      ", "green") if each.is_met else plain("not met  ", "bold red")
        say(mark + plain(f"{each.demand} ({each.found})"))
    say(f"The report is {out}", "bold")
    raise typer.Exit(0 if all(each.is_met for each in run.criteria()) else NOT_PASSED)
