"""What a barcode on a pack says."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from rightpack.domain.picture import Point


@dataclass(frozen=True, slots=True)
class ProductCode:
    """A product number in canonical form. Only numbers of one scheme can contradict each other."""

    scheme: str  # "gtin" (14 digits), "pzn", "ppn", "aic" or "other"
    value: str


class Detail(StrEnum):
    """What a code can leave in doubt."""

    PRODUCT = "product"
    LOT = "lot"
    EXPIRY = "expiry"
    SERIAL = "serial"
    COUNT = "count"


@dataclass(frozen=True, slots=True)
class CodeReading:
    """One way to divide a code's text into fields."""

    lot: str | None = None
    expiry: date | None = None
    serial: str | None = None
    states_count: bool = False


@dataclass(frozen=True, slots=True)
class Code:
    """One symbol, or one line from a scanner. If it was not understood in full, `problem` says why."""

    symbology: str
    text: str
    products: tuple[ProductCode, ...] = ()
    lot: str | None = None
    expiry: date | None = None
    serial: str | None = None
    problem: str | None = None
    centre: Point | None = None
    doubts: tuple[Detail, ...] = ()  # what must be learnt elsewhere to settle the problem
    readings: tuple[CodeReading, ...] = ()  # all that it may say, if separators may be lost and that would matter
    layout_known: bool = True  # False if a keyboard may have exchanged letters
    count: int | None = None  # GS1's (30), of what is inside this one item; or (37), of the items that (02) names
    on_case: bool = False  # by GS1's (02), `products` are what the labelled case holds
    sscc: str | None = None  # the serial number of a shipping unit

    @property
    def has_details(self) -> bool:
        return bool(self.lot or self.expiry or self.serial or self.doubts)
