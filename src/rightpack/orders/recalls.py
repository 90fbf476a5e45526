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
_LONGEST_QUOTE = 60
_POWER_OF_TEN = re.compile(r"([0-9]{1,14})E([0-9]{1,2})")
_CYRILLIC = "\u0410\u0412\u0415\u041a\u041c\u041d\u041e\u0420\u0421\u0422\u0425\u0417"
_GREEK = "\u0391\u0392\u0395\u039a\u039c\u0397\u039f\u03a1\u03a4\u03a7\u0399\u0396\u039d\u03a5"
_SAME_SHAPE = str.maketrans(f"ODQILZSGB{_CYRILLIC}{_GREEK}", "000112568" + "A8EKMH0PCTX3" + "A8EKMH0PTX12NY")
_LABEL = re.compile("^(?:LOT|BATCH|CHB|BN)(?:NO|NR)?(?=.)")


class RecallState(StrEnum):
    OPEN = "open"
    CLOSED = "closed"  # its lot is still barred, but packs whose lot was not read may pass
    WITHDRAWN = "withdrawn"  # it was a mistake, and bars nothing


@dataclass(frozen=True, slots=True)
class Recall:
    id: int
    product_id: str
    lot: str  # or ALL_LOTS, or a notice's words for its lots until a pharmacist has settled them
    reason: str = ""
    state: RecallState = RecallState.OPEN

    @property
    def open(self) -> bool:
        return self.state is RecallState.OPEN

    @property
    def short_lot(self) -> str:
        return self.lot if len(self.lot) <= _LONGEST_QUOTE else f"{self.lot[:_LONGEST_QUOTE]}..."

    def covers(self, lots: Iterable[str]) -> bool:
        is_among = self.lot == ALL_LOTS or lot_key(self.lot) in map(lot_key, lots)
        return is_among and self.state is not RecallState.WITHDRAWN


@dataclass(frozen=True, slots=True)
class LotReading:
    """What is known of a pack's lot, each as its `lot_key`. It is empty if the lot was not read."""

    lots: frozenset[str] = frozenset()
    possible: frozenset[str] = frozenset()  # what a keyboard, or a later correction, may have turned into those
    printed: str = ""  # if print is the only witness


class RecalledLots:
    """The recalls of one product, arranged so that a pack is looked up as quickly among many as among few."""

    def __init__(self, recalls: Sequence[Recall] = (), unclear_ids: Container[int] = ()) -> None:
        self.unclear = next((each for each in recalls if each.id in unclear_ids), None)
        recalls = [each for each in recalls if each.covers([each.lot])][::-1]  # of two for one lot, the first is kept
        self.any_open = any(each.open for each in recalls)
        self._of_every_lot = next((each for each in recalls if each.lot == ALL_LOTS), None)
        self._by_key = {lot_key(each.lot): each for each in recalls if each.lot != ALL_LOTS}
        self._by_shape: dict[str, list[Recall]] = {}
        for key, each in self._by_key.items():
            self._by_shape.setdefault(_shape(key), []).append(each)

    def covering(self, lots: Iterable[str]) -> Recall | None:
        found = (self._by_key.get(lot_key(lot)) for lot in lots) if self._by_key else ()
        return self._of_every_lot or next(filter(None, found), None)

    def twins(self, lots: Iterable[str]) -> list[Recall]:
        """Those whose lot is one of these, if notice or pack has O for 0 or the like."""
        shapes = {shape for lot in lots for shape in twin_shapes(lot)} if self._by_shape else ()
        return [recall for shape in sorted(shapes) for recall in self._by_shape.get(shape, ())]

    def concerning(self, reading: LotReading) -> dict[str, bool]:
        """Each recalled lot that such a pack may be of, and whether it surely is."""
        doubted = self.twins(reading.lots | reading.possible) if reading.lots else list(self._by_key.values())
        if reading.printed:
            doubted += [each for each in self._by_key.values() if could_be_misread(each.lot, reading.printed)]
        found = {each.lot: lot_key(each.lot) in reading.lots for each in doubted}
        return found | ({ALL_LOTS: True} if self._of_every_lot else {})

    def resembling(self, as_read: str) -> Recall | None:
        """A recall whose lot may have been misread as that text, if there is one."""
        shape = _shape(as_read)
        return next((recalls[0] for other, recalls in self._by_shape.items() if _are_near(shape, other)), None)


def valid_lot(text: str) -> str:
    lot = text.strip()
    if not any(map(str.isalnum, lot)) or len(lot) > LONGEST_LOT or not lot.isprintable():
        raise InputError(f"a lot has 1 to {LONGEST_LOT} letters and digits")
    return lot


def lot_key(lot: str) -> str:
    """The lot without case, punctuation and leading zeros, in which notices, spreadsheets and codes differ."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", lot).upper()).lstrip("0") or "0"


def lot_subjects(lots: Iterable[str]) -> list[str]:
    """Each lot as it was written and as it is compared, so that a search finds every spelling."""
    return [spelling for lot in lots for spelling in (lot, lot_key(lot))]


def could_be_misread(lot: str, as_read: str) -> bool:
    """Whether they differ only by characters of one shape and at most one other, or one is a part of the other."""
    return _are_near(_shape(lot), _shape(as_read))


def twin_shapes(lot: str) -> set[str]:
    """The shapes under which a notice may have the lot: its own, without a label, and 24E03 as Excel's 24000."""
    key = lot_key(lot)
    number = [power[1] + "0" * int(power[2])] if (power := _POWER_OF_TEN.fullmatch(key)) else []
    return set(map(_shape, (key, _LABEL.sub("", key), *number)))


def _shape(lot: str) -> str:
    return lot_key(lot_key(lot).translate(_SAME_SHAPE))


def _are_near(one: str, other: str) -> bool:
    return one in other or other in one or Levenshtein.distance(one, other, score_cutoff=1) <= 1
