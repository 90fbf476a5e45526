"""rightpack calibrate and rightpack fixtures, which set up a fixed rig."""

from pathlib import Path
from typing import Annotated

import typer

from rightpack.cli.options import DEFAULT_STORE, ActorOption, StoreOption, acting
from rightpack.cli.output import say
from rightpack.domain.errors import InputError
from rightpack.domain.people import Role


def register(app: typer.Typer) -> None:
    app.command()(calibrate)
    app.command()(fixtures)


def calibrate(
    image: Annotated[Path | None, typer.Argument(help="A frame from the rig, with one pack or card in it.")] = None,
    long_side_mm: Annotated[float | None, typer.Option(help="The length of that pack or card.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Stop checking sizes on this rig.")] = False,
    store: StoreOption = DEFAULT_STORE,
    by: ActorOption = None,
) -> None:
    """Measure a fixed rig's scale, so that a pack's size must agree too. With no image, show the scale."""
    from rightpack.station.station import Station

    if (image is None) != (long_side_mm is None) or (image and remove):
        raise InputError("give an image together with --long-side-mm, or --remove alone")
    with Station(store, create=image is not None) as station:
        if image and long_side_mm is not None:
            station.calibrate(image, long_side_mm, by=acting(by, Role.PHARMACIST))
        elif remove:
            station.remove_calibration(by=acting(by, Role.PHARMACIST))
        if scale := station.calibration:
            frame = f"{scale.width_px} x {scale.height_px}"
            say(f"Rig {station.rig}: {scale.px_per_mm:.2f} pixels a millimetre, in frames of {frame}.")
        else:
            say(f"Rig {station.rig} is not calibrated.")
        if image and station.store.catalogue.revision():
            say("Photos enrolled from this rig before now get their size with rightpack enroll --resurvey.")


def fixtures(
    image: Annotated[Path | None, typer.Argument(help="A frame from the rig, with no medicine in it.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Report the rig's fixtures as items again.")] = False,
    store: StoreOption = DEFAULT_STORE,
    by: ActorOption = None,
) -> None:
    """Mark what belongs to a fixed rig, such as a clamp or a scanner's stand, so that it is not reported as an item."""
    from rightpack.station.station import Station

    if (image is None) != remove:
        raise InputError("give a picture of the empty rig, or --remove alone")
    with Station(store, create=not remove) as station:
        if image:
            station.mark_fixtures(image, by=acting(by, Role.PHARMACIST))
            say(f"Rig {station.rig}: what this picture shows is no item, for as long as it looks the same.")
        else:
            station.remove_fixtures(by=acting(by, Role.PHARMACIST))
            say(f"Rig {station.rig} has no marked fixtures.")
