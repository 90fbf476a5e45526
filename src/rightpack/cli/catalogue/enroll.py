"""rightpack enroll"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, StoreOption, acting
from rightpack.cli.output import BAD_INPUT, counted, print_json, say, warn
from rightpack.domain.errors import InputError, NotFoundError
from rightpack.domain.people import Role

if TYPE_CHECKING:
    from rightpack.station.catalogue.enrol import EnrolmentReport
    from rightpack.station.station import Station

_LOG_LINE_EVERY_S = 5


def register(app: typer.Typer) -> None:
    app.command()(enroll)


def enroll(
    catalog: Annotated[Path, typer.Argument(help="A CSV file or workbook: product_id, name, and an image or a code.")],
    store: StoreOption = DEFAULT_STORE,
    add: Annotated[bool, typer.Option("--add", help="Let no new photo or code replace an earlier one.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="HEADER=COLUMN", help="What one of the list's own headers means. It is remembered."),
    ] = None,
    resurvey: Annotated[bool, typer.Option("--resurvey", help="Examine unchanged photos again.")] = False,
    workers: Annotated[int | None, typer.Option(min=1, max=64, help="Processes to use; else one a core.")] = None,
    by: ActorOption = None,
    json: JsonOption = False,
) -> None:
    """Add or update the products of a list. Run it again to go on after an interruption."""
    if any("=" not in each for each in column or ()):
        raise InputError("write --column as HEADER=COLUMN, such as --column Artikelnummer=product_id")
    columns = {header: meant.strip() for header, _, meant in (each.rpartition("=") for each in column or ())}
    try:
        with _station(store, dry_run) as station, enrolment_progress() as progress:
            report = station.enroll(
                catalog,
                by=acting(by, Role.PHARMACIST),
                progress=progress,
                keep_unlisted=add,
                resurvey=resurvey,
                workers=workers,
                dry_run=dry_run,
                columns=columns,
            )
    except KeyboardInterrupt:
        if not dry_run:
            warn("Interrupted. The products done so far are kept: run the same command to go on.")
        raise
    if json:
        print_json(asdict(report))
    else:
        _show(report)
    if not report.ok:
        raise typer.Exit(BAD_INPUT)


@contextmanager
def _station(store: str, dry_run: bool) -> Iterator["Station"]:
    """The station to enrol in. A dry run makes no store, and uses a scratch one if there is none."""
    from rightpack.station.station import Station

    with ExitStack() as stack:
        try:
            station = Station(store, create=not dry_run)
        except NotFoundError:
            station = Station(stack.enter_context(TemporaryDirectory(prefix="rightpack-")))
        yield stack.enter_context(station)


def _show(report: "EnrolmentReport") -> None:
    for change in report.changes:
        say(change)
    counts = (
        f"{report.added} added, {report.updated} updated, {report.unchanged} unchanged, {len(report.retired)} retired"
    )
    say(f"Nothing was changed. References would be: {counts}." if report.dry_run else f"References: {counts}.")
    if report.ignored_columns:
        warn(f"Ignored columns: {', '.join(report.ignored_columns)}. If one matters, name it with --column.")
    for faults, noun, heading, style in (
        (report.warnings, "warning", "", "yellow"),
        (
            report.unusable,
            "photo",
            " cannot confirm a pack until approved (rightpack products approve) or replaced",
            "yellow",
        ),
        (report.held, "row", " held for a person, and not enrolled", "red"),
        (report.refused, "row", " could not be enrolled", "red"),
    ):
        if faults:
            warn(f"{counted(len(faults), noun)}{heading}:", style)
        for fault in faults:
            warn(f"  {fault}", style)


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
