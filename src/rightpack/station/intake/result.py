"""What the outgoing folder says about one finish of a check, its reopening, or a return of its packs."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from rightpack.checking.assess import assess
from rightpack.checking.check import replay
from rightpack.checking.hazards import Facts
from rightpack.checking.steps import Finished, Returned, Step, Undone
from rightpack.domain.errors import ConflictError, StoreError
from rightpack.orders.model import Direction
from rightpack.station.checks.ledger import Ledger
from rightpack.station.reports.check_json import CheckedPackJson, CheckJson
from rightpack.station.reports.dispense import dispense_bundle
from rightpack.store.orders import orders
from rightpack.store.store import Store


class ResultJson(BaseModel):
    """The content of one outgoing file. Other programs rely on these field names."""

    order_id: str
    finish: int  # 1 for the order's first finish. A later one replaces those before it.
    finished_at: datetime
    finished_by: str
    reason: str
    reopened: bool  # already, when this was written
    reopened_at: datetime | None
    reopened_by: str | None
    check: CheckJson  # as that finish left it
    dispense: dict[str, Any] | None  # a FHIR Bundle, for a prescription that was not reopened


class ReturnJson(BaseModel):
    """The content of one file of returned packs. Other programs rely on these field names."""

    order_id: str
    finish: int  # the one that sealed these packs
    direction: Direction
    returned_at: datetime
    returned_by: str
    reason: str
    packs: list[CheckedPackJson]  # as that finish left them


def result_of(store: Store, order_id: str, at: datetime) -> ResultJson | ReturnJson:
    """`at` is the time of the finish, of the step that reopened it, or of the return."""
    _, check, _ = Ledger(store).read(order_id)
    finished_at = at
    for step in check.steps:
        if isinstance(step.action, Finished):
            finished_at = step.at
        elif isinstance(step.action, Returned) and step.at == at:
            sealed = _finish_result(store, order_id, finished_at)
            return ReturnJson(
                order_id=order_id,
                finish=sealed.finish,
                direction=sealed.check.direction,
                returned_at=at,
                returned_by=step.by,
                reason=step.reason,
                packs=[pack for pack in sealed.check.packs if pack.number in step.action.pack_numbers],
            )
    return _finish_result(store, order_id, at)


def _finish_result(store: Store, order_id: str, at: datetime) -> ResultJson:
    dispense = None
    with suppress(ConflictError):  # first, so that it is of this finish if that still stands afterwards
        dispense = json.loads(dispense_bundle(store, order_id))
    order, check, view = Ledger(store).read(order_id)
    finishes: list[tuple[Step, int]] = [
        (step, step.action.order_version) for step in check.steps if isinstance(step.action, Finished)
    ]
    undos = {step.action.step_number: step for step in check.steps if isinstance(step.action, Undone)}
    times = ((step.at, undos.get(step.number, step).at) for step, _ in finishes)
    place = next((place for place, each in enumerate(times) if at in each), None)
    if place is None:
        raise StoreError(f"a finish of order {order_id} is missing from its record: run rightpack audit verify")
    finish, version = finishes[place]
    if reopened := check.finish_step(order.version) != finish:
        with store.read() as connection:
            then = orders.past_versions(connection, order_id)[version]
        view, dispense = assess(then, replay(check.steps[: finish.number]), Facts(finish.at)), None
    return ResultJson(
        order_id=order_id,
        finish=place + 1,
        finished_at=finish.at,
        finished_by=finish.by,
        reason=finish.reason,
        reopened=reopened,
        reopened_at=undo.at if (undo := undos.get(finish.number)) else None,
        reopened_by=undo.by if undo else None,
        check=CheckJson.of(view),
        dispense=dispense,
    )
