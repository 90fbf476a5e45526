"""rightpack orders: the commands by which a person settles a pack. Each shows the check as it then stands."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from inspect import Parameter, Signature
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rightpack.checking.decisions import DECISIONS, Decision, Input
from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, ScannerOption, StoreOption, acting
from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import InputError
from rightpack.domain.people import Person, Role

if TYPE_CHECKING:
    from rightpack.checking.view import CheckView
    from rightpack.station.checks import Checks

OrderArgument = Annotated[str, typer.Argument(help="The order's number.")]
PackArgument = Annotated[int, typer.Argument(help="The pack's number in the check.")]
ProductArgument = Annotated[str, typer.Argument(help="A product id.")]
ReasonOption = Annotated[str, typer.Option(help="Why, for the record.")]
KindOption = Annotated[Kind | None, typer.Option(help="Which pack, if the product has several.")]
SizeOption = Annotated[int | None, typer.Option(help="Which pack, if the product has several of one kind.")]
PharmacistOption = Annotated[bool, typer.Option("--pharmacist", help="Act, and be recorded, as a pharmacist.")]


@contextmanager
def open_checks(store: str, recognising: bool = False) -> Iterator["Checks"]:
    from rightpack.station.checks import Checks
    from rightpack.station.station import Station

    with Station(store, create=False) as station:
        yield Checks(station.store, station.recogniser if recognising else None)


def command_for(decision: Decision) -> Callable[..., None]:
    def command(order: str, store: str, json: bool, by: str | None, pharmacist: bool = True, **given: Any) -> None:
        said = {each.parameter: given[each.name] for each in decision.inputs}
        said |= {name: value.date() for name, value in said.items() if isinstance(value, datetime)}
        with open_checks(store) as checks:
            _show(decision.method(checks, order, person=_person(by, pharmacist), **said), json)

    shared = [("store", StoreOption, DEFAULT_STORE), ("json", JsonOption, False), ("by", ActorOption, None)]
    parameters = [
        ("order", OrderArgument, Parameter.empty),
        *((each.name, _as_typer_type(each), each.default) for each in decision.inputs),
        *([] if decision.is_pharmacists else [("pharmacist", PharmacistOption, False)]),
        *shared,
    ]
    command.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=default)
            for name, kind, default in parameters
        ]
    )
    command.__doc__, command.__annotations__ = decision.method.__doc__, {}
    return command


def _as_typer_type(given: Input) -> Any:
    if given.asked.is_argument:
        return Annotated[given.type, typer.Argument(help=given.asked.help)]
    option = typer.Option(f"--{given.name.replace('_', '-')}", help=given.asked.help, formats=["%Y-%m-%d"])
    return Annotated[datetime | None if given.type == date | None else given.type, option]


def count(
    order: OrderArgument,
    pack: PackArgument,
    units: Annotated[str, typer.Argument(help="How many units it holds, or the word whole.")],
    packs: Annotated[bool, typer.Option("--packs", help="It is a case, and the number is of whole packs.")] = False,
    pharmacist: PharmacistOption = False,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Give the count of a cut sheet, a bundle of sheets, an opened pack or a case."""
    if units.lower() != "whole" and not (units.isdecimal() and len(units) < 10):
        raise InputError(f"the count must be a whole number or the word whole, not {units}")
    number, person = int(units) if units.isdecimal() else None, _person(by, pharmacist)
    with open_checks(store) as checks:
        _show(checks.count(order, pack, None if packs else number, person, packs=number if packs else None), json)


def attach(
    order: OrderArgument,
    pack: PackArgument,
    text: Annotated[str, typer.Argument(help="The scanner's text.")],
    scanner: ScannerOption = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Attach a scanned code to a pack that is already in the check."""
    with open_checks(store, recognising=True) as checks:
        checks.add_code(order, text, acting(by), pack_number=pack, scanner=scanner)
        _show(checks.view(order), json)


def add(
    order: OrderArgument,
    product: ProductArgument,
    reason: ReasonOption,
    kind: KindOption = None,
    units_per_pack: SizeOption = None,
    pharmacist: PharmacistOption = False,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Add one pack that was checked by hand."""
    with open_checks(store) as checks:
        checks.add_by_hand(order, product, _person(by, pharmacist), reason, kind=kind, units_per_pack=units_per_pack)
        _show(checks.view(order), json)


def finish(
    order: OrderArgument,
    short: Annotated[
        bool, typer.Option("--short", help="Close an order with items owed, or a delivery with discrepancies.")
    ] = False,
    reason: Annotated[str | None, typer.Option(help="Why it is closed short.")] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Seal a complete check, or close one short."""
    if short != (reason is not None):
        raise InputError("--short and --reason go together: say why the order is closed short")
    with open_checks(store) as checks:
        _show(checks.finish(order, acting(by), short_reason=reason), json)


def _person(name: str | None, pharmacist: bool) -> Person:
    return acting(name, Role.PHARMACIST if pharmacist else Role.OPERATOR)


def _show(view: "CheckView", json: bool) -> None:
    from rightpack.cli.orders.check_table import show_check

    show_check(view, json)


def register(group: typer.Typer) -> None:
    for decision in DECISIONS:
        if decision.command:
            group.command(decision.command)(command_for(decision))
    for command in (count, attach, add, finish):
        group.command()(command)
