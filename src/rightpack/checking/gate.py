"""The one place that says whether a pack may count, and whether an order may finish.

The command line, the camera and the page all come here through `Assessment` and `Rules`.
"""

from collections.abc import Collection, Iterator, Mapping

from rightpack.checking.check import Check, CheckedPack
from rightpack.checking.hazards import UNFIT, Facts, hazards, other_delivery_problem
from rightpack.checking.second_person import unwitnessed
from rightpack.checking.serials import serial_problem
from rightpack.checking.turned_away import TurnedAway
from rightpack.checking.view import CheckView, Problem, ProblemKind, State
from rightpack.orders.model import Direction, Order

# A pack with one of these shows in its line while it waits for an answer. Any other problem keeps it out.
QUESTIONS = (ProblemKind.LOT_UNREAD, ProblemKind.NEEDS_SECOND_CHECK)

# What may be left open when a check is closed short. Each is known for sure: no doubt is ever closed.
_MAY_STAY_OPEN = {
    Direction.OUT: {ProblemKind.MISSING},
    Direction.IN: {
        *UNFIT,
        ProblemKind.MISSING,
        ProblemKind.SURPLUS,
        ProblemKind.NOT_ORDERED,
        ProblemKind.WRONG_LOT,
        ProblemKind.DAMAGED,
        ProblemKind.DUPLICATE_SERIAL,
    },
}


def pack_problems(
    item: CheckedPack, direction: Direction, facts: Facts, first_seen: Mapping[str, int], turned_away: TurnedAway
) -> tuple[Problem, ...]:
    """All that speaks against a pack, whatever the lines ask for. `first_seen` is the first pack with each serial."""
    of_serial = serial_problem(item, first_seen, facts.serials_elsewhere, direction)
    of_history = turned_away.problem(item) or _barred_serial_problem(item, facts)
    return (*hazards(item, facts), *filter(None, (of_serial, of_history, other_delivery_problem(item, facts))))


def _barred_serial_problem(item: CheckedPack, facts: Facts) -> Problem | None:
    found = next(filter(None, map(facts.barred_serials.get, item.serials)), None)
    if found is None or item.identity is None or item.is_vouched_for:
        return None
    message = f"a pack with its serial {found}: a pharmacist must say what it is"
    return Problem(ProblemKind.NEEDS_SECOND_CHECK, message, item.identity.product_id, item.number)


def second_person_problems(order: Order, check: Check, controlled: Collection[str]) -> Iterator[Problem]:
    """A problem for each of the check's `controlled` drugs that still needs its second check."""
    for product_id in sorted(unwitnessed(check, order.version, controlled)):
        message = "it is a controlled drug: a second person must check it, once all packs are in"
        yield Problem(ProblemKind.NEEDS_SECOND_CHECK, message, product_id)


def finish_objection(view: CheckView, unchecked: str | None = None, short: bool = False) -> str | None:
    """Why the order may not finish, or not even close short.

    `unchecked` names what its station was given and has not judged.
    """
    if view.state is not State.OPEN:
        return f"{view.title} is {view.state}" + (f": {view.stopped}" if view.stopped else "")
    if unchecked:
        return unchecked
    kinds = dict.fromkeys(problem.kind for problem in view.problems)
    barring = [kind for kind in kinds if kind not in _MAY_STAY_OPEN[view.direction]]
    if short:
        return f"{view.title} cannot be closed until this is settled: {', '.join(barring)}" if barring else None
    way_out = "" if barring else ". It can be closed short, with a reason"
    return f"{view.title} is not complete: {', '.join(kinds)}{way_out}" if kinds else None
