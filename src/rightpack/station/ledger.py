"""Loads a check, and records one step of it. Writers take turns, so a step is judged on what is true when it lands."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from rightpack.domain.errors import InputError, NotFoundError
from rightpack.domain.people import Person
from rightpack.imaging.clean import CleanPhoto
from rightpack.orders.assess import assess, pack_view
from rightpack.orders.causes import referral_cause
from rightpack.orders.hazards import Facts, hazards
from rightpack.orders.model import Order, Source
from rightpack.orders.products import Products
from rightpack.orders.recalls import lot_key
from rightpack.orders.rules import Rules
from rightpack.orders.steps import Action, Finished, Origin, Scanned, Step, Undone, packs_touched
from rightpack.orders.tray import Item, Tray, replay
from rightpack.orders.view import CheckView, ScanResult, State
from rightpack.recognition.decide import SETTINGS_VERSION
from rightpack.store import audit, orders, photos, recalls, steps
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
        self.trays = steps.Trays()

    def products(self) -> Products:
        revision = self.store.catalogue.revision()
        kept = _product_indexes.get(self.store)
        if kept is None or kept[0] != revision:
            kept = _product_indexes[self.store] = revision, Products(self.store.catalogue.references())
        return kept[1]

    def load(self, connection: "Connection", order_id: str) -> tuple[Order, Tray]:
        order = orders.find_order(connection, order_id.strip())
        if order is None:
            raise NotFoundError(f"there is no order {order_id}")
        return order, self.trays.load(connection, order.order_id)

    def read(self, order_id: str) -> tuple[Order, Tray, CheckView]:
        with self.store.read() as connection:
            order, tray = self.load(connection, order_id)
            facts = _facts(connection, order, tray)
        return order, tray, assess(order, tray, facts)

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
            order, tray = (_NO_ORDER, Tray()) if attempt.order_id is None else self.load(connection, attempt.order_id)
            action = steps.earlier_action(connection, attempt.key, attempt.sha256) if attempt.key else None
            is_new = action is None
            if action is None:
                facts = _facts(connection, order, tray)
                action = decide(Rules(order, tray, facts, products, attempt.person))
                before, tray = tray, _after(tray, attempt, action)
                if photo:
                    photos.save(connection, photo)
                _append(connection, attempt, order, _concerned(action, before, tray), action, facts)
                if order is not _NO_ORDER:
                    settle(connection, order, tray)
            elif order is _NO_ORDER:
                tray = _after(tray, attempt, action)
            facts = _facts(connection, order, tray)

        if order is _NO_ORDER:
            alone = (pack_view(item, [problem.kind for problem in hazards(item, facts)]) for item in tray.present)
            result = ScanResult(tuple(alone), None)
        else:
            view, touched = assess(order, tray, facts), packs_touched(action)
            result = ScanResult(tuple(pack for pack in view.packs if pack.number in touched), view)
        if is_new and self._on_step:
            self._on_step(action, result)
        return result


def settle(connection: "Connection", order: Order, tray: Tray) -> None:
    """Brings the serials and the list of orders into line with a check that has changed."""
    stopped, present = order.stop_cause(None) is not None, tray.present
    back_on_the_shelf = stopped and not tray.was_finished
    orders.hold_serials(connection, order.order_id, () if back_on_the_shelf else _serials(present))
    state = State.STOPPED if stopped else State.FINISHED if tray.finish_step(order.version) else State.OPEN
    orders.save_progress(connection, order.order_id, state, len(present))


def _after(tray: Tray, attempt: Attempt, action: Action) -> Tray:
    return replay([Step(len(tray.steps) + 1, local_now(), attempt.person.name, attempt.reason, action)], tray)


def _serials(items: Iterable[Item]) -> set[str]:
    return {serial for item in items for serial in item.serials}


def _facts(connection: "Connection", order: Order, tray: Tray) -> Facts:
    present = tray.present
    return Facts(
        local_now(),
        orders.load_shelf_life_days(connection),
        recalls.recalls_of(connection, {product_id for item in present for product_id in item.product_ids}),
        orders.serials_elsewhere(connection, order.order_id, _serials(present)),
    )


def _concerned(action: Action, before: Tray, after: Tray) -> list[Item]:
    """The packs under whose products and lots a search must find the step."""
    if isinstance(action, Finished):
        return after.present
    numbers = packs_touched(before.steps[action.step_number - 1].action if isinstance(action, Undone) else action)
    return [tray.items[number] for tray in (before, after) for number in numbers if number in tray.items]


def _append(
    connection: "Connection", attempt: Attempt, order: Order, items: list[Item], action: Action, facts: Facts
) -> None:
    scan = action if isinstance(action, Scanned) else None
    likeliest = [each.product_id for item in items if not item.identity for each in item.sighting.pack.candidates[:1]]
    event = audit.Event(
        action.kind,
        attempt.person,
        attempt.reason,
        order.order_id or None,
        product_ids=[product_id for item in items for product_id in item.product_ids] + likeliest,
        lots=lot_subjects(lot for item in items for lot in item.lots),
        photos=[scan.photo_sha256] if scan and scan.photo_sha256 else [],
        references=[item.sighting.reference for item in items if item.sighting.reference],
        settings_version=f"{SETTINGS_VERSION}; shelf life {facts.shelf_life_days} days",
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
