"""rightpack check"""

import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, ScannerOption, StoreOption, acting
from rightpack.cli.output import BAD_INPUT, print_json, warn
from rightpack.domain.errors import ConflictError, InputError

if TYPE_CHECKING:
    from rightpack.checking.view import PackInCheck

NOT_COMPLETE = 1


def register(app: typer.Typer) -> None:
    app.command()(check)


def check(
    order: Annotated[str, typer.Argument(help="An imported order's number, a delivery's SSCC, or an order file.")],
    images: Annotated[
        list[Path] | None, typer.Argument(readable=False, help="Photos of the packs, or folders of them.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
    order_id: Annotated[str | None, typer.Option(help="Which order of a file that holds several.")] = None,
    scan: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="A scanner's text: the code of the one pack in the photo, else a pack."),
    ] = None,
    scanner: ScannerOption = None,
    distinct: Annotated[bool, typer.Option("--distinct", help="No pack is in two of these photos or scans.")] = False,
) -> None:
    """Check photographed or scanned packs against an order, and record the check."""
    from rightpack.checking.view import Status
    from rightpack.cli.orders.check_table import show_check
    from rightpack.imaging.read import find_images, read_picture
    from rightpack.station.checks import Checks
    from rightpack.station.orders import Orders
    from rightpack.station.reports.check_json import CheckJson
    from rightpack.station.station import Station

    person, paths = acting(by), find_images(images or [])
    if scan and len(paths) > 1:
        raise InputError("--scan belongs to one pack, so give one photo at most; or use rightpack orders attach")
    run = secrets.token_hex(8) if distinct else None  # it says nothing of the packs of an earlier command
    errors: list[str] = []
    in_view: tuple[PackInCheck, ...] = ()
    with Station(store, create=False) as station:
        number = Orders(station.store).call_up(order, person, order_id)
        checks = Checks(station.store, station.recogniser if paths or scan else None)
        for path in paths:
            try:
                in_view = checks.add_photo(number, read_picture(path), person, name=str(path), run=run).packs
            except (InputError, ConflictError) as error:
                errors.append(str(error))
        for text in scan or ():
            try:
                if paths and len(in_view) != 1:
                    raise InputError("--scan needs exactly one pack in the photo: use rightpack orders attach")
                pack_number = in_view[0].number if paths else None
                checks.add_code(number, text, person, pack_number=pack_number, scanner=scanner, run=run)
            except (InputError, ConflictError) as error:
                errors.append(str(error))
        view = checks.conclude(number, person, "not everything that was given could be checked" if errors else None)
        if json and errors:
            print_json(CheckJson.of(view).model_dump(mode="json") | {"errors": errors})
        else:
            show_check(view, json)
    for cause in errors:
        warn(f"error: {cause}", "red")
    raise typer.Exit(BAD_INPUT if errors else 0 if view.status is Status.COMPLETE else NOT_COMPLETE)
