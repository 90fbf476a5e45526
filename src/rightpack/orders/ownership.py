"""Whether a file means the stored order that has its number, or another order that happens to share it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rightpack.domain.errors import InputError
from rightpack.orders.model import History, Order, Request, RequestedOrder
from rightpack.orders.patient_fingerprints import is_same_patient


def require_same_order(stored: Order, requested: RequestedOrder) -> RequestedOrder:
    """Refuses a file that means another order.

    Else gives its request, with items numbered as the stored order has them.
    """
    if stored.source is not requested.source:
        raise InputError(f"its number is taken by an order of another kind ({stored.source})")
    if stored.sequel:
        raise InputError(f"its number is taken by the {stored.sequel.kind} of order {stored.sequel.order_id}")
    is_read = not all(request.refusal for request in requested.requests)
    if is_read and stored.direction is not requested.direction:
        raise InputError(f"its number is taken by an order whose direction is {stored.direction}")
    known, by_alias = {history.request_number: history for history in stored.histories}, defaultdict(list)
    for history in stored.histories:
        for alias in history.aliases:
            by_alias[alias].append(history)
    requests = tuple(_as_known(stored, each, known.get(each.number), by_alias[each.key]) for each in requested.requests)
    adds_requests = any(request.number not in known for request in requests)
    if adds_requests and stored.issuer and requested.issuer and stored.issuer != requested.issuer:
        raise InputError(f"its number is taken by an order from {stored.issuer}")
    if stored.patient and (requested.patient or adds_requests) and is_same_patient(stored, requested) is False:
        raise InputError(f"its number is taken by order {stored.order_id}, which is for another patient")
    return replace(requested, requests=requests)


def _as_known(stored: Order, request: Request, history: History | None, by_alias: Sequence[History]) -> Request:
    if len(by_alias) > 1 and history is None:
        raise InputError(f"the number {request.number} stands for several requests of order {stored.order_id}")
    if len(by_alias) == 1:
        return replace(request, number=by_alias[0].request_number, issuer=by_alias[0].issuer)
    if history is None:
        return request
    # A hold or a cancellation may say less of itself than the order did, and stopping is the safe mistake.
    if history.issuer != request.issuer and not (request.stops and None in (history.issuer, request.issuer)):
        raise InputError(f"the number {request.number} is taken by a request from {history.issuer or 'another sender'}")
    if history.resource_id and request.resource_id not in (None, history.resource_id) and not request.stops:
        raise InputError(f"the number {request.number} is taken by the request with the id {history.resource_id}")
    return request
