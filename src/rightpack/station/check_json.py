"""A check as a JSON object. Scripts rely on these field names."""

from dataclasses import asdict
from typing import Any

from rightpack.orders.view import CheckView, PackView
from rightpack.station.report import pack_json


def check_json(view: CheckView) -> dict[str, Any]:
    return {
        "status": view.status.value,
        "order_id": view.order_id,
        "state": view.state.value,
        "stopped": view.stopped,
        "lines": [asdict(line) for line in view.lines],
        "problems": [asdict(problem) for problem in view.problems],
        "packs": [checked_pack_json(pack) for pack in view.packs],
    }


def checked_pack_json(pack: PackView) -> dict[str, Any]:
    """The pack object of `identify`, with its place in the check. `product_id` may be a person's word."""
    return pack_json(pack.pack) | {
        "number": pack.number,
        "origin": pack.origin.value,
        "product_id": pack.product_id,
        "name": pack.name,
        "basis": pack.basis and pack.basis.value,
        "level": pack.level and str(pack.level),
        "units": pack.units,
        "lot": pack.lot,
        "expiry": pack.expiry and pack.expiry.isoformat(),
        "serial": pack.serial,
        "taken_out": pack.taken_out,
        "counted": pack.counted,
        "problems": [kind.value for kind in pack.problems],
        "needs_pharmacist": pack.needs_pharmacist,
        "photo_sha256": pack.photo_sha256,
    }
