"""Which steps a check allows, and to whom. Each method gives the action to record, or raises."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from rightpack.checking import steps as did
from rightpack.checking.assess import Assessment, assess
from rightpack.checking.batch import is_verbatim, lots_meant
from rightpack.checking.check import Check, CheckedPack, replay
from rightpack.checking.filling import Filling
from rightpack.checking.gate import finish_objection
from rightpack.checking.hazards import UNFIT, Facts, hazards, twin_recalls
from rightpack.checking.outdated import judged_again
from rightpack.checking.second_person import has_handled, unwitnessed
from rightpack.checking.sheet_counts import require_room
from rightpack.checking.shown_twice import ShownTwice
from rightpack.checking.sightings import coded_product_ids
from rightpack.checking.steps import Origin, Sighting, Step
from rightpack.checking.substitution import substitution
from rightpack.checking.turned_away import TurnedAway
from rightpack.checking.view import Basis, ProblemKind
from rightpack.codes.numbers import product_codes
from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import ConflictError, InputError, NotAllowedError, NotFoundError
from rightpack.domain.people import Person, Role
from rightpack.domain.results import Verdict
from rightpack.orders.model import Direction, Identity, Level, Order
from rightpack.orders.products import Products
from rightpack.orders.quantities import LARGEST_QUANTITY
from rightpack.orders.recalls import lot_key, valid_lot
from rightpack.orders.strengths import contradicts_strength

# An operator may take such a pack out, or one in doubt, but not undo it.
_FINDINGS = (*UNFIT, ProblemKind.NOT_ORDERED, ProblemKind.WRONG_LOT)
_MOST_SHEETS_IN_A_BUNDLE = 30


@dataclass(frozen=True, slots=True)
class Rules:
    order: Order
    check: Check
    facts: Facts
    products: Products
    person: Person

    def scan(
        self,
        origin: Origin,
        sightings: tuple[Sighting, ...],
        photo_sha256: str | None = None,
        pixels_sha256: str | None = None,
        distinct: bool = False,
        run: str | None = None,
        source: str | None = None,
        view_sha256s: tuple[str, ...] = (),
    ) -> did.Scanned:
        # A pack on a belt has gone into the tote whatever the order's state, so it must be recorded.
        if origin not in (Origin.CAMERA, Origin.GAP):
            self._require_open()
        self._require_new_photo(pixels_sha256)
        number, late = self.check.next_pack_number, self.check.finish_step(self.order.version) is not None
        action = did.Scanned(
            origin, number, sightings, photo_sha256, pixels_sha256, distinct, run, late, source, view_sha256s
        )
        if origin is Origin.HAND:
            self._require_second_check(action, number)
        return action

    def attach(self, number: int, before: Sighting, sighting: Sighting) -> did.CodeAttached:
        self._require_unfinished()  # a hold that comes between a pack's two symbols must not lose its expiry
        if self._present(number).sighting != before:
            raise ConflictError(f"pack {number} was changed on another station meanwhile: scan its code again")
        if self._present(number).resolution and not sighting.pack.codes[-1].products:
            sighting = replace(sighting, identity=None)  # a lot or an expiry must not bring back what was overruled
        return did.CodeAttached(number, sighting)

    def see_again(self, before: CheckedPack, action: did.SeenAgain) -> did.SeenAgain:
        item = self._usable(action.pack_number)
        if not item.may_see_again:
            raise ConflictError(f"a further photo cannot settle pack {item.number}: say what it is, or take it out")
        if (item.sighting, item.view_sha256s) != (before.sighting, before.view_sha256s):
            raise ConflictError(f"pack {item.number} was changed on another station meanwhile: give the photo again")
        self._require_new_photo(action.pixels_sha256)
        return action

    def resolve(
        self, number: int, product_id: str, kind: Kind | None, units_per_pack: int | None
    ) -> did.Resolved | did.Substituted:
        item = self._usable(number)
        identity = self.products.identity(product_id, kind, units_per_pack)
        seen = item.sighting.identity
        if seen and seen == item.identity and seen.product_id != product_id and self._may_stand_in(item, product_id):
            return self.substitute(number, product_id)  # the record must keep the product that was really supplied
        if item.substitution:
            self.person.require(Role.PHARMACIST, f"replace a pharmacist's word on pack {number}")
        overruled = self._overrules(item, identity)
        if overruled:
            self.person.require(Role.PHARMACIST, "overrule print or a code that was read as different")
        action = did.Resolved(number, identity, overruled, coded_product_ids(item.sighting.pack, self.products))
        self._require_rank(item, action)
        self._require_second_check(action, number)
        return action

    def substitute(
        self, number: int, ordered_id: str, name: str | None = None, units_per_pack: int | None = None
    ) -> did.Substituted:
        """`name` and `units_per_pack` say what the pack is, if the catalogue lacks it."""
        self.person.require(Role.PHARMACIST, "supply another product than the one that was ordered")
        item = self._usable(number)
        action = substitution(self.order, item, ordered_id, name, units_per_pack, self.products)
        after = self._after(action).items[number]
        if after.contents and not after.batch.doubts and not Filling(self.order).asks_for(after):
            raise InputError(f"a {after.contents.level} does not make up the packs of {ordered_id} that were ordered")
        return action

    def judge_again(self) -> did.JudgedAgain:
        self._require_open()
        judged = {item.number: seen for item in self.check.present if (seen := judged_again(item, self.products))}
        if not judged:
            raise ConflictError("no pack can be judged again from its record: show it again, or say what it is")
        return did.JudgedAgain(tuple(judged), tuple(judged.values()))

    def take_out(self, number: int, by_mistake: bool = False) -> did.TakenOut:
        self._require_unfinished()
        self._present(number)
        return did.TakenOut(number, by_mistake)

    def count(self, number: int, units: int | None, packs: int | None = None) -> did.Counted:
        item = self._usable(number)
        if (identity := item.identity) is None:
            raise ConflictError(f"say what pack {number} is before counting it")
        most = identity.level.units_per_pack or LARGEST_QUANTITY
        is_sheet = (identity.level.kind or item.sighting.pack.kind) is Kind.BLISTER
        if is_sheet and identity.level.units_per_pack and not (item.sighting.pack.whole or item.serials):
            most *= _MOST_SHEETS_IN_A_BUNDLE
        if packs is not None or any(code.on_case for code in item.sighting.pack.codes):
            _check_case_count(item, identity.level, units, packs)
        elif units is not None and not 1 <= units <= most:
            raise InputError(f"a {identity.level} holds from 1 to {most:,} units, not {units}")
        elif is_sheet:
            require_room(item.sighting.pack, identity, units)
        action = did.Counted(number, units, packs)
        self._require_rank(item, action)
        return action

    def give_lot(self, number: int, lot: str | None, expiry: date | None) -> did.LotGiven:
        item = self._usable(number)
        if lot is None and expiry is None:
            raise InputError("give the pack's lot, its expiry or both")
        printed = item.sighting.pack.printed_expiry
        if expiry and printed and printed.latest and expiry > printed.latest:
            self.person.require(Role.PHARMACIST, f'give a later expiry than the printed "{printed.text}"')
        if lot and self._asks_for_lot(item) and item.batch.is_of(lot) is False and item.batch.lot_basis is Basis.PRINT:
            self.person.require(Role.PHARMACIST, f"give another lot than the printed {item.batch.lots[0]}")
        if lot and self._asks_for_lot(item) and _is_in_no_reading(item, lot):
            raise ConflictError(f"the lot {lot} is nowhere in the code of pack {number}")
        before = item.given or did.LotGiven(number, None)
        action = did.LotGiven(number, before.lot if lot is None else _valid_lot(item, lot), expiry or before.expiry)
        twins = twin_recalls(item, self.facts) if lot and item.batch.is_of(lot) else []
        if twins:
            self.person.require(Role.PHARMACIST, f"say that lot {lot} is not the recalled lot {twins[0].lot}")
        if action.lot == before.lot or twins:
            action = replace(action, not_recalls=(*before.not_recalls, *(twin.id for twin in twins)))
        self._require_rank(item, action)
        return action

    def acknowledge(self, product_id: str | None) -> did.Acknowledged:
        self._require_open()
        doubted = ShownTwice().with_packs(self.check.present).doubted()
        numbers = [number for each, group in doubted if product_id in (None, each) for number in group]
        if not numbers:
            raise ConflictError("no packs are in doubt as repeats")
        return did.Acknowledged(tuple(sorted(numbers)))

    def mark_damaged(self, number: int, more_packs: int | None = None) -> did.Damaged:
        """`more_packs` of a case are damaged, beside those that were marked before."""
        self._require_open()
        item = self._present(number)
        if item.damage:
            raise ConflictError(f"pack {number} is already marked as damaged")
        if more_packs is not None and more_packs < 1:
            raise InputError("at least one pack must be damaged")
        packs = more_packs and more_packs + item.damaged_packs
        if packs is None or packs == item.packs + item.damaged_packs:
            return did.Damaged(number)
        if self.order.direction is Direction.OUT:
            raise InputError("take the damaged packs out of the case, and count those that are left")
        if not 1 <= packs < item.packs + item.damaged_packs:
            raise InputError(f"pack {number} is not known to hold more than {packs} packs: count it first")
        filling = Filling(self.order)
        if filling.options(item) and not filling.options(replace(item, damaged_part=(packs, ""))):
            raise InputError("the note counts whole cases, so a case can be damaged only as a whole")
        return did.Damaged(number, packs)

    def second_check(self, seen: str | None = None) -> did.SecondChecked:
        self._require_open()
        view = assess(self.order, self.check, self.facts)
        if seen not in (None, view.revision):
            raise ConflictError(f"{self.order.title} or its check has changed since it was shown: look at it again")
        present = [(item, item.identity.product_id) for item in self.check.present if item.identity]
        controlled, name = self.facts.controlled & {each for _, each in present}, self.person.name
        waiting = unwitnessed(self.check, self.order.version, controlled)
        if not waiting:
            raise ConflictError(f"no controlled drug in {self.order.title} waits for a second check")
        has_checked = all(name in self.check.second_checkers(self.order.version, each) for each in waiting)
        if has_checked or all(has_handled(name, item) for item, each in present if each in waiting):
            raise NotAllowedError(f"{name} has handled these packs: the second check needs another person")
        return did.SecondChecked(self.order.version, tuple(sorted(controlled)))

    def finish(self, unchecked: str | None = None, short: bool = False) -> did.Finished:
        assessment = Assessment(self.order, self.check, self.facts)
        view = assessment.view()
        if objection := finish_objection(view, unchecked, short):
            raise ConflictError(objection)
        is_filled = all(problem.kind is not ProblemKind.MISSING for problem in view.problems)
        return did.Finished(self.order.version, bool(view.problems), assessment.discrepancies(), is_filled)

    def return_packs(self, numbers: Sequence[int]) -> did.Returned:
        """Returns the packs with these numbers or, given none, all that are left."""
        self.person.require(Role.PHARMACIST, "return packs of a finished check")
        if not self.check.finish_step(self.order.version):
            raise ConflictError(f"{self.order.title} is not finished: take the packs out instead")
        if again := [number for number in numbers if self._present(number).returned]:
            raise ConflictError(f"pack {again[0]} was already returned")
        numbers = numbers or [item.number for item in self.check.present if not item.returned]
        if not numbers:
            raise ConflictError(f"{self.order.title} has no pack to return")
        return did.Returned(tuple(sorted(set(numbers))))

    def undo(self, step_number: int | None) -> did.Undone:
        finish = self.check.finish_step(self.order.version)
        if finish and step_number in (None, finish.number):
            self.person.require(Role.PHARMACIST, "reopen a finished check")
            return did.Undone(finish.number, reopens=True)
        self._require_unfinished()
        standing = [step for step in self.check.standing if not isinstance(step.action, did.Finished)]
        step = next((step for step in reversed(standing) if step_number in (None, step.number)), None)
        if step is None:
            raise NotFoundError("there is no step to undo" if step_number is None else f"no step {step_number} stands")
        touched = set(did.packs_touched(step.action))
        for later in reversed(standing):
            if later.number > step.number and touched.intersection(did.packs_touched(later.action)):
                raise ConflictError(f"undo step {later.number} first: it concerns the same pack")

        if step.by_pharmacist:
            self.person.require(Role.PHARMACIST, "undo a pharmacist's step")
        if isinstance(step.action, did.Returned):
            raise ConflictError("packs that were returned have left: check them again if they are needed")
        if isinstance(step.action, did.Damaged):
            self.person.require(Role.PHARMACIST, "say that a pack is not damaged after all")
        if isinstance(step.action, did.Scanned):
            self._keep_findings(step.action)
        after = replay([each for each in standing if each is not step]).items
        for number in touched & after.keys():
            self._keep_evidence(self.check.items[number], after[number])
        return did.Undone(step.number)

    def _keep_findings(self, scan: did.Scanned) -> None:
        """Lets only a pharmacist undo a scan that found a fault, as undoing says that its packs were never there."""
        for pack in assess(self.order, self.check, self.facts).packs:
            is_found = pack.doubts or set(pack.problems).intersection(_FINDINGS)
            is_adverse = pack.pack.differs or pack.origin is Origin.GAP or is_found
            if pack.number in did.packs_touched(scan) and is_adverse:
                self.person.require(Role.PHARMACIST, f"undo what was found on pack {pack.number}, only take it out")

    def _require_rank(self, item: CheckedPack, action: did.Action) -> None:
        if action.kind in item.pharmacists_steps:
            self.person.require(Role.PHARMACIST, f"replace a pharmacist's word on pack {item.number}")

    def _require_second_check(self, action: did.Action, number: int) -> None:
        after = self._after(action)
        if TurnedAway(after, self.facts, Filling(self.order).refuses_lot).problem(after.items[number]):
            self.person.require(Role.PHARMACIST, "vouch for a pack that may be one that was turned away")

    def _after(self, action: did.Action) -> Check:
        return replay([Step(len(self.check.steps) + 1, self.facts.now, self.person.name, "", action)], self.check)

    def _may_stand_in(self, item: CheckedPack, ordered_id: str) -> bool:
        """The order asks for that product, and the pack is not another strength of it."""
        is_ordered = any(choice.product_id == ordered_id for line in self.order.lines for choice in line.choices)
        name = item.identity.name if item.identity else ""
        is_out = self.order.direction is Direction.OUT
        return is_out and is_ordered and not contradicts_strength(name, self.products.name(ordered_id))

    def _keep_evidence(self, before: CheckedPack, after: CheckedPack) -> None:
        """Refuses an undo of a code or a lot that would be a way round what it showed, or asks for a pharmacist."""
        if self._unfit(before) and not self._unfit(after):
            raise ConflictError(f"pack {before.number} can only be taken out: {self._unfit(before)}")
        contradicted = before.sighting.pack.differs and not after.sighting.pack.differs
        was_doubted = not self._is_doubted(after) and self._is_doubted(before)
        loses_lot = before.batch.lot_basis is Basis.CODE and not after.batch.lots and self._asks_for_lot(before)
        if contradicted or was_doubted or loses_lot or not set(before.serials) <= set(after.serials):
            self.person.require(Role.PHARMACIST, "set aside a code or a photo that was read")

    def _overrules(self, item: CheckedPack, identity: Identity) -> bool:
        pack, product_id = item.sighting.pack, identity.product_id
        if item.scan.origin is Origin.HAND and not pack.codes:
            return False
        if item.sighting.speaks_against(identity):
            return True

        own = self.products.references_of(product_id)
        own_schemes = {number.scheme for reference in own for number in product_codes(reference)} - {"other"}
        for code in pack.codes:
            coded = self.products.numbered(code.products)
            if coded and identity.level not in self.products.levels(each for each in coded if each in own):
                return True
            if not coded and any(number.scheme in own_schemes for number in code.products):
                return True

        return pack.verdict is not Verdict.UNKNOWN and pack.kind is Kind.BLISTER and identity.level.kind is Kind.CARTON

    def _asks_for_lot(self, item: CheckedPack) -> bool:
        choices = (choice for line in self.order.lines if line.lot for choice in line.choices)
        return any(choice.product_id in item.product_ids for choice in choices)

    def _is_doubted(self, item: CheckedPack) -> bool:
        return any(problem.kind is ProblemKind.CODE_DOUBT for problem in hazards(item, self.facts))

    def _unfit(self, item: CheckedPack) -> str | None:
        return next((problem.message for problem in hazards(item, self.facts) if problem.kind in UNFIT), None)

    def _usable(self, number: int) -> CheckedPack:
        self._require_open()
        item = self._present(number)
        if fault := self._unfit(item):
            raise ConflictError(f"pack {number} can only be taken out: {fault}")
        return item

    def _present(self, number: int) -> CheckedPack:
        item = self.check.item(number)
        if item.taken_out:
            raise ConflictError(f"pack {number} was taken out")
        return item

    def _require_new_photo(self, pixels_sha256: str | None) -> None:
        if earlier := self.check.stills.get(pixels_sha256 or ""):
            noun = self.order.direction.noun
            raise ConflictError(f"the same image was already given for this {noun}, as pack {earlier}")

    def _require_unfinished(self) -> None:
        if self.check.finish_step(self.order.version):
            has_repeats = any(line.repeats for line in self.order.lines)
            way_on = "a pharmacist can reopen it with an undo" + (", and its next repeat can be started" * has_repeats)
            raise ConflictError(f"{self.order.title} is finished; {way_on}")

    def _require_open(self) -> None:
        self._require_unfinished()
        if cause := self.order.stop_cause(self.facts.now):
            raise ConflictError(f"{self.order.title} is stopped: {cause}")


def _check_case_count(item: CheckedPack, level: Level, units: int | None, packs: int | None) -> None:
    if not item.is_case:
        raise InputError(f"pack {item.number} is no case: count its units")
    if packs is None or units is not None:
        raise InputError(f"pack {item.number} is a case: count the whole packs in it, and not units")
    stated = [code.count for code in item.sighting.pack.codes if code.on_case and code.count]
    most = max(stated, default=None) or level.inner_packs or LARGEST_QUANTITY
    if not 1 <= packs <= most:
        raise InputError(f"that case holds from 1 to {most:,} packs, not {packs}")


def _is_in_no_reading(item: CheckedPack, lot: str) -> bool:
    """A code in doubt surely holds a lot, and this is none of those that it may be."""
    codes = (code for code in item.sighting.pack.codes if code.readings and all(each.lot for each in code.readings))
    return any(lot_key(lot) not in map(lot_key, lots_meant(code)) for code in codes)


def _valid_lot(item: CheckedPack, text: str) -> str:
    lot = valid_lot(text)
    for code in item.sighting.pack.codes:
        is_possible = not is_verbatim(code) and lot_key(lot) in map(lot_key, lots_meant(code))
        if code.lot and not code.problem and not is_possible and lot_key(lot) != lot_key(code.lot):
            raise ConflictError(f"the lot of pack {item.number} was read from its code: {code.lot}")
    return lot
