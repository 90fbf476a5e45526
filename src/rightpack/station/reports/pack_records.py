"""Each pack of a check: what it was, who checked it, and what became of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime

from rightpack.checking.check import Check
from rightpack.checking.steps import Origin, Step, Undone, packs_touched
from rightpack.checking.view import Basis, CheckView, PackInCheck
from rightpack.station.checks.ledger import Ledger
from rightpack.store.store import Store


@dataclass(frozen=True, slots=True)
class PackRecord:
    """One pack, as a row of the packs' CSV."""

    order_id: str
    pack_number: int
    product_id: str | None
    name: str | None
    level: str | None
    packs: int  # more than one for a case
    units: int | None
    lot: str | None
    expiry: date | None
    serial: str | None
    outcome: str  # "counted", "taken out", "undone", "returned", "after the finish", or its problems
    origin: Origin
    basis: Basis | None
    checked_at: datetime  # in the station's time zone
    checked_by: str
    decided_by: tuple[str, ...]  # who took its later steps, or undid its scan


def every_pack(view: CheckView) -> list[PackInCheck]:
    """All packs by number, with those that were undone and those that came after the finish."""
    return sorted((*view.packs, *view.undone_packs, *view.late_packs), key=lambda pack: pack.number)


def packs_of_checks(store: Store, order_ids: Iterable[str]) -> Iterator[PackRecord]:
    ledger = Ledger(store)
    for order_id in order_ids:
        _, check, view = ledger.read(order_id)
        yield from pack_records(check, view)


def pack_records(check: Check, view: CheckView) -> list[PackRecord]:
    """A record for each of `every_pack`, in the same order."""
    steps_of = defaultdict[int, list[Step]](list)
    for step in check.steps:
        action = check.steps[step.action.step_number - 1].action if isinstance(step.action, Undone) else step.action
        for number in packs_touched(action):
            steps_of[number].append(step)
    set_aside = {pack.number: "undone" for pack in view.undone_packs}
    set_aside |= {pack.number: "after the finish" for pack in view.late_packs}
    return [
        PackRecord(
            order_id=view.order_id,
            pack_number=pack.number,
            product_id=pack.product_id,
            name=pack.name,
            level=str(pack.level) if pack.level else None,
            packs=pack.packs,
            units=pack.units,
            lot=pack.lot,
            expiry=pack.expiry,
            serial=pack.serial,
            outcome=set_aside.get(pack.number) or _outcome(pack),
            origin=pack.origin,
            basis=pack.basis,
            checked_at=scan.at.astimezone().replace(microsecond=0),
            checked_by=scan.by,
            decided_by=tuple(dict.fromkeys(step.by for step in later)),
        )
        for pack in every_pack(view)
        for scan, *later in [steps_of[pack.number]]
    ]


def _outcome(pack: PackInCheck) -> str:
    if pack.taken_out or pack.returned:
        return "taken out" if pack.taken_out else "returned"
    return "counted" if pack.counted else ", ".join(pack.problems).replace("_", " ") or "not counted"
