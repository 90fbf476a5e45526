"""From the number that a person gives to the order that is to be worked on."""

from rightpack.checking.check import Check
from rightpack.checking.sequels import repeat_id, repeat_of
from rightpack.domain.errors import ConflictError
from rightpack.domain.people import Person, Role
from rightpack.orders.model import Direction, Sequel, SequelKind
from rightpack.orders.revise import matched_again
from rightpack.station.checks.ledger import Ledger, local_now, stated_reason
from rightpack.station.checks.settling import record_order, repeats_of
from rightpack.store.orders import orders


def order_to_work_on(ledger: Ledger, number: str, person: Person) -> str:
    """The id of the order with that number, or of its repeat while one is under way.

    Lines that the catalogue could not fill are looked up again, as their products may have been enrolled since.
    """
    with ledger.store.read() as connection:
        order, check = ledger.load(connection, number)
        for repeat in repeats_of(connection, order.order_id) if check.finish_step(order.version) else ():
            if not repeat.is_cancelled and not ledger.checks.load(connection, repeat.order_id).finish_step(
                repeat.version
            ):
                order = repeat
    if order.unmatched:
        products = ledger.products()
        with ledger.store.write() as connection:
            order, check = ledger.load(connection, order.order_id)
            if not check.finish_step(order.version) and (matched := matched_again(order, products)) != order:
                record_order(connection, matched, check, "order_changed", person, "the catalogue can now fill a line")
    return order.order_id


def start_repeat(ledger: Ledger, number: str, person: Person, reason: str | None = None) -> str:
    """Gives the repeat's id. With a `reason`, a pharmacist also repeats lines that do not say whether they may be."""
    if reason is not None:
        person.require(Role.PHARMACIST, "repeat an order that states no repeats")
        reason = stated_reason(reason)
    with ledger.store.write() as connection:
        first, _ = ledger.load(connection, number)
        while first.sequel:
            first, _ = ledger.load(connection, first.sequel.order_id)
        if first.direction is Direction.IN:
            raise ConflictError(f"{first.order_id} is a delivery, and has no repeats")
        earlier = list(repeats_of(connection, first.order_id))
        fills = 0
        for fill in (first, *earlier):
            check = ledger.checks.load(connection, fill.order_id)
            if not (check.finish_step(fill.version) or (fill.sequel and fill.is_cancelled)):
                raise ConflictError(f"order {fill.order_id} must be finished before the next repeat")
            # A repeat that was reopened and cancelled is used up until its packs are taken out.
            fills += bool(check.finish_step(fill.version) or (check.was_finished and check.supplied))
        if cause := first.current.stop_cause(None):
            raise ConflictError(f"order {first.order_id} is stopped: {cause}")
        sequel = Sequel(SequelKind.REPEAT, first.order_id, fills, vouched=reason is not None)
        repeat = repeat_of(first, repeat_id(first.order_id, len(earlier) + 1), sequel)
        if not repeat.lines and any(line.repeats is None for line in first.current.lines):
            raise ConflictError(f"order {first.order_id} states no repeats: a pharmacist can start one, with a reason")
        if cause := repeat.stop_cause(local_now()):
            raise ConflictError(f"no repeat can be started: {cause}")
        if orders.find_order(connection, repeat.order_id):
            raise ConflictError(f"the repeat needs the number {repeat.order_id}, and another order has it")
        why = reason or f"it is repeat {sequel.number} of order {first.order_id}"
        record_order(connection, repeat, Check(), "order_added", person, why)
    return repeat.order_id
