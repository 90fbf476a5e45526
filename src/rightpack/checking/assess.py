"""Compares the packs of a check with its order."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain
from typing import Self
from zlib import crc32

from rightpack.checking.check import Check, CheckedPack
from rightpack.checking.discrepancies import barred_at_seal, discrepancies, faults_set_aside, sealed_status
from rightpack.checking.filling import Filling, LineShare
from rightpack.checking.gate import QUESTIONS, pack_problems, second_person_problems
from rightpack.checking.hazards import Facts, hazards
from rightpack.checking.later_events import later_events
from rightpack.checking.layered_dict import LayeredDict
from rightpack.checking.outdated import referred_packs, with_referred
from rightpack.checking.sequels import owing_id
from rightpack.checking.serials import units_left
from rightpack.checking.shown_twice import ShownTwice
from rightpack.checking.steps import (
    CodeAttached,
    Discrepancy,
    Finished,
    Origin,
    Scanned,
    Step,
    packs_touched,
)
from rightpack.checking.turned_away import TurnedAway
from rightpack.checking.view import Basis, CheckView, PackInCheck, Problem, ProblemKind, State, Status
from rightpack.domain.codes import Detail
from rightpack.orders.model import Direction, Order


def assess(order: Order, check: Check, facts: Facts) -> CheckView:
    return Assessment(order, check, facts).view()


class Assessment:
    """Where a check stands. It is never changed once built, so threads may share it.

    Packs are judged in the order in which they came. So after a scan, `updated` need judge only the new ones.
    """

    def __init__(self, order: Order, check: Check, facts: Facts) -> None:
        self.order, self.facts = order, facts
        self._seal, self._stopped = check.finish_step(order.version), order.stop_cause(facts.now)
        self._referred = self._outdated(check.items.values())
        self.check = check = with_referred(check, self._referred)
        self._repeats = max((line.repeats for line in order.lines if line.repeats is not None), default=None)
        self._filling, self._shown_twice = Filling(order, facts.controlled), ShownTwice()
        self._turned_away = TurnedAway(check, facts, self._filling.refuses_lot)
        self._first_seen = LayeredDict[str, int]()  # by serial
        self._controlled: frozenset[str] = frozenset()  # those that the check holds
        self._hazards: dict[int, tuple[Problem, ...]] = {}  # by pack number, as the next
        self._misfits: dict[int, Problem] = {}
        self._packs: tuple[PackInCheck, ...] = ()
        self._asked: frozenset[int] = frozenset()  # the packs that carry a maybe_repeated
        self._before_last: Self | None = None  # as it stood before its last pack came
        self._undone = tuple(
            pack_view(item, ()) if self._seal else pack_alone(item, facts) for item in check.undone.values()
        )
        self._taken_out = len(check.items) - len(check.present)
        self._add(list(check.items.values()))
        self._faults_set_aside = () if self._seal else faults_set_aside(order, check, facts, self._filling)

    @property
    def packs_present(self) -> int:
        return len(self._packs) - self._taken_out

    def updated(self, check: Check, facts: Facts) -> "Assessment":
        """The same as `Assessment(self.order, check, facts)`, for a check that has gone on from this one."""
        actions = [step.action for step in check.steps[len(self.check.steps) :]]
        added = [check.items[n] for each in actions for n in packs_touched(each) if n in check.items]
        base = self if all(isinstance(each, Scanned) for each in actions) else None
        match actions:
            case [CodeAttached(pack_number=number)] if number == self._packs[-1].number:
                base = self._before_last
        if self._seal or base is None or not base._holds_under(facts, added):
            return Assessment(self.order, check, facts)
        new = copy(base)
        new.facts, new._referred = facts, base._referred | base._outdated(added)
        new.check = with_referred(check, new._referred)
        added = [new.check.items[item.number] for item in added]
        if added:
            new._before_last = None
            if len(added) == 1 and len(added[0].scan.sightings) == 1:
                new._before_last = copy(new)
            new._add(added)
        return new

    def view(self) -> CheckView:
        order, seal = self.order, self._seal
        problems = (
            *chain.from_iterable(self._hazards.values()),
            *(self._misfits[number] for number in sorted(self._misfits)),
            *(() if seal else self._shown_twice.problems()),
            *(() if seal else second_person_problems(order, self.check, self._controlled)),
            *self._filling.missing(),
            *(() if seal else self._faults_set_aside),
        )
        undoable = next((s for s in reversed(self.check.standing) if not isinstance(s.action, Finished)), None)
        of_catalogue = ascii([*sorted(self._controlled), *sorted(self._referred)]).encode()
        view = CheckView(
            order.order_id,
            Status.INCOMPLETE if problems or self._stopped else Status.COMPLETE,
            State.STOPPED if self._stopped else State.OPEN,
            self._stopped,
            tuple(self._filling.lines),
            self._packs,
            problems,
            undoable.number if undoable else None,
            self._undone,
            direction=order.direction,
            sequel_of=order.sequel,
            repeats=self._repeats,
            revision=f"{order.version}.{len(self.check.steps)}.{crc32(of_catalogue):x}",
        )
        return self._sealed(view, seal) if seal else view

    def discrepancies(self) -> tuple[Discrepancy, ...]:
        """What is amiss: the sealed list of a finished check, or else the list as it stands."""
        if self._seal and isinstance(self._seal.action, Finished):
            return self._seal.action.discrepancies
        problems = [*chain.from_iterable(self._hazards.values()), *self._misfits.values()]
        return discrepancies(self.order, self.check, self.facts, self._filling, problems)

    def _sealed(self, view: CheckView, seal: Step) -> CheckView:
        """The view of a finished check as it was sealed.

        Later days, recalls, messages and rules do not rewrite that.
        """
        assert isinstance(seal.action, Finished)
        is_short = seal.action.short
        status = sealed_status(seal.action)
        return replace(
            view,
            status=status,
            state=State.FINISHED,
            stopped=None,
            problems=view.problems if is_short else (),
            last_step=seal.number,
            late_packs=tuple(pack_view(item, [ProblemKind.NOT_ORDERED]) for item in self.check.late.values()),
            later=tuple(later_events(self.order, self.check, self.facts, seal.action)),
            owed_order_id=owing_id(self.order.order_id)
            if status is Status.SHORT and view.direction is Direction.OUT
            else None,
            closing_reason=seal.reason if is_short else None,
            discrepancies=seal.action.discrepancies,
        )

    def _holds_under(self, facts: Facts, added: Sequence[CheckedPack]) -> bool:
        """Neither the new facts nor the new packs change what was found on the earlier packs."""
        old, removed = self.facts, self._turned_away.serials
        changed = [serial for serial, _ in old.barred_serials.items() ^ facts.barred_serials.items()]
        changed += [f"SSCC/{sscc}" for sscc, _ in old.other_deliveries.items() ^ facts.other_deliveries.items()]
        serials = (
            each
            for each in {*old.serials_elsewhere, *facts.serials_elsewhere}
            if each in self._first_seen or each in removed
        )
        return (
            (old.now.date(), old.shelf_life_days) == (facts.now.date(), facts.shelf_life_days)
            and old.catalogue is facts.catalogue
            and not any(each in self._first_seen for each in changed)
            and (old.recalls is facts.recalls or old.recalls.items() <= facts.recalls.items())
            and self._stopped == self.order.stop_cause(facts.now)
            and all(old.serials_elsewhere.get(each) == facts.serials_elsewhere.get(each) for each in serials)
            and all(removed.isdisjoint(item.serials) for item in added)
        )

    def _outdated(self, items: Iterable[CheckedPack]) -> dict[int, CheckedPack]:
        return referred_packs(items, self.facts.catalogue) if self.facts.catalogue and not self._seal else {}

    def _add(self, items: Sequence[CheckedPack]) -> None:
        """Judges further packs.

        It replaces the collections that it changes, as an earlier assessment may share them.
        """
        present = [item for item in items if not item.taken_out]
        firsts = {serial: item.number for item in reversed(present) for serial in item.serials}
        self._first_seen |= {serial: number for serial, number in firsts.items() if serial not in self._first_seen}
        found = self._problems_of(present)
        self._hazards = self._hazards | {number: problems for number, problems in found.items() if problems}
        named = {item.identity.product_id for item in present if item.identity}
        self._controlled = self._controlled | (named & self.facts.controlled)

        eligible = [item for item in present if all(each.kind in QUESTIONS for each in found.get(item.number, ()))]
        self._filling, placed = self._filling.with_packs(eligible, self.check.items)
        self._shown_twice = self._shown_twice.with_packs(eligible)
        self._misfits = dict(self._misfits)
        for number in {*placed, *(item.number for item in eligible)}:
            self._misfits.pop(number, None)
            if misfit := self._filling.misfit(self.check.items[number]):
                self._misfits[number] = misfit
        self._show([item.number for item in items], placed)

    def _problems_of(self, items: Sequence[CheckedPack]) -> dict[int, tuple[Problem, ...]]:
        if self._seal and isinstance(self._seal.action, Finished):
            return barred_at_seal(self._seal.action, items)
        return {
            item.number: pack_problems(item, self.order.direction, self.facts, self._first_seen, self._turned_away)
            for item in items
        }

    def _show(self, added: Sequence[int], moved: Sequence[int]) -> None:
        """Builds the views of the added and moved packs, and moves the question of packs shown twice to the last."""
        was_asked = self._asked
        self._asked = frozenset(() if self._seal else (doubted[-1] for _, doubted in self._shown_twice.doubted()))
        if changed := {*moved, *(was_asked ^ self._asked)}.difference(added):
            packs = list(self._packs)
            for number in changed:
                packs[bisect_left(packs, number, key=lambda pack: pack.number)] = self._pack_view(number)
            self._packs = tuple(packs)
        self._packs += tuple(map(self._pack_view, added))

    def _pack_view(self, number: int) -> PackInCheck:
        problems = [*self._hazards.get(number, ()), *filter(None, [self._misfits.get(number)])]
        kinds = [each.kind for each in problems] + [ProblemKind.MAYBE_REPEATED] * (number in self._asked)
        place = None if self._stopped and not self._seal else self._filling.places.get(number)
        item = self.check.items[number]
        left = units_left(item, self.facts.serials_elsewhere) if problems and not self._seal else None
        return pack_view(item, kinds, place, left)


def pack_alone(item: CheckedPack, facts: Facts) -> PackInCheck:
    """The view of a pack that belongs to no order."""
    return pack_view(item, [problem.kind for problem in hazards(item, facts)])


def pack_view(
    item: CheckedPack, problems: Sequence[ProblemKind], place: LineShare | None = None, left: int | None = None
) -> PackInCheck:
    pack, identity = item.sighting.pack, item.identity
    by_person = item.resolution or item.scan.origin is Origin.HAND
    doubts = (item.batch.doubts or (Detail.LOT,)) if ProblemKind.CODE_DOUBT in problems else ()
    if identity and ProblemKind.REVIEW in problems and Detail.EXPIRY not in doubts:
        doubts = (*doubts, Detail.EXPIRY)
    return PackInCheck(
        number=item.number,
        origin=item.scan.origin,
        verdict=pack.verdict,
        product_id=identity.product_id if identity else None,
        name=identity.name if identity else None,
        reason=pack.reason,
        basis=(Basis.PERSON if by_person else Basis.CODE if pack.by_code else Basis.PRINT) if identity else None,
        level=identity.level if identity else None,
        units=item.units,
        lot=item.batch.lots[0] if item.batch.lots else None,
        expiry=item.batch.expiry,
        serial=item.batch.serial,
        doubts=doubts,
        taken_out=item.taken_out,
        counted=place is not None and not problems,
        problems=tuple(dict.fromkeys(problems)),
        needs_pharmacist=(identity is None and pack.differs) or ProblemKind.NEEDS_SECOND_CHECK in problems,
        photo_sha256=item.photo_sha256,
        pack=pack,
        lot_basis=item.batch.lot_basis,
        expiry_basis=item.batch.expiry_basis,
        packs=item.packs,
        is_case=item.is_case,
        amount=place.amount if place else 0,
        damage=item.damage,
        returned=item.returned,
        substitute_for=item.substitution.ordered_id if item.substitution else None,
        outdated=item.as_recorded is not None,
        units_left=left,
        view_sha256s=item.view_sha256s,
        may_see_again=item.may_see_again,
    )
