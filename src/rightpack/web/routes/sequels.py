"""What may follow a check that is over. An operator may ask, so the answer names no product."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from rightpack.checking.view import State, Status
from rightpack.orders.model import Direction
from rightpack.web.access import OPERATORS
from rightpack.web.bodies import OrderId
from rightpack.web.services import Parts

router = APIRouter(prefix="/api", tags=["Checks"], dependencies=[OPERATORS])


class Sequels(BaseModel):
    order_id: str
    direction: Direction
    state: State
    status: Status
    repeats: int | None = Field(description="The most repeats that any line allows, whether or not they are used.")
    open_owing_id: str | None = Field(description="The order for what is still owed, if that can be checked now.")


@router.get("/check/sequels")
def get_sequels(services: Parts, order_id: OrderId) -> Sequels:
    """How a check ended, and whether it has an owing or repeats."""
    view = owing = services.checks.view(order_id)
    while owing.owed_order_id:  # an owing may have been closed short in its turn
        owing = services.checks.view(owing.owed_order_id)
    return Sequels(
        order_id=view.order_id,
        direction=view.direction,
        state=view.state,
        status=view.status,
        repeats=view.repeats,
        open_owing_id=owing.order_id if owing is not view and owing.state is State.OPEN else None,
    )
