"""Enough of a patient's identifiers to tell two patients apart within one order, and too little to name one."""

import hashlib
import hmac

from rightpack.orders.model import Order, RequestedOrder


def fingerprints(order_id: str, requested: RequestedOrder) -> tuple[str, ...]:
    """A `name of the secret:digest` for each of the patient's identifiers.

    They differ between orders, and link none.
    """
    name = _digest(requested, "name")
    return tuple(sorted({f"{name}:{_digest(requested, (order_id, each))}" for each in requested.patient}))


def is_same_patient(stored: Order, requested: RequestedOrder) -> bool | None:
    """None if that cannot be told, because the stored fingerprints were made with another secret."""
    if not (stored.patient and requested.patient):
        return False
    name, is_keyed, _ = stored.patient[0].partition(":")
    if not is_keyed:  # as stores of format 0009 and earlier have them
        theirs = tuple(
            hashlib.sha256(ascii((stored.order_id, each)).encode()).hexdigest()[:8] for each in requested.patient
        )
    elif name == _digest(requested, "name"):
        theirs = fingerprints(stored.order_id, requested)
    else:
        return None
    return not set(stored.patient).isdisjoint(theirs)


def _digest(requested: RequestedOrder, value: object) -> str:
    return hmac.new(ascii(requested.patient_secret).encode(), ascii(value).encode(), "sha256").hexdigest()[:8]
