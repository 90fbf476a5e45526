"""rightpack serve"""

from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli import rig_options as rig
from rightpack.cli.options import DEFAULT_STORE, ActorOption, StoreOption, acting
from rightpack.cli.output import say
from rightpack.domain.people import Role

if TYPE_CHECKING:
    from rightpack.station.intake.intake import Intake
    from rightpack.web.server import Server

DEFAULT_PORT = 8700
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="The port to serve on; 0 takes a free one.")]


def register(app: typer.Typer) -> None:
    app.command()(serve)


def serve(
    store: StoreOption = DEFAULT_STORE,
    source: Annotated[
        str | None,
        typer.Option(
            envvar="RIGHTPACK_SOURCE",
            help="The camera: its number, a stream's address, a video file or a folder. Else the browser's is used.",
        ),
    ] = None,
    port: PortOption = DEFAULT_PORT,
    host: Annotated[str, typer.Option(help="Any address but loopback needs accounts and TLS.")] = "127.0.0.1",
    name: Annotated[list[str] | None, typer.Option(help="A host name that browsers use. May be repeated.")] = None,
    certificate: Annotated[Path | None, typer.Option(help="Serve TLS with this PEM certificate chain.")] = None,
    key: Annotated[Path | None, typer.Option(help="The certificate's private key.")] = None,
    proxy: Annotated[str | None, typer.Option(metavar="ADDRESS", help="The address of a TLS proxy in front.")] = None,
    inbox: Annotated[Path | None, typer.Option(help="Import the order files that are put in this folder.")] = None,
    outbox: Annotated[Path | None, typer.Option(help="Write each finished check's result to this folder.")] = None,
    mllp_port: Annotated[int | None, typer.Option(min=0, max=65535, help="Listen for HL7 orders on this port.")] = None,
    mllp_sender: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="An address or network that may send HL7. May be repeated."),
    ] = None,
    mllp_host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Listen for HL7 on only this address of the machine.")
    ] = None,
    by: ActorOption = None,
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
    """Serve the station page and the HTTP API. Ctrl-C ends it."""
    from rightpack.camera.sources import open_source
    from rightpack.station.accounts.accounts import Accounts
    from rightpack.station.intake.intake import IntakeSettings
    from rightpack.station.station import Station
    from rightpack.station.workstation import NOBODY, Workstation
    from rightpack.web.server import Server
    from rightpack.web.services import Services
    from rightpack.web.settings import Settings

    camera = rig.camera_settings(camera_size, camera_fps, exposure_ms, focus, white_balance)
    belt = rig.BeltOptions(deadline_ms, gate_port, gate_controller, barrier, camera_lag_ms)
    intake = IntakeSettings(inbox, outbox, mllp_port, mllp_host, tuple(mllp_sender or ()))
    settings, local = Settings(host, port, tuple(name or ()), certificate, key, proxy, intake), acting(by, Role.ADMIN)
    with ExitStack() as stack:
        station = stack.enter_context(Station(store))
        has_accounts = Accounts(station.store).exist()
        settings.refuse_unsafe(has_accounts)
        intake.refuse_unusable(station.store)
        station.recogniser.warm_up()  # before the camera opens, or its first frames would be stale
        frames = (
            None if source is None else stack.enter_context(closing(open_source(source, paced=True, settings=camera)))
        )
        setup = stack.enter_context(rig.watch_setup(station, frames, local, belt, new_baseline))
        workstation = Workstation(station, frames, NOBODY if has_accounts else local, setup, camera)
        services = Services(workstation, settings, local)
        server = Server(services)
        _describe(stack.enter_context(services.intake))
        run(server, f"The station for {station.store.label}")


def _describe(intake: "Intake") -> None:
    if intake.settings.inbox:
        say(f"Order files are taken from {intake.settings.inbox}.")
    if intake.listener:
        say(f"HL7 orders are taken on {intake.listener.host}, port {intake.listener.port}.")
    if intake.settings.outbox:
        say(f"Results are written to {intake.settings.outbox}.")


def run(server: "Server", what: str) -> None:
    say(f"{what} is at {server.url}", "bold")
    say(f"Its API is described at {server.url}/docs. Ctrl-C ends it.", "dim")
    with suppress(KeyboardInterrupt):
        server.serve_until_stopped()
