"""The steps of a check. They are only ever appended; `check.replay` works out where they leave the packs."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import Literal, TypeAlias

from rightpack.domain.catalogue import Fact
from rightpack.domain.people import Role
from rightpack.domain.results import Outcome, Pack
from rightpack.orders.model import Identity


class Origin(StrEnum):
    PHOTO = "photo"
    CAMERA = "camera"  # tracked through a live view, so distinct from every other pack of its run
    SCANNER = "scanner"
    HAND = "hand"
    GAP = "gap"  # a pack may have passed unseen


@dataclass(frozen=True, slots=True)
class Sighting:
    """A verdict, with what the catalogue said of it at the time."""

    pack: Pack
    identity: Identity | None = None  # only when confirmed
    coded_product_ids: tuple[str, ...] = ()  # the products that its codes belong to
    reference: str | None = None  # "id@revision" of the one that it was compared with
    reference_lacked: tuple[Fact, ...] = ()  # what that face was known not to show
    newest_reference_id: int | None = None  # it was compared with none that came after this one

    def speaks_against(self, identity: Identity) -> bool:
        """Whether what was read contradicts that identity, and does not merely fall short of proving it."""
        if self.pack.differs or self.identity not in (None, identity):
            return True
        if self.coded_product_ids and identity.product_id not in self.coded_product_ids:
            return True
        candidates = [candidate.product_id for candidate in self.pack.candidates]
        if self.identity or not candidates or candidates[0] == identity.product_id:
            return False
        # What was read as the first candidate's print speaks against any other product that lacks it.
        read = {finding.subject for finding in self.pack.findings if finding.outcome is Outcome.PASSED}
        return "strength" in read or ("name" in read and identity.product_id not in candidates)


@dataclass(frozen=True, slots=True)
class Scanned:
    origin: Origin
    first_pack_number: int
    sightings: tuple[Sighting, ...]
    photo_sha256: str | None = None
    pixels_sha256: str | None = None  # of a still, whatever file it came in
    distinct: bool = False  # a person said beforehand that these packs are in no other scan
    run: str | None = None  # one watch or one command, in which no pack was shown twice
    late: bool = False  # it came after the check was sealed, and joins it only if a person reopens it
    source: str | None = None  # the same for all that one person scans with one scanner at one station
    view_sha256s: tuple[str, ...] = ()  # of several photos that were weighed together. A pack's `view` is one of them
    kind: Literal["scan"] = "scan"


@dataclass(frozen=True, slots=True)
class CodeAttached:
    pack_number: int
    sighting: Sighting  # the pack, judged again with the code
    kind: Literal["code"] = "code"


@dataclass(frozen=True, slots=True)
class SeenAgain:
    """A further photo of an unclear pack."""

    pack_number: int
    sighting: Sighting  # the pack, judged on all its photos
    view_sha256s: tuple[str, ...]  # of those; the new one is last
    pixels_sha256: str
    kind: Literal["see_again"] = "see_again"


@dataclass(frozen=True, slots=True)
class Resolved:
    pack_number: int
    identity: Identity
    overruled: bool = False
    coded_product_ids: tuple[str, ...] | None = None  # the products that its codes belonged to then
    kind: Literal["resolve"] = "resolve"


@dataclass(frozen=True, slots=True)
class Substituted:
    """A pharmacist supplies this pack in place of the product that was ordered."""

    pack_number: int
    ordered_id: str
    ordered_name: str
    unlisted: Identity | None = None  # what the pack is, if the catalogue lacks it
    kind: Literal["substitute"] = "substitute"


@dataclass(frozen=True, slots=True)
class JudgedAgain:
    """The packs' recorded codes and print, judged on the catalogue as it has become."""

    pack_numbers: tuple[int, ...]
    sightings: tuple[Sighting, ...]
    kind: Literal["judge_again"] = "judge_again"


@dataclass(frozen=True, slots=True)
class TakenOut:
    pack_number: int
    by_mistake: bool = False  # no such pack came: it was scanned twice, or was never a part of the delivery
    kind: Literal["take_out"] = "take_out"


@dataclass(frozen=True, slots=True)
class Counted:
    pack_number: int
    units: int | None  # None: the pack is whole
    packs: int | None = None  # of a case, in place of units: the whole packs that are taken from it
    kind: Literal["count"] = "count"


@dataclass(frozen=True, slots=True)
class LotGiven:
    pack_number: int
    lot: str | None
    expiry: date | None = None
    not_recalls: tuple[int, ...] = ()  # recalls of a lot that looks like it, which a pharmacist has ruled out
    kind: Literal["lot"] = "lot"


@dataclass(frozen=True, slots=True)
class Acknowledged:
    pack_numbers: tuple[int, ...]  # these are separate packs
    kind: Literal["acknowledge"] = "acknowledge"


@dataclass(frozen=True, slots=True)
class Damaged:
    pack_number: int
    packs: int | None = None  # of a case that was delivered: how many of its packs in all. The others are received
    kind: Literal["damage"] = "damage"


@dataclass(frozen=True, slots=True)
class SecondChecked:
    """A second person has looked at the controlled drugs. It holds until any other step is taken."""

    order_version: int
    product_ids: tuple[str, ...] = ()  # those that were controlled drugs at the time
    kind: Literal["second_check"] = "second_check"


