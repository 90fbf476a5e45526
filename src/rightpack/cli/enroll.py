"""rightpack enroll"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, StoreOption, acting
from rightpack.cli.output import BAD_INPUT, counted, print_json, say, warn
from rightpack.domain.people import Role

if TYPE_CHECKING:
    from rightpack.station.enrol import EnrolmentReport

_LOG_LINE_EVERY_S = 5


def register(app: typer.Typer) -> None:
    app.command()(enroll)


def enroll(
    catalog: Annotated[Path, typer.Argument(help="A CSV or xlsx list with the columns product_id, name and image.")],
    store: StoreOption = DEFAULT_STORE,
    add: Annotated[bool, typer.Option("--add", help="Keep a listed product's photos that this list lacks.")] = False,
    resurvey: Annotated[bool, typer.Option("--resurvey", help="Examine unchanged photos again.")] = False,
    workers: Annotated[int | None, typer.Option(min=1, max=64, help="Processes to use; else one a core.")] = None,
    by: ActorOption = None,
    json: JsonOption = False,
) -> None:
    """Add or update the products of a list. Run it again to go on after an interruption."""
    from rightpack.station.station import Station

    try:
        with Station(store) as station, enrolment_progress() as progress:
            person = acting(by, Role.PHARMACIST)
            report = station.enroll(
                catalog, by=person, progress=progress, keep_unlisted=add, resurvey=resurvey, workers=workers
            )
    except KeyboardInterrupt:
        warn("Interrupted. The products done so far are kept: run the same command to go on.")
        raise
    if json:
        print_json(asdict(report))
    else:
        _show(report)
    if not report.ok:
        raise typer.Exit(BAD_INPUT)


def _show(report: "EnrolmentReport") -> None:
    for reference in report.restored:
        say(f"{reference.product_id}: reference {reference.id} had been retired, and is back because the list has it")
    for reference in report.retired:
        say(f"{reference.product_id}: reference {reference.id} is retired, as the list lacks it (--add keeps such)")
    say(
        f"References: {report.added} added, {report.updated + len(report.restored)} updated, "
        f"{report.unchanged} unchanged, {len(report.retired)} retired."
    )
    if report.unusable:
        warn(f"{counted(len(report.unusable), 'photo')} cannot confirm a pack until replaced or marked:")
        for fault in report.unusable:
            warn(f"  {fault}")
    if report.refused:
        warn(f"{counted(len(report.refused), 'row')} could not be enrolled:", "red")
        for fault in report.refused:
            warn(f"  {fault}", "red")


@contextmanager
def enrolment_progress() -> Iterator[Callable[[int, int], None]]:
    """A bar in a terminal, and a line now and then in a log."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    task = bar.add_task("Enrolling", total=None)
    logged_at = time.monotonic()

    def show(done: int, total: int) -> None:
        nonlocal logged_at
        bar.update(task, completed=done, total=total)
        if bar.disable and time.monotonic() - logged_at >= _LOG_LINE_EVERY_S:
            warn(f"Enrolling: {done} of {total} rows", "")
            logged_at = time.monotonic()

    with bar:
        yield show
