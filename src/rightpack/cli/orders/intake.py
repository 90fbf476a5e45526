"""rightpack intake"""

from dataclasses import asdict
from typing import Annotated

import typer

from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, StoreOption, acting
from rightpack.cli.output import print_json, say, show_table, warn

commands = typer.Typer(help="See to orders that arrived by themselves and were refused.", no_args_is_help=True)


def register(app: typer.Typer) -> None:
    app.add_typer(commands, name="intake")


@commands.command()
def refused(
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    dismissed: Annotated[bool, typer.Option("--dismissed", help="Also those that were dismissed.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many, latest first.")] = 100,
) -> None:
    """List the refused orders, each with its cause."""
    from rightpack.station.intake.arrivals import Arrivals
    from rightpack.store.store import Store

    with Store(store) as opened:
        found = Arrivals(opened).refused(dismissed, limit + 1)
    if json:
        for each in found[:limit]:
            print_json(asdict(each) | {"at": each.at.isoformat()})
    elif found:
        rows = [
            (each.id, f"{each.at.astimezone():%Y-%m-%d %H:%M}", each.sender, each.reference, each.order_id, cause)
            for each in found[:limit]
            for cause in [each.cause if each.is_open else f"(dismissed) {each.cause}"]
        ]
        show_table(("Id", "Arrived", "From", "Reference", "Order", "Cause"), rows)
    else:
        say("No refused orders.")
    if len(found) > limit:
        warn(f"There are more than these {limit}: raise --limit.")


@commands.command()
def dismiss(
    refusal_ids: Annotated[list[int], typer.Argument(metavar="ID...", help="As `intake refused` lists them.")],
    reason: Annotated[str, typer.Option(help="What was done about it, for the record.")],
    store: StoreOption = DEFAULT_STORE,
    by: ActorOption = None,
) -> None:
    """Take refusals off the list. They stay on record."""
    from rightpack.station.intake.arrivals import Arrivals
    from rightpack.store.store import Store

    with Store(store) as opened:
        for refusal_id in refusal_ids:
            Arrivals(opened).dismiss(refusal_id, acting(by), reason)
            say(f"Refusal {refusal_id} is dismissed.")
