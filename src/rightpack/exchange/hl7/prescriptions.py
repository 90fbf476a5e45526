"""Several medicines under one placer order number, as Japanese systems send a prescription (JAHIS, SS-MIX2).

There ORC-2 is the prescription, and ORC-4 only one of its groups ("Rp"), whose medicines are taken together.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rightpack.exchange.grouping import Filed, group_requests
from rightpack.orders.model import Request, RequestedOrder


@dataclass(frozen=True, slots=True)
class OrderGroup:
    """An ORC with the segments that belong to it."""

    filed: Filed
    product: str  # its code, even if the request is refused


def group_items(items: Sequence[OrderGroup], is_japanese: bool) -> list[RequestedOrder]:
    """The orders of these items.

    A prescription's medicines keep its one number, so that a later message replaces or cancels them all.
    """
    by_number: dict[object, list[OrderGroup]] = defaultdict(list)
    for place, item in enumerate(items):
        request = item.filed.request
        by_number[(request.issuer, request.number) if request.number else place].append(item)
    filed, medicines = [], {}
    for fellows in by_number.values():
        if _is_prescription(fellows, is_japanese):
            first = fellows[0].filed
            filed.append(replace(first, group=None, group_issuer=None))
            medicines[first.request.issuer, first.request.number] = _medicines(fellows)
        else:
            filed += [each.filed for each in fellows]
    return [
        replace(
            order,
            requests=tuple(r for each in order.requests for r in medicines.get((each.issuer, each.number), [each])),
        )
        for order in group_requests(filed)
    ]


def _is_prescription(fellows: Sequence[OrderGroup], is_japanese: bool) -> bool:
    number, groups = fellows[0].filed.request.number, {each.filed.group or "" for each in fellows}
    is_numbered_so = all(group.startswith(f"{number}_") for group in groups)
    return bool(number) and (is_japanese or is_numbered_so or (len(groups) > 1 and "" not in groups))


def _medicines(fellows: Sequence[OrderGroup]) -> list[Request]:
    aliases = tuple(dict.fromkeys(alias for each in fellows for alias in each.filed.request.aliases))
    requests = [replace(each.filed.request, aliases=aliases) for each in fellows]
    wanted = [request for request in requests if not request.cancelled]
    # A cancellation that names no medicine is of its whole group, or of the whole prescription.
    ended = {each.filed.group for each in fellows if each.filed.request.cancelled and not each.product}
    places = [(each.filed.group, each.product) for each in fellows]
    is_disputed = len(set(places)) < len(places) or any(
        not each.filed.request.cancelled and not ended.isdisjoint((None, each.filed.group)) for each in fellows
    )
    if wanted and is_disputed:
        return [replace(wanted[0], refusal="it contradicts itself: two versions of one medicine are given", stops=True)]
    return wanted or requests[:1]
