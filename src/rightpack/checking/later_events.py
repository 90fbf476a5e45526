"""What has happened since a check was sealed. It is shown beside the check, and changes nothing in it."""

from collections.abc import Iterator

from rightpack.checking.check import Check
from rightpack.checking.hazards import Facts, recall_problem
from rightpack.checking.steps import DiscrepancyKind, Finished, describe
from rightpack.checking.view import LaterEvent, LaterKind
from rightpack.orders.model import Order


def later_events(order: Order, check: Check, facts: Facts, finish: Finished) -> Iterator[LaterEvent]:
    amended = order.amended
    if amended and (cause := amended.stop_cause(None)) and not amended.is_only_spent:
        yield LaterEvent(LaterKind.ORDER_STOPPED, f"the {order.direction.noun} has been stopped: {cause}")
    elif amended and amended.demands != order.demands:
        asked = ", ".join(f"{line.quantity} x {line.name} ({line.unit})" for line in amended.lines)
        yield LaterEvent(
            LaterKind.ORDER_CHANGED, f"the {order.direction.noun} has been changed, and now asks for {asked}"
        )
    known_recalled = {each.pack_number for each in finish.discrepancies if each.kind is DiscrepancyKind.RECALLED}
    for item in check.present:
        if item.returned:
            product_id = item.identity.product_id if item.identity else None
            yield LaterEvent(LaterKind.RETURN, f"pack {item.number} was returned", product_id, item.number)
        if item.number not in known_recalled and (problem := recall_problem(item, facts)):
            message = f"pack {item.number}: {problem.message}"
            yield LaterEvent(LaterKind.RECALL, message, problem.product_id, item.number)
    for item in check.late.values():
        product_id = item.identity.product_id if item.identity else None
        yield LaterEvent(LaterKind.PACK, describe(item.scan), product_id, item.number)
