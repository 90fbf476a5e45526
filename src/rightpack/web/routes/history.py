"""What was checked, for pharmacists."""

import io
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import date, datetime
from typing import Annotated, TextIO

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from pydantic import BaseModel, Field

from rightpack.checking.steps import describe
from rightpack.checking.view import State
from rightpack.domain.errors import InputError
from rightpack.imaging.clean import media_type
from rightpack.orders.model import Direction, OrderFormat
from rightpack.station.checks.ledger import Ledger
from rightpack.station.reports import export, records
from rightpack.station.reports.check_report import html_report
from rightpack.station.reports.day_counts import DayCounts, day_counts
from rightpack.station.reports.dispense import dispense_bundle
from rightpack.station.reports.local_time import zone_name
from rightpack.station.reports.lost_photos import lost_photos
from rightpack.station.reports.pack_records import PackRecord, every_pack, pack_records, packs_of_checks
from rightpack.station.reports.records import FoundCheck, RecordSearch
from rightpack.web.access import PHARMACISTS
from rightpack.web.bodies import Jpeg, OrderId, printable
from rightpack.web.services import Parts

router = APIRouter(prefix="/api", tags=["History"], dependencies=[PHARMACISTS])
_LONGEST_TERM = 200
_CHUNK_BYTES = 1 << 16


class PastStep(BaseModel):
    number: int
    at: datetime
    by: str
    summary: str
    reason: str


class CheckHistory(BaseModel):
    is_prescription: bool
    steps: list[PastStep]
    packs: list[PackRecord] = Field(description="Undone ones too.")
    time_zone: str = Field(description="The station's, in which the steps' times are given.")
    lost_photos: dict[int, str] = Field(description="By pack number, why its photo can no longer be shown.")


class Record(BaseModel):
    sequence: int
    at: datetime
    local_time: datetime = Field(description="The same moment in the station's time zone.")
    actor: str
    action: str
    summary: str
    reason: str
    order_id: str | None
    product_ids: list[str]
    lots: list[str]
    serials: list[str]
    photos: list[str]
    lost_photos: dict[str, str] = Field(description="For each that can no longer be shown, why not.")


class Total(BaseModel):
    total: int = Field(description="How many match, on all pages.")


class CheckPage(Total):
    checks: list[FoundCheck]


class Csv(StreamingResponse):
    media_type = "text/csv"


def _search(
    text: Annotated[str, Query(max_length=_LONGEST_TERM, description="An order, product, lot, serial or person.")] = "",
    order_id: Annotated[str, Query(max_length=_LONGEST_TERM)] = "",
    product_id: Annotated[str, Query(max_length=_LONGEST_TERM, description="Its id, name or code.")] = "",
    lot: Annotated[str, Query(max_length=_LONGEST_TERM)] = "",
    serial: Annotated[str, Query(max_length=_LONGEST_TERM)] = "",
    person: Annotated[str, Query(max_length=_LONGEST_TERM)] = "",
    exact: Annotated[bool, Query(description="Match whole values, and no parts of them.")] = False,
    since: Annotated[date | None, Query(description="The first day, in the station's time zone.")] = None,
    until: Annotated[date | None, Query(description="The last day, included.")] = None,
    day: Annotated[date | None, Query(description="In place of since and until.")] = None,
    scanner: Annotated[str | None, Query(max_length=_LONGEST_TERM, description="The one that typed `text`.")] = None,
) -> RecordSearch:
    if day and (since or until):
        raise InputError("give either day, or since and until")
    return RecordSearch(text, order_id, product_id, lot, serial, person, exact, since or day, until or day, scanner)


Wanted = Annotated[RecordSearch, Depends(_search)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=10**9)]


@router.get("/day")
def get_day(services: Parts, day: date | None = None) -> DayCounts:
    """A day's counts, referral rate and its causes, over all stations. By default today, in the station's zone."""
    return day_counts(services.store, day)


