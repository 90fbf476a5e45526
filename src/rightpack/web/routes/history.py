"""What was checked, for pharmacists."""

from datetime import date, datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from rightpack.imaging.clean import media_type
from rightpack.orders.model import Source
from rightpack.orders.steps import describe
from rightpack.station.checks.ledger import Ledger
from rightpack.station.reports.check_report import dispense_bundle, html_report
from rightpack.station.reports.history import DayCounts, day_counts
from rightpack.station.reports.records import Search, entry_fields, find_entries
from rightpack.web.access import PHARMACISTS
from rightpack.web.bodies import Jpeg, OrderId, printable
from rightpack.web.services import Parts

router = APIRouter(prefix="/api", tags=["History"], dependencies=[PHARMACISTS])


class Step(BaseModel):
    number: int
    at: datetime
    by: str
    summary: str
    reason: str


class History(BaseModel):
    is_prescription: bool
    steps: list[Step]


class Record(BaseModel):
    sequence: int
    at: datetime
    actor: str
    action: str
    summary: str
    reason: str
    order_id: str | None
    product_ids: list[str]
    lots: list[str]
    photos: list[str]


@router.get("/day")
def get_day(services: Parts, day: date | None = None) -> DayCounts:
    """A day's counts, referral rate and its causes, over all stations. By default today, in the station's zone."""
    return day_counts(services.store, day)


@router.get("/check/history")
def get_history(services: Parts, order_id: OrderId) -> History:
    """Who did what in a check, and why."""
    order, check, _ = Ledger(services.store).read(order_id)
    steps = [
        Step(number=step.number, at=step.at, by=step.by, summary=describe(step.action), reason=step.reason)
        for step in check.steps
    ]
    return History(is_prescription=order.source in (Source.PRESCRIPTION, Source.HL7), steps=steps)


@router.get("/check/report", response_class=HTMLResponse)
def get_report(services: Parts, order_id: OrderId) -> Response:
    """A page to print, with the photos inside."""
    return printable(html_report(services.store, order_id))


@router.get("/check/dispense")
def get_dispense(services: Parts, order_id: OrderId) -> Response:
    """A finished prescription as a FHIR Bundle of MedicationDispense."""
    return Response(dispense_bundle(services.store, order_id), media_type="application/fhir+json")


@router.get("/records")
def list_records(
    services: Parts,
    day: date | None = None,
    order_id: str | None = None,
    product_id: str | None = None,
    lot: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[Record]:
    """The latest entries of the audit record that meet every condition given."""
    with find_entries(services.store, Search(order_id, product_id, lot, day, day), limit) as entries:
        return [Record.model_validate(entry_fields(entry)) for entry in entries]


@router.get("/photos/{sha256}", response_class=Jpeg)
def get_photo(services: Parts, sha256: str) -> Response:
    """A photo of the record, as it is stored: a JPEG or a PNG."""
    data = services.store.catalogue.photo(sha256)
    return Response(data, media_type=media_type(data))
