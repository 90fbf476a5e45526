"""What is wrong with a pack whatever the order says."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import combinations

from rightpack.domain.codes import Detail
from rightpack.domain.results import Verdict
from rightpack.orders.batch import Batch
from rightpack.orders.batch_print import disagrees
from rightpack.orders.check import CheckedPack
from rightpack.orders.recalls import ALL_LOTS, Recall
from rightpack.orders.steps import Origin
from rightpack.orders.view import Basis, Problem, ProblemKind

UNFIT = (ProblemKind.EXPIRED, ProblemKind.RECALLED)


@dataclass(frozen=True, slots=True)
class Facts:
    """What a check depends on beyond its own order and steps."""

    now: datetime  # with the station's time zone: a pack expires at local midnight
    shelf_life_days: int = 0
    recalls: Mapping[str, Sequence[Recall]] = field(default_factory=dict)  # by product id
    serials_elsewhere: Mapping[str, str] = field(default_factory=dict)  # the other order that holds each


def hazards(item: CheckedPack, facts: Facts) -> Iterator[Problem]:
    pack, identity = item.sighting.pack, item.identity
    product_id = identity.product_id if identity else None

    def problem(kind: ProblemKind, message: str) -> Problem:
        return Problem(kind, message, product_id, item.number)

    if identity is None:
        yield problem(ProblemKind.UNKNOWN if pack.verdict is Verdict.UNKNOWN else ProblemKind.REVIEW, pack.reason)
        if pack.code_conflict:
            yield problem(ProblemKind.CODE_CONFLICT, "its code disagrees with its print or with another code")
    if fault := _sure_expiry_fault(item.batch, facts):
        yield problem(ProblemKind.EXPIRED, fault)
    elif identity and (doubt := _printed_expiry_doubt(item.batch, facts)):
        yield problem(ProblemKind.REVIEW, doubt)
    recall = recall_problem(item, facts)
    if item.batch.doubts:
        yield problem(ProblemKind.CODE_DOUBT, f"in its code, {item.batch.doubt_cause}")
    # While a lot is in doubt, that is the question to ask.
    if recall and (recall.kind is ProblemKind.RECALLED or Detail.LOT not in item.batch.doubts):
        yield recall


def recall_problem(item: CheckedPack, facts: Facts) -> Problem | None:
    batch, product_id = item.batch, item.identity.product_id if item.identity else None
    recalls = [recall for each in item.product_ids for recall in facts.recalls.get(each, ())]
    lots = (*batch.lots, batch.printed_lot.text) if batch.printed_lot and batch.printed_lot.sure else batch.lots
    named = [each for each in recalls if each.lot != ALL_LOTS and each.covers([each.lot])]
    if recall := next((each for each in recalls if each.covers(lots)), None):
        subject = "every lot" if recall.lot == ALL_LOTS else f"lot {recall.lot}"
        kind, message = ProblemKind.RECALLED, f"{subject} is recalled" + (f": {recall.reason}" if recall.reason else "")
    elif recall := next((each for each in recalls if each.covers(batch.possible_lots)), None):
        kind = ProblemKind.CODE_DOUBT
        message = f"it may be of the recalled lot {recall.lot}, if the scanner lost a separator or changed a letter"
    elif item.identity and (recall := next((each for each in named if batch.print_may_be(each.lot)), None)):
        kind, message = ProblemKind.LOT_UNREAD, f"its printed lot may be the recalled lot {recall.lot}"
    elif item.identity and not batch.lots and any(each.open for each in recalls):
        how = f"seems to be {batch.printed_lot.text}" if batch.printed_lot else "was not read"
        kind, message = ProblemKind.LOT_UNREAD, f"this product has an open recall, and the pack's lot {how}"
    else:
        return None
    return Problem(kind, message, product_id, item.number)


def _sure_expiry_fault(batch: Batch, facts: Facts) -> str | None:
    """Print that has several meanings must fail in the latest of them."""
    expiry = batch.printed_expiry.latest if batch.printed_expiry and batch.expiry_basis is Basis.PRINT else batch.expiry
    return _expiry_fault(expiry, facts) if expiry else None


def _printed_expiry_doubt(batch: Batch, facts: Facts) -> str | None:
    if (printed := batch.printed_expiry) is None:
        return None
    if batch.expiry and batch.expiry_basis is Basis.CODE:
        differ = disagrees(printed, batch.expiry)
        return f'its printed expiry reads "{printed.text}", but its code says {batch.expiry}' if differ else None
    if not printed.text:
        return "its printed expiry could not be read"
    if printed.earliest is None or _expiry_fault(printed.earliest, facts):
        return (
            f'its printed expiry reads "{printed.text}", which may be {"too soon" if facts.shelf_life_days else "past"}'
        )
    return None


def _expiry_fault(expiry: date, facts: Facts) -> str | None:
    days_left = (expiry - facts.now.date()).days
    if days_left < 0:
        return f"it expired on {expiry}"
    if days_left < facts.shelf_life_days:
        return f"it expires on {expiry}, in less than the {facts.shelf_life_days} days that must remain"
    return None


def duplicate_serials(items: Sequence[CheckedPack], facts: Facts) -> Iterator[Problem]:
    first_seen: dict[str, int] = {}
    for item in items:
        earlier = [first_seen[each] for each in item.serials if first_seen.setdefault(each, item.number) != item.number]
        elsewhere = [facts.serials_elsewhere[each] for each in item.serials if each in facts.serials_elsewhere]
        if earlier or elsewhere:
            where = f"that of pack {earlier[0]}" if earlier else f"already in order {elsewhere[0]}"
            verb = "is" if item.batch.serial else "may be"
            product_id = item.identity.product_id if item.identity else None
            yield Problem(ProblemKind.DUPLICATE_SERIAL, f"its serial {verb} {where}", product_id, item.number)


def maybe_repeated(items: Sequence[CheckedPack]) -> dict[str, list[int]]:
    """By product id, the packs among which one might be another turned over."""
    alike = defaultdict(list)
    for item in items:
        if item.identity and not item.scan.distinct and item.scan.origin not in (Origin.HAND, Origin.GAP):
            alike[item.identity.product_id, item.identity.level.kind].append(item)
    doubted: dict[str, list[int]] = defaultdict(list)
    for (product_id, _), group in alike.items():
        packs_in_scan = Counter(item.scan.first_pack_number for item in group)
        # A person who has said that a run's packs are new is not asked again for each further one.
        answers: dict[str | int, set[int]] = defaultdict(set)
        for item in group:
            answers[_run(item)] |= item.acknowledgements
        proofs = Counter(
            _proofs(item, packs_in_scan[item.scan.first_pack_number] > 1, answers[_run(item)]) for item in group
        )
        if proofs[frozenset()] > 1 or any(not first & second for first, second in combinations(proofs, 2)):
            doubted[product_id] += [item.number for item in group]
    return doubted


def _run(item: CheckedPack) -> str | int:
    return item.scan.run or item.number


def _proofs(item: CheckedPack, shares_its_scan: bool, acknowledgements: Collection[int]) -> frozenset[str]:
    """Two packs that share one of these are certainly two."""
    proofs = {f"acknowledged in step {number}" for number in acknowledgements}
    if shares_its_scan:
        proofs.add(f"seen with pack {item.scan.first_pack_number}")
    if item.scan.run or item.scan.origin is Origin.CAMERA:
        proofs.add(f"in run {item.scan.run}")
    if item.batch.serial:
        proofs.add("has a serial")
    return frozenset(proofs)
