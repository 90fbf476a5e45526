"""How much one entry of a check holds. It may be a pack, an opened pack, or a case of packs."""

from dataclasses import dataclass

from rightpack.checking.steps import Counted
from rightpack.domain.codes import Code
from rightpack.domain.results import Pack
from rightpack.orders.model import Level


@dataclass(frozen=True, slots=True)
class Contents:
    level: Level
    packs: int  # whole ones of that level; 0 for an opened pack
    units: int | None

    def packs_of(self, level: Level) -> int:
        """How many whole packs of a level it makes, with nothing left over."""
        if level == self.level:
            return self.packs
        if level == self.level.inner:
            return self.packs * (self.level.inner_packs or 0)
        per_case = level.inner_packs if level.inner == self.level else None
        return self.packs // per_case if per_case and self.packs % per_case == 0 else 0

    def less(self, packs: int) -> "Contents | None":
        """Without so many of its smallest packs. None if that leaves none."""
        level = self.level.inner or self.level
        left = self.packs_of(level) - packs
        return _whole(level, left) if left > 0 else None


def labelled_contents(level: Level, pack: Pack) -> Contents | None:
    """What it holds while it is unopened. None if its codes state a count whose meaning is in doubt."""
    stating = [code for code in pack.codes if code.count]
    if not stating:
        return _whole(level, 1)
    code, count = stating[0], stating[0].count or 1
    if any((other.count, other.on_case) != (count, code.on_case) for other in stating):
        return None
    if level.inner and not code.on_case:
        if count == level.units_per_pack:
            return _whole(level, 1)
        return _from_case(level, count) if count <= (level.inner_packs or 0) else None
    # Where print confirmed it, the camera saw one pack, whatever label lies beside it.
    if count == 1 or (pack.by_code and (code.on_case or _counts_packs(code, level))):
        return _whole(level, count)
    return None


def counted_contents(level: Level, count: Counted, pack: Pack) -> Contents:
    if count.packs:
        is_pallet = any(code.on_case for code in pack.codes)
        return _from_case(level, count.packs) if level.inner and not is_pallet else _whole(level, count.packs)
    return _whole(level, 1) if count.units in (None, level.units_per_pack) else Contents(level, 0, count.units)


def _counts_packs(code: Code, level: Level) -> bool:
    """Whether (30), beside a pack's own GTIN, is a number of such packs. It may also be what one pack holds.

    A serial names a single pack. A GTIN with an indicator digit may be a case's, whose (30) counts other packs.
    """
    has_indicator = any(number.scheme == "gtin" and number.value[0] != "0" for number in code.products)
    return not (code.serial or has_indicator or code.count == level.units_per_pack)


def _from_case(case: Level, packs: int) -> Contents:
    return _whole(case.inner, packs) if case.inner and packs != case.inner_packs else _whole(case, 1)


def _whole(level: Level, packs: int) -> Contents:
    return Contents(level, packs, level.units_per_pack and level.units_per_pack * packs)
