"""rightpack serve"""

from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.options import DEFAULT_STORE, ActorOption, StoreOption, acting
from rightpack.cli.output import say
from rightpack.domain.people import Role

if TYPE_CHECKING:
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
    by: ActorOption = None,
) -> None:
    """Serve the station page and the HTTP API. Ctrl-C ends it."""
    from rightpack.camera.sources import open_source
    from rightpack.station.accounts.accounts import Accounts
    from rightpack.station.station import Station
    from rightpack.station.workstation import NOBODY, Workstation
    from rightpack.web.server import Server
    from rightpack.web.services import Services
    from rightpack.web.settings import Settings

    settings, local = Settings(host, port, tuple(name or ()), certificate, key, proxy), acting(by, Role.ADMIN)
    with ExitStack() as stack:
        station = stack.enter_context(Station(store))
        has_accounts = Accounts(station.store).exist()
        settings.refuse_unsafe(has_accounts)
        station.recogniser.warm_up()  # before the camera opens, or its first frames would be stale
        frames = None if source is None else stack.enter_context(closing(open_source(source, paced=True)))
        workstation = Workstation(station, frames, NOBODY if has_accounts else local)
        run(Server(Services(workstation, settings, local)), f"The station for {station.store.label}")


def run(server: "Server", what: str) -> None:
    say(f"{what} is at {server.url}", "bold")
    say(f"Its API is described at {server.url}/docs. Ctrl-C ends it.", "dim")
    with suppress(KeyboardInterrupt):
        server.serve_until_stopped()
