"""Loads a check, and records one step of it. Writers take turns, so a step is judged on what is true when it lands."""

import hashlib
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from rightpack.checking.assess import Assessment, pack_alone
from rightpack.checking.check import Check, CheckedPack, replay
from rightpack.checking.hazards import Facts
from rightpack.checking.referral_causes import machine_outcome
from rightpack.checking.rules import Rules
from rightpack.checking.steps import (
    Action,
    CodeAttached,
    Finished,
    Origin,
    Scanned,
    SecondChecked,
    SeenAgain,
    Sighting,
    Step,
    Substituted,
    Undone,
    packs_touched,
)
from rightpack.checking.view import CheckView, PackInCheck, ScanResult
from rightpack.domain.errors import InputError, NotFoundError
from rightpack.domain.people import Person
from rightpack.imaging.clean import CleanPhoto
from rightpack.orders.model import Order, OrderFormat
from rightpack.orders.products import Products
from rightpack.orders.recalls import lot_subjects
from rightpack.orders.restating import restated
from rightpack.orders.unlisted import as_references
from rightpack.recognition.fingerprint import rules_fingerprint
from rightpack.station.barring import apply_kept_rows
from rightpack.station.catalogue.product_index import current_products
from rightpack.station.checks.assessor import Assessor
from rightpack.station.checks.quoted_words import with_words_set_aside
from rightpack.station.checks.settling import (
    owings_of,
    record_order,
    require_one_balance,
    save_progress,
    settle_sequels,
    settle_serials,
    take_serials,
)
from rightpack.station.learning.forgetting import forget_corrected
from rightpack.store.orders import orders, steps, watches
from rightpack.store.record import audit, photos
from rightpack.store.store import Store

if TYPE_CHECKING:
    from sqlalchemy import Connection

LONGEST_REASON = 500
LONGEST_KEY = 200
_NO_ORDER = Order("", OrderFormat.PICK_LIST, ())

