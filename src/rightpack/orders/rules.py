"""Which steps a check allows, and to whom. Each method gives the action to record, or raises."""

from dataclasses import dataclass
from datetime import date

from rightpack.codes.numbers import product_codes
from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import ConflictError, InputError, NotFoundError
from rightpack.domain.people import Person, Role
from rightpack.domain.results import Verdict
from rightpack.orders import steps as did
from rightpack.orders.assess import assess
from rightpack.orders.batch import is_verbatim, lots_meant
from rightpack.orders.check import Check, CheckedPack, replay
from rightpack.orders.gate import finish_objection, second_checks
from rightpack.orders.hazards import UNFIT, Facts, hazards, maybe_repeated
from rightpack.orders.model import Order
from rightpack.orders.products import Products
from rightpack.orders.quantities import LARGEST_QUANTITY
from rightpack.orders.recalls import lot_key
from rightpack.orders.steps import Identity, Origin, Sighting, Step
from rightpack.orders.view import ProblemKind

LONGEST_LOT = 40
_FINDINGS = (*UNFIT, ProblemKind.NOT_ORDERED)  # an operator may take such a pack out, or one in doubt, but not undo it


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
    ) -> did.Scanned:
        # A pack on a belt has gone into the tote whatever the order's state, so it must be recorded.
        if origin not in (Origin.CAMERA, Origin.GAP):
            self._require_open()
        for item in self.check.items.values() if pixels_sha256 else ():
            if item.scan.pixels_sha256 == pixels_sha256:
                raise ConflictError(f"the same image was already given for this order, as pack {item.number}")
        number, late = self.check.next_pack_number, self.check.finish_step(self.order.version) is not None
        action = did.Scanned(origin, number, sightings, photo_sha256, pixels_sha256, distinct, run, late)
        if origin is Origin.HAND:
            self._require_second_check(action, number)
        return action

    def attach(self, number: int, before: Sighting, sighting: Sighting) -> did.CodeAttached:
        self._require_open()
        if self._present(number).sighting != before:
            raise ConflictError(f"pack {number} was changed on another station meanwhile: scan its code again")
        return did.CodeAttached(number, sighting)

    def resolve(self, number: int, product_id: str, kind: Kind | None, units_per_pack: int | None) -> did.Resolved:
        item = self._usable(number)
        identity = self.products.identity(product_id, kind, units_per_pack)
        overruled = self._overrules(item, identity)
        if overruled:
            self.person.require(Role.PHARMACIST, "overrule print or a code that was read as different")
        action = did.Resolved(number, identity, overruled)
        self._require_rank(item, action)
        self._require_second_check(action, number)
        return action

    def take_out(self, number: int) -> did.TakenOut:
        self._require_unfinished()
        self._present(number)
        return did.TakenOut(number)

    def count(self, number: int, units: int | None) -> did.Counted:
        item = self._usable(number)
        if (identity := item.identity) is None:
            raise ConflictError(f"say what pack {number} is before counting it")
        most = identity.level.units_per_pack or LARGEST_QUANTITY
        if units is not None and not 1 <= units <= most:
            raise InputError(f"a {identity.level} holds from 1 to {most:,} units, not {units}")
        action = did.Counted(number, units)
        self._require_rank(item, action)
        return action

    def give_lot(self, number: int, lot: str | None, expiry: date | None) -> did.LotGiven:
        item = self._usable(number)
        if lot is None and expiry is None:
            raise InputError("give the pack's lot, its expiry or both")
        printed = item.sighting.pack.printed_expiry
        if expiry and printed and printed.latest and expiry > printed.latest:
            self.person.require(Role.PHARMACIST, f'give a later expiry than the printed "{printed.text}"')
        before = item.given or did.LotGiven(number, None)
        action = did.LotGiven(number, before.lot if lot is None else _valid_lot(item, lot), expiry or before.expiry)
        self._require_rank(item, action)
        return action

    def acknowledge(self, product_id: str | None) -> did.Acknowledged:
        self._require_open()
        doubted = maybe_repeated(self.check.present)
        numbers = [number for each, group in doubted.items() if product_id in (None, each) for number in group]
        if not numbers:
            raise ConflictError("no packs are in doubt as repeats")
        return did.Acknowledged(tuple(sorted(numbers)))

    def finish(self, unchecked: str | None = None) -> did.Finished:
        if objection := finish_objection(assess(self.order, self.check, self.facts), unchecked):
            raise ConflictError(objection)
        return did.Finished(self.order.version)

    def undo(self, step_number: int | None) -> did.Undone:
        finish = self.check.finish_step(self.order.version)
        if finish and step_number in (None, finish.number):
            self.person.require(Role.PHARMACIST, "reopen a finished check")
            return did.Undone(finish.number)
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
        if isinstance(step.action, did.Scanned):
            self._keep_findings(step.action)
        after = replay([each for each in standing if each is not step]).items
        for number in touched & after.keys():
            self._keep_evidence(self.check.items[number], after[number])
        return did.Undone(step.number)

    def _keep_findings(self, scan: did.Scanned) -> None:
        """Undoing a scan says that its packs were never there, which sets aside what was found on them."""
        for pack in assess(self.order, self.check, self.facts).packs:
            is_found = pack.doubts or set(pack.problems).intersection(_FINDINGS)
            is_adverse = pack.pack.differs or pack.origin is Origin.GAP or is_found
            if pack.number in did.packs_touched(scan) and is_adverse:
                self.person.require(Role.PHARMACIST, f"undo what was found on pack {pack.number}, only take it out")

    def _require_rank(self, item: CheckedPack, action: did.Action) -> None:
        if action.kind in item.pharmacists_steps:
            self.person.require(Role.PHARMACIST, f"replace a pharmacist's word on pack {item.number}")

    def _require_second_check(self, action: did.Action, number: int) -> None:
        after = replay([Step(len(self.check.steps) + 1, self.facts.now, self.person.name, "", action)], self.check)
        if any(problem.pack_number == number for problem in second_checks(after, self.facts)):
            self.person.require(Role.PHARMACIST, "vouch for a pack that may be one that was turned away")

    def _keep_evidence(self, before: CheckedPack, after: CheckedPack) -> None:
        """Undoing a code or a lot must not be a way round what it showed."""
        if self._unfit(before) and not self._unfit(after):
            raise ConflictError(f"pack {before.number} can only be taken out: {self._unfit(before)}")
        contradicted = before.sighting.pack.differs and not after.sighting.pack.differs
        was_doubted = not self._is_doubted(after) and self._is_doubted(before)
        if contradicted or was_doubted or not set(before.serials) <= set(after.serials):
            self.person.require(Role.PHARMACIST, "set aside a code that was read")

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

    def _require_unfinished(self) -> None:
        if self.check.finish_step(self.order.version):
            raise ConflictError(f"order {self.order.order_id} is finished; a pharmacist can reopen it with an undo")

    def _require_open(self) -> None:
        self._require_unfinished()
        if cause := self.order.stop_cause(self.facts.now):
            raise ConflictError(f"order {self.order.order_id} is stopped: {cause}")


def _valid_lot(item: CheckedPack, text: str) -> str:
    lot = text.strip()
    if not any(map(str.isalnum, lot)) or len(lot) > LONGEST_LOT or not lot.isprintable():
        raise InputError(f"a lot has 1 to {LONGEST_LOT} letters and digits")
    for code in item.sighting.pack.codes:
        is_possible = not is_verbatim(code) and lot_key(lot) in map(lot_key, lots_meant(code))
        if code.lot and not code.problem and not is_possible and lot_key(lot) != lot_key(code.lot):
            raise ConflictError(f"the lot of pack {item.number} was read from its code: {code.lot}")
    return lot
