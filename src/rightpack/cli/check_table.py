"""A check in the terminal."""

import shlex

from rightpack.cli.output import VERDICT_STYLES, counted, plain, print_json, say, show_table
from rightpack.orders.view import CheckView, PackView, ProblemKind, State, Status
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


def show_tables(view: CheckView) -> None:
    lines = [
        (
            line.product_id,
            line.name,
            line.unit,
            line.ordered,
            plain(line.confirmed, "green" if line.confirmed == line.ordered else "bold red"),
        )
        for line in view.lines
    ]
    show_table(("Product", "Name", "Counted as", "Ordered", "Confirmed"), lines, f"Order {view.order_id}")
    if view.packs:
        say()
        show_table(("Pack", "Verdict", "Product", "Known by", "Lot", "Expiry", "Outcome"), map(_pack_row, view.packs))
    if view.problems:
        say()
        problems = [(plain(p.kind, "bold red"), p.pack_number, p.product_id, p.message) for p in view.problems]
        show_table(("Problem", "Pack", "Product", "Why"), problems)
    say()


def _pack_row(pack: PackView) -> tuple[object, ...]:
    return (
        pack.number,
        plain(pack.verdict, VERDICT_STYLES[pack.verdict]),
        f"{pack.product_id} {pack.name}" if pack.product_id else _nearest(pack),
        pack.basis,
        f"{pack.lot} ({pack.lot_basis})" if pack.lot else plain("not read", "dim"),
        f"{pack.expiry} ({pack.expiry_basis})" if pack.expiry else plain("not read", "dim"),
        "taken out" if pack.taken_out else "counted" if pack.counted else ", ".join(pack.problems),
    )


def _nearest(pack: PackView) -> str:
    return "".join(f"nearest: {candidate.product_id}" for candidate in pack.pack.candidates[:1])


def _show_outcome(view: CheckView) -> None:
    order = shlex.quote(view.order_id)
    if view.state is State.STOPPED:
        say(f"STOPPED: {view.stopped}", "bold red")
    elif view.status is Status.INCOMPLETE and not view.problems:
        say("INCOMPLETE: not everything that was given could be checked", "bold red")
    elif view.later:
        say("FINISHED: the order was right when it was sealed. Since then:", "bold yellow")
        for event in view.later:
            say(f"  {event.message}", "bold red")
    elif view.state is State.FINISHED:
        say("COMPLETE: the order is right, and the check is finished", "bold green")
    elif view.status is Status.COMPLETE:
        say("COMPLETE so far", "bold green")
        say(f"Next: rightpack orders finish {order}", "dim")
    else:
        say(f"INCOMPLETE: {counted(len(view.problems), 'problem')}", "bold red")
        first = view.problems[0]
        is_dated = first.kind is ProblemKind.REVIEW and first.product_id is not None
        remedy = (_GIVE_EXPIRY if is_dated else _REMEDIES.get(first.kind, _TAKE_OUT)).format(
            order=order, pack=first.pack_number
        )
        say(
            f"Next: rightpack orders {remedy}" if first.pack_number else f"Next: rightpack check {order} IMAGE...",
            "dim",
        )