OnStep = Callable[[Action, ScanResult], None]
"""Is told of each step once it is committed, and not of a retry."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """Who asks for a step, and how a retry of the request is known."""

    order_id: str | None
    person: Person
    reason: str = ""
    key: str | None = None
    request: tuple[object, ...] = ()  # what was asked for: one key must not stand for two requests
    watch: str | None = None  # the run of a camera that is watching the order
    afresh: bool = False  # judge it on facts that are all read again, and on nothing that was remembered

    @property
    def sha256(self) -> str:
        return hashlib.sha256(ascii((self.order_id, self.request)).encode()).hexdigest()


def local_now() -> datetime:
    return datetime.now().astimezone()


def stated_reason(reason: str) -> str:
    reason = " ".join(reason.encode(errors="replace").decode().split())
    if not reason:
        raise InputError("this step needs a reason")
    if len(reason) > LONGEST_REASON:
        raise InputError(f"a reason may have at most {LONGEST_REASON} characters")
    return reason


class Ledger:
    def __init__(self, store: Store, on_step: OnStep | None = None) -> None:
        self.store = store
        self._on_step = on_step
        self.checks = steps.CheckCache()
        self._assessor = Assessor()
        self._restatements: deque[tuple[Order, Products, Order]] = deque(maxlen=8)

    def products(self, connection: "Connection | None" = None) -> Products:
        """The catalogue as it is now, or as that transaction sees it."""
        return current_products(self.store, connection)

    def load(self, connection: "Connection", order_id: str) -> tuple[Order, Check]:
        order = orders.find_called(connection, order_id)
        if order is None:
            raise NotFoundError(f"there is no order {order_id}")
        return order, self.checks.load(connection, order.order_id)

    def read(self, order_id: str) -> tuple[Order, Check, CheckView]:
        assessment = self.assessment(order_id)
        return assessment.order, assessment.check, assessment.view()

    def assessment(self, order_id: str) -> Assessment:
        with self.store.read() as connection:
            products, (order, check) = self.products(connection), self.load(connection, order_id)
            return self._assess(connection, self._restated(order, check, products), check, products)

    def preview(self, sightings: tuple[Sighting, ...]) -> tuple[PackInCheck, ...]:
        """What a scan without an order would show. Nothing is recorded."""
        check, products = replay([Step(1, local_now(), "", "", Scanned(Origin.CAMERA, 1, sightings))]), self.products()
        with self.store.read() as connection:
            facts = self._assess(connection, _NO_ORDER, check, products).facts
        return tuple(pack_alone(item, facts) for item in check.present)

    def record(self, attempt: Attempt, decide: Callable[[Rules], Action], *shown: CleanPhoto) -> ScanResult:
        """Commits the step that `decide` gives, unless the attempt's key shows that it is a retry."""
        if not attempt.person.name.strip():
            raise InputError("a step needs the name of the person who takes it")
        if attempt.key and len(attempt.key) > LONGEST_KEY:
            raise InputError(f"an idempotency key may have at most {LONGEST_KEY} characters")
        self.products()  # a changed catalogue is indexed before the other writers have to wait
        with self.store.write() as connection:
            products = self.products(connection)
            order, check = (_NO_ORDER, Check()) if attempt.order_id is None else self.load(connection, attempt.order_id)
            action = steps.earlier_action(connection, attempt.key, attempt.sha256) if attempt.key else None
            is_new, standing = action is None, self._restated(order, check, products)
            if standing is not order:
                order = standing
                record_order(connection, order, check, "order_changed", attempt.person, "the catalogue has changed")
            if action is None:
                if attempt.afresh:
                    self._assessor.forget(order.order_id)
                before = self._assess(connection, order, check, products)
                action = decide(Rules(order, before.check, before.facts, products, attempt.person))
                require_one_balance(connection, order, action)
                if isinstance(action, Undone) and action.reopens:
                    _reopen_owings(connection, order, attempt, before.facts)
                for photo in shown:
                    photos.save(connection, photo)
                action = with_words_set_aside(connection, check, action)
                earlier, check = check, _after(check, attempt, action)
                _append(connection, attempt, order, _concerned(action, earlier, check), action, before.facts)
                if isinstance(action, Substituted):
                    unlisted = as_references(check.items[action.pack_number].recall_ids)
                    apply_kept_rows(connection, unlisted, attempt.person)
                if order is not _NO_ORDER:
                    order = _follow_up(connection, order, earlier, check, attempt)
            elif order is _NO_ORDER:
                check = _after(check, attempt, action)
            after = self._assess(connection, order, check, products)
            if is_new and order is not _NO_ORDER:
                save_progress(connection, order, check, after.packs_present)

        if order is _NO_ORDER:
            result = ScanResult(tuple(pack_alone(item, after.facts) for item in check.present), None)
        else:
            view = after.view()
            result = ScanResult(tuple(filter(None, map(view.pack, packs_touched(action)))), view)
        if is_new and self._on_step:
            self._on_step(action, result)
        if is_new and self.store.on_scan and isinstance(action, Scanned):
            self.store.on_scan(result)
        return result

    def _assess(self, connection: "Connection", order: Order, check: Check, products: Products) -> Assessment:
        return self._assessor.assess(connection, order, check, local_now(), products)

    def _restated(self, order: Order, check: Check, products: Products) -> Order:
        """The lines of an open order, as the catalogue now has them. The next step puts that on record."""
        if order is _NO_ORDER or check.finish_step(order.version):
            return order
        kept = next((each for each in tuple(self._restatements) if each[0] is order and each[1] is products), None)
        if kept is None:
            self._restatements.append(kept := (order, products, restated(order, products)))
        return kept[2]


