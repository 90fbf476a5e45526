"""The packs of a check, as its steps leave them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from rightpack.checking import steps as did
from rightpack.checking.batch import PackBatch, Said, batch_of
from rightpack.checking.batch_print import with_print
from rightpack.checking.contents import Contents, counted_contents, labelled_contents
from rightpack.checking.sheet_counts import proven_units
from rightpack.checking.steps import Origin, Sighting, Step
from rightpack.domain.catalogue import Kind
from rightpack.domain.codes import Detail
from rightpack.domain.errors import NotFoundError
from rightpack.domain.results import Doubt
from rightpack.orders.model import Identity
from rightpack.orders.unlisted import unlisted_id

MOST_PHOTOS = 5  # of one pack, so that trying again wears nothing through


@dataclass(frozen=True)
class CheckedPack:
    """One pack in the check, with all that was read from it and said about it."""

    number: int
    scan: did.Scanned
    sighting: Sighting
    seen_again: did.SeenAgain | None = None
    resolution: did.Resolved | None = None
    count: did.Counted | None = None
    given: did.LotGiven | None = None
    taken_out: bool = False
    acknowledgements: frozenset[int] = frozenset()  # the steps that declared it separate from others
    pharmacists_steps: frozenset[str] = frozenset()  # the kinds of step whose latest was a pharmacist's
    handlers: frozenset[str] = frozenset()  # the names on its steps
    whole_damage: str | None = None
    damaged_part: tuple[int, str] | None = None  # of a case: how many of its packs, and in what way
    removal_reason: str = ""
    returned: bool = False  # since its check was sealed
    by_mistake: bool = False  # it was taken out because no such pack came
    substitution: did.Substituted | None = None
    is_opened: bool = False  # a part of it was counted while it was taken for something else
    as_recorded: "CheckedPack | None" = None  # what its steps say, if the catalogue no longer bears that out

    @property
    def identity(self) -> Identity | None:
        return self.resolution.identity if self.resolution else self.sighting.identity

    @property
    def view_sha256s(self) -> tuple[str, ...]:
        """The photos that its verdict rests on."""
        return (self.seen_again or self.scan).view_sha256s or tuple(filter(None, [self.scan.photo_sha256]))

    @property
    def photo_sha256(self) -> str | None:
        """The one that its outline is in."""
        photos = self.view_sha256s
        return photos[self.sighting.pack.view] if len(photos) > 1 else self.scan.photo_sha256

    @property
    def may_see_again(self) -> bool:
        """Whether a further photo may settle it. Of several photos, it must have been the pack that was meant."""
        was_meant = self.scan.origin is Origin.PHOTO and self.number == self.scan.first_pack_number
        is_open = (
            not (self.identity or self.taken_out or self.as_recorded) and self.sighting.pack.doubt is Doubt.UNCLEAR
        )
        return is_open and 0 < len(self.view_sha256s) < MOST_PHOTOS and (was_meant or not self.scan.view_sha256s)

    @property
    def stands_for(self) -> str | None:
        """The id of the product whose lines it may fill."""
        if self.substitution:
            return self.substitution.ordered_id
        return self.identity.product_id if self.identity else None

    @cached_property
    def product_ids(self) -> tuple[str, ...]:
        """Its own product and those of its codes, so that naming a pack as something else lifts no recall."""
        named = (self.identity.product_id,) if self.identity else ()
        return tuple(dict.fromkeys(named + self.sighting.coded_product_ids))

    @cached_property
    def recall_ids(self) -> tuple[str, ...]:
        """The product ids under which a recall may name it."""
        if not (self.substitution and self.substitution.unlisted):
            return self.product_ids
        numbers = (number for code in self.sighting.pack.codes for number in code.products)
        return (unlisted_id(self.substitution.unlisted.name, numbers),)

    @cached_property
    def batch(self) -> PackBatch:
        lot, expiry = (self.given.lot, self.given.expiry) if self.given else (None, None)
        said = Said(lot, expiry, self.count is not None, self.resolution is not None)
        batch = with_print(batch_of(self.sighting.pack.codes, said), self.sighting.pack)
        if self.identity and not (self.count or self.as_labelled) and Detail.COUNT not in batch.doubts:
            causes = filter(None, (batch.doubt_cause, "a count is stated that may be of packs or of units"))
            batch = replace(batch, doubts=(*batch.doubts, Detail.COUNT), doubt_cause="; ".join(causes))
        return batch

    @cached_property
    def ssccs(self) -> set[str]:
        return {code.sscc for code in self.sighting.pack.codes if code.sscc}

    @cached_property
    def serials(self) -> tuple[str, ...]:
        """Each as `product number/serial`: a serial is unique only under its product number."""
        numbers = [code.products[0].value for code in self.sighting.pack.codes if code.products] or self.product_ids
        serials = {f"{number.upper()}/{key}" for number in numbers for key in self.batch.serial_keys}
        return tuple(sorted(serials | {f"SSCC/{sscc}" for sscc in self.ssccs}))

    @property
    def is_vouched_for(self) -> bool:
        """Whether a pharmacist has said what it is."""
        if self.substitution and self.substitution.unlisted:
            return True
        if self.resolution:
            return self.resolution.kind in self.pharmacists_steps
        return self.scan.origin is Origin.HAND and self.scan.kind in self.pharmacists_steps

    @cached_property
    def needs_count(self) -> bool:
        identity, pack = self.identity, self.sighting.pack
        if identity is None or self.count or (self.as_labelled and self.as_labelled.packs > 1):
            return False
        if self.is_opened:
            return True
        is_sheet = (identity.level.kind or pack.kind) is Kind.BLISTER
        # It was measured against the first candidate, which says nothing of a pack that a person named.
        return is_sheet and not ((pack.whole or proven_units(self.sighting)) and self.resolution is None)

    @cached_property
    def as_labelled(self) -> Contents | None:
        return labelled_contents(self.identity.level, self.sighting.pack) if self.identity else None

    @cached_property
    def contents(self) -> Contents | None:
        """What it adds to the order. None while that is not known."""
        if self.identity is None or self.needs_count:
            return None
        count = self.count
        if count is None and self.resolution is None and (units := proven_units(self.sighting)):
            count = did.Counted(self.number, units)
        held = counted_contents(self.identity.level, count, self.sighting.pack) if count else self.as_labelled
        return held.less(self.damaged_packs) if held and self.damaged_packs else held

    @property
    def damaged_packs(self) -> int:
        return self.damaged_part[0] if self.damaged_part else 0

    @property
    def damage(self) -> str | None:
        """The damage that bars the whole pack. That of a part does so once a new count leaves nothing else."""
        return self.whole_damage or (self.damaged_part[1] if self.damaged_part and not self.contents else None)

    @property
    def units(self) -> int | None:
        return self.contents.units if self.contents else None

    @property
    def is_case(self) -> bool:
        """Whether it is a case, or its code says that it may be one."""
        codes = self.sighting.pack.codes
        may_count_packs = self.as_labelled is None and any((code.count or 1) > 1 for code in codes)
        is_counted = may_count_packs or any(code.on_case or Detail.COUNT in code.doubts for code in codes)
        may_be_counted = any(reading.states_count for code in codes if code.problem for reading in code.readings)
        return is_counted or may_be_counted or bool(self.identity and self.identity.level.inner)

    @property
    def packs(self) -> int:
        """How many packs it stands for: more than one if it is a case."""
        if self.contents is None:
            return 1
        return max(1, self.contents.packs_of(self.contents.level.inner or self.contents.level))


@dataclass
class Check:
    steps: tuple[Step, ...] = ()
    standing: list[Step] = field(default_factory=list)  # not undone, and no undo
    items: dict[int, CheckedPack] = field(default_factory=dict)
    next_pack_number: int = 1  # numbers of undone scans are not used again
    undone: dict[int, CheckedPack] = field(default_factory=dict)  # the packs of scans that were undone
    late: dict[int, CheckedPack] = field(default_factory=dict)  # those that came after a seal that still stands
    stills: dict[str, int] = field(default_factory=dict)  # the first pack of each photo, by its pixels' SHA-256

    def item(self, number: int) -> CheckedPack:
        if number not in self.items:
            raise NotFoundError(f"the check has no pack {number}")
        return self.items[number]

    @property
    def present(self) -> list[CheckedPack]:
        return [item for item in self.items.values() if not item.taken_out]

    @property
    def removed(self) -> list[CheckedPack]:
        """The packs that were taken out, or whose scan was undone."""
        return [*(item for item in self.items.values() if item.taken_out), *self.undone.values()]

    @property
    def was_finished(self) -> bool:
        """Whether it was ever finished, so that its packs may have left."""
        return any(isinstance(step.action, did.Finished) for step in self.steps)

    @property
    def supplied(self) -> list[CheckedPack]:
        """The packs that it holds, or that have left with it and not come back."""
        return [item for item in self.present if not item.returned]

    def finish_step(self, order_version: int) -> Step | None:
        """The step that sealed this version of the order, unless it was reopened."""
        last = next((step for step in reversed(self.steps) if not _is_late(step)), None)
        is_sealed = last and isinstance(last.action, did.Finished) and last.action.order_version == order_version
        return last if is_sealed else None

    def second_checkers(self, order_version: int, product_id: str | None = None) -> set[str]:
        """Those who have made a second check, of that product or of any, since anything last changed."""
        checkers = set()
        for step in reversed(self.steps):
            if not (isinstance(step.action, did.SecondChecked) and step.action.order_version == order_version):
                break
            if product_id in (None, *step.action.product_ids):
                checkers.add(step.by)
        return checkers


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
        dict(start.stills),
    )
    for step in steps:
        if isinstance(step.action, did.Scanned):
            check.next_pack_number = step.action.first_pack_number + len(step.action.sightings)
        if step.number in undone:
            if isinstance(step.action, did.Scanned):
                _apply(check.undone, step)
        elif _is_late(step) and check.standing and isinstance(check.standing[-1].action, did.Finished):
            if isinstance(step.action, did.Returned):
                check.items |= {each: replace(check.items[each], returned=True) for each in step.action.pack_numbers}
            else:
                _apply(check.late, step)
        elif not isinstance(step.action, did.Undone):
            check.standing.append(step)
            _apply(check.items, step)
            if isinstance(step.action, did.Finished):
                check.items |= {item.number: sealed for item in check.present if (sealed := _as_sealed(item))}
            elif isinstance(step.action, did.Scanned) and step.action.pixels_sha256:
                check.stills.setdefault(step.action.pixels_sha256, step.action.first_pack_number)
            elif isinstance(step.action, did.SeenAgain):
                check.stills.setdefault(step.action.pixels_sha256, step.action.pack_number)
            elif isinstance(step.action, did.TakenOut):
                scan = check.items[step.action.pack_number].scan
                if all(check.items[number].taken_out for number in did.packs_touched(scan)):
                    check.stills.pop(scan.pixels_sha256 or "", None)  # none of it counts, so it may be given again
    return check


def _as_sealed(item: CheckedPack) -> CheckedPack | None:
    """The pack with the count that an older release sealed, if today's rules would doubt it. Otherwise None."""
    if item.count or not item.identity:
        return None
    if item.as_labelled is None:  # its (30) was taken for a number of packs
        packs = next(code.count for code in item.sighting.pack.codes if code.count)
        return replace(item, count=did.Counted(item.number, None, packs), is_opened=False)
    return replace(item, is_opened=False) if item.is_opened else None


