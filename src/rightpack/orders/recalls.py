"""Lots, and recalls of them."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from rapidfuzz.distance import Levenshtein

from rightpack.domain.errors import InputError

ALL_LOTS = "*"
LONGEST_LOT = 40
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


class RecalledLots:
    """The recalls of one product, arranged so that a pack is looked up as quickly among many as among few."""

    def __init__(self, recalls: Sequence[Recall] = (), unclear_ids: Container[int] = ()) -> None:
        self.unclear = next((each for each in recalls if each.id in unclear_ids), None)
        recalls = [each for each in recalls if each.covers([each.lot])][::-1]  # of two for one lot, the first is kept
        self.any_open = any(each.open for each in recalls)
        self._of_every_lot = next((each for each in recalls if each.lot == ALL_LOTS), None)
        self._by_key = {lot_key(each.lot): each for each in recalls if each.lot != ALL_LOTS}
        self._by_shape = {_shape(key): each for key, each in self._by_key.items()}

    def covering(self, lots: Iterable[str]) -> Recall | None:
        found = (self._by_key.get(lot_key(lot)) for lot in lots) if self._by_key else ()
        return self._of_every_lot or next(filter(None, found), None)

    def resembling(self, as_read: str) -> Recall | None:
        """One whose lot may have been misread so."""
        shape = _shape(as_read)
        return next((recall for other, recall in self._by_shape.items() if _are_near(shape, other)), None)


def valid_lot(text: str) -> str:
    lot = text.strip()
    if not any(map(str.isalnum, lot)) or len(lot) > LONGEST_LOT or not lot.isprintable():
        raise InputError(f"a lot has 1 to {LONGEST_LOT} letters and digits")
    return lot


def lot_key(lot: str) -> str:
    """Notices, spreadsheets and codes write one lot with other case, punctuation and leading zeros."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", lot).upper()).lstrip("0") or "0"


def could_be_misread(lot: str, as_read: str) -> bool:
    """They differ by characters of one shape and at most one other, or one is a part of the other."""
    return _are_near(_shape(lot), _shape(as_read))


def _shape(lot: str) -> str:
    return lot_key(lot_key(lot).translate(_SAME_SHAPE))


def _are_near(one: str, other: str) -> bool:
    return one in other or other in one or Levenshtein.distance(one, other, score_cutoff=1) <= 1
