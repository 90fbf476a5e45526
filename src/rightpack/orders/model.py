"""An order as a file asks for it, and as it stands once its lines are found in the catalogue."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum

from rightpack.domain.catalogue import Kind
from rightpack.orders.import_rules import UnreadPart
from rightpack.orders.units import MEASURES


class OrderFormat(StrEnum):
    PICK_LIST = "pick list"
    PRESCRIPTION = "FHIR MedicationRequest"
    SUPPLY = "FHIR SupplyRequest"
    HL7 = "HL7 RDE^O11"


class Direction(StrEnum):
    OUT = "out"
    IN = "in"  # a delivery, checked against its note

    @property
    def noun(self) -> str:
        return "delivery" if self is Direction.IN else "order"


class Naming(StrEnum):
    """How an identifier names a product."""

    PRODUCT_ID = "product id"
    GTIN = "GTIN"
    CODE = "code"  # a code in the catalogue, or else a product id
    CONCEPT = "clinical code"  # SNOMED CT or RxNorm
    FOREIGN = "foreign code"  # of any other system. Like a clinical code, it is never taken for a product id.


@dataclass(frozen=True, slots=True)
class Identifier:
    naming: Naming
    value: str
    system: str | None = None
    optional: bool = False  # a translation of another code: the catalogue need not know it


@dataclass(frozen=True, slots=True)
class Validity:
    start: datetime | None = None
    end: datetime | None = None  # the first moment at which it no longer holds

    def fault(self, now: datetime) -> str | None:
        if self.start and now < self.start:
            return f"it is not valid before {self.start:%Y-%m-%d %H:%M}"
        if self.end and now >= self.end:
            return f"its validity ended at {self.end - timedelta(seconds=1):%Y-%m-%d %H:%M}"
        return None


class Stage(StrEnum):
    """Where in its order's life a message belongs, as far as it says."""

    UNSTATED = "unstated"
    FIRST = "first"
    CHANGE = "change"
    RELEASE = "release"


@dataclass(frozen=True, slots=True)
class VersionStamp:
    """What tells the versions of a request apart. The first field or time that differs says which is newer."""

    number: int | None = None
    times: tuple[Validity, ...] = ()  # each as the span that its precision leaves open
    message_id: str = ""
    stage: Stage = Stage.UNSTATED


class Effect(StrEnum):
    ASKS = "asks"
    STOPS = "stops"
    FAULTY = "faulty"
    DISPUTED = "disputed"  # it may or may not be newer than the one before


@dataclass(frozen=True, slots=True)
class Version:
    content: str  # a digest
    stamp: VersionStamp
    effect: Effect
    saved_at: datetime | None = None  # of a list's file


@dataclass(frozen=True, slots=True)
class History:
    """The versions of one request that have come, and whose request it is."""

    request_number: str
    latest: Version
    issuer: str | None = None
    resource_id: str | None = None
    aliases: tuple[str, ...] = ()
    earlier: tuple[str, ...] = ()  # fingerprints


@dataclass(frozen=True, slots=True)
class Request:
    """One row of a pick list, or one request in a message. It holds nothing about a patient."""

    place: str  # for messages: "row 4"
    number: str = ""  # a later message replaces the requests of its number. Rows have none: a list is replaced whole.
    identifiers: tuple[Identifier, ...] = ()
    quantity: int = 0
    unit: str = ""
    validity: Validity = Validity()
    resource_id: str | None = None
    refusal: str | None = None
    stops: bool = False  # refused for its status, and not for a fault
    cancelled: bool = False  # refused for good, unlike a request that is on hold or faulty
    fulfilled: bool = False  # refused because its sender has marked it as done
    issuer: str | None = None  # whose number it is
    key: str = ""  # its number in the form of an alias
    aliases: tuple[str, ...] = ()  # its other numbers, by which a later message may name it
    stamp: VersionStamp = VersionStamp()
    descriptions: tuple[str, ...] = ()  # of the product, in words
    maybe_personal: tuple[str, ...] = ()  # those descriptions whose header, "Name", may also mean the patient's
    pack_size: int | None = None
    pack_measure: str | None = None  # of a pack size in ml, g or the like
    substitute_for: tuple[Identifier, ...] = ()  # what the prescriber asked for, if this is a generic of it
    no_substitute: bool = False
    lot: str | None = None  # the only one that may fill it
    repeats: int | None = None  # how often it may be filled again; None if it does not say
    sscc: str | None = None  # of the pallet or case that it is shipped in
    unread: tuple[UnreadPart, ...] = ()  # for which it is refused
    if_controlled: Validity | None = None  # the shorter validity that holds if its product is a controlled drug


@dataclass(frozen=True, slots=True)
class RequestedOrder:
    order_id: str | None  # None if the file gives no number
    source: OrderFormat
    requests: tuple[Request, ...]
    issuer: str | None = None  # whose numbering it is
    patient: tuple[str, ...] = field(default=(), repr=False)  # identifiers, which are compared and never stored
    fault: str | None = None  # why it is refused as a whole
    direction: Direction = Direction.OUT
    is_live: bool = True  # False for a message that is sent for training or testing, which stops no order
    saved_at: datetime | None = None  # when its file was last written
    file_sha256: str = field(default="", compare=False)
    patient_secret: str = field(default="", repr=False, compare=False)  # keys the patient's fingerprints

    @property
    def numbers(self) -> set[str]:
        return {number for number in (self.order_id, *(each.number for each in self.requests)) if number}


