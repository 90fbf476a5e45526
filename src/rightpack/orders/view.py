"""Where a check stands, as screens and reports show it."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from rightpack.domain.codes import Detail
from rightpack.domain.results import Pack, Verdict
from rightpack.orders.model import Level
from rightpack.orders.steps import Origin


class Status(StrEnum):
    COMPLETE = "complete"
    INCOMPLETE = "incomplete"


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
    unit: str  # "unit", or the level: "carton of 30"
    pack_numbers: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class PackView:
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


@dataclass(frozen=True, slots=True)
class CheckView:
    order_id: str
    status: Status
    state: State
    stopped: str | None
    lines: tuple[LineView, ...]
    packs: tuple[PackView, ...]
    problems: tuple[Problem, ...]
    last_step: int | None  # the one that an undo would take back
    undone_packs: tuple[PackView, ...] = ()  # those of scans that were undone
    late_packs: tuple[PackView, ...] = ()  # those that the camera saw after the finish
    later: tuple[LaterEvent, ...] = ()


@dataclass(frozen=True, slots=True)
class ScanResult:
    packs: tuple[PackView, ...]  # those of this scan
    check: CheckView | None
