"""Lot, expiry and serial of one pack, from all its codes and from what a person has said."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date

from rightpack.checking.view import Basis
from rightpack.codes.keyboard import spellings
from rightpack.domain.codes import Code, CodeReading, Detail
from rightpack.domain.printed import PrintedExpiry, PrintedLot
from rightpack.orders.recalls import could_be_misread, lot_key


@dataclass(frozen=True, slots=True)
class Said:
    """What a person has told of the pack."""

    lot: str | None = None
    expiry: date | None = None
    count: bool = False
    product: bool = False


@dataclass(frozen=True, slots=True)
class PackBatch:
    lots: tuple[str, ...]  # more than one only if its codes, or a code and a person, disagree
    possible_lots: frozenset[str]  # what a keyboard may have turned into those
    expiry: date | None
    serial: str | None
    serial_keys: frozenset[str]  # a pack that shares one of these may be this pack
    doubts: tuple[Detail, ...]
    doubt_cause: str | None
    lot_basis: Basis | None
    expiry_basis: Basis | None
    expiry_was_given: bool  # by a person; a code's earlier date still counts
    printed_lot: PrintedLot | None = None  # these two only until a person has read them
    printed_expiry: PrintedExpiry | None = None

    @property
    def lot_by_print_alone(self) -> str | None:
        return self.printed_lot.text if self.printed_lot and self.lot_basis in (None, Basis.PRINT) else None

    def is_of(self, lot: str) -> bool | None:
        """Whether the pack is of that lot. None if its lot was not read, or may have been misread or mistyped."""
        if lot_key(lot) in map(lot_key, self.lots):
            return True
        may_be_misread = self.lot_by_print_alone is not None and could_be_misread(lot, self.lot_by_print_alone)
        return None if not self.lots or may_be_misread or lot_key(lot) in map(lot_key, self.possible_lots) else False


def batch_of(codes: Sequence[Code], said: Said) -> PackBatch:
    sound = [code for code in codes if not code.problem]
    sure_lots = _present(said.lot, *(code.lot for code in sound if is_verbatim(code)))
    known = CodeReading(
        next(iter(sure_lots + _present(*(code.lot for code in sound))), None),
        said.expiry or min((code.expiry for code in sound if code.expiry), default=None),
        next((code.serial for code in sound if code.serial), None),
    )
    lots, possible_lots, days, serials = list(sure_lots), set[str](), [said.expiry], list[str]()
    serial_keys, doubts, causes = set[str](), list[Detail](), list[str]()
    for code in codes:
        readings = _fitting_readings(code, known) if code.problem else [_literal(code)]
        if not _keys(sure_lots) & _keys(lots_meant(code)):
            possible_lots |= lots_meant(code)
            lots += _present(*_agreed({each.lot for each in readings}))
        days += [code.expiry, *({each.expiry for each in readings} if _agree_on_expiry(readings) else ())]
        serial_options = {each.serial for each in readings}
        serials += _present(*_agreed(serial_options))
        serial_keys.update(key for serial in _longest(_present(*serial_options)) for key in _spelt(code, serial))
        if len(serial_options) > 1 or (Detail.SERIAL in _doubts(code) and not code.readings and not code.serial):
            serial_keys.add(code.text)  # a serial may lie in it, so the same text may be the same pack
        # A stored case may have its SSCC in a symbol of its own, beside the one that states the count.
        told = replace(said, count=True) if code.sscc and any(each.count for each in sound) else said
        if code.problem and (unsettled := _unsettled(code, readings, known, told)):
            doubts += unsettled
            causes.append(code.problem)
            if said.expiry and (hidden := _hidden_expiries(code, said.expiry)):
                causes.append(f"it may say {hidden[0]}, and the typed expiry {said.expiry} is nowhere in it")
    expiry = min((day for day in days if day), default=None)
    return PackBatch(
        tuple({lot_key(lot): lot for lot in lots}.values()),
        frozenset(possible_lots),
        expiry,
        serials[0] if serials else None,
        frozenset(key.upper() for key in serial_keys),  # Caps Lock must not make two packs of one
        tuple(dict.fromkeys(doubts)),
        "; ".join(dict.fromkeys(causes)) or None,
        (Basis.PERSON if said.lot else Basis.CODE) if lots else None,
        (Basis.PERSON if expiry == said.expiry else Basis.CODE) if expiry else None,
        said.expiry is not None,
    )


def disagreement(codes: Sequence[Code]) -> Detail | None:
    """A detail in which the codes differ however they are read, so that they cannot be those of one pack."""
    meanings: dict[Detail, Callable[[Code, CodeReading], Collection[object]]] = {
        Detail.LOT: lambda code, reading: _keys(_spelt(code, reading.lot)),
        Detail.EXPIRY: lambda _, reading: {reading.expiry} - {None},
        Detail.SERIAL: lambda code, reading: {serial.upper() for serial in _spelt(code, reading.serial)},
    }
    for detail, meant in meanings.items():
        by_code = ([meant(code, each) for each in code.readings or [_literal(code)]] for code in codes)
        stated = [set[object]().union(*options) for options in by_code if all(options)]
        if stated and not set.intersection(*stated):
            return detail
    return None


def lots_meant(code: Code) -> set[str]:
    """Each lot that the code's symbol may hold."""
    return {lot for reading in (_literal(code), *code.readings) for lot in _spelt(code, reading.lot)}


