"""Loads a check, and records one step of it. Writers take turns, so a step is judged on what is true when it lands."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from rightpack.domain.errors import InputError, NotFoundError
from rightpack.domain.people import Person
from rightpack.imaging.clean import CleanPhoto
from rightpack.orders.assess import assess, pack_alone
from rightpack.orders.causes import referral_cause
from rightpack.orders.check import Check, CheckedPack, replay
from rightpack.orders.hazards import Facts
from rightpack.orders.model import Order, Source
from rightpack.orders.products import Products
from rightpack.orders.recalls import lot_key
from rightpack.orders.rules import Rules
from rightpack.orders.steps import Action, Finished, Origin, Scanned, Sighting, Step, Undone, packs_touched
from rightpack.orders.view import CheckView, PackView, ScanResult, State
from rightpack.recognition.fingerprint import rules_fingerprint
from rightpack.store import audit, orders, photos, recalls, steps, watches
from rightpack.store.store import Store

if TYPE_CHECKING:
    from sqlalchemy import Connection

LONGEST_REASON = 500
LONGEST_KEY = 200
_NO_ORDER = Order("", Source.PICK_LIST, ())
_product_indexes: WeakKeyDictionary[Store, tuple[int, Products]] = WeakKeyDictionary()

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


def lot_subjects(lots: Iterable[str]) -> list[str]:
    """A lot is recorded as it was written and as it is compared, so that a search finds every spelling."""
    return [spelling for lot in lots for spelling in (lot, lot_key(lot))]


class Ledger:
    def __init__(self, store: Store, on_step: OnStep | None = None) -> None:
        self.store = store
        self._on_step = on_step
        self.checks = steps.CheckCache()

    def products(self) -> Products:
        revision = self.store.catalogue.revision()
        kept = _product_indexes.get(self.store)
        if kept is None or kept[0] != revision:
            kept = _product_indexes[self.store] = revision, Products(self.store.catalogue.references())
        return kept[1]

    def load(self, connection: "Connection", order_id: str) -> tuple[Order, Check]:
        order = orders.find_order(connection, order_id.strip())
        if order is None:
            raise NotFoundError(f"there is no order {order_id}")
        return order, self.checks.load(connection, order.order_id)

    def read(self, order_id: str) -> tuple[Order, Check, CheckView]:
        with self.store.read() as connection:
            order, check = self.load(connection, order_id)
            facts = _facts(connection, order, check)
        return order, check, assess(order, check, facts)

    def preview(self, sightings: tuple[Sighting, ...]) -> tuple[PackView, ...]:
        """What a scan without an order would show. Nothing is recorded."""
        check = replay([Step(1, local_now(), "", "", Scanned(Origin.CAMERA, 1, sightings))])
        with self.store.read() as connection:
            facts = _facts(connection, _NO_ORDER, check)
        return tuple(pack_alone(item, facts) for item in check.present)

    def record(
        self, attempt: Attempt, decide: Callable[[Rules], Action], photo: CleanPhoto | None = None
    ) -> ScanResult:
        """Commits the step that `decide` gives, unless the attempt's key shows that it is a retry."""
        if not attempt.person.name.strip():
            raise InputError("a step needs the name of the person who takes it")
        if attempt.key and len(attempt.key) > LONGEST_KEY:
            raise InputError(f"an idempotency key may have at most {LONGEST_KEY} characters")
        products = self.products()
        with self.store.write() as connection:
            order, check = (_NO_ORDER, Check()) if attempt.order_id is None else self.load(connection, attempt.order_id)
            action = steps.earlier_action(connection, attempt.key, attempt.sha256) if attempt.key else None
            is_new = action is None
            if action is None:
                facts = _facts(connection, order, check)
                action = decide(Rules(order, check, facts, products, attempt.person))
                before, check = check, _after(check, attempt, action)
                if photo:
                    photos.save(connection, photo)
                _append(connection, attempt, order, _concerned(action, before, check), action, facts)
                if order is not _NO_ORDER:
                    order = _follow_up(connection, order, check, attempt)
            elif order is _NO_ORDER:
                check = _after(check, attempt, action)
            facts = _facts(connection, order, check)

        if order is _NO_ORDER:
            result = ScanResult(tuple(pack_alone(item, facts) for item in check.present), None)
        else:
            view, touched = assess(order, check, facts), packs_touched(action)
            result = ScanResult(tuple(pack for pack in view.packs + view.late_packs if pack.number in touched), view)
        if is_new and self._on_step:
            self._on_step(action, result)
        return result


def record_order(
    connection: "Connection", order: Order, check: Check, action: str, person: Person, reason: str = ""
) -> None:
    """Saves a new state of an order, with its entry in the chain."""
    orders.save_order(connection, order)
    _settle(connection, order, check)
    product_ids = [choice.product_id for line in order.current.lines for choice in line.choices]
    audit.append(connection, audit.Event(action, person, reason, order.order_id, product_ids, details=order))


def _follow_up(connection: "Connection", order: Order, check: Check, attempt: Attempt) -> Order:
    """The order as the latest step leaves it."""
    if check.finish_step(order.version):
        watches.forget_runs(connection, order.order_id, watches.runs_of(connection, order.order_id))
    elif order.amended:
        order = replace(order.amended, version=max(order.version, order.amended.version) + 1)
        record_order(connection, order, check, "order_changed", attempt.person, "its check was reopened")
    elif attempt.watch:
        watches.note_run(connection, order.order_id, attempt.watch)
    _settle(connection, order, check)
    return order


def _settle(connection: "Connection", order: Order, check: Check) -> None:
    """Brings the serials and the list of orders into line with a check that has changed."""
    stopped, present = order.stop_cause(None) is not None, check.present
    back_on_the_shelf = stopped and not check.was_finished
    orders.hold_serials(connection, order.order_id, () if back_on_the_shelf else _serials(present))
    state = State.STOPPED if stopped else State.FINISHED if check.finish_step(order.version) else State.OPEN
    orders.save_progress(connection, order, state, len(present))


def _after(check: Check, attempt: Attempt, action: Action) -> Check:
    by = attempt.person
    return replay([Step(len(check.steps) + 1, local_now(), by.name, attempt.reason, action, by.role)], check)


def _serials(items: Iterable[CheckedPack]) -> set[str]:
    return {serial for item in items for serial in item.serials}


def _facts(connection: "Connection", order: Order, check: Check) -> Facts:
    items = [*check.items.values(), *check.undone.values()]
    return Facts(
        local_now(),
        orders.load_shelf_life_days(connection),
        recalls.recalls_of(connection, {product_id for item in items for product_id in item.product_ids}),
        orders.serials_elsewhere(connection, order.order_id, _serials(items)),
    )


def _concerned(action: Action, before: Check, after: Check) -> list[CheckedPack]:
    """The packs under whose products and lots a search must find the step."""
    if isinstance(action, Finished):
        return after.present
    numbers = packs_touched(before.steps[action.step_number - 1].action if isinstance(action, Undone) else action)
    return [held[number] for held in (before.items, after.items, after.late) for number in numbers if number in held]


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
        photos=[scan.photo_sha256] if scan and scan.photo_sha256 else [],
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
                steps.save_verdict(
                    connection, entry.sequence, place, entry.at, seen.pack.verdict, referral_cause(seen.pack)
                )
