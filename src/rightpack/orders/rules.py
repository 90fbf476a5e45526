"""Which steps a check allows, and to whom. Each method gives the action to record, or raises."""

from dataclasses import dataclass
from datetime import date

from rightpack.codes.numbers import product_codes
from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import ConflictError, InputError, NotFoundError
from rightpack.domain.people import Person, Role
from rightpack.domain.results import Outcome, Verdict
from rightpack.orders import steps as did
from rightpack.orders.assess import assess
from rightpack.orders.hazards import UNFIT, Facts, hazards, maybe_repeated
from rightpack.orders.model import Order
from rightpack.orders.products import Products
from rightpack.orders.quantities import LARGEST_QUANTITY
from rightpack.orders.steps import Identity, Origin, Sighting
from rightpack.orders.tray import Item, Tray, replay
from rightpack.orders.view import Status

LONGEST_LOT = 40


@dataclass(frozen=True, slots=True)
class Rules:
    order: Order
    tray: Tray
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
    ) -> did.Scanned:
        # A pack on a belt has gone into the tote whatever the order's state, so it must be recorded.
        if origin not in (Origin.CAMERA, Origin.GAP):
            self._require_open()
        for item in self.tray.items.values() if pixels_sha256 else ():
            if item.scan.pixels_sha256 == pixels_sha256:
                raise ConflictError(f"the same image was already given for this order, as pack {item.number}")
        return did.Scanned(origin, self.tray.next_pack_number, sightings, photo_sha256, pixels_sha256, distinct)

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
        return did.Resolved(number, identity, overruled)

    def take_out(self, number: int) -> did.TakenOut:
        self._require_unfinished()
        self._present(number)
        return did.TakenOut(number)

    def count(self, number: int, units: int | None) -> did.Counted:
        identity = self._usable(number).identity
        if identity is None:
            raise ConflictError(f"say what pack {number} is before counting it")
        most = identity.level.units_per_pack or LARGEST_QUANTITY
        if units is not None and not 1 <= units <= most:
            raise InputError(f"a {identity.level} holds from 1 to {most:,} units, not {units}")
        return did.Counted(number, units)

    def give_lot(self, number: int, lot: str, expiry: date | None) -> did.LotGiven:
        item, lot = self._usable(number), lot.strip()
        if not any(map(str.isalnum, lot)) or len(lot) > LONGEST_LOT or not lot.isprintable():
            raise InputError(f"a lot has 1 to {LONGEST_LOT} letters and digits")
        if any(code.lot for code in item.sighting.pack.codes):
            raise ConflictError(f"the lot of pack {number} was read from its code: {item.lots[0]}")
        return did.LotGiven(number, lot, expiry or (item.given.expiry if item.given else None))

    def acknowledge(self, product_id: str | None) -> did.Acknowledged:
        self._require_open()
        doubted = maybe_repeated(self.tray.present)
        numbers = [number for each, group in doubted.items() if product_id in (None, each) for number in group]
        if not numbers:
            raise ConflictError("no packs are in doubt as repeats")
        return did.Acknowledged(tuple(sorted(numbers)))

    def finish(self) -> did.Finished:
        self._require_open()
        view = assess(self.order, self.tray, self.facts)
        if view.status is not Status.COMPLETE:
            kinds = ", ".join(dict.fromkeys(problem.kind for problem in view.problems))
            raise ConflictError(f"order {self.order.order_id} is not complete: {kinds}")
        return did.Finished(self.order.version)

    def undo(self, step_number: int | None) -> did.Undone:
        finish = self.tray.finish_step(self.order.version)
        if finish and step_number in (None, finish.number):
            self.person.require(Role.PHARMACIST, "reopen a finished check")
            return did.Undone(finish.number)
        self._require_unfinished()
        standing = [step for step in self.tray.standing if not isinstance(step.action, did.Finished)]
        step = next((step for step in reversed(standing) if step_number in (None, step.number)), None)
        if step is None:
            raise NotFoundError("there is no step to undo" if step_number is None else f"no step {step_number} stands")
        touched = set(did.packs_touched(step.action))
        for later in reversed(standing):
            if later.number > step.number and touched.intersection(did.packs_touched(later.action)):
                raise ConflictError(f"undo step {later.number} first: it concerns the same pack")

        after = replay([each for each in standing if each is not step]).items
        for number in touched & after.keys():
            self._keep_evidence(self.tray.items[number], after[number])
        return did.Undone(step.number)

    def _keep_evidence(self, before: Item, after: Item) -> None:
        """Undoing a code or a lot must not be a way round what it showed."""
        if self._unfit(before) and not self._unfit(after):
            raise ConflictError(f"pack {before.number} can only be taken out: {self._unfit(before)}")
        contradicted = before.sighting.pack.differs and not after.sighting.pack.differs
        if contradicted or before.serials != after.serials:
            self.person.require(Role.PHARMACIST, "set aside a code that was read")

    def _overrules(self, item: Item, identity: Identity) -> bool:
        pack, product_id = item.sighting.pack, identity.product_id
        if item.scan.origin is Origin.HAND and not pack.codes:
            return False
        if pack.differs or item.sighting.identity not in (None, identity):
            return True

        own = self.products.references_of(product_id)
        own_schemes = {number.scheme for reference in own for number in product_codes(reference)} - {"other"}
        for code in pack.codes:
            coded = self.products.numbered(code.products)
            if coded and identity.level not in self.products.levels(each for each in coded if each in own):
                return True
            if not coded and any(number.scheme in own_schemes for number in code.products):
                return True

        if pack.verdict is Verdict.UNKNOWN or not pack.candidates:
            return False
        if pack.candidates[0].product_id == product_id:
            return pack.kind is Kind.BLISTER and identity.level.kind is Kind.CARTON
        # What was read as the first candidate's print speaks against any other product that lacks it.
        read = {finding.subject for finding in pack.findings if finding.outcome is Outcome.PASSED}
        is_candidate = any(candidate.product_id == product_id for candidate in pack.candidates)
        return "strength" in read or ("name" in read and not is_candidate)

    def _unfit(self, item: Item) -> str | None:
        return next((problem.message for problem in hazards(item, self.facts) if problem.kind in UNFIT), None)

    def _usable(self, number: int) -> Item:
        self._require_open()
        item = self._present(number)
        if fault := self._unfit(item):
            raise ConflictError(f"pack {number} can only be taken out: {fault}")
        return item

    def _present(self, number: int) -> Item:
        item = self.tray.item(number)
        if item.taken_out:
            raise ConflictError(f"pack {number} was taken out")
        return item

    def _require_unfinished(self) -> None:
        if self.tray.finish_step(self.order.version):
            raise ConflictError(f"order {self.order.order_id} is finished; a pharmacist can reopen it with an undo")

    def _require_open(self) -> None:
        self._require_unfinished()
        if cause := self.order.stop_cause(self.facts.now):
            raise ConflictError(f"order {self.order.order_id} is stopped: {cause}")
