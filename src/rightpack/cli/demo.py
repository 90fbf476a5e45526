"""rightpack demo"""

import shlex
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.admin.serve import DEFAULT_PORT, PortOption, run
from rightpack.cli.output import VERDICT_STYLES, counted, plain, say, sheet_remark
from rightpack.domain.people import Person, Role

if TYPE_CHECKING:
    from rightpack.simulator.demo import Scene
    from rightpack.station.station import Station


def register(app: typer.Typer) -> None:
    app.command()(demo)


def demo(
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="Where the demo keeps its pictures and its store.")
    ] = Path("rightpack-demo"),
    serve: Annotated[bool, typer.Option("--serve", help="Open the station page on a simulated belt.")] = False,
    gate: Annotated[bool, typer.Option("--gate", help="The same, with a simulated reject gate.")] = False,
    port: PortOption = DEFAULT_PORT,
    browser: Annotated[bool, typer.Option(help="With --serve, open the page in a browser.")] = True,
) -> None:
    """Enrol a few invented products and show the main job. Needs no camera, data or network."""
    from rightpack.simulator import demo as pharmacy

    say(f"Enrolling {counted(len(pharmacy.STOCK), 'invented product')}, each from one photo", "bold")
    with pharmacy.open_pharmacy(out) as station:
        for product in station.products():
            say(f"  {product.id}  {product.name}")
        if serve or gate:
            _serve(station, port, browser, gate)
            return
        for scene in pharmacy.scenes():
            _identify(station, scene, out)
        _check_order(station, out)
    _suggest_next(out)


def _serve(station: "Station", port: int, browser: bool, with_gate: bool) -> None:
    from rightpack.camera.push import PushSource
    from rightpack.simulator.controller import ModbusLink, SimulatedController
    from rightpack.simulator.demo_belt import DEADLINE_S, DemoBelt
    from rightpack.station.gate.gate import Gate, GateSettings
    from rightpack.station.gate.modbus import ModbusListener
    from rightpack.station.watch import WatchSetup
    from rightpack.station.workstation import Workstation
    from rightpack.web.server import Server
    from rightpack.web.services import Services
    from rightpack.web.settings import Settings

    station.recogniser.warm_up()
    source, visitor = PushSource("the simulated belt"), Person("demo", Role.ADMIN)
    with ExitStack() as stack:
        gate = controller = None
        if with_gate:
            gate = Gate(GateSettings(deadline_s=DEADLINE_S))
            listener = stack.enter_context(closing(ModbusListener(gate, port=0)))
            controller = SimulatedController(stack.enter_context(closing(ModbusLink(listener.port))))
        workstation = Workstation(station, source, visitor, WatchSetup(DEADLINE_S, gate))
        services = Services(workstation, Settings(port=port), visitor)
        server = Server(services)
        belt = DemoBelt(workstation, source, lambda: services.broadcast.listeners > 0, controller)
        belt.start()
        stack.callback(belt.stop)
        if browser:
            typer.launch(server.url)
        run(server, "The demo station")


def _identify(station: "Station", scene: "Scene", out: Path) -> None:
    from rightpack.simulator import save_photo
    from rightpack.station.evidence import explain

    say()
    say(scene.caption, "bold")
    packs = station.identify(save_photo(out / "photos" / f"{scene.name}.jpg", scene.picture)).packs
    for number, pack in enumerate(packs, start=1):
        name = f"{station.product(pack.product_id).name}: " if pack.product_id else ""
        said = "; ".join(filter(None, (name + pack.reason, sheet_remark(pack))))
        say(plain("  ") + plain(f"{pack.verdict:<11}", VERDICT_STYLES[pack.verdict]) + plain(said))
        file = out / "evidence" / (f"{scene.name}-{number}.jpg" if len(packs) > 1 else f"{scene.name}.jpg")
        say(f"{'':13}{save_photo(file, explain(station.store.catalogue, scene.picture, pack))}", "dim")
    if not packs:
        say("  no pack in view")


def _check_order(station: "Station", out: Path) -> None:
    from rightpack.cli.orders.check_table import show_tables
    from rightpack.simulator import demo as pharmacy
    from rightpack.simulator import save_photo
    from rightpack.station.checks import Checks

    say()
    say(
        f"A tray picked for an order, with {pharmacy.HIGH_DOSE.strength} taken for {pharmacy.LOW_DOSE.strength}", "bold"
    )
    tray, order_id = pharmacy.picked_tray(), pharmacy.place_order(station)
    save_photo(out / "photos" / "tray.jpg", tray)
    checks = Checks(station.store, station.recogniser)
    checks.add_photo(order_id, tray, pharmacy.PHARMACIST, name="tray.jpg")
    view = checks.view(order_id)
    show_tables(view)
    say(f"The order is {view.status}.", "bold red" if view.problems else "bold green")


def _suggest_next(out: Path) -> None:
    store = shlex.quote(str(out / "store"))
    say()
    say(f"See {out / 'evidence'} for the pictures behind each verdict. Then try:", "bold")
    say(f"  rightpack identify {shlex.quote(str(out / 'photos'))} --store {store}")
    say(f"  rightpack lookalikes --store {store}")
    say("  rightpack demo --serve")
