"""rightpack recalls"""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, StoreOption, acting
from rightpack.cli.orders.order_steps import ReasonOption
from rightpack.cli.output import BAD_INPUT, counted, print_json, say, show_table, warn
from rightpack.domain.people import Role
from rightpack.orders.recalls import ALL_LOTS

if TYPE_CHECKING:
    from rightpack.station.orders.recalls import ListedRecall, RecallImport
    from rightpack.station.orders.trace import PastCheck

RecallArgument = Annotated[int, typer.Argument(help="The recall's number.")]
ExactOption = Annotated[bool, typer.Option("--exact", help="Each entry is one lot as printed, however it looks.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Bar recalled lots, and find the checks that held them.")
    group.command("import")(import_recalls)
    group.command()(add)
    group.command("list")(list_recalls)
    group.command()(trace)
    group.command()(settle)
    group.command()(confirm_lot)
    group.command()(close)
    app.add_typer(group, name="recalls")


def import_recalls(
    file: Annotated[Path, typer.Argument(readable=False, help="CSV or xlsx: lot, and the product's id, code or name.")],
    exact: ExactOption = False,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Add recalled lots, and list the past checks that held them."""
    from rightpack.station.orders.recalls import Recalls
    from rightpack.store.store import Store

    with Store(store) as opened:
        result = Recalls(opened).import_file(file, acting(by, Role.PHARMACIST), exact=exact)
    _show_import(result, json)
    for cause in result.refused:
        warn(f"error: {file}, {cause}.", "red")
    if result.refused:
        raise typer.Exit(BAD_INPUT)


def add(
    product: Annotated[str, typer.Argument(help="A product id.")],
    lots: Annotated[str, typer.Argument(help="Lots with commas between them, or the word all.")],
    reason: ReasonOption,
    exact: ExactOption = False,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Recall lots of one product, without a list."""
    from rightpack.station.orders.recalls import Recalls
    from rightpack.store.store import Store

    with Store(store) as opened:
        _show_import(Recalls(opened).add(product, lots, acting(by, Role.PHARMACIST), reason, exact=exact), json)


def list_recalls(
    text: Annotated[str, typer.Argument(help="A part of the product, the lot or the reason.")] = "",
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """List the recalls, and warn of those whose lot is unclear."""
    from rightpack.station.orders.recalls import Recalls
    from rightpack.store.store import Store

    with Store(store) as opened:
        recalls = sorted(Recalls(opened).search(text), key=lambda recall: recall.id)
    if json:
        for recall in recalls:
            print_json(asdict(recall))
    elif recalls:
        rows = [
            (each.id, each.state, each.product_id, each.name, shorten(each.lot, 60), each.reason) for each in recalls
        ]
        show_table(("Recall", "State", "Product", "Name", "Lot", "Reason"), rows)
    else:
        say("No recall matches." if text else "No recalls.")
    _warn_of_unclear(recalls)


def settle(
    recall: RecallArgument,
    lots: Annotated[str | None, typer.Argument(help="Lots with commas between them. Default: those proposed.")] = None,
    exact: ExactOption = False,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Say which lots a notice's words mean. The product's other lots then pass again."""
    from rightpack.station.orders.recalls import Recalls
    from rightpack.store.store import Store

    with Store(store) as opened:
        _show_import(Recalls(opened).settle(recall, acting(by, Role.PHARMACIST), lots, exact=exact), json)


def confirm_lot(recall: RecallArgument, store: StoreOption = DEFAULT_STORE, by: ActorOption = None) -> None:
    """Say that a recall's unclear lot is one lot, just as it is printed on the pack."""
    from rightpack.station.orders.recalls import Recalls
    from rightpack.store.store import Store

    with Store(store) as opened:
        Recalls(opened).confirm_lot(recall, acting(by, Role.PHARMACIST))
    say(f"The lot of recall {recall} is confirmed.")


def trace(
    recall: RecallArgument,
    csv: Annotated[Path | None, typer.Option(help="Also write the trace to this new CSV file.")] = None,
    html: Annotated[Path | None, typer.Option(help="Also write it to this new file, as a page to print.")] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """List the checks that held a recall's lot, or its product with the lot unread."""
    from rightpack.station.orders.recalls import Recalls
    from rightpack.station.reports.trace_report import trace_csv, trace_page
    from rightpack.store.store import Store

    with Store(store) as opened:
        listed, checks = Recalls(opened).get(recall), Recalls(opened).past_checks(recall)
    if csv:
        _write_new(csv, trace_csv(checks))
    if html:
        _write_new(html, trace_page(listed, checks).encode())
    if json:
        for check in checks:
            print_json(asdict(check))
    else:
        _show_past_checks(checks)


def close(
    recall: RecallArgument,
    reason: ReasonOption,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Lift it: let its packs pass again.")] = False,
    store: StoreOption = DEFAULT_STORE,
    by: ActorOption = None,
) -> None:
    """Stop asking for the lot of every pack. What was recalled stays barred, even if that is every lot."""
    from rightpack.station.orders.recalls import Recalls
    from rightpack.store.store import Store

    with Store(store) as opened:
        Recalls(opened).close(recall, acting(by, Role.PHARMACIST), reason, withdraw=withdraw)
    closed = "closed. What it names stays barred until it is withdrawn"
    say(f"Recall {recall} is {'withdrawn, and bars nothing' if withdraw else closed}.")


def _write_new(file: Path, data: bytes) -> None:
    file.touch(mode=0o600, exist_ok=False)
    file.write_bytes(data)
    warn(f"Wrote {file}", "")


def _show_import(result: "RecallImport", json: bool) -> None:
    if json:
        print_json(asdict(result))
    else:
        say(f"{counted(len(result.added), 'recall')} added, {result.known} already known")
        if result.understood:
            rows = [(n.product_id, n.name, "every lot" if n.lot == ALL_LOTS else n.lot) for n in result.understood]
            show_table(("Product", "Name", "Lot"), rows, "Barred")
            _show_past_checks(result.past_checks)
        _warn_of_unclear(result.held)
        if result.unread_columns:
            warn(f"These columns were not read: {', '.join(result.unread_columns)}")


def _warn_of_unclear(recalls: Sequence["ListedRecall"]) -> None:
    for recall in (each for each in recalls if each.unclear):
        proposed = "every lot" if recall.proposed_lots == (ALL_LOTS,) else ", ".join(recall.proposed_lots)
        warn(
            f'Recall {recall.id} holds back every pack of {recall.name or recall.product_id}: "{recall.lot}" is not '
            f"surely one lot. To bar {proposed}, run: rightpack recalls settle {recall.id}",
            "red",
        )


def _show_past_checks(checks: Sequence["PastCheck"]) -> None:
    from rightpack.station.reports.local_time import local_text
    from rightpack.station.reports.trace_report import whereabouts

    if not checks:
        say("No check holds such a lot, or a pack of the product whose lot is unknown.")
        return
    rows = [
        (
            c.order_id,
            whereabouts(c),
            c.product_id,
            c.lot,
            c.packs,
            c.packs_in_doubt,
            c.packs_returned,
            c.packs_taken_out,
            local_text(c.last_step_at),
        )
        for c in checks
    ]
    headers = ("Number", "Where", "Product", "Lot", "Packs", "In doubt", "Returned", "Taken out", "Last step")
    show_table(headers, rows, "Checks that held, or may have held, a recalled lot")
