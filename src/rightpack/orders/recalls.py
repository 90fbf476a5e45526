"""Recalled lots."""

import re
import unicodedata
from dataclasses import dataclass

ALL_LOTS = "*"


@dataclass(frozen=True, slots=True)
class Recall:
    id: int
    product_id: str
    lot: str  # or ALL_LOTS
    reason: str = ""
    open: bool = True  # a closed recall still bars its lot, but no longer asks for the lot of every pack

    def covers(self, lots: tuple[str, ...]) -> bool:
        if self.lot == ALL_LOTS:
            return self.open
        return lot_key(self.lot) in map(lot_key, lots)


def lot_key(lot: str) -> str:
    """Notices, spreadsheets and codes write one lot with other case, punctuation and leading zeros."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", lot).upper()).lstrip("0") or "0"
