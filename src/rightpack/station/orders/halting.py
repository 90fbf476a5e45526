"""A change that could not be taken in stops the orders that it names: it may have been their cancellation."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime

from rightpack.domain.errors import InputError
from rightpack.domain.people import Person
from rightpack.exchange.mentioned_numbers import may_be_a_slip, mentioned_numbers
from rightpack.exchange.read import MAX_FILE_MB, read_orders
from rightpack.orders.import_rules import ImportRules
from rightpack.orders.model import Order, RequestedOrder
from rightpack.orders.revise import halted
from rightpack.station.checks.ledger import Ledger, local_now
from rightpack.station.checks.settling import record_order
from rightpack.store.orders import orders

_IDS_SHOWN = 10
# The refusal's own words stay out of the order, as they may quote a file's name or its cells.
_CAUSE = "a file that names it was refused, and may change it: import a sound, newer version"


class RefusedChangeError(InputError):
    """A file was refused as a whole, and the orders that it names were stopped."""

    def __init__(self, cause: str, order_ids: list[str]) -> None:
        super().__init__(with_stopped(cause, order_ids))
        self.cause, self.order_ids = cause, order_ids


def read_or_halt(
    ledger: Ledger,
    data: bytes,
    name: str,
    rules: ImportRules,
    person: Person,
    saved_at: datetime | None = None,
    order_id: str | None = None,
    objection: str | None = None,
) -> list[RequestedOrder]:
    """The orders in a file. `order_id` is the order that a person says it is for. An `objection` refuses the file."""
    try:
        if objection:
            raise InputError(objection)
        return read_orders(data, name, rules, saved_at and min(saved_at, local_now()))
    except Exception as error:  # a file that trips a reader may be a cancellation too
        sources, numbers = mentioned_numbers(data[: MAX_FILE_MB * 1_000_000], name)
        digest = None if may_be_a_slip(data, str(error).replace(name, "")) else hashlib.sha256(data).hexdigest()
        stopped = halt(ledger, numbers | {order_id or ""}, lambda order: order.source in sources, digest, person)
        if stopped and isinstance(error, InputError):
            raise RefusedChangeError(str(error), stopped) from None
        raise


def halt(
    ledger: Ledger, numbers: Collection[str], is_meant: Callable[[Order], bool], unread_file: str | None, person: Person
) -> list[str]:
    """Gives the ids of those that it stopped. A finished one gets the stop beside it, which reaches its sequels."""
    with ledger.store.read() as connection:
        named = orders.find_orders(connection, {each for each in numbers if each and each.isprintable()})
    ids = [each.order_id for each in named if _can_be_stopped(each) and is_meant(each)]
    for order_id in ids:
        with ledger.store.write() as connection:
            order, check = ledger.load(connection, order_id)
            if (stopped := halted(order.current, numbers, _CAUSE, unread_file)) == order.current:
                continue
            if check.finish_step(order.version):
                record_order(connection, replace(order, amended=stopped), check, "order_amended", person, _CAUSE)
            else:
                record_order(connection, stopped, check, "order_stopped", person, _CAUSE)
    return ids


def _can_be_stopped(order: Order) -> bool:
    return order.accepted and not (order.sequel or order.current.is_cancelled)


def with_stopped(cause: str, order_ids: list[str]) -> str:
    more = f" and {len(order_ids) - _IDS_SHOWN:,} more" if len(order_ids) > _IDS_SHOWN else ""
    return f"{cause}. That stops order {', '.join(order_ids[:_IDS_SHOWN])}{more}" if order_ids else cause
