"""Orders, scans, and what people decide about a check."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import HTMLResponse
from pydantic import AwareDatetime, Field

from rightpack.checking.decisions import DECISIONS
from rightpack.checking.steps import Discrepancy
from rightpack.checking.view import State
from rightpack.domain.catalogue import Kind
from rightpack.domain.people import Person, Role
from rightpack.imaging.read import decode_picture
from rightpack.orders.model import Direction
from rightpack.station.checks.scanners import LONGEST_NAME
from rightpack.station.orders.importing import ImportResult
from rightpack.station.reports.check_json import CheckJson, ScanJson
from rightpack.station.reports.check_report import discrepancy_list
from rightpack.store.orders.orders import OrderSummary
from rightpack.web.access import Operator, visible_check
from rightpack.web.bodies import (
    TAKES_FILE,
    TAKES_FILES,
    File,
    Files,
    Key,
    Limit,
    OptionalOrderId,
    OrderId,
    Sent,
    printable,
)
from rightpack.web.decision_routes import add_decision_route
from rightpack.web.services import Parts, Services

router = APIRouter(prefix="/api", tags=["Checks"])
Latest = Annotated[bool, Query(description="A pharmacist's word that this is the newest version.")]
SavedAt = Annotated[AwareDatetime | None, Query(description="When the file was last written. It tells lists apart.")]
Distinct = Annotated[bool, Query(description="These packs are in no other scan of the order.")]


class ScannedText(Sent):
    text: str = Field(max_length=4000)
    pack_number: int | None = Field(None, description="The pack that the code is on. Else it is a pack of its own.")
    scanner: str | None = Field(None, max_length=LONGEST_NAME, description="The name under which it was tested.")
    counter: str | None = Field(
        None, max_length=LONGEST_NAME, description="Tells callers apart, so that a second symbol joins its own pack."
    )


class Reasoned(Sent):
    reason: str


class ChosenProduct(Reasoned):
    product_id: str
    kind: Kind | None = Field(None, description="With units_per_pack, chooses among a product's packaging levels.")
    units_per_pack: int | None = None


class Repeating(Sent):
    reason: str | None = Field(None, description="A pharmacist's, for an order that states no repeats.")


class ClosingShort(Reasoned):
    discrepancies: list[Discrepancy] | None = Field(None, description="As they were shown. If they differ now, 409.")


def _hold_back_finish(_person: Operator, services: Parts, order_id: OptionalOrderId = None) -> Iterator[None]:
    with services.workstation.receiving_scan(order_id):
        yield


# It begins before the upload is read, and ends before the answer is sent.
_HOLDS_BACK_FINISH = [Depends(_hold_back_finish, scope="function")]


@router.get("/orders")
def list_orders(
    person: Operator,
    services: Parts,
    state: State | None = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[OrderSummary]:
    """A page of the orders. Those changed last come first. An operator may list only the open ones."""
    if state is not State.OPEN:
        person.require(Role.PHARMACIST, "see the history")
    return services.orders.list(state, limit, offset)


@router.post("/orders", **TAKES_FILE)
async def import_orders(
    person: Operator,
    services: Parts,
    data: File,
    name: str = "the file",
    latest: Latest = False,
    saved_at: SavedAt = None,
) -> list[ImportResult]:
    """A list, FHIR as JSON, NDJSON or XML, or an HL7 message. Importing it again changes nothing."""
    return list(
        await services.in_turn(
            lambda: services.orders.import_bytes(data, name, person, as_latest=latest, saved_at=saved_at)
        )
    )


@router.get("/check")
def get_check(
    person: Operator,
    services: Parts,
    order_id: OrderId,
    limit: Limit = None,
    before_pack: Annotated[int | None, Query(description="With limit: the packs before this one.")] = None,
) -> CheckJson:
    """Where an order's check stands. A finished one is for pharmacists."""
    return CheckJson.of(visible_check(services, order_id, person), limit, before_pack)


@router.get("/check/discrepancies")
def get_discrepancies(person: Operator, services: Parts, order_id: OrderId) -> list[Discrepancy]:
    """What is amiss in a delivery, or short in an order. Once the check is closed, they stay as they were sealed."""
    return list(services.checks.discrepancies(_with_visible_list(services, order_id, person)))


@router.get("/check/discrepancy-list", response_class=HTMLResponse)
def get_discrepancy_list(person: Operator, services: Parts, order_id: OrderId) -> Response:
    """The same, as a page to print."""
    return printable(discrepancy_list(services.store, _with_visible_list(services, order_id, person)))


