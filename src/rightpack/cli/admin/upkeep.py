"""rightpack doctor, backup, restore and store"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.admin.progress import shown_progress
from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, StoreOption, acting
from rightpack.cli.output import counted, plain, print_json, say, warn
from rightpack.domain.errors import InputError
from rightpack.domain.people import Role

if TYPE_CHECKING:
    from rightpack.store.upkeep.transfer import Transfer

FAULT_FOUND = 1  # exit status
_HEALTH_STYLES = {"good": "green", "warning": "yellow", "fault": "bold red", "skipped": "dim"}

store_commands = typer.Typer(help="Move a store, and remove old photos from it.", no_args_is_help=True)


def register(app: typer.Typer) -> None:
    for command in (doctor, backup, restore):
        app.command()(command)
    app.add_typer(store_commands, name="store")


def doctor(
    store: StoreOption = DEFAULT_STORE,
    camera: Annotated[str | None, typer.Option(metavar="SOURCE", help="Also try this camera or stream.")] = None,
    json: JsonOption = False,
) -> None:
    """Check the store, audit chain, catalogue, cache, disk space and camera."""
    from rightpack.station.reports.doctor import Health, diagnose
    from rightpack.station.station import Station

    sound = True
    with Station(store, create=False) as station, shown_progress() as progress:
        for found in diagnose(station, camera, progress):
            sound &= found.health is not Health.FAULT
            if json:
                print_json(asdict(found))
            else:
                health = plain(f"{found.health:<9}", _HEALTH_STYLES[found.health])
                say(plain(f"{found.subject:<13}") + health + plain(found.detail))
    if not sound:
        raise typer.Exit(FAULT_FOUND)


def backup(file: Annotated[Path, typer.Argument(help="A new file.")], store: StoreOption = DEFAULT_STORE) -> None:
    """Write the whole store to one file, and verify it. Stations may go on working."""
    from rightpack.store.store import Store
    from rightpack.store.upkeep.transfer import back_up

    with Store(store) as opened, shown_progress() as progress:
        _show(back_up(opened, file, progress), f"Backed up to {file}")


def restore(file: Annotated[Path, typer.Argument(help="A backup.")], store: StoreOption = DEFAULT_STORE) -> None:
    """Fill a new or empty store from a backup, and verify it."""
    from rightpack.store.upkeep import transfer

    with shown_progress() as progress:
        _show(transfer.restore(file, store, progress), "Restored")


@store_commands.command()
def copy(
    source: Annotated[str, typer.Argument(help="A folder or a postgresql:// URL.")],
    target: Annotated[str, typer.Argument(help="A new folder or an empty database.")],
) -> None:
    """Copy a whole store, from SQLite to PostgreSQL or back, and verify the copy."""
    from rightpack.store.store import Store
    from rightpack.store.upkeep.transfer import copy_store

    with Store(source) as opened, shown_progress() as progress:
        _show(copy_store(opened, target, progress), "Copied")


@store_commands.command()
def prune(
    keep_days: Annotated[
        int | None, typer.Option(min=1, max=36_500, envvar="RIGHTPACK_KEEP_PHOTOS_DAYS", help="The retention period.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count them.")] = False,
    store: StoreOption = DEFAULT_STORE,
    by: ActorOption = None,
) -> None:
    """Erase the photos of old scans, on record. Reference photos, and those of open orders, stay."""
    from rightpack.store.store import Store
    from rightpack.store.upkeep.retention import prune_photos

    if keep_days is None:
        raise InputError("no retention period is set, so all photos are kept: give --keep-days")
    with Store(store) as opened, shown_progress() as progress:
        number = prune_photos(opened, keep_days, acting(by, Role.ADMIN), dry_run, progress)
    say(f"{'Would erase' if dry_run else 'Erased'} {counted(number, 'photo')} older than {counted(keep_days, 'day')}.")


def _show(transfer: "Transfer", done: str) -> None:
    say(f"{done}: {counted(transfer.rows, 'row')}, read back and found the same.")
    if transfer.chain.intact:
        say(f"The audit chain is intact up to entry {transfer.chain.entries}, hash {transfer.chain.head_hash}.")
        return
    warn("The audit chain was already broken in the source:", "red")
    for fault in transfer.chain.faults:
        warn(f"  {fault}", "red")
    raise typer.Exit(FAULT_FOUND)
