"""rightpack recalls"""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, StoreOption, acting
from rightpack.cli.orders.order_steps import ReasonOption
from rightpack.cli.output import BAD_INPUT, counted, print_json, say, show_table, warn
from rightpack.domain.people import Role
from rightpack.orders.model import Direction
from rightpack.orders.recalls import ALL_LOTS

if TYPE_CHECKING:
    from rightpack.station.orders.recalls import RecallImport
    from rightpack.station.orders.trace import PastCheck

RecallArgument = Annotated[int, typer.Argument(help="The recall's number.")]
ExactOption = Annotated[bool, typer.Option("--exact", help="Each entry is one lot as printed, however it looks.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Bar recalled lots, and find the checks that held them.")
    group.command("import")(import_recalls)
    group.command()(add)
    group.command("list")(list_recalls)
    group.command()(trace)
    group.command()(confirm_lot)
    group.command()(close)
    app.add_typer(group, name="recalls")


def import_recalls(
    file: Annotated[Path, typer.Argument(readable=False, help="CSV or xlsx: product_id, gtin or code, and lot.")],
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
        warn(f"error: {file}, {cause}. Nothing of it is barred.", "red")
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
        rows = [(each.id, each.state, each.product_id, each.name, each.lot, each.reason) for each in recalls]
        show_table(("Recall", "State", "Product", "Name", "Lot", "Reason"), rows)
    else:
        say("No recall matches." if text else "No recalls.")
    for recall in recalls:
        if recall.unclear:
            warn(
                f'Recall {recall.id} holds back every pack: "{recall.lot}" may be a range, a list or a word. '
                "Add each lot "
                f"that it means and withdraw it, or if it is one lot run: rightpack recalls confirm-lot {recall.id}",
                "red",
            )


def confirm_lot(recall: RecallArgument, store: StoreOption = DEFAULT_STORE, by: ActorOption = None) -> None:
    """Say that a recall's unclear lot is one lot, just as it is printed on the pack."""
    from rightpack.station.orders.recalls import Recalls
    from rightpack.store.store import Store

    with Store(store) as opened:
        Recalls(opened).confirm_lot(recall, acting(by, Role.PHARMACIST))
    say(f"The lot of recall {recall} is confirmed.")


def trace(recall: RecallArgument, store: StoreOption = DEFAULT_STORE, json: JsonOption = False) -> None:
    """List the checks that held a recall's lot, or its product with the lot unread."""
    from rightpack.station.orders.recalls import Recalls
    from rightpack.store.store import Store

    with Store(store) as opened:
        checks = Recalls(opened).past_checks(recall)
    if json:
        for check in checks:
            print_json(asdict(check))
    else:
        _show_past_checks(checks)


def close(
    recall: RecallArgument,
    reason: ReasonOption,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="It was a mistake: let its lot pass again.")] = False,
    store: StoreOption = DEFAULT_STORE,
    by: ActorOption = None,
) -> None:
    """Stop asking for the lot of every pack. The recalled lot stays barred."""
    from rightpack.station.orders.recalls import Recalls
    from rightpack.store.store import Store

    with Store(store) as opened:
        Recalls(opened).close(recall, acting(by, Role.PHARMACIST), reason, withdraw=withdraw)
    say(f"Recall {recall} is {'withdrawn' if withdraw else 'closed'}.")


def _show_import(result: "RecallImport", json: bool) -> None:
    if json:
        print_json(asdict(result))
    else:
        say(f"{counted(len(result.added), 'recall')} added, {result.known} already known")
        if result.understood:
            rows = [(n.product_id, n.name, "every lot" if n.lot == ALL_LOTS else n.lot) for n in result.understood]
            show_table(("Product", "Name", "Lot"), rows, "Barred")
            _show_past_checks(result.past_checks)
        if result.unread_columns:
            warn(f"These columns were not read: {', '.join(result.unread_columns)}")


def _show_past_checks(checks: Sequence["PastCheck"]) -> None:
    from rightpack.station.reports.local_time import local_text

    if not checks:
        say("No check holds such a lot, or a pack of the product whose lot is unknown.")
        return
    rows = [
        (
            c.order_id,
            "delivery" if c.direction is Direction.IN else "order",
            c.product_id,
            c.lot,
            c.packs,
            c.packs_in_doubt,
            c.packs_returned,
            "yes" if c.finished else "no",
            local_text(c.last_step_at),
        )
        for c in checks
    ]
    headers = ("Number", "Kind", "Product", "Lot", "Packs", "In doubt", "Returned", "Finished", "Last step")
    show_table(headers, rows, "Checks that held, or may have held, a recalled lot")
