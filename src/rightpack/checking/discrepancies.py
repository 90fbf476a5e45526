"""What was short, surplus, wrong, damaged or short-dated: the list that a supplier or a patient is given."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rightpack.checking.check import Check, CheckedPack
from rightpack.checking.filling import Filling
from rightpack.checking.hazards import Facts, hazards, other_delivery_problem
from rightpack.checking.outdated import referred_packs
from rightpack.checking.steps import Discrepancy, DiscrepancyKind, Finished, Origin
from rightpack.checking.view import Problem, ProblemKind, Status
from rightpack.orders.model import Direction, Order

# A pack with one of these has come, and cannot be used.
_UNUSABLE = {
    DiscrepancyKind.DAMAGED: ProblemKind.DAMAGED,
    DiscrepancyKind.SHORT_DATED: ProblemKind.EXPIRED,
    DiscrepancyKind.EXPIRED: ProblemKind.EXPIRED,
    DiscrepancyKind.RECALLED: ProblemKind.RECALLED,
    DiscrepancyKind.DUPLICATE_SERIAL: ProblemKind.DUPLICATE_SERIAL,
}
_KINDS = {problem: kind for kind, problem in _UNUSABLE.items()} | {
    ProblemKind.SURPLUS: DiscrepancyKind.SURPLUS,
    ProblemKind.NOT_ORDERED: DiscrepancyKind.WRONG,
    ProblemKind.WRONG_LOT: DiscrepancyKind.WRONG_LOT,
}


def discrepancies(
    order: Order, check: Check, facts: Facts, filling: Filling, problems: Iterable[Problem]
) -> tuple[Discrepancy, ...]:
    """What is amiss in a delivery, or short in an order. `problems` are those of the packs that are present."""
    of_packs: list[Discrepancy] = []
    if order.direction is Direction.IN:
        of_packs += filter(None, (_of_problem(check, each, facts, filling) for each in problems))
        of_packs += (each for item in check.items.values() for each in _of_set_aside(item, check, facts, filling))
    # A damaged pack leaves its line unfilled, but the supplier must not be asked for it twice. A pack whose serial is
    # known may only have been scanned again.
    unusable = _UNUSABLE.keys() - {DiscrepancyKind.DUPLICATE_SERIAL}
    came = Counter[int]()
    partly = {item.number for item in check.items.values() if item.damaged_part and item.contents}
    whole = (each for each in of_packs if each.kind is not DiscrepancyKind.DAMAGED or each.pack_number not in partly)
    for number in sorted({each.pack_number for each in whole if each.kind in unusable and each.pack_number}):
        options, lines = filling.options(check.items[number]), filling.lines
        if unfilled := [index for index in options if lines[index].confirmed + came[index] < lines[index].ordered]:
            came[unfilled[0]] += options[unfilled[0]]
    for item in check.items.values():
        if item.damaged_part and item.contents:
            sound = filling.options(item)
            for index, amount in sorted(filling.options(replace(item, damaged_part=None)).items())[:1]:
                came[index] += amount - sound.get(index, 0)
    short = [
        Discrepancy(DiscrepancyKind.SHORT, line.product_id, line.name, lack, line.unit or "pack", detail, lot=line.lot)
        for index, line in enumerate(filling.lines)
        for lack, detail in [(line.ordered - line.confirmed - came[index], line.fault or f"{line.ordered} listed")]
        if lack > 0
    ]
    kinds = list(DiscrepancyKind)
    return (*short, *sorted(of_packs, key=lambda each: (kinds.index(each.kind), each.pack_number or 0)))


def faults_set_aside(order: Order, check: Check, facts: Facts, filling: Filling) -> tuple[Problem, ...]:
    """A problem for each faulty pack that was set aside, so that its delivery is never complete."""
    if order.direction is Direction.OUT:
        return ()
    kinds = {kind: problem for problem, kind in _KINDS.items()} | _UNUSABLE
    found = [each for item in check.items.values() for each in _of_set_aside(item, check, facts, filling)]
    return tuple(
        Problem(
            kinds[each.kind], f"pack {each.pack_number} is on the list of discrepancies: {each.detail}", each.product_id
        )
        for each in found
        if each.kind in kinds
    )


def sealed_status(finish: Finished) -> Status:
    """The status of a finished check. It is short if a line was not filled with usable packs."""
    if not finish.short:
        return Status.COMPLETE
    is_listed = any(each.kind is DiscrepancyKind.SHORT or each.kind in _UNUSABLE for each in finish.discrepancies)
    return Status.SHORT if is_listed and not finish.lines_filled else Status.DISCREPANT


def barred_at_seal(finish: Finished, items: Sequence[CheckedPack]) -> dict[int, tuple[Problem, ...]]:
    """By pack number, what kept these packs out of their lines when the check was closed."""
    barred: dict[int, tuple[Problem, ...]] = defaultdict(tuple)
    by_number = {item.number: item for item in items}
    for each in finish.discrepancies:
        if each.kind in _UNUSABLE and each.pack_number is not None and (item := by_number.get(each.pack_number)):
            if each.kind is DiscrepancyKind.DAMAGED and not item.damage:
                continue  # only a part of it was
            barred[each.pack_number] += (Problem(_UNUSABLE[each.kind], each.detail, each.product_id, each.pack_number),)
        elif each.kind is DiscrepancyKind.WRONG and (item := by_number.get(each.pack_number or 0)) and item.ssccs:
            barred[item.number] += (Problem(ProblemKind.NOT_ORDERED, each.detail, each.product_id, item.number),)
    return dict(barred)


def _of_problem(check: Check, problem: Problem, facts: Facts, filling: Filling) -> Discrepancy | None:
    if problem.kind not in _KINDS or problem.pack_number is None:
        return None
    item, kind = check.items[problem.pack_number], _KINDS[problem.kind]
    if kind is DiscrepancyKind.EXPIRED and item.batch.expiry and item.batch.expiry >= facts.now.date():
        kind = DiscrepancyKind.SHORT_DATED
    if kind is DiscrepancyKind.SURPLUS and (place := filling.places.get(item.number)):
        return _of_pack(item, kind, problem.message, (place.excess, filling.lines[place.line].unit))
    return _of_pack(item, kind, problem.message)


def _of_set_aside(item: CheckedPack, check: Check, facts: Facts, filling: Filling) -> Iterator[Discrepancy]:
    """What came and does not count: the damaged part of a case, or a pack that was taken out."""
    if item.damaged_part and item.contents:
        packs, how = item.damaged_part
        yield _of_pack(item, DiscrepancyKind.DAMAGED, f"it is damaged: {how}", (packs, str(item.contents.level)))
    if not item.taken_out or item.scan.origin is Origin.GAP or (not item.damage and _never_came(item, check)):
        return
    problems = [*hazards(item, facts), *filter(None, [other_delivery_problem(item, facts)])]
    found = list(filter(None, (_of_problem(check, each, facts, filling) for each in problems)))
    is_outdated = facts.catalogue is not None and referred_packs([replace(item, taken_out=False)], facts.catalogue)
    if not (found or is_outdated or filling.options(item)) and (misfit := filling.misfit(item)):
        found += filter(None, [_of_problem(check, misfit, facts, filling)])
    yield from found or [_of_pack(item, DiscrepancyKind.TAKEN_OUT, item.removal_reason)]


def _never_came(item: CheckedPack, check: Check) -> bool:
    """A person said so, or it is only a second scan of a pack that is still there."""
    return item.by_mistake or (bool(item.serials) and any(other.serials == item.serials for other in check.present))


def _of_pack(
    item: CheckedPack, kind: DiscrepancyKind, detail: str, amount: tuple[int, str] | None = None
) -> Discrepancy:
    identity, contents, batch = item.identity, item.contents, item.batch
    if amount is None and contents and not contents.packs:
        amount = contents.units or 0, contents.level.measure or "unit"
    number, unit = amount or ((contents.packs, str(contents.level)) if contents else (1, "pack"))
    product_id, name = (identity.product_id, identity.name) if identity else (None, "not recognised")
    lot = batch.lots[0] if batch.lots else None
    return Discrepancy(kind, product_id, name, number, unit, detail, item.number, lot, batch.expiry)
