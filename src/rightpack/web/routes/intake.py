"""Orders that arrive by themselves."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from rightpack.store.orders.refusals import RefusedOrder
from rightpack.web.access import OPERATORS, Operator
from rightpack.web.bodies import Sent
from rightpack.web.services import Parts

router = APIRouter(prefix="/api/intake", tags=["Intake"], dependencies=[OPERATORS])


class IntakeState(BaseModel):
    inbox: bool = Field(description="Whether this station watches an incoming folder.")
    outbox: bool = Field(description="Whether this station writes results to an outgoing folder.")
    mllp_port: int | None = Field(description="Where this station listens for HL7; null if it does not.")
    troubles: list[str] = Field(description="Why a folder is not being served at present.")
    refused: int = Field(description="Refusals that nobody has dismissed, over all stations.")


class Dismissal(Sent):
    reason: str


@router.get("")
def get_intake(services: Parts) -> IntakeState:
    """How orders arrive at this station, and whether anything needs a person. A `changed` event follows a change."""
    intake = services.intake
    return IntakeState(
        inbox=intake.settings.inbox is not None,
        outbox=intake.settings.outbox is not None,
        mllp_port=intake.listener.port if intake.listener else None,
        troubles=intake.troubles,
        refused=intake.arrivals.count_refused(),
    )


@router.get("/refusals")
def list_refusals(
    services: Parts,
    dismissed: Annotated[bool, Query(description="Also those that were dismissed.")] = False,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[RefusedOrder]:
    """Orders that arrived by themselves and were refused, the latest first."""
    return services.intake.arrivals.refused(dismissed, limit, offset)


@router.post("/refusals/{refusal_id}/retry")
def retry_refusal(services: Parts, refusal_id: int) -> bool:
    """Has the refused file read again. False if this station does not have it, so that it must be sent again."""
    return services.intake.retry(refusal_id)


@router.post("/refusals/{refusal_id}/dismiss", status_code=204)
def dismiss_refusal(person: Operator, services: Parts, refusal_id: int, sent: Dismissal) -> None:
    """Says that a refusal has been dealt with. It stays on record, and a second time changes nothing."""
    services.intake.arrivals.dismiss(refusal_id, person, sent.reason)
