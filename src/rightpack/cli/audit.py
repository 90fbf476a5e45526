"""rightpack audit"""

from dataclasses import asdict
from datetime import datetime
from json import loads
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, StoreOption, acting
from rightpack.cli.order_steps import ReasonOption
from rightpack.cli.output import print_json, say, show_table, warn
from rightpack.domain.people import Role

if TYPE_CHECKING:
    from rightpack.store.audit import Entry

_FAULT_FOUND = 1
_ROWS_IN_A_TABLE = 100
_DAY = ["%Y-%m-%d"]
PhotoArgument = Annotated[str, typer.Argument(metavar="SHA256", help="The photo's hash, as search --json gives it.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Search, export and verify the record.")
    for command in (search, verify, day, photo, erase_photo):
        group.command()(command)
    app.add_typer(group, name="audit")


def search(
    order: Annotated[str | None, typer.Option(help="An order's number.")] = None,
    product: Annotated[str | None, typer.Option(help="A product id.")] = None,
    lot: Annotated[str | None, typer.Option(help="In any case, with or without leading zeros.")] = None,
    since: Annotated[datetime | None, typer.Option(formats=_DAY, help="The first day, in local time.")] = None,
    until: Annotated[datetime | None, typer.Option(formats=_DAY, help="The last day, included.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write all matches to a new CSV file.")] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """Find entries by order, product, lot and date."""
    from rightpack.station.reports.records import Search, find_entries, write_csv
    from rightpack.store.store import Store

    wanted = Search(order, product, lot, since.date() if since else None, until.date() if until else None)
    with Store(store) as opened:
        if csv:
            with find_entries(opened, wanted) as entries, csv.open("x", encoding="utf-8-sig", newline="") as file:
                written = write_csv(entries, file)
            warn(f"Entries written to {csv}: {written:,}", "")
        elif json:
            with find_entries(opened, wanted) as entries:
                for entry in entries:
                    print_json(_entry_json(entry))
        else:
            with find_entries(opened, wanted, latest=_ROWS_IN_A_TABLE + 1) as entries:
                _show_entries(list(entries))


def verify(
    anchor: Annotated[
        str | None, typer.Option(metavar="HASH", help="A hash from an earlier day, which the chain must still hold.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """Check that no entry or photo was edited or removed."""
    from rightpack.store.store import Store
    from rightpack.store.verify import verify_chain

    with Store(store) as opened, opened.read() as connection:
        report = verify_chain(connection, anchor)
    if json:
        print_json({"intact": report.intact, **asdict(report)})
    elif report.intact:
        say(f"The chain is intact. Entries: {report.entries:,}", "bold green")
        say(f"Keep its latest hash elsewhere, as a later --anchor: {report.head_hash}")
    else:
        say("The chain is BROKEN:", "bold red")
        for fault in report.faults:
            say(f"  {fault}")
    if not report.intact:
        raise typer.Exit(_FAULT_FOUND)


def day(
    date: Annotated[datetime | None, typer.Argument(formats=_DAY, help="Today, if left out.")] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """Show a day's counts, its referral rate and the main causes."""
    from rightpack.station.reports.history import day_counts
    from rightpack.store.store import Store

    with Store(store) as opened:
        counts = day_counts(opened, date.date() if date else None)
    if json:
        print_json(asdict(counts))
        return
    referred = f"{counts.referral_rate:.1%}"
    row = (counts.packs, counts.confirmed, counts.review, counts.unknown, referred, counts.orders_finished)
    show_table(("Packs", "Confirmed", "Review", "Unknown", "Referred", "Orders finished"), [row], str(counts.day))
    if counts.causes:
        say()
        show_table(("Cause of referral", "Packs"), counts.causes)


def photo(
    sha256: PhotoArgument,
    file: Annotated[Path, typer.Argument(help="A new file.")],
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Save a recorded photo."""
    from rightpack.store.store import Store

    with Store(store) as opened:
        data = opened.catalogue.photo(sha256.lower())
    with file.open("xb") as saved:
        saved.write(data)
    say(f"Wrote {file}")


def erase_photo(
    sha256: PhotoArgument, reason: ReasonOption, store: StoreOption = DEFAULT_STORE, by: ActorOption = None
) -> None:
    """Erase a photo, such as one that shows a patient's label. The erasure is recorded."""
    from rightpack.store import photos
    from rightpack.store.store import Store

    with Store(store) as opened, opened.write() as connection:
        photos.erase(connection, sha256.lower(), acting(by, Role.PHARMACIST), reason)
    say("The photo is erased.")


def _entry_json(entry: "Entry") -> dict[str, object]:
    from rightpack.station.reports.records import entry_fields

    return {**entry_fields(entry), "details": loads(entry.details)}


def _show_entries(latest_first: list["Entry"]) -> None:
    from rightpack.station.reports.records import summary

    if not latest_first:
        say("No entry matches.")
        return
    rows = [
        (e.sequence, f"{e.at:%Y-%m-%d %H:%M:%S}", e.actor, e.action, e.order_id, summary(e), e.reason)
        for e in reversed(latest_first[:_ROWS_IN_A_TABLE])
    ]
    show_table(("Entry", "When (UTC)", "Who", "Action", "Order", "What", "Why"), rows)
    if len(latest_first) > _ROWS_IN_A_TABLE:
        warn(f"These are the latest {_ROWS_IN_A_TABLE}. --csv and --json give all.")
