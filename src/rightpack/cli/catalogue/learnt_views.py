"""rightpack products learn and forget"""

from typing import Annotated

import typer

from rightpack.cli.catalogue.product_text import ProductArgument, open_station
from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, StoreOption, acting
from rightpack.cli.output import print_json, say
from rightpack.domain.catalogue import LearntView
from rightpack.domain.people import Role


def register(products: typer.Typer) -> None:
    for command in (learn, forget):
        products.command()(command)


def learn(
    order: Annotated[str, typer.Argument(help="The order's number.")],
    pack: Annotated[int, typer.Argument(help="The pack's number in the check.")],
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Make an unclear pack that has been resolved a further view of its reference."""
    with open_station(store) as station:
        lesson = station.learn_view(order, pack, by=acting(by, Role.PHARMACIST))
    if json:
        print_json(lesson.as_fields())
    else:
        say(lesson.message)


def forget(
    product_id: ProductArgument,
    view: Annotated[int, typer.Argument(help="One of its learnt views, as `products show` numbers them.")],
    reason: Annotated[str, typer.Option(help="Why, for the record.")] = "",
    store: StoreOption = DEFAULT_STORE,
    by: ActorOption = None,
) -> None:
    """Remove a learnt view. Its photo stays in the record."""
    with open_station(store) as station:
        station.forget_view(product_id, view, reason, by=acting(by, Role.PHARMACIST))
    say(f"View {view} is removed.")


def view_text(view: LearntView) -> str:
    how = f"on the word of {view.vouched_by}" if view.vouched_by else "from a confirmed pack"
    when = f", {view.learnt_at.astimezone():%Y-%m-%d %H:%M}" if view.learnt_at else ""
    return f"View {view.id}, learnt {how}{when}: photo {view.photo_sha256}"
