"""Compares the packs of a check with its order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from rightpack.orders.allot import Options, allot
from rightpack.orders.hazards import Facts, duplicate_serials, hazards, maybe_repeated
from rightpack.orders.model import Level, Line, Order
from rightpack.orders.steps import Finished, Origin
from rightpack.orders.tray import Item, Tray
from rightpack.orders.view import Basis, CheckView, LineView, PackView, Problem, ProblemKind, State, Status

_Takers = Mapping[str, Sequence[tuple[int, Level | None]]]


def assess(order: Order, tray: Tray, facts: Facts) -> CheckView:
    finish = tray.finish_step(order.version)
    if finish:
        # Nothing stood against it when it was sealed, and later days and recalls do not rewrite that.
        facts = Facts(datetime.min)
    stopped = order.stop_cause(None if finish else facts.now)

    present = tray.present
    problems = [problem for item in present for problem in hazards(item, facts)]
    problems += duplicate_serials(present, facts)
    barred = {problem.pack_number for problem in problems if problem.kind is not ProblemKind.LOT_UNREAD}
    eligible = [item for item in present if item.number not in barred]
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
    undoable = finish or next((s for s in reversed(tray.standing) if not isinstance(s.action, Finished)), None)
    return CheckView(
        order.order_id,
        Status.INCOMPLETE if problems or stopped else Status.COMPLETE,
        State.STOPPED if stopped else State.FINISHED if finish else State.OPEN,
        stopped,
        tuple(lines),
        tuple(pack_view(item, kinds[number], number in allotted) for number, item in tray.items.items()),
        tuple(problems),
        undoable.number if undoable else None,
    )


def pack_view(item: Item, problems: Sequence[ProblemKind], allotted: bool = False) -> PackView:
    pack, identity = item.sighting.pack, item.identity
    by_person = item.resolution or item.scan.origin is Origin.HAND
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
        lot=item.lots[0] if item.lots else None,
        expiry=item.expiry,
        serial=item.serials[0].split("/", 1)[1] if item.serials else None,
        taken_out=item.taken_out,
        counted=allotted and not problems,
        problems=tuple(problems),
        needs_pharmacist=identity is None and pack.differs,
        photo_sha256=item.scan.photo_sha256,
        pack=pack,
    )


def _fill(lines: Sequence[Line], items: Sequence[Item]) -> tuple[list[LineView], list[Problem]]:
    takers = defaultdict(list)
    for index, line in enumerate(lines):
        for choice in line.choices:
            takers[choice.product_id].append((index, choice.level))
    options = [_options(item, takers) for item in items]
    packed: dict[int, list[tuple[Item, int]]] = defaultdict(list)
    misfits: list[Problem] = []
    for item, fits, place in zip(items, options, allot([line.quantity for line in lines], options), strict=True):
        if place is None:
            misfits += _misfit(item, fits, lines, takers)
        else:
            packed[place].append((item, fits[place]))
    return [_line_view(line, packed[index]) for index, line in enumerate(lines)], misfits


def _options(item: Item, takers: _Takers) -> Options:
    options = {}
    if identity := item.identity:
        for index, level in takers.get(identity.product_id, ()):
            if level is None and item.units:
                options[index] = item.units
            elif level == identity.level and item.is_whole:
                options[index] = 1
    return options


def _misfit(item: Item, fits: Options, lines: Sequence[Line], takers: _Takers) -> Iterator[Problem]:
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


def _line_view(line: Line, packed: Sequence[tuple[Item, int]]) -> LineView:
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
