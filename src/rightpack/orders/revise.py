"""Takes a requested order in: as a new order, or as a change to the one that is stored."""

from dataclasses import replace
from datetime import datetime

from rightpack.domain.errors import InputError
from rightpack.orders.lines import find_line
from rightpack.orders.model import Line, Order, Refusal, Request, RequestedOrder, Validity
from rightpack.orders.products import Products

LONGEST_NUMBER = 100
MOST_LINES = 5_000


def revise(
    stored: Order | None, order_id: str, requested: RequestedOrder, products: Products, now: datetime
) -> tuple[Order, tuple[Refusal, ...]]:
    """The order as it now stands, and what was refused of this version.

    A message replaces only the requests that it names: the items of one prescription may arrive one by one.
    """
    _check_fit(stored, order_id, requested)
    before = stored or Order(order_id, requested.source, (), requested.issuer)
    cancelled = {refusal.request_number: refusal for refusal in before.refusals if refusal.cancelled}
    lines: list[Line] = []
    refusals: list[Refusal] = []
    for request in requested.requests:
        if earlier := cancelled.get(request.number):
            refusals.append(earlier)  # a late copy of the first message must not bring it back
            continue
        try:
            lines.append(_accept(request, products, now))
        except InputError as error:
            refusals.append(Refusal(request.number, f"{request.place}: {error}", request.cancelled))

    # A request that is faulty or on hold keeps its old lines on show, and stops the order until it is sent again.
    held = {refusal.request_number for refusal in refusals if not refusal.cancelled}
    named = {request.number for request in requested.requests}
    kept = [line for line in before.lines if line.request_number not in named - held]
    fresh = _add_up([line for line in lines if line.request_number not in held])
    order = replace(
        before,
        lines=tuple(sorted(kept + fresh, key=lambda line: line.request_number)),
        refusals=(*(each for each in before.refusals if each.request_number not in named), *dict.fromkeys(refusals)),
    )
    if stored and _demands(order) != _demands(stored):
        order = replace(order, version=stored.version + 1)
    return order, tuple(dict.fromkeys(refusals))


def is_spent(requested: RequestedOrder, now: datetime) -> bool:
    """It is done or has run out, which is no news to an order that was finished in time."""
    return all(each.fulfilled or (not each.refusal and each.validity.fault(now)) for each in requested.requests)


def cancel(order: Order, cause: str) -> Order:
    numbers = sorted({line.request_number for line in order.lines} | {each.request_number for each in order.refusals})
    refusals = tuple(Refusal(number, cause, cancelled=True) for number in numbers)
    return replace(order, lines=(), refusals=refusals, version=order.version + 1)


def _check_fit(stored: Order | None, order_id: str, requested: RequestedOrder) -> None:
    for number in (order_id, *(request.number for request in requested.requests)):
        if len(number) > LONGEST_NUMBER or not number.isprintable():
            raise InputError(f"an order number must be one line of at most {LONGEST_NUMBER} characters")
    if len(requested.requests) > MOST_LINES:
        raise InputError(f"it has more than {MOST_LINES:,} lines")
    if stored and stored.source is not requested.source:
        raise InputError(f"its number is taken by an order of another kind ({stored.source})")
    if stored and stored.issuer and requested.issuer and stored.issuer != requested.issuer:
        raise InputError(f"its number is taken by an order from {stored.issuer}")


def _accept(request: Request, products: Products, now: datetime) -> Line:
    if cause := request.refusal or request.validity.fault(now):
        raise InputError(cause)
    return find_line(request, products)


def _add_up(lines: list[Line]) -> list[Line]:
    """Rows that ask for the same thing become one line."""
    merged: dict[Line, Line] = {}
    for line in lines:
        same = replace(line, quantity=0, identifiers=())
        merged[same] = replace(merged[same], quantity=merged[same].quantity + line.quantity) if same in merged else line
    return list(merged.values())


def _demands(order: Order) -> set[Line]:
    return {replace(line, name="", identifiers=(), validity=Validity()) for line in order.lines}
