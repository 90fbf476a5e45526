"""What a barcode on a pack says."""

from dataclasses import dataclass
from datetime import date

from rightpack.domain.picture import Point


@dataclass(frozen=True, slots=True)
class ProductCode:
    """A product number in canonical form. Only numbers of one scheme can contradict each other."""

    scheme: str  # "gtin" (14 digits), "pzn", "ppn", "aic" or "other"
    value: str


@dataclass(frozen=True, slots=True)
class Code:
    """One symbol, or one line from a scanner. A field that is doubtful is left empty, and `problem` says why."""

    symbology: str
    text: str
    products: tuple[ProductCode, ...] = ()
    lot: str | None = None
    expiry: date | None = None
    serial: str | None = None
    problem: str | None = None
    centre: Point | None = None