def _is_late(step: Step) -> bool:
    """Whether the step stands beside a seal, and joins the check only if that is reopened."""
    return isinstance(step.action, did.Returned) or (isinstance(step.action, did.Scanned) and step.action.late)


def _apply(items: dict[int, CheckedPack], step: Step) -> None:
    action = step.action
    for place, number in enumerate(did.packs_touched(action)):
        match action:
            case did.Scanned():
                items[number] = CheckedPack(number, action, action.sightings[place])
            case did.CodeAttached():
                items[number] = _with_code(items[number], action.sighting)
            case did.SeenAgain():
                items[number] = replace(items[number], sighting=action.sighting, seen_again=action)
            case did.Resolved():
                items[number] = _renamed(items[number], replace(items[number], resolution=action))
            case did.Substituted(unlisted=Identity() as unlisted):
                named = replace(items[number], resolution=did.Resolved(number, unlisted, True, ()))
                items[number] = replace(_renamed(items[number], named), substitution=action)
            case did.Substituted():
                items[number] = replace(items[number], substitution=action)
            case did.JudgedAgain():
                items[number] = _renamed(items[number], replace(items[number], sighting=action.sightings[place]))
            case did.TakenOut(by_mistake=True):
                items[number] = replace(items[number], taken_out=True, removal_reason=step.reason, by_mistake=True)
            case did.TakenOut() | did.Returned():
                items[number] = replace(items[number], taken_out=True, removal_reason=step.reason)
            case did.Damaged(packs=int(packs)):
                earlier = items[number].damaged_part
                how = "; ".join(dict.fromkeys(filter(None, (earlier and earlier[1], step.reason))))
                items[number] = replace(items[number], damaged_part=(packs, how or "damaged"))
            case did.Damaged():
                items[number] = replace(items[number], whole_damage=step.reason or "damaged", damaged_part=None)
            case did.Counted():
                items[number] = replace(items[number], count=action)
            case did.LotGiven():
                items[number] = replace(items[number], given=action)
            case did.Acknowledged():
                items[number] = replace(items[number], acknowledgements=items[number].acknowledgements | {step.number})
        kinds = items[number].pharmacists_steps
        kinds = kinds | {action.kind} if step.by_pharmacist else kinds - {action.kind}
        items[number] = replace(items[number], pharmacists_steps=kinds, handlers=items[number].handlers | {step.by})


def _with_code(item: CheckedPack, sighting: Sighting) -> CheckedPack:
    """The pack with a further code.

    A person's word stands only if the new code bears it out, or gives only lot and expiry.
    """
    named = item.resolution.identity if item.resolution else None
    borne_out = (
        named is not None
        and (sighting.coded_product_ids == (named.product_id,) or not sighting.pack.codes[-1].products)
        and sighting.identity in (None, named)
        and sighting.pack.code_conflict <= item.sighting.pack.code_conflict
    )
    return _renamed(item, replace(item, sighting=sighting, resolution=item.resolution if borne_out else None))


def _renamed(before: CheckedPack, after: CheckedPack) -> CheckedPack:
    """The changed pack. If it is now another product or level, its count and substitution are dropped."""
    if after.identity == before.identity:
        return after
    was_part = before.count is not None and before.contents != before.as_labelled
    return replace(after, count=None, substitution=None, is_opened=before.is_opened or was_part)
