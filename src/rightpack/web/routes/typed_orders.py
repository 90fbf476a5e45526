"""Orders that are typed, and come in no file."""

from fastapi import APIRouter
from pydantic import Field

from rightpack.station.orders.typed_orders import TypedLine, add_typed_order
from rightpack.station.reports.check_json import CheckJson
from rightpack.web.access import Operator
from rightpack.web.bodies import Sent
from rightpack.web.services import Parts

router = APIRouter(prefix="/api", tags=["Checks"])


class TypedOrder(Sent):
    order_id: str | None = Field(None, description="It is made up if there is none. If it is taken, 409.")
    lines: list[TypedLine]


@router.post("/orders/typed")
def type_order(person: Operator, services: Parts, sent: TypedOrder) -> CheckJson:
    """Adds an order of the catalogue's products, in whole packs or in units."""
    return CheckJson.of(services.checks.view(add_typed_order(services.store, sent.lines, person, sent.order_id)))
