"""Where a check stands, as screens and reports show it."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from rightpack.checking.steps import Discrepancy, Origin
from rightpack.domain.codes import Detail
from rightpack.domain.results import Pack, Verdict
from rightpack.orders.model import Direction, Level, Sequel


class Status(StrEnum):
    COMPLETE = "complete"
    INCOMPLETE = "incomplete"
    SHORT = "short"  # closed with items missing
    DISCREPANT = "discrepant"  # a delivery that was closed with all its items, and with something else amiss


class State(StrEnum):
    OPEN = "open"
    FINISHED = "finished"
    STOPPED = "stopped"  # cancelled, on hold, out of its validity, or changed into something that was refused


class Basis(StrEnum):
    """What a pack's identity, lot or expiry rests on."""

    PRINT = "print"
    CODE = "code"
    PERSON = "person"


class ProblemKind(StrEnum):
    MISSING = "missing"
    SURPLUS = "surplus"
    NOT_ORDERED = "not_ordered"
    REVIEW = "review"
    UNKNOWN = "unknown"
    EXPIRED = "expired"
    RECALLED = "recalled"
    DUPLICATE_SERIAL = "duplicate_serial"
    CODE_CONFLICT = "code_conflict"
    CODE_DOUBT = "code_doubt"
    NEEDS_COUNT = "needs_count"
    NEEDS_SECOND_CHECK = "needs_second_check"
    LOT_UNREAD = "lot_unread"
    MAYBE_REPEATED = "maybe_repeated"
    WRONG_LOT = "wrong_lot"
    DAMAGED = "damaged"


@dataclass(frozen=True, slots=True)
class Problem:
    kind: ProblemKind
    message: str
    product_id: str | None = None
    pack_number: int | None = None


class LaterKind(StrEnum):
    ORDER_CHANGED = "order_changed"
    ORDER_STOPPED = "order_stopped"
    RECALL = "recall"
    PACK = "pack"
    RETURN = "return"


@dataclass(frozen=True, slots=True)
class LaterEvent:
    """Something that concerns a finished check, and came after it was sealed."""

    kind: LaterKind
    message: str
    product_id: str | None = None
    pack_number: int | None = None


@dataclass(frozen=True, slots=True)
class LineView:
    product_id: str  # of a line that accepts several: the first that was packed, else the first
    product_ids: tuple[str, ...]
    name: str
    ordered: int
    confirmed: int
    unit: str  # "unit", a measure such as "ml", or the level: "carton of 30"
    pack_numbers: tuple[int, ...] = ()
    lot: str | None = None  # the only one that may fill it
    controlled: bool = False
    fault: str | None = None  # why the catalogue cannot fill it. `product_id` is then the code that was ordered


@dataclass(frozen=True, slots=True)
class PackInCheck:
    number: int
    origin: Origin
    verdict: Verdict  # the machine's; a person's resolution shows in `product_id` and `basis`
    product_id: str | None
    name: str | None
    reason: str
    basis: Basis | None
    level: Level | None
    units: int | None
    lot: str | None  # None: not read, as for expiry and serial
    expiry: date | None
    serial: str | None
    doubts: tuple[Detail, ...]  # what must be learnt to settle a code_doubt, or a printed expiry in doubt
    taken_out: bool
    counted: bool  # it fills a line and has no problem
    problems: tuple[ProblemKind, ...]
    needs_pharmacist: bool  # to say what it is, because print or a code was read as different
    photo_sha256: str | None
    pack: Pack
    lot_basis: Basis | None = None
    expiry_basis: Basis | None = None
    packs: int = 1  # more for a case
    is_case: bool = False  # it can be counted in packs
    amount: int = 0  # what it adds to its line, in that line's unit
    damage: str | None = None
    returned: bool = False
    substitute_for: str | None = None  # the id of the product that was ordered
    outdated: bool = False  # the catalogue has changed under it
    units_left: int | None = None  # of a pack that other orders have split
    view_sha256s: tuple[str, ...] = ()  # all the photos that its verdict rests on
    may_see_again: bool = False  # a further photo may settle it


@dataclass(frozen=True, slots=True)
class CheckView:
    order_id: str
    status: Status
    state: State
    stopped: str | None
    lines: tuple[LineView, ...]
    packs: tuple[PackInCheck, ...]
    problems: tuple[Problem, ...]
    last_step: int | None  # the one that an undo would take back
    undone_packs: tuple[PackInCheck, ...] = ()  # those of scans that were undone
    late_packs: tuple[PackInCheck, ...] = ()  # those that the camera saw after the finish
    later: tuple[LaterEvent, ...] = ()
    direction: Direction = Direction.OUT
    sequel_of: Sequel | None = None  # if it is an owing or a repeat
    owed_order_id: str | None = None
    repeats: int | None = None  # the most that any of its lines allows
    closing_reason: str | None = None  # of one that was closed short
    discrepancies: tuple[Discrepancy, ...] = ()  # as they were sealed
    revision: str = ""  # changes with any step, with what is ordered, and with which of its drugs are controlled

    @property
    def title(self) -> str:
        return f"{self.direction.noun} {self.order_id}"

    def pack(self, number: int) -> PackInCheck | None:
        for packs in (self.packs, self.late_packs):
            place = bisect_left(packs, number, key=lambda pack: pack.number)
            if place < len(packs) and packs[place].number == number:
                return packs[place]
        return None


@dataclass(frozen=True, slots=True)
class ScanResult:
    packs: tuple[PackInCheck, ...]  # those of this scan
    check: CheckView | None
    delivery_id: str | None = None  # the delivery that a scanned SSCC calls up; nothing was added then