def _follow_up(connection: "Connection", order: Order, before: Check, check: Check, attempt: Attempt) -> Order:
    """The order as the latest step leaves it."""
    action = check.steps[-1].action
    was_sealed, is_sealed = (each.finish_step(order.version) is not None for each in (before, check))
    if is_sealed:
        watches.forget_runs(connection, order.order_id, watches.runs_of(connection, order.order_id))
    elif order.amended:
        order = replace(order.amended, version=max(order.version, order.amended.version) + 1)
        record_order(connection, order, check, "order_changed", attempt.person, "its check was reopened")
    elif attempt.watch:
        watches.note_run(connection, order.order_id, attempt.watch)
    if not isinstance(action, Scanned):
        forget_corrected(connection, order.order_id, before, check, attempt.person)
    if is_sealed != was_sealed:
        settle_sequels(connection, order, check, attempt.person)
    if _only_adds_serials(action, before, check):
        scanned = [check.items[number] for number in packs_touched(action) if number in check.items]
        take_serials(connection, order, check, scanned)
    else:
        settle_serials(connection, order, check)
    return order


def _reopen_owings(connection: "Connection", order: Order, attempt: Attempt, facts: Facts) -> None:
    """Reopens the order's finished owings, which have supplied nothing.

    Left finished, they could not take what the order lacks when it is closed again.
    """
    for owing, before in reversed(list(owings_of(connection, order.order_id))):
        if finish := before.finish_step(owing.version):
            action, own = Undone(finish.number, reopens=True), Attempt(owing.order_id, attempt.person, attempt.reason)
            check = _after(before, own, action)
            _append(connection, own, owing, [], action, facts)
            save_progress(connection, _follow_up(connection, owing, before, check, own), check, len(check.present))


def _only_adds_serials(action: Action, before: Check, after: Check) -> bool:
    if isinstance(action, CodeAttached):
        was, now = before.items[action.pack_number], after.items[action.pack_number]
        return was.count is None and set(was.serials) <= set(now.serials)
    return isinstance(action, Scanned)


def _after(check: Check, attempt: Attempt, action: Action) -> Check:
    by = attempt.person
    return replay([Step(len(check.steps) + 1, local_now(), by.name, attempt.reason, action, by.role)], check)


def _concerned(action: Action, before: Check, after: Check) -> list[CheckedPack]:
    """The packs under whose products and lots a search must find the step."""
    if isinstance(action, Finished | SecondChecked):
        return after.present
    numbers = packs_touched(before.steps[action.step_number - 1].action if isinstance(action, Undone) else action)
    return [held[number] for held in (before.items, after.items, after.late) for number in numbers if number in held]


def _photos_of(action: Action) -> list[str]:
    views = action.view_sha256s if isinstance(action, Scanned | SeenAgain) else ()
    return list(dict.fromkeys(filter(None, (action.photo_sha256 if isinstance(action, Scanned) else None, *views))))


def _append(
    connection: "Connection", attempt: Attempt, order: Order, items: list[CheckedPack], action: Action, facts: Facts
) -> None:
    scan = action if isinstance(action, Scanned) else None
    likeliest = [each.product_id for item in items if not item.identity for each in item.sighting.pack.candidates[:1]]
    event = audit.Event(
        action.kind,
        attempt.person,
        attempt.reason,
        order.order_id or None,
        product_ids=[product_id for item in items for product_id in item.product_ids] + likeliest,
        lots=lot_subjects(lot for item in items for lot in item.batch.lots),
        photos=_photos_of(action),
        references=[item.sighting.reference for item in items if item.sighting.reference],
        settings_version=f"{rules_fingerprint()}; shelf life {facts.shelf_life_days} days",
        details=action,
    )
    entry = audit.append(connection, event)
    if attempt.key:
        steps.save_key(connection, attempt.key, attempt.sha256, entry.sequence)
    if scan and scan.origin in (Origin.PHOTO, Origin.CAMERA):
        for place, seen in enumerate(scan.sightings):
            if seen.pack.outline:
                outcome = machine_outcome(CheckedPack(scan.first_pack_number + place, scan, seen))
                steps.save_verdict(connection, entry.sequence, place, entry.at, *outcome)