@dataclass(frozen=True, slots=True)
class Returned:
    """Packs of a finished check went back where they came from: to the shelf, or from a delivery to its supplier."""

    pack_numbers: tuple[int, ...]
    kind: Literal["return"] = "return"


@dataclass(frozen=True, slots=True)
class Undone:
    step_number: int
    reopens: bool = False  # that step was the check's finish
    kind: Literal["undo"] = "undo"


class DiscrepancyKind(StrEnum):
    SHORT = "short"
    SURPLUS = "surplus"
    WRONG = "wrong"
    WRONG_LOT = "wrong_lot"
    DAMAGED = "damaged"
    SHORT_DATED = "short_dated"
    EXPIRED = "expired"
    RECALLED = "recalled"
    DUPLICATE_SERIAL = "duplicate_serial"
    TAKEN_OUT = "taken_out"  # for a reason that only the person's words give


@dataclass(frozen=True, slots=True)
class Discrepancy:
    """One way in which the packs differ from their order or delivery note."""

    kind: DiscrepancyKind
    product_id: str | None
    name: str
    amount: int
    unit: str
    detail: str
    pack_number: int | None = None
    lot: str | None = None
    expiry: date | None = None


@dataclass(frozen=True, slots=True)
class Finished:
    order_version: int
    short: bool = False  # it was closed although it was not complete
    discrepancies: tuple[Discrepancy, ...] = ()
    lines_filled: bool = False
    kind: Literal["finish"] = "finish"


Action: TypeAlias = (
    Scanned
    | CodeAttached
    | SeenAgain
    | Resolved
    | Substituted
    | JudgedAgain
    | TakenOut
    | Counted
    | LotGiven
    | Damaged
    | Acknowledged
    | SecondChecked
    | Undone
    | Finished
    | Returned
)


@dataclass(frozen=True, slots=True)
class Step:
    number: int  # from 1, within its order
    at: datetime
    by: str
    reason: str
    action: Action
    role: Role = Role.OPERATOR

    @property
    def by_pharmacist(self) -> bool:
        return self.role is not Role.OPERATOR


def packs_touched(action: Action) -> tuple[int, ...]:
    match action:
        case Scanned():
            return tuple(range(action.first_pack_number, action.first_pack_number + len(action.sightings)))
        case Acknowledged() | Returned() | JudgedAgain():
            return action.pack_numbers
        case Undone() | Finished() | SecondChecked():
            return ()
        case _:
            return (action.pack_number,)


def describe(action: Action) -> str:
    """The step in a few words, for the record and the report."""
    match action:
        case Scanned():
            numbered = zip(packs_touched(action), action.sightings, strict=True)
            how = f"{action.origin}, after the finish" if action.late else action.origin
            return "; ".join(f"pack {number} ({how}): {_verdict(seen)}" for number, seen in numbered)
        case CodeAttached():
            return f"pack {action.pack_number}, with a scanned code: {_verdict(action.sighting)}"
        case SeenAgain():
            return f"pack {action.pack_number}, from {len(action.view_sha256s)} photos: {_verdict(action.sighting)}"
        case Resolved():
            named = f"pack {action.pack_number} is {action.identity.product_id}, a {action.identity.level}"
            return named + (", against what was read" if action.overruled else "")
        case Substituted():
            supplied = f", which is {action.unlisted.name}," if action.unlisted else ""
            return f"pack {action.pack_number}{supplied} is supplied in place of {action.ordered_id}"
        case JudgedAgain():
            judged = zip(action.pack_numbers, action.sightings, strict=True)
            return "; ".join(f"pack {number}, judged again: {_verdict(seen)}" for number, seen in judged)
        case TakenOut():
            return f"pack {action.pack_number} taken out" + (": it was scanned by mistake" * action.by_mistake)
        case Counted(packs=int(packs)):
            return f"pack {action.pack_number} is a case that holds {packs} packs"
        case Counted():
            return f"pack {action.pack_number} " + (f"holds {action.units}" if action.units else "is whole")
        case LotGiven():
            given = (f"{name} {value}" for name, value in (("lot", action.lot), ("expiry", action.expiry)) if value)
            return f"pack {action.pack_number} has {', '.join(given)}"
        case Acknowledged():
            return f"packs {', '.join(map(str, action.pack_numbers))} are separate packs"
        case Damaged(packs=int(packs)):
            return f"pack {action.pack_number} is a case in which {packs} of the packs are damaged"
        case Damaged():
            return f"pack {action.pack_number} is damaged"
        case SecondChecked():
            return "second check of the controlled drugs"
        case Returned():
            return f"returned: pack {', '.join(map(str, action.pack_numbers))}"
        case Undone():
            return f"step {action.step_number} undone"
        case Finished(short=True):
            kinds = dict.fromkeys(each.kind.replace("_", " ") for each in action.discrepancies)
            return f"closed, and not complete: {', '.join(kinds)}"
        case Finished():
            return "finished: complete and right"


def _verdict(sighting: Sighting) -> str:
    outcome = sighting.identity.product_id if sighting.identity else sighting.pack.verdict
    return f"{outcome}, {sighting.pack.reason}"
