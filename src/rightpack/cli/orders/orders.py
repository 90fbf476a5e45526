"""rightpack orders: the commands about whole orders. Those about one step of a check are in order_steps."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rightpack.checking.view import State
from rightpack.cli.options import DEFAULT_STORE, ActorOption, JsonOption, StoreOption, acting
from rightpack.cli.orders import order_steps
from rightpack.cli.orders.order_steps import OrderArgument, ReasonOption
from rightpack.cli.output import BAD_INPUT, counted, print_json, say, show_table, warn
from rightpack.domain.errors import InputError
from rightpack.domain.people import Role
from rightpack.orders.import_rules import RuleKind
from rightpack.orders.model import Direction

if TYPE_CHECKING:
    from rightpack.store.orders.orders import OrderSummary

RemoveOption = Annotated[bool, typer.Option("--remove", help="Take that back.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Import, list, show and resolve orders.")
    group.command("import")(import_orders)
    group.command("list")(list_orders)
    group.command()(show)
    order_steps.register(group)
    for command in (
        repeat,
        cancel,
        report,
        discrepancies,
        dispense,
        shelf_life,
        ignore,
        own_system,
    ):
        group.command()(command)
    app.add_typer(group, name="orders")


def import_orders(
    files: Annotated[list[Path], typer.Argument(readable=False, help="Pick lists, delivery notes, JSON, FHIR or HL7.")],
    latest: Annotated[bool, typer.Option("--latest", help="As a pharmacist: this is the newest version.")] = False,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Add orders, or change or stop those that are there. Importing a file again changes nothing."""
    from rightpack.station.orders import Orders
    from rightpack.station.orders.importing import ImportOutcome
    from rightpack.store.store import Store

    refused, person = False, acting(by, Role.PHARMACIST if latest else Role.OPERATOR)
    with Store(store) as opened:
        for file in files:
            try:
                results = Orders(opened).import_file(file, person, as_latest=latest)
            except InputError as error:
                refused = True
                warn(f"error: {error}", "red")
                continue
            for result in results:
                is_fault = result.outcome is ImportOutcome.REFUSED or result.faulty
                refused |= is_fault
                if json:
                    print_json({"file": str(file), **asdict(result)})
                elif is_fault and result.outcome in (ImportOutcome.ADDED, ImportOutcome.CHANGED):
                    what = f"{result.order_id} is {result.outcome}, but cannot be completed"
                    warn(f"error: {file}: {what}: {result.cause}", "red")
                elif is_fault:
                    warn(f"error: {file}: {result.order_id} is {result.outcome}: {result.cause}", "red")
                else:
                    say(f"{result.order_id}: {result.outcome}" + (f" ({result.cause})" if result.cause else ""))
            if not json and (unread := dict.fromkeys(part.name for each in results for part in each.unread)):
                warn(f"If none of that ever changes an order: rightpack orders ignore {shlex.join(unread)}")
    if refused:
        raise typer.Exit(BAD_INPUT)


def list_orders(
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    state: Annotated[State | None, typer.Option(help="Only the orders in this state.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many, latest first.")] = 100,
) -> None:
    """List orders, those changed last first."""
    from rightpack.station.orders import Orders
    from rightpack.store.store import Store

    with Store(store) as opened:
        found = Orders(opened).list(state, limit + 1)
    if json:
        for order in found[:limit]:
            print_json(asdict(order))
    elif found:
        rows = [
            (o.order_id, o.state, _kind(o), o.lines, o.packs, f"{o.changed_at.astimezone():%Y-%m-%d %H:%M}")
            for o in found[:limit]
        ]
        show_table(("Order", "State", "Source", "Lines", "Packs", "Changed"), rows)
    else:
        say("No orders. Add some with rightpack orders import.")
    if len(found) > limit:
        warn(f"There are more than these {limit}: raise --limit.")


def show(
    order: OrderArgument,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    steps: Annotated[bool, typer.Option("--steps", help="List the steps that led there instead.")] = False,
) -> None:
    """Show where an order's check stands."""
    from rightpack.checking.steps import describe
    from rightpack.cli.orders.check_table import show_check

    with order_steps.open_checks(store) as checks:
        if not steps:
            show_check(checks.view(order), json)
            return
        rows = [
            (s.number, f"{s.at:%Y-%m-%dT%H:%M:%SZ}", s.by, describe(s.action), s.reason) for s in checks.steps(order)
        ]
    if json:
        for row in rows:
            print_json(dict(zip(("step", "at", "by", "what", "reason"), row, strict=True)))
    else:
        show_table(("Step", "When", "Who", "What", "Why"), rows)


