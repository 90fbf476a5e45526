"""rightpack orders: the commands by which a person settles a pack. Each shows the check as it then stands."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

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


def resolve(
    order: OrderArgument,
    pack: PackArgument,
    product: ProductArgument,
    reason: ReasonOption,
    kind: KindOption = None,
    units_per_pack: SizeOption = None,
    pharmacist: PharmacistOption = False,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Say what a pack is."""
    person = _person(by, pharmacist)
    with open_checks(store) as checks:
        _show(checks.resolve(order, pack, product, person, reason, kind=kind, units_per_pack=units_per_pack), json)


def take_out(
    order: OrderArgument,
    pack: PackArgument,
    reason: ReasonOption,
    pharmacist: PharmacistOption = False,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Record that a pack was taken out of the order."""
    with open_checks(store) as checks:
        _show(checks.take_out(order, pack, _person(by, pharmacist), reason), json)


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
    """Give the count of a cut sheet, an opened pack or a case."""
    if units.lower() != "whole" and not (units.isdecimal() and len(units) < 10):
        raise InputError(f"the count must be a whole number or the word whole, not {units}")
    number, person = int(units) if units.isdecimal() else None, _person(by, pharmacist)
    with open_checks(store) as checks:
        _show(checks.count(order, pack, None if packs else number, person, packs=number if packs else None), json)


def damaged(
    order: OrderArgument,
    pack: PackArgument,
    reason: ReasonOption,
    packs: Annotated[
        int | None, typer.Option(min=1, help="How many packs of a delivered case; by default all.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Record that a pack is damaged."""
    with open_checks(store) as checks:
        _show(checks.mark_damaged(order, pack, acting(by), reason, packs=packs), json)


def lot(
    order: OrderArgument,
    pack: PackArgument,
    lot: Annotated[str | None, typer.Argument(help="As it is printed on the pack.")] = None,
    expiry: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Its last good day.")] = None,
    pharmacist: PharmacistOption = False,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Give a pack's lot or expiry, where it was not read or is in doubt."""
    with open_checks(store) as checks:
        _show(
            checks.give_lot(order, pack, lot, _person(by, pharmacist), expiry=expiry.date() if expiry else None), json
        )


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


def acknowledge(
    order: OrderArgument,
    product: Annotated[str | None, typer.Argument(help="Only this product's packs.")] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Say that packs which might be repeats are separate packs."""
    with open_checks(store) as checks:
        _show(checks.acknowledge(order, acting(by), product), json)


def undo(
    order: OrderArgument,
    reason: ReasonOption,
    step: Annotated[int | None, typer.Option(help="Another step than the latest; see show --steps.")] = None,
    pharmacist: PharmacistOption = False,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Take a step back, or reopen a finished check."""
    with open_checks(store) as checks:
        _show(checks.undo(order, _person(by, pharmacist), reason, step), json)


def second_check(
    order: OrderArgument,
    seen: Annotated[
        str | None, typer.Option(help="From orders show. It is refused if anything has changed since.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """As a second person, confirm the controlled drugs in an order."""
    with open_checks(store) as checks:
        _show(checks.second_check(order, acting(by), seen=seen), json)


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


def return_packs(
    order: OrderArgument,
    reason: ReasonOption,
    packs: Annotated[list[int] | None, typer.Argument(help="Their numbers in the check; by default all.")] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Record that packs of a finished check went back to stock, or to their supplier."""
    with open_checks(store) as checks:
        _show(checks.return_packs(order, acting(by, Role.PHARMACIST), reason, packs or ()), json)


def _person(name: str | None, pharmacist: bool) -> Person:
    return acting(name, Role.PHARMACIST if pharmacist else Role.OPERATOR)


def _show(view: "CheckView", json: bool) -> None:
    from rightpack.cli.orders.check_table import show_check

    show_check(view, json)


COMMANDS = (resolve, take_out, count, damaged, lot, attach, add, acknowledge, second_check, undo, finish)
