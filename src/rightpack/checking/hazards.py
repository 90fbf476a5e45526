"""What is wrong with a pack whatever the order says."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime

from rightpack.checking.batch import PackBatch
from rightpack.checking.batch_print import disagrees
from rightpack.checking.check import CheckedPack
from rightpack.checking.serials import SerialUse
from rightpack.checking.view import Basis, Problem, ProblemKind
from rightpack.domain.codes import Detail
from rightpack.domain.results import Verdict
from rightpack.orders.products import Products
from rightpack.orders.recalls import ALL_LOTS, Recall, RecalledLots

UNFIT = (ProblemKind.EXPIRED, ProblemKind.RECALLED)


@dataclass(frozen=True, slots=True)
class Facts:
    """What a check depends on beyond its own order and steps."""

    now: datetime  # with the station's time zone: a pack expires at local midnight
    shelf_life_days: int = 0
    recalls: Mapping[str, RecalledLots] = field(default_factory=dict)  # by product id
    serials_elsewhere: Mapping[str, Sequence[SerialUse]] = field(default_factory=dict)  # only uses that bear on it
    catalogue: Products | None = None  # None only for a check that is sealed
    barred_serials: Mapping[str, str] = field(default_factory=dict)  # what another check found amiss with each
    other_deliveries: Mapping[str, str] = field(default_factory=dict)  # by SSCC, the other note that names it

    @property
    def controlled(self) -> frozenset[str]:
        return self.catalogue.controlled if self.catalogue else frozenset()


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
    if item.damage:
        yield problem(ProblemKind.DAMAGED, f"it is damaged: {item.damage}")
    recall = recall_problem(item, facts)
    if item.batch.doubts:
        yield problem(ProblemKind.CODE_DOUBT, f"in its code, {item.batch.doubt_cause}")
    # While a lot is in doubt, that is the question to ask.
    if recall and (recall.kind is ProblemKind.RECALLED or Detail.LOT not in item.batch.doubts):
        yield recall


def recall_problem(item: CheckedPack, facts: Facts) -> Problem | None:
    batch, product_id = item.batch, item.identity.product_id if item.identity else None
    recalls = [facts.recalls[each] for each in item.recall_ids if each in facts.recalls]
    lots = (*batch.lots, batch.printed_lot.text) if batch.printed_lot and batch.printed_lot.sure else batch.lots
    printed = batch.lot_by_print_alone if item.identity else None
    if recall := next(filter(None, (each.covering(lots) for each in recalls)), None):
        subject = "every lot" if recall.lot == ALL_LOTS else f"lot {recall.lot}"
        kind, message = ProblemKind.RECALLED, f"{subject} is recalled" + (f": {recall.reason}" if recall.reason else "")
    elif recall := next(filter(None, (each.unclear for each in recalls)), None):
        kind = ProblemKind.RECALLED
        message = f'its lot may be among "{recall.short_lot}": a pharmacist must settle recall {recall.id}'
    elif recall := next(filter(None, (each.covering(batch.possible_lots) for each in recalls)), None):
        kind = ProblemKind.CODE_DOUBT
        message = f"it may be of the recalled lot {recall.lot}, if the scanner lost a separator or changed a letter"
    elif twins := twin_recalls(item, facts):
        kind = ProblemKind.LOT_UNREAD
        message = (
            f"its lot looks like the recalled lot {twins[0].lot}, and either may be mistyped: "
            "a pharmacist must compare pack and notice, and enter the lot again"
        )
    elif printed is not None and (recall := next(filter(None, (each.resembling(printed) for each in recalls)), None)):
        kind, message = ProblemKind.LOT_UNREAD, f"its printed lot may be the recalled lot {recall.lot}"
    elif item.identity and not batch.lots and any(each.any_open for each in recalls):
        how = f"seems to be {batch.printed_lot.text}" if batch.printed_lot else "was not read"
        kind, message = ProblemKind.LOT_UNREAD, f"this product has an open recall, and the pack's lot {how}"
    else:
        return None
    return Problem(kind, message, product_id, item.number)


def twin_recalls(item: CheckedPack, facts: Facts) -> list[Recall]:
    """The recalls of a lot that looks like the pack's, but for those that a pharmacist has ruled out."""
    recalls = (facts.recalls[each] for each in item.recall_ids if each in facts.recalls)
    ruled_out = item.given.not_recalls if item.given else ()
    return [twin for each in recalls for twin in each.twins(item.batch.lots) if twin.id not in ruled_out]


def other_delivery_problem(item: CheckedPack, facts: Facts) -> Problem | None:
    other = next(filter(None, map(facts.other_deliveries.get, sorted(item.ssccs))), None)
    product_id = item.identity.product_id if item.identity else None
    return (
        Problem(ProblemKind.NOT_ORDERED, f"its SSCC is on the note of delivery {other}", product_id, item.number)
        if other
        else None
    )


def _sure_expiry_fault(batch: PackBatch, facts: Facts) -> str | None:
    """Print that has several meanings must fail in the latest of them."""
    expiry = batch.printed_expiry.latest if batch.printed_expiry and batch.expiry_basis is Basis.PRINT else batch.expiry
    return _expiry_fault(expiry, facts) if expiry else None


def _printed_expiry_doubt(batch: PackBatch, facts: Facts) -> str | None:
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
