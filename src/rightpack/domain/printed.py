"""What a pack's print says of its batch. Whether that is good enough is for the order to say."""

from dataclasses import dataclass
from datetime import date

from rightpack.domain.picture import Quad


@dataclass(frozen=True, slots=True)
class PrintedExpiry:
    """The last good day lies between the bounds. They differ if the spelling has two meanings, as 03/04/2027 has."""

    text: str  # empty if nothing could be read where the reference has its expiry
    earliest: date | None  # None if not even the year is sure
    latest: date | None  # None unless every character is sure
    seen_at: Quad | None = None  # label and value, in the picture

    @property
    def day(self) -> date | None:
        """The earliest meaning of a date that was surely read."""
        return self.earliest if self.latest else None


@dataclass(frozen=True, slots=True)
class PrintedLot:
    text: str
    sure: bool
    seen_at: Quad | None = None
