"""The further views that references learn from recorded packs."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from rightpack.web.access import Pharmacist
from rightpack.web.bodies import OrderId
from rightpack.web.services import Parts

router = APIRouter(prefix="/api", tags=["Catalogue"])


class LessonJson(BaseModel):
    product_id: str
    reference_id: int
    view_id: int
    still_referred: str | None = Field(description="Why that very photo is still not confirmed; null if it now is.")
    message: str


@router.post("/packs/{number}/learn")
async def learn_view(person: Pharmacist, services: Parts, number: int, order_id: OrderId) -> LessonJson:
    """Makes an unclear pack that has been resolved a further view of its reference. 409 says why it cannot be."""
    lesson = await services.in_turn(lambda: services.station.learn_view(order_id, number, by=person))
    return LessonJson(**lesson.as_fields())


@router.delete("/product/views/{view_id}", status_code=204)
def forget_view(person: Pharmacist, services: Parts, view_id: int, product_id: str) -> None:
    """Removes a learnt view. Its photo stays in the record."""
    services.station.forget_view(product_id, view_id, by=person)
