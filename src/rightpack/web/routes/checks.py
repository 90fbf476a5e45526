"""Orders, scans, and what people decide about a check."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from rightpack.domain.catalogue import Kind
from rightpack.domain.people import Role
from rightpack.imaging.read import decode_picture
from rightpack.orders.view import State
from rightpack.station.checks.scanners import LONGEST_NAME
from rightpack.station.orders.importing import ImportResult
from rightpack.station.reports.check_json import CheckJson, ScanJson
from rightpack.store.orders import OrderSummary
from rightpack.web.access import Operator, visible_check
from rightpack.web.bodies import TAKES_FILE, File, Key, OptionalOrderId, OrderId, Sent
from rightpack.web.services import Parts

router = APIRouter(prefix="/api", tags=["Checks"])
Latest = Annotated[bool, Query(description="A pharmacist's word that this is the newest version.")]
Distinct = Annotated[bool, Query(description="These packs are in no other scan of the order.")]


class ScannedText(Sent):
    text: str = Field(max_length=4000)
    pack_number: int | None = Field(None, description="The pack that the code is on. Else it is a pack of its own.")
    scanner: str | None = Field(None, max_length=LONGEST_NAME, description="The name under which it was tested.")


class Reasoned(Sent):
    reason: str


class Naming(Reasoned):
    product_id: str
    kind: Kind | None = Field(None, description="With units_per_pack, chooses among a product's packaging levels.")
    units_per_pack: int | None = None


class Count(Sent):
    units: int | None = Field(description="null if the pack is whole.")


class Lot(Sent):
    lot: str | None = None
    expiry: date | None = None


class Undo(Reasoned):
    step: int | None = Field(None, description="By default the latest.")


@router.get("/orders")
def list_orders(
    person: Operator,
    services: Parts,
    state: State | None = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[OrderSummary]:
    """Those changed last come first. An operator may list only the open ones."""
    if state is not State.OPEN:
        person.require(Role.PHARMACIST, "see the history")
    return services.orders.list(state, limit, offset)


@router.post("/orders", **TAKES_FILE)
async def import_orders(
    person: Operator, services: Parts, data: File, name: str = "the file", latest: Latest = False
) -> list[ImportResult]:
    """A pick list (CSV or xlsx), FHIR JSON or an HL7 message. Importing it again changes nothing."""
    return list(await services.in_turn(lambda: services.orders.import_bytes(data, name, person, as_latest=latest)))


@router.get("/check")
def get_check(person: Operator, services: Parts, order_id: OrderId) -> CheckJson:
    """Where an order's check stands. A finished one is for pharmacists."""
    return CheckJson.of(visible_check(services, order_id, person))


@router.post("/scans/photo", **TAKES_FILE)
async def scan_photo(
    person: Operator,
    services: Parts,
    data: File,
    order_id: OptionalOrderId = None,
    distinct: Distinct = False,
    key: Key = None,
) -> ScanJson:
    """Recognises and records each pack in a photo."""

    def scan() -> ScanJson:
        picture = decode_picture(data, "the file")
        return ScanJson.of(services.checks.add_photo(order_id, picture, person, distinct=distinct, key=key))

    return await services.in_turn(scan)


@router.post("/scans/code")
async def scan_code(
    person: Operator,
    services: Parts,
    sent: ScannedText,
    order_id: OptionalOrderId = None,
    distinct: Distinct = False,
    key: Key = None,
) -> ScanJson:
    """Takes the text of a barcode scanner."""

    def scan() -> ScanJson:
        return ScanJson.of(services.checks.add_code(order_id, person=person, distinct=distinct, key=key, **dict(sent)))

    return await services.in_turn(scan)


@router.post("/scans/hand")
def add_by_hand(person: Operator, services: Parts, sent: Naming, order_id: OrderId, key: Key = None) -> ScanJson:
    """Adds a pack that neither camera nor scanner can judge, on the caller's word."""
    return ScanJson.of(services.checks.add_by_hand(order_id, person=person, key=key, **sent.model_dump()))


@router.post("/packs/{number}/resolve")
def resolve(
    person: Operator, services: Parts, number: int, sent: Naming, order_id: OrderId, key: Key = None
) -> CheckJson:
    """Says what a pack is. Only a pharmacist may overrule print or a code that was read as different."""
    return CheckJson.of(services.checks.resolve(order_id, number, person=person, key=key, **sent.model_dump()))


@router.post("/packs/{number}/take-out")
def take_out(
    person: Operator, services: Parts, number: int, sent: Reasoned, order_id: OrderId, key: Key = None
) -> CheckJson:
    """Says that a pack was taken out, or that a gap was looked into."""
    return CheckJson.of(services.checks.take_out(order_id, number, person, sent.reason, key=key))


@router.post("/packs/{number}/count")
def count(person: Operator, services: Parts, number: int, sent: Count, order_id: OrderId, key: Key = None) -> CheckJson:
    """Gives the units in a cut sheet or an opened carton."""
    return CheckJson.of(services.checks.count(order_id, number, sent.units, person, key=key))


@router.post("/packs/{number}/lot")
def give_lot(
    person: Operator, services: Parts, number: int, sent: Lot, order_id: OrderId, key: Key = None
) -> CheckJson:
    """Gives the lot, the expiry or both, as a person reads them."""
    return CheckJson.of(services.checks.give_lot(order_id, number, sent.lot, person, expiry=sent.expiry, key=key))


@router.post("/check/acknowledge")
def acknowledge(
    person: Operator, services: Parts, order_id: OrderId, product_id: str | None = None, key: Key = None
) -> CheckJson:
    """Says that packs which might be one pack shown again are separate."""
    return CheckJson.of(services.checks.acknowledge(order_id, person, product_id, key=key))


@router.post("/check/undo")
def undo(person: Operator, services: Parts, sent: Undo, order_id: OrderId, key: Key = None) -> CheckJson:
    """Takes back a step. On a finished check, which needs a pharmacist, that reopens it."""
    return CheckJson.of(services.checks.undo(order_id, person, sent.reason, sent.step, key=key))


@router.post("/check/finish")
def finish(person: Operator, services: Parts, order_id: OrderId, key: Key = None) -> CheckJson:
    """Seals a complete check. It is refused while a pack in view has no verdict."""
    return CheckJson.of(services.workstation.finish(order_id, person, key))
