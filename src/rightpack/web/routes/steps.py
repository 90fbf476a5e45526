"""One step of a check, so that whoever undoes it sees what it was."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel

from rightpack.checking.steps import describe, packs_touched
from rightpack.domain.errors import NotFoundError
from rightpack.web.access import Operator, visible_check
from rightpack.web.bodies import OrderId
from rightpack.web.services import Parts

router = APIRouter(prefix="/api", tags=["Checks"])


class NamedPack(BaseModel):
    number: int
    name: str | None


class TakenStep(BaseModel):
    number: int
    at: datetime
    by: str
    summary: str
    packs: list[NamedPack]


@router.get("/check/step")
def get_step(person: Operator, services: Parts, order_id: OrderId, number: int) -> TakenStep:
    """What a step did, to which packs, and who took it. A check's `last_step` is the one that an undo takes back."""
    view = visible_check(services, order_id, person)
    steps = services.checks.steps(view.order_id)
    if not 1 <= number <= len(steps):
        raise NotFoundError(f"there is no step {number}")
    step = steps[number - 1]
    packs = [
        NamedPack(number=pack.number, name=pack.name) for pack in map(view.pack, packs_touched(step.action)) if pack
    ]
    return TakenStep(number=number, at=step.at, by=step.by, summary=describe(step.action), packs=packs)