@router.post("/orders/repeat")
def repeat(person: Operator, services: Parts, order_id: OrderId, sent: Repeating | None = None) -> CheckJson:
    """Starts the next repeat of a finished order. It is refused while an earlier one is open, so a retry adds none."""
    return CheckJson.of(services.checks.view(services.orders.repeat(order_id, person, sent.reason if sent else None)))


@router.post("/scans/photo", dependencies=_HOLDS_BACK_FINISH, **TAKES_FILE)
async def scan_photo(
    person: Operator,
    services: Parts,
    data: File,
    order_id: OptionalOrderId = None,
    distinct: Distinct = False,
    key: Key = None,
    limit: Limit = None,
) -> ScanJson:
    """Recognises and records each pack in a photo."""

    def scan() -> ScanJson:
        picture = decode_picture(data, "the file")
        return ScanJson.of(services.checks.add_photo(order_id, picture, person, distinct=distinct, key=key), limit)

    return await services.in_turn(scan)


@router.post("/scans/views", dependencies=_HOLDS_BACK_FINISH, **TAKES_FILES)
async def scan_views(
    person: Operator,
    services: Parts,
    files: Files,
    order_id: OptionalOrderId = None,
    distinct: Distinct = False,
    key: Key = None,
    limit: Limit = None,
) -> ScanJson:
    """Weighs up to five photos of one pack together, and records it once."""

    def scan() -> ScanJson:
        pictures = [decode_picture(data, f"file {number}") for number, data in enumerate(files, 1)]
        return ScanJson.of(services.checks.add_views(order_id, pictures, person, distinct=distinct, key=key), limit)

    return await services.in_turn(scan)


@router.post("/scans/again", dependencies=_HOLDS_BACK_FINISH, **TAKES_FILE)
async def scan_again(
    person: Operator,
    services: Parts,
    data: File,
    order_id: OrderId,
    pack_number: int,
    key: Key = None,
    limit: Limit = None,
) -> ScanJson:
    """Weighs a further photo of an unclear pack with its earlier ones. It must show that pack alone."""

    def scan() -> ScanJson:
        picture = decode_picture(data, "the file")
        return ScanJson.of(services.checks.see_again(order_id, pack_number, picture, person, key=key), limit)

    return await services.in_turn(scan)


@router.post("/scans/code", dependencies=_HOLDS_BACK_FINISH)
async def scan_code(
    person: Operator,
    services: Parts,
    sent: ScannedText,
    order_id: OptionalOrderId = None,
    distinct: Distinct = False,
    key: Key = None,
    limit: Limit = None,
) -> ScanJson:
    """Takes the text of a barcode scanner."""

    def scan() -> ScanJson:
        return ScanJson.of(
            services.checks.add_code(order_id, person=person, distinct=distinct, key=key, **dict(sent)), limit
        )

    return await services.in_turn(scan)


@router.post("/scans/hand")
def add_by_hand(
    person: Operator, services: Parts, sent: ChosenProduct, order_id: OrderId, key: Key = None, limit: Limit = None
) -> ScanJson:
    """Adds a pack that neither camera nor scanner can judge, on the caller's word."""
    return ScanJson.of(services.checks.add_by_hand(order_id, person=person, key=key, **sent.model_dump()), limit)


@router.post("/check/finish")
def finish(person: Operator, services: Parts, order_id: OrderId, key: Key = None, limit: Limit = None) -> CheckJson:
    """Seals a complete check. It is refused while a pack in view, a photo or a scan has no verdict."""
    return CheckJson.of(services.workstation.finish(order_id, person, key), limit)


@router.post("/check/finish-short")
def finish_short(
    person: Operator, services: Parts, sent: ClosingShort, order_id: OrderId, key: Key = None, limit: Limit = None
) -> CheckJson:
    """Closes an order with items owed, or a delivery with discrepancies. The station keeps it called up."""
    return CheckJson.of(services.workstation.finish(order_id, person, key, sent.reason, sent.discrepancies), limit)


def _with_visible_list(services: Services, order_id: str, person: Person) -> str:
    """The order's id, if the person may see its list. A delivery is about no patient, so any operator may."""
    view = services.checks.view(order_id)
    return (view if view.direction is Direction.IN else visible_check(services, order_id, person)).order_id


for _decision in DECISIONS:
    add_decision_route(router, _decision)
