"""The one place that says whether a pack may count, and whether an order may finish.

The command line, the camera and the page all come here through `assess` and `Rules`.
"""

from collections.abc import Iterator, Sequence

from rightpack.domain.codes import Detail
from rightpack.orders.check import Check, CheckedPack
from rightpack.orders.hazards import UNFIT, Facts, duplicate_serials, hazards
from rightpack.orders.steps import Identity, Origin
from rightpack.orders.view import CheckView, Problem, ProblemKind, State

# A pack with one of these shows in its line while it waits for an answer. Any other problem keeps it out.
QUESTIONS = (ProblemKind.LOT_UNREAD, ProblemKind.NEEDS_SECOND_CHECK)


def pack_problems(check: Check, facts: Facts) -> list[Problem]:
    """All that speaks against the packs that are present, whatever the order asks for."""
    present = check.present
    problems = [problem for item in present for problem in hazards(item, facts)]
    return [*problems, *duplicate_serials(present, facts), *second_checks(check, facts)]


def finish_objection(view: CheckView, unchecked: str | None = None) -> str | None:
    """Why the order may not finish. `unchecked` names what its station was given and has not judged."""
    if view.state is not State.OPEN:
        return f"order {view.order_id} is {view.state}" + (f": {view.stopped}" if view.stopped else "")
    if unchecked:
        return unchecked
    kinds = ", ".join(dict.fromkeys(problem.kind for problem in view.problems))
    return f"order {view.order_id} is not complete: {kinds}" if kinds else None


def second_checks(check: Check, facts: Facts) -> Iterator[Problem]:
    """A pack that was turned away must not come back on weaker evidence, unless a pharmacist vouches for it."""
    present = check.present
    serials = {serial for item in present for serial in item.serials}.union(facts.serials_elsewhere)
    removed = [(item, _batch_fault(item, serials, facts)) for item in check.removed]
    for item in present if removed else ():
        if item.identity and not item.is_vouched_for and (cause := _suspicion(item, item.identity, removed)):
            message = f"{cause}, and this may be that pack: a pharmacist must say what it is"
            yield Problem(ProblemKind.NEEDS_SECOND_CHECK, message, item.identity.product_id, item.number)


def _suspicion(item: CheckedPack, identity: Identity, removed: Sequence[tuple[CheckedPack, str | None]]) -> str | None:
    by_hand, product_id = item.scan.origin is Origin.HAND, identity.product_id
    by_word = by_hand or item.resolution is not None
    if not by_word and item.scan.origin is not Origin.SCANNER:
        return None
    has_own_batch = any((code.lot or code.serial) and code.expiry for code in item.sighting.pack.codes)
    for other, batch_fault in removed:
        seen = other.sighting
        if batch_fault and product_id in other.product_ids and not has_own_batch:
            return f"pack {other.number} {batch_fault}"
        looks_alike = any(candidate.product_id == product_id for candidate in seen.pack.candidates)
        if (by_hand or (by_word and looks_alike)) and seen.speaks_against(identity):
            return f"pack {other.number} was read as something else"
        if seen.pack.differs and product_id in seen.coded_product_ids:
            return f"pack {other.number} had this product's code and other print"
    return None


def _batch_fault(item: CheckedPack, serials_in_use: set[str], facts: Facts) -> str | None:
    problems = {problem.kind for problem in hazards(item, facts)}
    if unfit := problems.intersection(UNFIT):
        return f"was {min(unfit)}"
    if ProblemKind.CODE_DOUBT in problems and item.batch.doubts != (Detail.COUNT,):
        return "had a code in doubt"
    if ProblemKind.REVIEW in problems and item.identity:
        return "had a printed expiry in doubt"
    return "had a serial that was already counted" if serials_in_use.intersection(item.serials) else None
