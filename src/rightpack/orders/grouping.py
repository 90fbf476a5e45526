"""Gathers the requests of a FHIR Bundle or an HL7 file into orders."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from rightpack.domain.errors import InputError
from rightpack.orders.model import Request, RequestedOrder, Source


@dataclass(frozen=True, slots=True)
class Filed:
    request: Request
    source: Source
    group: str | None  # the prescription's own number, if it has one
    recipient: str | None  # compared here and never kept
    issuer: str | None


def group_requests(filed: Iterable[Filed]) -> list[RequestedOrder]:
    """Requests with one group number are one order. So are the others for one recipient, under the first's number."""
    groups = defaultdict(list)
    for place, each in enumerate(filed):
        together = each.group or (each.recipient, None if each.recipient else each.request.number or place)
        groups[each.source, together].append(each)

    orders = []
    for first, *others in groups.values():
        requests = tuple(each.request for each in (first, *others))
        if len({each.recipient for each in (first, *others)} - {None}) > 1:
            cause = "it contradicts itself: the requests of its group are for different recipients"
            requests = tuple(replace(request, refusal=cause, cancelled=False) for request in requests)
        orders.append(RequestedOrder(first.group or first.request.number or None, first.source, requests, first.issuer))

    owners: dict[str, RequestedOrder] = {}
    for order in orders:
        for number in {order.order_id, *(request.number for request in order.requests)}:
            if number and owners.setdefault(number, order) is not order:
                raise InputError(f"it contradicts itself: the number {number} is used by two separate orders")
    return [replace(order, requests=_once_each(order.requests)) for order in orders]


def _once_each(requests: tuple[Request, ...]) -> tuple[Request, ...]:
    """A request that is given twice counts once; two versions of it contradict each other."""
    kept: dict[object, Request] = {}
    for place, request in enumerate(requests):
        name = (request.number, request.resource_id) if request.number else place
        if replace(kept.setdefault(name, request), place=request.place) != request:
            kept[name] = Request(request.place, request.number, refusal="it contradicts itself: two versions are given")
    return tuple(kept.values())
