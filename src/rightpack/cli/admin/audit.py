"""rightpack audit"""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import datetime
from json import loads
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from rightpack.cli.admin.progress import shown_progress
from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, StoreOption, acting
from rightpack.cli.orders.order_steps import ReasonOption
from rightpack.cli.output import print_json, say, show_table, warn
from rightpack.domain.errors import InputError
from rightpack.domain.people import Role

if TYPE_CHECKING:
    from rightpack.station.reports.records import RecordSearch
    from rightpack.store.store import Store

_FAULT_FOUND = 1
_ROWS_IN_A_TABLE = 100
_DAY = ["%Y-%m-%d"]
PhotoArgument = Annotated[str, typer.Argument(metavar="SHA256", help="The photo's hash, as search --json gives it.")]
TextArgument = Annotated[str, typer.Argument(help="A part of an order's number, a product, lot, serial or person.")]
OrderOption = Annotated[str, typer.Option(help="An order's number, or a part of it.")]
ProductOption = Annotated[str, typer.Option(help="A product's id, name or code, or a part of one.")]
LotOption = Annotated[str, typer.Option(help="A lot or a part of it, with or without its punctuation.")]
SerialOption = Annotated[str, typer.Option(help="A serial, or a part of it.")]
PersonOption = Annotated[str, typer.Option(help="The name of who acted, or a part of it.")]
ExactOption = Annotated[bool, typer.Option("--exact", help="Match whole values, and no parts of them.")]
SinceOption = Annotated[datetime | None, typer.Option(formats=_DAY, help="The first day, in local time.")]
UntilOption = Annotated[datetime | None, typer.Option(formats=_DAY, help="The last day, included.")]
PageOption = Annotated[int, typer.Option(min=1, max=10**7, help="Which page of the table to show. 1 has the latest.")]
CsvOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Write all matches to a new CSV file.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Search, export and verify the record.")
    for command in (search, verify, day, photo, erase_photo):
        group.command()(command)
    app.add_typer(group, name="audit")


