"""How much one entry of a check holds. It may be a pack, an opened pack, or a case of packs."""

from dataclasses import dataclass

from rightpack.checking.steps import Counted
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

    def packs_like(self, level: Level) -> int:
        """How many packs of another product's level its unopened packs make up exactly."""
        if not self.packs or self.level.measure != level.measure:
            return 0
        if not (self.units and level.units_per_pack):
            return self.packs if self.units == level.units_per_pack else 0
        return 0 if self.units % level.units_per_pack else self.units // level.units_per_pack

    def less(self, packs: int) -> "Contents | None":
        """The contents without so many of its smallest packs. None if that leaves none."""
        level = self.level.inner or self.level
        left = self.packs_of(level) - packs
        return _whole(level, left) if left > 0 else None


def labelled_contents(level: Level, pack: Pack) -> Contents | None:
    """What it holds while it is unopened. None if its codes state a count that the catalogue does not bear out."""
    stating = [code for code in pack.codes if code.count]
    if not stating:
        return _whole(level, 1)
    code, count = stating[0], stating[0].count or 1
    if any((other.count, other.on_case) != (count, code.on_case) for other in stating):
        return None
    if not code.on_case:  # (30) counts what is inside this one item
        return _whole(level, 1) if count in (level.units_per_pack, level.inner_packs) else None
    # Where print confirmed it, the camera saw one pack, whatever label lies beside it.
    return _whole(level, count) if count == 1 or pack.by_code else None


def counted_contents(level: Level, count: Counted, pack: Pack) -> Contents:
    if count.packs:
        is_pallet = any(code.on_case for code in pack.codes)
        return _from_case(level, count.packs) if level.inner and not is_pallet else _whole(level, count.packs)
    if count.units is None:
        return _whole(level, 1)
    packs, loose = divmod(count.units, level.units_per_pack or count.units + 1)
    return Contents(level, 0 if loose else packs, count.units)


def _from_case(case: Level, packs: int) -> Contents:
    return _whole(case.inner, packs) if case.inner and packs != case.inner_packs else _whole(case, 1)


def _whole(level: Level, packs: int) -> Contents:
    return Contents(level, packs, level.units_per_pack and level.units_per_pack * packs)
