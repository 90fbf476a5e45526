"""The packs of a check, as its steps leave them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import NotFoundError
from rightpack.orders import steps as did
from rightpack.orders.batch import Batch, Said, batch_of
from rightpack.orders.batch_print import with_print
from rightpack.orders.steps import Identity, Origin, Sighting, Step


@dataclass(frozen=True)
class CheckedPack:
    """One pack in the check, with all that was read from it and said about it."""

    number: int
    scan: did.Scanned
    sighting: Sighting
    resolution: did.Resolved | None = None
    count: did.Counted | None = None
    given: did.LotGiven | None = None
    taken_out: bool = False
    acknowledgements: frozenset[int] = frozenset()  # the steps that declared it separate from others
    pharmacists_steps: frozenset[str] = frozenset()  # the kinds of step whose latest was a pharmacist's

    @property
    def identity(self) -> Identity | None:
        return self.resolution.identity if self.resolution else self.sighting.identity

    @cached_property
    def product_ids(self) -> tuple[str, ...]:
        """Its codes' products count too, so that naming a pack as something else does not lift a recall."""
        named = (self.identity.product_id,) if self.identity else ()
        return tuple(dict.fromkeys(named + self.sighting.coded_product_ids))

    @cached_property
    def batch(self) -> Batch:
        lot, expiry = (self.given.lot, self.given.expiry) if self.given else (None, None)
        said = Said(lot, expiry, self.count is not None, self.resolution is not None)
        return with_print(batch_of(self.sighting.pack.codes, said), self.sighting.pack)

    @cached_property
    def serials(self) -> tuple[str, ...]:
        """Each as `product number/serial`: a serial is unique only under its product number."""
        numbers = [code.products[0].value for code in self.sighting.pack.codes if code.products] or self.product_ids
        return tuple(sorted({f"{number.upper()}/{key}" for number in numbers for key in self.batch.serial_keys}))

    @property
    def is_vouched_for(self) -> bool:
        """A pharmacist has said what it is."""
        if self.resolution:
            return self.resolution.kind in self.pharmacists_steps
        return self.scan.origin is Origin.HAND and self.scan.kind in self.pharmacists_steps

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


@dataclass
class Check:
    steps: tuple[Step, ...] = ()
    standing: list[Step] = field(default_factory=list)  # not undone, and no undo
    items: dict[int, CheckedPack] = field(default_factory=dict)
    next_pack_number: int = 1  # numbers of undone scans are not used again
    undone: dict[int, CheckedPack] = field(default_factory=dict)  # the packs of scans that were undone
    late: dict[int, CheckedPack] = field(default_factory=dict)  # those that came after a seal that still stands

    def item(self, number: int) -> CheckedPack:
        if number not in self.items:
            raise NotFoundError(f"the check has no pack {number}")
        return self.items[number]

    @property
    def present(self) -> list[CheckedPack]:
        return [item for item in self.items.values() if not item.taken_out]

    @property
    def removed(self) -> list[CheckedPack]:
        """Taken out, or undone."""
        return [*(item for item in self.items.values() if item.taken_out), *self.undone.values()]

    @property
    def was_finished(self) -> bool:
        """Its packs may have left, whatever became of the order since."""
        return any(isinstance(step.action, did.Finished) for step in self.standing)

    def finish_step(self, order_version: int) -> Step | None:
        """The step that sealed this version of the order, unless it was reopened."""
        last = next((step for step in reversed(self.steps) if not _is_late(step)), None)
        return last if last and last.action == did.Finished(order_version) else None


def replay(steps: Sequence[Step], start: Check | None = None) -> Check:
    """Applies steps to an empty check, or to a copy of one that holds the earlier steps."""
    start = start or Check()
    undone = {step.action.step_number for step in steps if isinstance(step.action, did.Undone)}
    if undone and start.steps:
        return replay((*start.steps, *steps))
    check = Check(
        (*start.steps, *steps),
        list(start.standing),
        dict(start.items),
        start.next_pack_number,
        dict(start.undone),
        dict(start.late),
    )
    for step in steps:
        if isinstance(step.action, did.Scanned):
            check.next_pack_number = step.action.first_pack_number + len(step.action.sightings)
        if step.number in undone:
            if isinstance(step.action, did.Scanned):
                _apply(check.undone, step)
        elif _is_late(step) and check.standing and isinstance(check.standing[-1].action, did.Finished):
            _apply(check.late, step)
        elif not isinstance(step.action, did.Undone):
            check.standing.append(step)
            _apply(check.items, step)
    return check


def _is_late(step: Step) -> bool:
    return isinstance(step.action, did.Scanned) and step.action.late


def _apply(items: dict[int, CheckedPack], step: Step) -> None:
    action = step.action
    for place, number in enumerate(did.packs_touched(action)):
        match action:
            case did.Scanned():
                items[number] = CheckedPack(number, action, action.sightings[place])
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
        kinds = items[number].pharmacists_steps
        kinds = kinds | {action.kind} if step.by_pharmacist else kinds - {action.kind}
        items[number] = replace(items[number], pharmacists_steps=kinds)


def _with_code(item: CheckedPack, sighting: Sighting) -> CheckedPack:
    """A person's word stands only if the new code bears it out, or gives only lot and expiry."""
    named = item.resolution.identity if item.resolution else None
    borne_out = (
        named is not None
        and (sighting.coded_product_ids == (named.product_id,) or not sighting.pack.codes[-1].products)
        and sighting.identity in (None, named)
        and sighting.pack.code_conflict <= item.sighting.pack.code_conflict
    )
    return _renamed(item, replace(item, sighting=sighting, resolution=item.resolution if borne_out else None))


def _renamed(before: CheckedPack, after: CheckedPack) -> CheckedPack:
    """A count was made for one product and level, and does not carry over to another."""
    return after if after.identity == before.identity else replace(after, count=None)