def search(
    text: TextArgument = "",
    order: OrderOption = "",
    product: ProductOption = "",
    lot: LotOption = "",
    serial: SerialOption = "",
    person: PersonOption = "",
    exact: ExactOption = False,
    since: SinceOption = None,
    until: UntilOption = None,
    checks: Annotated[bool, typer.Option("--checks", help="List the checks that have such entries.")] = False,
    packs: Annotated[bool, typer.Option("--packs", help="With --csv or --json: every pack of those checks.")] = False,
    page: PageOption = 1,
    csv: CsvOption = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """Find entries or checks by order, product, lot, serial, person and day, in part and in any case."""
    from rightpack.station.reports.records import RecordSearch
    from rightpack.store.store import Store

    days = since.date() if since else None, until.date() if until else None
    wanted = RecordSearch(text, order, product, lot, serial, person, exact, *days)
    if packs and not (csv or json):
        raise InputError("--packs needs --csv or --json")
    with Store(store) as opened:
        if csv or json:
            (_write_packs if packs else _write_checks if checks else _write_entries)(opened, wanted, csv)
        else:
            (_show_checks if checks else _show_entries)(opened, wanted, page)


def verify(
    anchor: Annotated[
        str | None, typer.Option(metavar="HASH", help="A hash from an earlier day, which the chain must still hold.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """Check that no entry or photo was edited or removed."""
    from rightpack.store.store import Store
    from rightpack.store.upkeep.verify import verify_chain

    with Store(store) as opened, opened.read() as connection, shown_progress() as progress:
        report = verify_chain(connection, anchor, progress=progress)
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
    from rightpack.station.reports.day_counts import day_counts
    from rightpack.store.store import Store

    with Store(store) as opened:
        counts = day_counts(opened, date.date() if date else None)
    if json:
        print_json(asdict(counts))
        return
    title, referred = f"{counts.day} ({counts.time_zone})", f"{counts.referral_rate:.1%}"
    row = (counts.packs, counts.confirmed, counts.review, counts.unknown, referred, counts.orders_finished)
    show_table(("Packs", "Confirmed", "Review", "Unknown", "Referred", "Orders finished"), [row], title)
    say(f"By camera: {counts.by_camera:,}. By scanner: {counts.by_scanner:,}. By hand: {counts.by_hand:,}.")
    if counts.orders_short:
        say(f"Orders closed short, of those finished: {counts.orders_short:,}.")
    if counts.deliveries_finished:
        say(f"Deliveries finished: {counts.deliveries_finished:,}. With something amiss: {counts.deliveries_amiss:,}.")
    if counts.causes:
        say()
        show_table(("Cause of referral", "Packs"), counts.causes)


def photo(
    sha256: PhotoArgument,
    file: Annotated[Path, typer.Argument(help="A new file.")],
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Save a recorded photo, and show the words that were read from it."""
    from rightpack.store.record import photo_words
    from rightpack.store.store import Store

    with Store(store) as opened, opened.read() as connection:
        data, quoting = opened.catalogue.photo(sha256.lower()), photo_words.load(connection, sha256.lower())
    with file.open("xb") as saved:
        saved.write(data)
    say(f"Wrote {file}")
    for finding in quoting:
        say(finding)


def erase_photo(
    sha256: PhotoArgument, reason: ReasonOption, store: StoreOption = DEFAULT_STORE, by: ActorOption = None
) -> None:
    """Erase a photo, such as one that shows a patient's label. The erasure is recorded."""
    from rightpack.store.record import photos
    from rightpack.store.store import Store

    with Store(store) as opened, opened.write() as connection:
        photos.erase(connection, sha256.lower(), acting(by, Role.PHARMACIST), reason)
    say("The photo is erased.")


def _write_entries(store: "Store", wanted: "RecordSearch", csv: Path | None) -> None:
    from rightpack.station.reports.export import write_entries
    from rightpack.station.reports.records import entry_fields, find_entries

    with find_entries(store, wanted) as entries:
        if csv:
            _save(csv, "Entries", lambda file: write_entries(entries, file))
        else:
            for entry in entries:
                print_json({**entry_fields(entry), "details": loads(entry.details)})


def _write_checks(store: "Store", wanted: "RecordSearch", csv: Path | None) -> None:
    from rightpack.station.reports.export import write_checks
    from rightpack.station.reports.records import find_checks, read_checks

    checks = read_checks(store, find_checks(store, wanted))
    if csv:
        _save(csv, "Checks", lambda file: write_checks(checks, file))
    else:
        for check in checks:
            print_json(asdict(check))


def _write_packs(store: "Store", wanted: "RecordSearch", csv: Path | None) -> None:
    from rightpack.station.reports.export import write_packs
    from rightpack.station.reports.pack_records import packs_of_checks
    from rightpack.station.reports.records import find_checks

    packs = packs_of_checks(store, find_checks(store, wanted))
    if csv:
        _save(csv, "Packs", lambda file: write_packs(packs, file))
    else:
        for pack in packs:
            print_json(asdict(pack))


def _save(csv: Path, what: str, write: Callable[[TextIO], int]) -> None:
    csv.touch(mode=0o600, exist_ok=False)
    with csv.open("w", encoding="utf-8-sig", newline="") as file:
        warn(f"{what} written to {csv}: {write(file):,}", "")


def _show_entries(store: "Store", wanted: "RecordSearch", page: int) -> None:
    from rightpack.station.reports.local_time import local_text
    from rightpack.station.reports.records import count_entries, find_entries
    from rightpack.station.reports.summaries import summary

    with find_entries(store, wanted, _ROWS_IN_A_TABLE, (page - 1) * _ROWS_IN_A_TABLE) as entries:
        rows = [(e.sequence, local_text(e.at), e.actor, e.action, e.order_id, summary(e), e.reason) for e in entries]
    headers = ("Entry", "When", "Who", "Action", "Order", "What", "Why")
    _show_page(headers, rows, page, count_entries(store, wanted), "entry")


def _show_checks(store: "Store", wanted: "RecordSearch", page: int) -> None:
    from rightpack.station.reports.local_time import local_text
    from rightpack.station.reports.records import find_checks, read_checks

    found = find_checks(store, wanted)
    rows = [
        (c.order_id, c.direction, c.outcome or c.state, "; ".join(c.products), c.packs, local_text(c.changed_at))
        for c in read_checks(store, found[(page - 1) * _ROWS_IN_A_TABLE : page * _ROWS_IN_A_TABLE])
    ]
    headers = ("Order", "Direction", "State", "Products", "Packs", "Last change")
    _show_page(headers, rows, page, len(found), "check")


def _show_page(
    headers: Sequence[str], latest_first: Sequence[Sequence[object]], page: int, total: int, noun: str
) -> None:
    from rightpack.station.reports.local_time import zone_name

    if not total:
        say(f"No {noun} matches.")
        return
    if latest_first:
        show_table(headers, reversed(latest_first), f"Times are in {zone_name()}")
    if len(latest_first) < total:
        pages = ceil(total / _ROWS_IN_A_TABLE)
        warn(f"This is page {page:,} of {pages:,}, of {total:,} matches. Use --page, or --csv or --json for all.")