def repeat(
    order: OrderArgument,
    reason: Annotated[str | None, typer.Option(help="As a pharmacist, for an order that states no repeats.")] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
    by: ActorOption = None,
) -> None:
    """Start the next repeat of a finished order. The order's number then calls it up."""
    from rightpack.cli.orders.check_table import show_check
    from rightpack.station.checks import Checks
    from rightpack.station.orders import Orders
    from rightpack.store.store import Store

    person = acting(by, Role.OPERATOR if reason is None else Role.PHARMACIST)
    with Store(store) as opened:
        show_check(Checks(opened).view(Orders(opened).repeat(order, person, reason)), json)


def cancel(
    order: OrderArgument, reason: ReasonOption, store: StoreOption = DEFAULT_STORE, by: ActorOption = None
) -> None:
    """Stop an order for good."""
    from rightpack.station.orders import Orders
    from rightpack.store.store import Store

    with Store(store) as opened:
        Orders(opened).cancel(order, acting(by, Role.PHARMACIST), reason)
    say(f"{order}: cancelled")


def report(
    order: OrderArgument,
    file: Annotated[Path, typer.Argument(help="A new HTML file.")],
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Write a check as a printable page with its photos."""
    from rightpack.station.reports.check_report import html_report
    from rightpack.store.store import Store

    with Store(store) as opened:
        _write_new(file, html_report(opened, order))


def discrepancies(
    order: OrderArgument,
    file: Annotated[Path | None, typer.Argument(help="A new HTML file to print. Leave out to see the list.")] = None,
    store: StoreOption = DEFAULT_STORE,
    json: JsonOption = False,
) -> None:
    """List what was amiss in a delivery, or what an order owes."""
    from rightpack.cli.orders.check_table import show_discrepancies
    from rightpack.station.checks import Checks
    from rightpack.station.reports.check_report import discrepancy_list
    from rightpack.store.store import Store

    with Store(store) as opened:
        if file:
            _write_new(file, discrepancy_list(opened, order))
        else:
            show_discrepancies(Checks(opened).discrepancies(order), json)


def dispense(
    order: OrderArgument,
    file: Annotated[Path, typer.Argument(help="A new JSON file.")],
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Write a finished prescription as a FHIR Bundle of MedicationDispense."""
    from rightpack.station.reports.dispense import dispense_bundle
    from rightpack.store.store import Store

    with Store(store) as opened:
        _write_new(file, dispense_bundle(opened, order))


def shelf_life(
    days: Annotated[int | None, typer.Argument(help="Leave out to show the setting.")] = None,
    store: StoreOption = DEFAULT_STORE,
    by: ActorOption = None,
) -> None:
    """Show or set how many days a pack must still keep."""
    from rightpack.station.orders import Orders
    from rightpack.store.store import Store

    with Store(store) as opened:
        if days is not None:
            Orders(opened).set_shelf_life_days(days, acting(by, Role.PHARMACIST))
        say(f"A pack must keep for at least {counted(Orders(opened).shelf_life_days(), 'more day')}.")


def ignore(
    names: Annotated[list[str] | None, typer.Argument(help="Columns, sheets, notes, segments or resources.")] = None,
    remove: RemoveOption = False,
    store: StoreOption = DEFAULT_STORE,
    by: ActorOption = None,
) -> None:
    """Say that a part of your order files never changes an order, or list those that do not."""
    say(f"Ignored: {_set_rule(RuleKind.IGNORE, names or [], not remove, store, by)}")


def own_system(
    system: Annotated[str | None, typer.Argument(help="A FHIR system or an HL7 coding system.")] = None,
    remove: RemoveOption = False,
    store: StoreOption = DEFAULT_STORE,
    by: ActorOption = None,
) -> None:
    """Say that a coding system's codes are your product ids, or list those whose are."""
    say(f"Own systems: {_set_rule(RuleKind.OWN_SYSTEM, [] if system is None else [system], not remove, store, by)}")


def _kind(order: "OrderSummary") -> str:
    if order.sequel_of:
        return f"{order.sequel_of.kind} of {order.sequel_of.order_id}"
    return "delivery note" if order.direction is Direction.IN else order.source


def _set_rule(kind: RuleKind, values: list[str], holds: bool, store: str, by: str | None) -> str:
    from rightpack.station.orders import Orders
    from rightpack.store.store import Store

    with Store(store) as opened:
        if values:
            Orders(opened).set_rules(kind, values, acting(by, Role.PHARMACIST), holds)
        rules = Orders(opened).rules()
    return ", ".join(sorted(rules.ignored if kind is RuleKind.IGNORE else rules.own_systems)) or "none"


def _write_new(file: Path, text: str) -> None:
    file.touch(mode=0o600, exist_ok=False)  # a report's photos may show a patient's label
    file.write_text(text, encoding="utf-8")
    say(f"Wrote {file}")
