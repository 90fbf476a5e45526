"""Which pack fills which line, and why a pack fills none."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

from rightpack.checking.allot import Options, allot
from rightpack.checking.check import CheckedPack
from rightpack.checking.layered_dict import LayeredDict
from rightpack.checking.sheet_counts import why_uncounted
from rightpack.checking.view import LineView, Problem, ProblemKind
from rightpack.orders.model import Direction, Level, Order, OrderLine, UnmatchedLine


@dataclass(frozen=True, slots=True)
class LineShare:
    line: int  # its index in the order
    amount: int  # that the line takes, in its own unit
    excess: int  # that it has no room for


class Filling:
    """The packs shared out over the lines. It is immutable, and adding packs looks only at those that compete."""

    def __init__(self, order: Order, controlled: Collection[str] = ()) -> None:
        self._order = order
        self._takers: dict[str, list[tuple[int, Level | None]]] = defaultdict(list)
        for index, line in enumerate(order.lines):
            for choice in () if line.fault else line.choices:
                self._takers[choice.product_id].append((index, choice.level))
        self._faults = {choice.product_id: line.fault for line in order.lines if line.fault for choice in line.choices}
        self._empty = [*(_line_view(line, controlled) for line in order.lines), *map(_unmatched_view, order.unmatched)]
        self._options = LayeredDict[int, Options]()  # by pack number
        self._contested: frozenset[int] = frozenset()  # lines that accept a pack which another line accepts too
        self._missing = [_missing(line) for line in self._empty]
        self.lines = list(self._empty)
        self.places = LayeredDict[int, LineShare]()  # by pack number

    def with_packs(self, added: Sequence[CheckedPack], items: Mapping[int, CheckedPack]) -> tuple[Self, list[int]]:
        """The filling with these packs, and the numbers of all that were placed anew. `items` holds every pack."""
        new = copy(self)
        options = {item.number: found for item in added if (found := self.options(item))}
        new._options, new.lines, new._missing = self._options | options, list(self.lines), list(self._missing)
        new._contested = self._contested.union(*(each for each in options.values() if len(each) > 1))
        chosen: dict[int, int | None] = {n: min(each) for n, each in options.items() if min(each) not in new._contested}
        if len(chosen) < len(options):
            rivals = {n: each for n, each in new._options.items() if min(each) in new._contested}
            chosen |= zip(rivals, allot([line.ordered for line in self.lines], list(rivals.values())), strict=True)
            for index in new._contested:
                new.lines[index] = self._empty[index]
                new._missing[index] = _missing(self._empty[index])
        new._place(chosen, items)
        return new, [number for number in chosen if new.places[number] != self.places.get(number)]

    def options(self, item: CheckedPack) -> Options:
        fitting = self._amounts(item).items()
        return {index: amount for index, amount in fitting if self._has_lot(item, self._order.lines[index])}

    def asks_for(self, item: CheckedPack) -> bool:
        """Whether any line takes such a pack, leaving room and lot aside."""
        return bool(self._amounts(item))

    def missing(self) -> Iterator[Problem]:
        return filter(None, self._missing)

    def misfit(self, item: CheckedPack) -> Problem | None:
        """Why an identified pack that was added fills no line, or overfills one."""
        place, identity = self.places.get(item.number), item.identity
        if identity is None or (place and not place.excess):
            return None
        kind, message = (
            self._surplus(item, place) if place else self._unwanted(item, item.stands_for or identity.product_id)
        )
        return Problem(kind, message, identity.product_id, item.number)

    def refuses_lot(self, item: CheckedPack) -> bool:
        """Whether the order wants its product, but only from other lots."""
        takers = self._takers.get(item.stands_for or "", ())
        lots = [self._order.lines[index].lot for index, _ in takers]
        return bool(lots) and all(lot and item.batch.is_of(lot) is False for lot in lots)

    def _place(self, chosen: Mapping[int, int | None], items: Mapping[int, CheckedPack]) -> None:
        places, filled, numbers = dict[int, LineShare](), dict[int, int](), defaultdict[int, list[int]](list)
        for number, choice in sorted(chosen.items(), key=lambda each: each[1] is None):
            options = self._options[number]
            room = {each: self.lines[each].ordered - filled.get(each, self.lines[each].confirmed) for each in options}
            index = max(room, key=room.__getitem__) if choice is None else choice
            # A case that is too large for an order must be opened. One that was delivered has come all the same.
            fits = options[index] <= room[index] or self._order.direction is Direction.IN
            amount = min(options[index], room[index]) if fits else 0
            places[number] = LineShare(index, amount, options[index] - amount)
            if amount:
                filled[index] = filled.get(index, self.lines[index].confirmed) + amount
                numbers[index].append(number)
        self.places |= places
        for index, confirmed in filled.items():
            line = self.lines[index]
            packed = (*line.pack_numbers, *sorted(numbers[index]))
            product_id = items[packed[0]].stands_for or line.product_id
            self.lines[index] = replace(line, product_id=product_id, confirmed=confirmed, pack_numbers=packed)
            self._missing[index] = _missing(self.lines[index])

    def _amounts(self, item: CheckedPack) -> dict[int, int]:
        """What it would add to each line that asks for such a pack, whatever its lot."""
        amounts: dict[int, int] = {}
        if contents := item.contents:
            for index, level in self._takers.get(item.stands_for or "", ()):
                line = self._order.lines[index]
                if item.substitution and line.bans_substitutes:
                    continue
                if level is None:
                    amount = contents.units if contents.level.measure == line.measure else None
                else:
                    amount = contents.packs_like(level) if item.substitution else contents.packs_of(level)
                if amount:
                    amounts[index] = amount
        return amounts

    @staticmethod
    def _has_lot(item: CheckedPack, line: OrderLine) -> bool:
        return line.lot is None or (len(item.batch.lots) == 1 and item.batch.is_of(line.lot) is True)

    @property
    def _paper(self) -> str:
        return "note" if self._order.direction is Direction.IN else "order"

    def _surplus(self, item: CheckedPack, place: LineShare) -> tuple[ProblemKind, str]:
        line = self._order.lines[place.line]
        if place.amount:
            return ProblemKind.SURPLUS, f"it holds {place.excess} more than the note lists"
        if line.in_units or item.packs > 1:
            held = f"{item.units} {line.measure or 'units'}" if line.in_units else f"{item.packs} packs"
            return ProblemKind.SURPLUS, f"its {held} are more than the {self._paper} still needs"
        return ProblemKind.SURPLUS, f"it is more than the {self._paper} asks for"

    def _unwanted(self, item: CheckedPack, product_id: str) -> tuple[ProblemKind, str]:
        if lots := [lot for index in self._amounts(item) if (lot := self._order.lines[index].lot)]:
            asked = f"the {self._paper} asks for lot {' or '.join(lots)}"
            if any(item.batch.is_of(lot) is not False for lot in lots):
                return ProblemKind.LOT_UNREAD, f"{asked}, and the pack's lot was not surely read"
            return ProblemKind.WRONG_LOT, f"it is of lot {item.batch.lots[0]}, and {asked}"
        assert item.identity is not None
        own, takers = item.identity.level, self._takers.get(product_id, ())
        in_units = any(level is None and self._order.lines[index].measure == own.measure for index, level in takers)
        if not takers and (fault := self._faults.get(product_id)):
            return ProblemKind.NOT_ORDERED, f"its line cannot be filled, as {fault}"
        if item.substitution and takers and all(self._order.lines[index].bans_substitutes for index, _ in takers):
            return ProblemKind.NOT_ORDERED, "its line allows no substitute"
        if not takers:
            return ProblemKind.NOT_ORDERED, f"it is not in the {self._paper}"
        if not (in_units or (item.substitution and item.needs_count)) and not any(
            level in (own, own.inner) for _, level in takers if level
        ):
            asked = f"a {takers[0][1]}" if takers[0][1] else self._order.lines[takers[0][0]].measure or "units"
            return ProblemKind.NOT_ORDERED, f"it is a {own}, and the {self._paper} asks for {asked}"
        if item.needs_count:
            return ProblemKind.NEEDS_COUNT, why_uncounted(item.sighting.pack)
        if in_units:
            return ProblemKind.NEEDS_COUNT, "the catalogue does not say how many units it holds: count them"
        return ProblemKind.NOT_ORDERED, f"it holds {item.units}, and the {self._paper} asks for a whole {takers[0][1]}"


def _line_view(line: OrderLine, controlled: Collection[str]) -> LineView:
    product_ids = tuple(choice.product_id for choice in line.choices)
    is_controlled = any(each in controlled for each in product_ids)
    return LineView(
        product_ids[0], product_ids, line.name, line.quantity, 0, line.unit, (), line.lot, is_controlled, line.fault
    )


def _unmatched_view(line: UnmatchedLine) -> LineView:
    request = line.request
    return LineView(line.code, (), line.name, request.quantity, 0, request.unit, lot=request.lot, fault=line.cause)


def _missing(line: LineView) -> Problem | None:
    message = f"{line.ordered - line.confirmed} of {line.ordered} missing" + (f": {line.fault}" if line.fault else "")
    return Problem(ProblemKind.MISSING, message, line.product_id) if line.confirmed < line.ordered else None
