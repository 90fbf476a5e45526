"""rightpack lookalikes"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.cli.options import DEFAULT_STORE, JsonOption, StoreOption
from rightpack.cli.output import counted, print_json, say, show_table, warn

if TYPE_CHECKING:
    from rightpack.station.catalogue.lookalike_sheet import Confusable


def register(app: typer.Typer) -> None:
    app.command()(lookalikes)


def lookalikes(
    store: StoreOption = DEFAULT_STORE,
    html: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help="Where to write the sheet that shows the differences.")
    ] = Path("rightpack-lookalikes.html"),
    json: JsonOption = False,
) -> None:
    """List the enrolled products that are easily confused, and write a sheet showing where they differ."""
    from rightpack.station.catalogue.lookalike_sheet import confusables, sheet_html
    from rightpack.station.station import Station

    with Station(store, create=False) as station:
        groups = confusables(station.store.catalogue, station.recogniser.lookalikes())
        if json:
            for group in groups:
                print_json(_group_json(group))
        else:
            _show(groups)
        html.parent.mkdir(parents=True, exist_ok=True)
        with html.open("w", encoding="utf-8") as sheet:
            sheet.writelines(sheet_html(station.store.catalogue, groups))
    (warn if json else say)(f"The sheet is in {html}", "dim")


def _group_json(group: "Confusable") -> dict[str, object]:
    return {
        "products": [
            {"product_id": each.product_id, "name": each.product_name, "reference_id": each.id}
            for each in group.references
        ],
        "differ_in": group.differ_in,
        "inseparable": [[first.product_id, second.product_id] for first, second in group.inseparable],
    }


def _show(groups: Sequence["Confusable"]) -> None:
    if not groups:
        say("No enrolled products look alike.")
        return
    rows: list[tuple[object, ...]] = []
    for number, group in enumerate(groups, start=1):
        first, *others = dict.fromkeys((each.product_id, each.product_name) for each in group.references)
        rows.append((number, *first, ", ".join(group.differ_in) or "nothing"))
        rows.extend((None, *product, None) for product in others)
    show_table(("Group", "Product", "Name", "Differ in"), rows, f"{counted(len(groups), 'group')} to shelve apart")
    for group in groups:
        for one, other in group.inseparable:
            say(f"{one.product_id} and {other.product_id} cannot be told apart by their print", "bold red")
