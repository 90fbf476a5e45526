"""A check in the terminal."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict

from rightpack.checking.gate import finish_objection
from rightpack.checking.steps import Discrepancy
from rightpack.checking.view import CheckView, PackInCheck, Problem, ProblemKind, State, Status
from rightpack.cli.output import VERDICT_STYLES, counted, plain, print_json, say, show_table
from rightpack.orders.model import Direction
from rightpack.station.reports.check_json import CheckJson

_REMEDIES = {
    ProblemKind.REVIEW: "resolve {order} {pack} PRODUCT --reason ...",
    ProblemKind.UNKNOWN: "resolve {order} {pack} PRODUCT --reason ...",
    ProblemKind.NEEDS_SECOND_CHECK: "resolve {order} {pack} PRODUCT --pharmacist --reason ...",
    ProblemKind.CODE_DOUBT: "attach {order} {pack} TEXT (or lot, count or take-out)",
    ProblemKind.NEEDS_COUNT: "count {order} {pack} UNITS",
    ProblemKind.LOT_UNREAD: "lot {order} {pack} LOT",
    ProblemKind.MAYBE_REPEATED: "acknowledge {order}",
}
_GIVE_EXPIRY = "lot {order} {pack} --expiry YYYY-MM-DD"
_TAKE_OUT = "take-out {order} {pack} --reason ..."


def show_check(view: CheckView, json: bool) -> None:
    if json:
        print_json(CheckJson.of(view).model_dump(mode="json"))
    else:
        show_tables(view)
        _show_outcome(view)


def show_discrepancies(found: Sequence[Discrepancy], json: bool) -> None:
    if json:
        for each in found:
            print_json(asdict(each))
    elif found:
        rows = [(d.kind, d.product_id, d.name, f"{d.amount} x {d.unit}", d.lot, d.pack_number, d.detail) for d in found]
        show_table(("What", "Product", "Name", "Amount", "Lot", "Pack", "Details"), rows)
    else:
        say("Nothing was found amiss.")


def show_tables(view: CheckView) -> None:
    lines = [
        (
            line.product_id,
            line.name,
            line.unit + (f", lot {line.lot}" if line.lot else ""),
            line.ordered,
            plain(line.confirmed, "green" if line.confirmed == line.ordered else "bold red"),
        )
        for line in view.lines
    ]
    title = f"{'Delivery' if view.direction is Direction.IN else 'Order'} {view.order_id}"
    show_table(("Product", "Name", "Counted as", "Ordered", "Confirmed"), lines, title)
    if view.packs:
        say()
        show_table(("Pack", "Verdict", "Product", "Known by", "Lot", "Expiry", "Outcome"), map(_pack_row, view.packs))
    if view.problems:
        say()
        problems = [(plain(p.kind, "bold red"), p.pack_number, p.product_id, p.message) for p in view.problems]
        show_table(("Problem", "Pack", "Product", "Why"), problems)
    say()


def _pack_row(pack: PackInCheck) -> tuple[object, ...]:
    return (
        pack.number,
        plain(pack.verdict, VERDICT_STYLES[pack.verdict]),
        f"{pack.product_id} {pack.name}" + (f", {pack.packs} packs" if pack.packs > 1 else "")
        if pack.product_id
        else _nearest(pack),
        pack.basis,
        f"{pack.lot} ({pack.lot_basis})" if pack.lot else plain("not read", "dim"),
        f"{pack.expiry} ({pack.expiry_basis})" if pack.expiry else plain("not read", "dim"),
        _pack_outcome(pack),
    )


def _pack_outcome(pack: PackInCheck) -> str:
    if pack.taken_out or pack.returned:
        return "taken out" if pack.taken_out else "returned"
    if pack.counted and pack.substitute_for:
        return f"counted, in place of {pack.substitute_for}"
    return "counted" if pack.counted else ", ".join(pack.problems)


def _nearest(pack: PackInCheck) -> str:
    return "".join(f"nearest: {candidate.product_id}" for candidate in pack.pack.candidates[:1])


def _show_outcome(view: CheckView) -> None:
    order = shlex.quote(view.order_id)
    if view.state is State.STOPPED:
        say(f"STOPPED: {view.stopped}", "bold red")
    elif view.status is Status.INCOMPLETE and not view.problems:
        say("INCOMPLETE: not everything that was given could be checked", "bold red")
    elif view.status in (Status.SHORT, Status.DISCREPANT):
        owed = f". What is owed is order {view.owed_order_id}" if view.owed_order_id else ""
        say(f"{view.status.upper()}: it was closed, and is not complete ({view.closing_reason}){owed}", "bold yellow")
        say(f"To print the list: rightpack orders discrepancies {order} FILE.html", "dim")
    elif view.later:
        say(f"FINISHED: the {view.direction.noun} was right when it was sealed.", "bold yellow")
    elif view.state is State.FINISHED:
        say(f"COMPLETE: the {view.direction.noun} is right, and the check is finished", "bold green")
    elif view.status is Status.COMPLETE:
        say("COMPLETE so far", "bold green")
        say(f"Next: rightpack orders finish {order}", "dim")
    else:
        say(f"INCOMPLETE: {counted(len(view.problems), 'problem')}", "bold red")
        say(f"Next: rightpack {_remedy(view, view.problems[0], order)}", "dim")
        if view.packs and finish_objection(view, short=True) is None:
            say(f"Or close it as it is: rightpack orders finish {order} --short --reason ...", "dim")
    for event in view.later:
        say(f"Since it was finished: {event.message}", "bold red")


def _remedy(view: CheckView, problem: Problem, order: str) -> str:
    pack = view.pack(problem.pack_number or 0)
    if pack and pack.outdated:
        return f"orders judge-again {order} (or resolve, or take-out and show it again)"
    if pack and pack.units_left:
        return f"orders count {order} {pack.number} UNITS"
    if problem.pack_number is None and problem.kind not in (ProblemKind.MISSING, ProblemKind.NEEDS_SECOND_CHECK):
        return f"orders discrepancies {order}"
    if problem.pack_number is None:
        is_second = all(each.kind is ProblemKind.NEEDS_SECOND_CHECK for each in view.problems)
        return (
            f"orders second-check {order} --seen {view.revision} --by NAME" if is_second else f"check {order} IMAGE..."
        )
    is_dated = problem.kind is ProblemKind.REVIEW and problem.product_id is not None
    remedy = _GIVE_EXPIRY if is_dated else _REMEDIES.get(problem.kind, _TAKE_OUT)
    return "orders " + remedy.format(order=order, pack=problem.pack_number)