def _hidden_expiries(code: Code, typed: date) -> list[date]:
    """The earlier dates that a code in doubt may hold, if the typed one is in none of its readings."""
    days = {each.expiry for each in code.readings if each.expiry} if Detail.EXPIRY in code.doubts else set()
    return [] if any(_is_same_month(day, typed) for day in days) else sorted(day for day in days if day < typed)


def is_verbatim(code: Code) -> bool:
    """Whether the code's text is surely that of its symbol."""
    return code.layout_known and not code.readings


def _fitting_readings(code: Code, known: CodeReading) -> list[CodeReading]:
    """Those of a doubted code's readings that fit what is known from elsewhere, or all if none does."""
    readings = list(code.readings) or [_literal(code)]
    tests: list[Callable[[CodeReading], bool]] = [
        lambda each: known.lot is not None and lot_key(known.lot) in _keys(_spelt(code, each.lot)),
        lambda each: known.expiry is not None and _is_same_month(each.expiry, known.expiry),
        lambda each: known.serial is not None and known.serial.upper() in map(str.upper, _spelt(code, each.serial)),
    ]
    for fits in tests:
        readings = list(filter(fits, readings)) or readings
    return readings


def _unsettled(code: Code, readings: Sequence[CodeReading], known: CodeReading, said: Said) -> list[Detail]:
    """The details that stay in doubt. A person cannot give a serial: `serial_keys` covers an unknown one."""
    doubts = _doubts(code)
    expiry_is_clear = bool(code.readings) and _agree_on_expiry(readings)
    is_elsewhere = said.expiry is not None and bool(_hidden_expiries(code, said.expiry))
    may_state_count = Detail.COUNT in doubts or any(each.states_count for each in readings)
    is_open = {
        Detail.PRODUCT: Detail.PRODUCT in doubts and not said.product,
        Detail.LOT: Detail.LOT in doubts and not known.lot,
        Detail.EXPIRY: Detail.EXPIRY in doubts and not (expiry_is_clear or (known.expiry and not is_elsewhere)),
        Detail.COUNT: may_state_count and not said.count,
    }
    return [detail for detail, holds in is_open.items() if holds]


def _doubts(code: Code) -> tuple[Detail, ...]:
    """The details that the code leaves in doubt: lot and expiry, if it has a problem that names none."""
    return code.doubts or ((Detail.LOT, Detail.EXPIRY) if code.problem else ())


def _is_same_month(coded: date | None, typed: date) -> bool:
    """Whether both dates lie in one month. Print often gives only the month."""
    return coded is not None and (coded.year, coded.month) == (typed.year, typed.month)


def _agree_on_expiry(readings: Sequence[CodeReading]) -> bool:
    return len({each.expiry for each in readings}) == 1


def _agreed(values: set[str | None]) -> set[str | None]:
    return values if len(values) == 1 else set()


def _longest(serials: Sequence[str]) -> list[str]:
    """The serials that are not the beginning of another. A beginning is shared by neighbours, and so names no pack."""
    return [each for each in serials if not any(other != each and other.startswith(each) for other in serials)]


def _literal(code: Code) -> CodeReading:
    return CodeReading(code.lot, code.expiry, code.serial)


def _spelt(code: Code, text: str | None) -> set[str]:
    return set() if text is None else {text} if code.layout_known else spellings(text)


def _keys(lots: Collection[str]) -> set[str]:
    return set(map(lot_key, lots))


def _present(*texts: str | None) -> list[str]:
    return [text for text in texts if text]
