"""What is wrong with a pack whatever the order says."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import combinations

from rightpack.domain.results import Verdict
from rightpack.orders.recalls import ALL_LOTS, Recall
from rightpack.orders.steps import Origin
from rightpack.orders.tray import Item
from rightpack.orders.view import Problem, ProblemKind

UNFIT = (ProblemKind.EXPIRED, ProblemKind.RECALLED)


@dataclass(frozen=True, slots=True)
class Facts:
    """What a check depends on beyond its own order and steps."""

    now: datetime  # with the station's time zone: a pack expires at local midnight
    shelf_life_days: int = 0
    recalls: Mapping[str, Sequence[Recall]] = field(default_factory=dict)  # by product id
    serials_elsewhere: Mapping[str, str] = field(default_factory=dict)  # the other order that holds each


def hazards(item: Item, facts: Facts) -> Iterator[Problem]:
    pack, identity = item.sighting.pack, item.identity
    product_id = identity.product_id if identity else None

    def problem(kind: ProblemKind, message: str) -> Problem:
        return Problem(kind, message, product_id, item.number)

    if identity is None:
        yield problem(ProblemKind.UNKNOWN if pack.verdict is Verdict.UNKNOWN else ProblemKind.REVIEW, pack.reason)
        if pack.code_conflict:
            yield problem(ProblemKind.CODE_CONFLICT, "its code disagrees with its print or with another code")
    if item.expiry and (fault := _expiry_fault(item.expiry, facts)):
        yield problem(ProblemKind.EXPIRED, fault)

    recalls = [recall for each in item.product_ids for recall in facts.recalls.get(each, ())]
    if recall := next((recall for recall in recalls if recall.covers(item.lots)), None):
        subject = "every lot" if recall.lot == ALL_LOTS else f"lot {recall.lot}"
        yield problem(ProblemKind.RECALLED, f"{subject} is recalled" + (f": {recall.reason}" if recall.reason else ""))
    elif identity and not item.lots and any(recall.open for recall in recalls):
        yield problem(ProblemKind.LOT_UNREAD, "this product has an open recall, and the pack's lot was not read")


def _expiry_fault(expiry: date, facts: Facts) -> str | None:
    days_left = (expiry - facts.now.date()).days
    if days_left < 0:
        return f"it expired on {expiry}"
    if days_left < facts.shelf_life_days:
        return f"it expires on {expiry}, in less than the {facts.shelf_life_days} days that must remain"
    return None


def duplicate_serials(items: Sequence[Item], facts: Facts) -> Iterator[Problem]:
    first_seen: dict[str, int] = {}
    for item in items:
        for serial in item.serials:
            if first_seen.setdefault(serial, item.number) != item.number:
                where = f"that of pack {first_seen[serial]}"
            elif serial in facts.serials_elsewhere:
                where = f"already in order {facts.serials_elsewhere[serial]}"
            else:
                continue
            product_id = item.identity.product_id if item.identity else None
            yield Problem(ProblemKind.DUPLICATE_SERIAL, f"its serial is {where}", product_id, item.number)


def maybe_repeated(items: Sequence[Item]) -> dict[str, list[int]]:
    """By product id, the packs among which one might be another turned over."""
    alike = defaultdict(list)
    for item in items:
        if item.identity and not item.scan.distinct and item.scan.origin not in (Origin.HAND, Origin.GAP):
            alike[item.identity.product_id, item.identity.level.kind].append(item)
    doubted: dict[str, list[int]] = defaultdict(list)
    for (product_id, _), group in alike.items():
        packs_in_scan = Counter(item.scan.first_pack_number for item in group)
        proofs = Counter(_proofs(item, packs_in_scan[item.scan.first_pack_number] > 1) for item in group)
        if proofs[frozenset()] > 1 or any(not first & second for first, second in combinations(proofs, 2)):
            doubted[product_id] += [item.number for item in group]
    return doubted


def _proofs(item: Item, shares_its_scan: bool) -> frozenset[str]:
    """Two packs that share one of these are certainly two."""
    proofs = {f"acknowledged in step {number}" for number in item.acknowledgements}
    if shares_its_scan:
        proofs.add(f"seen with pack {item.scan.first_pack_number}")
    if item.is_tracked:
        proofs.add("tracked")
    if item.serials:
        proofs.add("has a serial")
    return frozenset(proofs)
