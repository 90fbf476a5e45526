"""Compares the packs of a check with its order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from rightpack.domain.codes import Detail
from rightpack.orders.allot import Options, allot
from rightpack.orders.check import Check, CheckedPack
from rightpack.orders.gate import QUESTIONS, pack_problems
from rightpack.orders.hazards import Facts, hazards, maybe_repeated
from rightpack.orders.later import later_events
from rightpack.orders.model import Level, Line, Order
from rightpack.orders.steps import Finished, Origin
from rightpack.orders.view import Basis, CheckView, LineView, PackView, Problem, ProblemKind, State, Status

_Takers = Mapping[str, Sequence[tuple[int, Level | None]]]


def assess(order: Order, check: Check, facts: Facts) -> CheckView:
    if finish := check.finish_step(order.version):
        return _sealed(order, check, facts, finish.number)
    stopped = order.stop_cause(facts.now)
    problems = pack_problems(check, facts)
    barred = {problem.pack_number for problem in problems if problem.kind not in QUESTIONS}
    eligible = [item for item in check.present if item.number not in barred]
    lines, misfits = _fill(order.lines, eligible)
    problems += misfits
    problems += [
        Problem(
            ProblemKind.MAYBE_REPEATED,
            f"packs {', '.join(map(str, numbers))} were shown separately, and might be one pack shown again",
            product_id,
            numbers[-1],
        )
        for product_id, numbers in maybe_repeated(eligible).items()
    ]
    problems += [
        Problem(ProblemKind.MISSING, f"{line.ordered - line.confirmed} of {line.ordered} missing", line.product_id)
        for line in lines
        if line.confirmed < line.ordered
    ]

    kinds = defaultdict(list)
    for problem in problems:
        kinds[problem.pack_number].append(problem.kind)
    allotted = set() if stopped else {number for line in lines for number in line.pack_numbers}
    undoable = next((s for s in reversed(check.standing) if not isinstance(s.action, Finished)), None)
    return CheckView(
        order.order_id,
        Status.INCOMPLETE if problems or stopped else Status.COMPLETE,
        State.STOPPED if stopped else State.OPEN,
        stopped,
        tuple(lines),
        tuple(pack_view(item, kinds[number], number in allotted) for number, item in check.items.items()),
        tuple(problems),
        undoable.number if undoable else None,
        tuple(pack_alone(item, facts) for item in check.undone.values()),
    )


def _sealed(order: Order, check: Check, facts: Facts, finish_number: int) -> CheckView:
    """Nothing stood against it when it was sealed. Later days, recalls, messages and rules do not rewrite that."""
    lines, _ = _fill(order.lines, check.present)
    return CheckView(
        order.order_id,
        Status.COMPLETE,
        State.FINISHED,
        None,
        tuple(lines),
        tuple(pack_view(item, (), allotted=not item.taken_out) for item in check.items.values()),
        (),
        finish_number,
        tuple(pack_view(item, ()) for item in check.undone.values()),
        tuple(pack_view(item, [ProblemKind.NOT_ORDERED]) for item in check.late.values()),
        tuple(later_events(order, check, facts)),
    )


def pack_alone(item: CheckedPack, facts: Facts) -> PackView:
    """A pack that no order takes."""
    return pack_view(item, [problem.kind for problem in hazards(item, facts)])


def pack_view(item: CheckedPack, problems: Sequence[ProblemKind], allotted: bool = False) -> PackView:
    pack, identity = item.sighting.pack, item.identity
    by_person = item.resolution or item.scan.origin is Origin.HAND
    doubts = (item.batch.doubts or (Detail.LOT,)) if ProblemKind.CODE_DOUBT in problems else ()
    if identity and ProblemKind.REVIEW in problems and Detail.EXPIRY not in doubts:
        doubts = (*doubts, Detail.EXPIRY)
    return PackView(
        number=item.number,
        origin=item.scan.origin,
        verdict=pack.verdict,
        product_id=identity.product_id if identity else None,
        name=identity.name if identity else None,
        reason=pack.reason,
        basis=(Basis.PERSON if by_person else Basis.CODE if pack.by_code else Basis.PRINT) if identity else None,
        level=identity.level if identity else None,
        units=item.units,
        lot=item.batch.lots[0] if item.batch.lots else None,
        expiry=item.batch.expiry,
        serial=item.batch.serial,
        doubts=doubts,
        taken_out=item.taken_out,
        counted=allotted and not problems,
        problems=tuple(dict.fromkeys(problems)),
        needs_pharmacist=(identity is None and pack.differs) or ProblemKind.NEEDS_SECOND_CHECK in problems,
        photo_sha256=item.scan.photo_sha256,
        pack=pack,
        lot_basis=item.batch.lot_basis,
        expiry_basis=item.batch.expiry_basis,
    )


def _fill(lines: Sequence[Line], items: Sequence[CheckedPack]) -> tuple[list[LineView], list[Problem]]:
    takers = defaultdict(list)
    for index, line in enumerate(lines):
        for choice in line.choices:
            takers[choice.product_id].append((index, choice.level))
    options = [_options(item, takers) for item in items]
    packed: dict[int, list[tuple[CheckedPack, int]]] = defaultdict(list)
    misfits: list[Problem] = []
    for item, fits, place in zip(items, options, allot([line.quantity for line in lines], options), strict=True):
        if place is None:
            misfits += _misfit(item, fits, lines, takers)
        else:
            packed[place].append((item, fits[place]))
    return [_line_view(line, packed[index]) for index, line in enumerate(lines)], misfits


def _options(item: CheckedPack, takers: _Takers) -> Options:
    options = {}
    if identity := item.identity:
        for index, level in takers.get(identity.product_id, ()):
            if level is None and item.units:
                options[index] = item.units
            elif level == identity.level and item.is_whole:
                options[index] = 1
    return options


def _misfit(item: CheckedPack, fits: Options, lines: Sequence[Line], takers: _Takers) -> Iterator[Problem]:
    """Why an identified pack fills no line."""
    if not (identity := item.identity):
        return
    levels = [level for _, level in takers.get(identity.product_id, ())]
    kind = ProblemKind.NOT_ORDERED
    if fits:
        kind, message = ProblemKind.SURPLUS, "it is more than was ordered"
        if any(lines[index].in_units for index in fits):
            message = f"its {item.units} units are more than the order still needs"
    elif not levels:
        message = "it is not in the order"
    elif None not in levels and identity.level not in levels:
        message = f"it is a {identity.level}, and the order asks for a {levels[0]}"
    elif item.needs_count:
        kind, message = ProblemKind.NEEDS_COUNT, "the sheet was not seen to be whole: count its units"
    elif None in levels:
        kind, message = ProblemKind.NEEDS_COUNT, "the catalogue does not say how many units it holds: count them"
    else:
        message = f"it holds {item.units}, and the order asks for a whole {identity.level}"
    yield Problem(kind, message, identity.product_id, item.number)


def _line_view(line: Line, packed: Sequence[tuple[CheckedPack, int]]) -> LineView:
    product_ids = tuple(choice.product_id for choice in line.choices)
    first = packed[0][0].identity if packed else None
    return LineView(
        first.product_id if first else product_ids[0],
        product_ids,
        line.name,
        line.quantity,
        sum(amount for _, amount in packed),
        line.unit,
        tuple(item.number for item, _ in packed),
    )
