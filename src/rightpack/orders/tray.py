"""The packs of a check, as its steps leave them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import NotFoundError
from rightpack.orders import steps as did
from rightpack.orders.steps import Identity, Origin, Sighting, Step


@dataclass(frozen=True)
class Item:
    """One pack in the check, with all that was read from it and said about it."""

    number: int
    scan: did.Scanned
    sighting: Sighting
    resolution: did.Resolved | None = None
    count: did.Counted | None = None
    given: did.LotGiven | None = None
    taken_out: bool = False
    acknowledgements: frozenset[int] = frozenset()  # the steps that declared it separate from others

    @property
    def identity(self) -> Identity | None:
        return self.resolution.identity if self.resolution else self.sighting.identity

    @cached_property
    def product_ids(self) -> tuple[str, ...]:
        """Its codes' products count too, so that naming a pack as something else does not lift a recall."""
        named = (self.identity.product_id,) if self.identity else ()
        return tuple(dict.fromkeys(named + self.sighting.coded_product_ids))

    @cached_property
    def lots(self) -> tuple[str, ...]:
        """More than one only if its codes, or a code and a person, disagree."""
        lots = [code.lot for code in self.sighting.pack.codes] + [self.given and self.given.lot]
        return tuple(dict.fromkeys(lot for lot in lots if lot))

    @cached_property
    def expiry(self) -> date | None:
        dates = [code.expiry for code in self.sighting.pack.codes] + [self.given and self.given.expiry]
        return min((day for day in dates if day), default=None)

    @cached_property
    def serials(self) -> tuple[str, ...]:
        """Each as `product number/serial`: a serial is unique only under its product number."""
        codes = self.sighting.pack.codes
        return tuple({f"{c.products[0].value}/{c.serial}": None for c in codes if c.serial and c.products})

    @cached_property
    def needs_count(self) -> bool:
        identity, pack = self.identity, self.sighting.pack
        if identity is None or self.count:
            return False
        is_sheet = (identity.level.kind or pack.kind) is Kind.BLISTER
        # Wholeness was judged against the first candidate, so it says nothing of a pack that a person named.
        return is_sheet and not (pack.whole and self.resolution is None)

    @cached_property
    def units(self) -> int | None:
        if self.identity is None or self.needs_count:
            return None
        return (self.count and self.count.units) or self.identity.level.units_per_pack

    @cached_property
    def is_whole(self) -> bool:
        return self.identity is not None and not self.needs_count and self.units == self.identity.level.units_per_pack

    @property
    def is_tracked(self) -> bool:
        return self.scan.origin is Origin.CAMERA


@dataclass
class Tray:
    steps: tuple[Step, ...] = ()
    standing: list[Step] = field(default_factory=list)  # not undone, and no undo
    items: dict[int, Item] = field(default_factory=dict)
    next_pack_number: int = 1  # numbers of undone scans are not used again

    def item(self, number: int) -> Item:
        if number not in self.items:
            raise NotFoundError(f"the check has no pack {number}")
        return self.items[number]

    @property
    def present(self) -> list[Item]:
        return [item for item in self.items.values() if not item.taken_out]

    @property
    def was_finished(self) -> bool:
        """Its packs may have left, whatever became of the order since."""
        return any(isinstance(step.action, did.Finished) for step in self.standing)

    def finish_step(self, order_version: int) -> Step | None:
        """The step that sealed this version of the order, unless a pack has come since."""
        last = self.steps[-1] if self.steps else None
        return last if last and last.action == did.Finished(order_version) else None


def replay(steps: Sequence[Step], start: Tray | None = None) -> Tray:
    """Applies steps to an empty tray, or to a copy of one that holds the earlier steps."""
    start = start or Tray()
    undone = {step.action.step_number for step in steps if isinstance(step.action, did.Undone)}
    if undone and start.steps:
        return replay((*start.steps, *steps))
    tray = Tray((*start.steps, *steps), list(start.standing), dict(start.items), start.next_pack_number)
    for step in steps:
        if isinstance(step.action, did.Scanned):
            tray.next_pack_number = step.action.first_pack_number + len(step.action.sightings)
        if step.number not in undone and not isinstance(step.action, did.Undone):
            tray.standing.append(step)
            _apply(tray.items, step)
    return tray


def _apply(items: dict[int, Item], step: Step) -> None:
    action = step.action
    for place, number in enumerate(did.packs_touched(action)):
        match action:
            case did.Scanned():
                items[number] = Item(number, action, action.sightings[place])
            case did.CodeAttached():
                items[number] = _with_code(items[number], action.sighting)
            case did.Resolved():
                items[number] = _renamed(items[number], replace(items[number], resolution=action))
            case did.TakenOut():
                items[number] = replace(items[number], taken_out=True)
            case did.Counted():
                items[number] = replace(items[number], count=action)
            case did.LotGiven():
                items[number] = replace(items[number], given=action)
            case did.Acknowledged():
                items[number] = replace(items[number], acknowledgements=items[number].acknowledgements | {step.number})


def _with_code(item: Item, sighting: Sighting) -> Item:
    """A person's word stands only if the new code bears it out."""
    named = item.resolution.identity if item.resolution else None
    borne_out = (
        named is not None
        and sighting.coded_product_ids == (named.product_id,)
        and sighting.identity in (None, named)
        and sighting.pack.code_conflict <= item.sighting.pack.code_conflict
    )
    return _renamed(item, replace(item, sighting=sighting, resolution=item.resolution if borne_out else None))


def _renamed(before: Item, after: Item) -> Item:
    """A count was made for one product and level, and does not carry over to another."""
    return after if after.identity == before.identity else replace(after, count=None)