@router.get("/checks")
def search_checks(
    services: Parts,
    search: Wanted,
    state: State | None = None,
    direction: Direction | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> CheckPage:
    """The checks that have an entry which meets every condition given. Those changed last come first."""
    found = records.find_checks(services.store, search, state, direction)
    return CheckPage(total=len(found), checks=list(records.read_checks(services.store, found[offset : offset + limit])))


@router.get("/checks/export", response_class=Csv, status_code=200)
def export_checks(
    services: Parts, search: Wanted, state: State | None = None, direction: Direction | None = None
) -> Response:
    """All the checks that a search finds, as CSV."""
    found = records.read_checks(services.store, records.find_checks(services.store, search, state, direction))
    return _download("checks.csv", lambda file: export.write_checks(found, file))


@router.get("/checks/packs/export", response_class=Csv, status_code=200)
def export_packs(
    services: Parts, search: Wanted, state: State | None = None, direction: Direction | None = None
) -> Response:
    """Every pack of the checks that a search finds, with its lot, serial and person, as CSV."""
    packs = packs_of_checks(services.store, records.find_checks(services.store, search, state, direction))
    return _download("packs.csv", lambda file: export.write_packs(packs, file))


@router.get("/check/history")
def get_history(services: Parts, order_id: OrderId) -> CheckHistory:
    """Who did what in a check, and why."""
    order, check, view = Ledger(services.store).read(order_id)
    steps = [
        PastStep(
            number=each.number, at=each.at.astimezone(), by=each.by, summary=describe(each.action), reason=each.reason
        )
        for each in check.steps
    ]
    photos = {pack.number: pack.photo_sha256 for pack in every_pack(view) if pack.photo_sha256}
    lost = lost_photos(services.store, photos.values())
    return CheckHistory(
        is_prescription=order.source in (OrderFormat.PRESCRIPTION, OrderFormat.HL7),
        steps=steps,
        packs=pack_records(check, view),
        time_zone=zone_name(),
        lost_photos={number: lost[sha256] for number, sha256 in photos.items() if sha256 in lost},
    )


@router.get("/check/report", response_class=HTMLResponse)
def get_report(services: Parts, order_id: OrderId) -> Response:
    """A page to print, with the photos inside."""
    return printable(html_report(services.store, order_id))


@router.get("/check/dispense")
def get_dispense(services: Parts, order_id: OrderId) -> Response:
    """A finished prescription as a FHIR Bundle of MedicationDispense."""
    return Response(dispense_bundle(services.store, order_id), media_type="application/fhir+json")


@router.get("/records")
def list_records(services: Parts, search: Wanted, limit: Limit = 100, offset: Offset = 0) -> list[Record]:
    """A page of the entries that meet every condition given, newest first. `records/count` says how many there are."""
    with records.find_entries(services.store, search, limit, offset) as found:
        entries = list(found)
    lost = lost_photos(services.store, {photo for entry in entries if entry.action == "scan" for photo in entry.photos})
    return [
        Record.model_validate(
            records.entry_fields(entry) | {"lost_photos": {each: lost[each] for each in entry.photos if each in lost}}
        )
        for entry in entries
    ]


@router.get("/records/count")
def count_records(services: Parts, search: Wanted) -> Total:
    """How many entries meet every condition given."""
    return Total(total=records.count_entries(services.store, search))


@router.get("/records/export", response_class=Csv, status_code=200)
def export_records(services: Parts, search: Wanted) -> Response:
    """All the entries that a search finds, oldest first, as CSV."""
    with records.find_entries(services.store, search) as found:
        return _download("record.csv", lambda file: export.write_entries(found, file))


@router.get("/photos/{sha256}", response_class=Jpeg)
def get_photo(services: Parts, sha256: str) -> Response:
    """A photo of the record, as it is stored: a JPEG or a PNG."""
    data = services.store.catalogue.photo(sha256)
    return Response(data, media_type=media_type(data))


def _download(name: str, write: Callable[[TextIO], object]) -> Response:
    """A CSV response that is written in full first, so that a fault never gives a file that ends early."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
        write(text)
        size_bytes = text.detach().tell()
        on_failure.pop_all()

    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk

    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Length": str(size_bytes)}
    return Csv(chunks(), headers=headers)
