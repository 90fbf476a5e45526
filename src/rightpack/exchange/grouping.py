"""Gathers the requests of a FHIR Bundle or an HL7 message into orders."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rightpack.orders.model import OrderFormat, Request, RequestedOrder
from rightpack.orders.revise import MOST_LINES


@dataclass(frozen=True, slots=True)
class Filed:
    request: Request
    source: OrderFormat
    group: str | None  # the prescription's own number, if it has one
    group_issuer: str | None
    recipient: str | None  # the same within this file for one patient or destination
    patient: tuple[str, ...] = ()  # what stands for the patient in other files too


def group_requests(filed: Iterable[Filed]) -> list[RequestedOrder]:
    """Requests with one group number are one order. So are the others for one recipient, under the first's number."""
    groups: dict[object, list[Filed]] = defaultdict(list)
    for place, each in enumerate(filed):
        groups[_order_key(each, place)].append(each)
    orders = list(map(_order, groups.values()))
    owners = Counter(number for order in orders for number in order.numbers)
    return [
        replace(order, fault=f"the number {min(shared)} is used by two separate orders in this file")
        if (shared := [number for number in order.numbers if owners[number] > 1])
        else order
        for order in orders
    ]


def in_too_long_orders(filed: Sequence[Filed]) -> list[bool]:
    """For each, whether its order will be refused for its length, so that reading it further is a waste of time."""
    keys = [_order_key(each, place) for place, each in enumerate(filed)]
    distinct = {(keys[place], each.request.number or place) for place, each in enumerate(filed)}
    lengths = Counter(key for key, _ in distinct)
    return [lengths[key] > MOST_LINES for key in keys]


def _order_key(filed: Filed, place: int) -> object:
    alone = (filed.request.issuer, filed.request.number) if filed.request.number else place
    return filed.source, ("group", filed.group_issuer, filed.group) if filed.group else filed.recipient or alone


def _order(group: Sequence[Filed]) -> RequestedOrder:
    first, fault = group[0], None
    if len({each.recipient for each in group} - {None}) > 1 or len({each.patient for each in group} - {()}) > 1:
        fault = "it contradicts itself: the requests of its group are for different recipients"
    kept: dict[object, Request] = {}
    for place, request in enumerate(each.request for each in group):
        other = kept.setdefault(request.number or place, request)
        if (other.issuer, other.resource_id) != (request.issuer, request.resource_id):
            fault = f"the number {request.number} is used by two separate requests in this file"
        elif (
            other is not request and replace(other, place=request.place) != request
        ):  # one that is only given twice counts once
            cause = "it contradicts itself: two versions are given"
            kept[request.number] = replace(request, refusal=cause, stops=True, cancelled=False, fulfilled=False)
    issuer = first.group_issuer if first.group else first.request.issuer
    patient = next((each.patient for each in group if each.patient), ())
    number = first.group or first.request.number or None
    return RequestedOrder(number, first.source, tuple(kept.values()), issuer, patient, fault)
