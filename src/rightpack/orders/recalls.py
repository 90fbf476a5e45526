"""Recalled lots."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from rapidfuzz.distance import Levenshtein

ALL_LOTS = "*"
_SAME_SHAPE = str.maketrans("ODQILZSGB", "000112568")


class RecallState(StrEnum):
    OPEN = "open"
    CLOSED = "closed"  # its lot is still barred, but packs whose lot was not read may pass
    WITHDRAWN = "withdrawn"  # it was a mistake, and bars nothing


@dataclass(frozen=True, slots=True)
class Recall:
    id: int
    product_id: str
    lot: str  # or ALL_LOTS
    reason: str = ""
    state: RecallState = RecallState.OPEN

    @property
    def open(self) -> bool:
        return self.state is RecallState.OPEN

    def covers(self, lots: Iterable[str]) -> bool:
        if self.lot == ALL_LOTS:
            return self.open
        return self.state is not RecallState.WITHDRAWN and lot_key(self.lot) in map(lot_key, lots)


def lot_key(lot: str) -> str:
    """Notices, spreadsheets and codes write one lot with other case, punctuation and leading zeros."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", lot).upper()).lstrip("0") or "0"


def could_be_misread(lot: str, as_read: str) -> bool:
    """They differ by characters of one shape and at most one other, or one is a part of the other."""
    shorter, longer = sorted((lot_key(lot_key(each).translate(_SAME_SHAPE)) for each in (lot, as_read)), key=len)
    return shorter in longer or Levenshtein.distance(shorter, longer) <= 1