@dataclass(frozen=True, slots=True)
class Level:
    """A packaging level of a product, as far as the catalogue states it."""

    kind: Kind | None = None
    units_per_pack: int | None = None
    # It stays the same pack when the catalogue learns one of these two.
    unit: str | None = field(default=None, compare=False)  # what its units are, as `units.unit_name` spells it
    inner: "Level | None" = field(default=None, compare=False)  # of a case: the packs that it holds

    @property
    def inner_packs(self) -> int | None:
        if not (self.inner and self.inner.units_per_pack and self.units_per_pack):
            return None
        return self.units_per_pack // self.inner.units_per_pack

    @property
    def measure(self) -> str | None:
        """Its unit, if its contents are measured out and not counted."""
        return self.unit if self.unit in MEASURES else None

    def __str__(self) -> str:
        if self.inner:
            return f"case of {self.inner_packs} x {self.inner}"
        noun = {Kind.CARTON: "carton", Kind.BLISTER: "sheet", Kind.BOTTLE: "bottle", None: "pack"}[self.kind]
        return f"{noun} of {self.units_per_pack} {self.measure or ''}".rstrip() if self.units_per_pack else noun


@dataclass(frozen=True, slots=True)
class Identity:
    product_id: str
    name: str
    level: Level


@dataclass(frozen=True, slots=True)
class Choice:
    """A product that may fill a line: in whole packs of one level, or without a level in units from any pack."""

    product_id: str
    level: Level | None


@dataclass(frozen=True, slots=True)
class OrderLine:
    choices: tuple[Choice, ...]
    name: str
    quantity: int
    request_number: str = ""
    resource_id: str | None = None
    identifiers: tuple[Identifier, ...] = ()
    validity: Validity = Validity()
    measure: str | None = None  # of a quantity in ml, g or the like
    lot: str | None = None
    repeats: int | None = None
    requests: tuple[Request, ...] = ()  # what it was found from, so that it can be held against a changed catalogue
    fault: str | None = None  # why the catalogue, as it has become, no longer bears it out

    @property
    def demand(self) -> "OrderLine":
        """What must be packed, however it is worded."""
        return replace(self, name="", identifiers=(), validity=Validity(), repeats=None, requests=(), fault=None)

    @property
    def bans_substitutes(self) -> bool:
        return any(request.no_substitute for request in self.requests)

    @property
    def in_units(self) -> bool:
        return self.choices[0].level is None

    @property
    def unit(self) -> str:
        if self.in_units:
            return self.measure or "unit"
        levels = {choice.level for choice in self.choices}
        return str(levels.pop()) if len(levels) == 1 else "pack"


@dataclass(frozen=True, slots=True)
class UnmatchedLine:
    """A line that was read, and that the catalogue cannot fill as it stands. It keeps its order from completing."""

    request: Request  # kept so that it can be looked up again
    cause: str

    @property
    def code(self) -> str:
        return self.request.identifiers[0].value if self.request.identifiers else ""

    @property
    def name(self) -> str:
        return next((words.strip() for words in self.request.descriptions if words.strip()), self.code)

    @property
    def demand(self) -> Request:
        return replace(self.request, place="", descriptions=(), validity=Validity(), repeats=None)


class SequelKind(StrEnum):
    OWING = "owing"
    REPEAT = "repeat"


@dataclass(frozen=True, slots=True)
class Sequel:
    """What an order is to the earlier order that it was made from."""

    kind: SequelKind
    order_id: str  # the earlier order's
    number: int = 1  # which repeat it is
    vouched: bool = False  # a pharmacist started this repeat, so it also has the lines that state no repeats


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why the latest version of a request was not accepted."""

    request_number: str
    cause: str
    cancelled: bool = False
    line: UnmatchedLine | None = None  # it is refused only for as long as its order has no line that can be filled
    spent: bool = False  # it is marked as done or has run out, which is no news to a check that was finished in time
    unread_file: str | None = None  # the SHA-256 of a refused file that named it. No copy of an older one lifts this


@dataclass(frozen=True, slots=True)
class Order:
    order_id: str
    source: OrderFormat
    lines: tuple[OrderLine, ...]
    issuer: str | None = None
    refusals: tuple[Refusal, ...] = ()
    version: int = 1  # grows when what must be packed changes
    histories: tuple[History, ...] = ()
    patient: tuple[str, ...] = ()  # fingerprints
    accepted: bool = True  # False while only refused versions have come
    amended: "Order | None" = None  # what it has become since its check was sealed; that holds once it is reopened
    direction: Direction = Direction.OUT
    unmatched: tuple[UnmatchedLine, ...] = ()
    ssccs: tuple[str, ...] = ()  # each calls it up
    sequel: Sequel | None = None

    @property
    def title(self) -> str:
        return f"{self.direction.noun} {self.order_id}"

    @property
    def current(self) -> "Order":
        return self.amended or self

    @property
    def demands(self) -> set[OrderLine | Request]:
        return {line.demand for line in self.lines} | {line.demand for line in self.unmatched}

    @property
    def is_cancelled(self) -> bool:
        return not (self.lines or self.unmatched) and all(refusal.cancelled for refusal in self.refusals)

    @property
    def is_only_spent(self) -> bool:
        """Whether it is stopped only because it was marked as done or has run out."""
        stopping = [each for each in self.refusals if not each.cancelled]
        return bool(stopping) and all(each.spent for each in stopping)

    def stop_cause(self, now: datetime | None) -> str | None:
        """Why the order cannot be filled. Without `now`, validity periods are left aside."""
        causes = [each.cause for each in self.refusals if not (each.cancelled and (self.lines or self.unmatched))]
        if now:
            causes += [fault for line in self.lines if (fault := line.validity.fault(now))]
        return "; ".join(dict.fromkeys(causes)) or None
