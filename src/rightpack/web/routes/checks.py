"""Orders, scans, and what people decide about a check."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from rightpack.domain.catalogue import Kind
from rightpack.domain.people import Role
from rightpack.imaging.read import decode_picture
from rightpack.orders.view import State
from rightpack.station.orders import ImportResult
from rightpack.store.orders import OrderSummary
from rightpack.web.access import Operator, visible_check
from rightpack.web.answers import Check, Scan
from rightpack.web.bodies import TAKES_FILE, File, Key, OptionalOrderId, OrderId, Sent
from rightpack.web.services import Parts

router = APIRouter(prefix="/api", tags=["Checks"])
Distinct = Annotated[bool, Query(description="These packs are in no other scan of the order.")]


class ScannedText(Sent):
    text: str = Field(max_length=4000)
    pack_number: int | None = Field(None, description="The pack that the code is on. Else it is a pack of its own.")


class Reasoned(Sent):
    reason: str


class Naming(Reasoned):
    product_id: str
    kind: Kind | None = Field(None, description="With units_per_pack, chooses among a product's packaging levels.")
    units_per_pack: int | None = None


class Count(Sent):
    units: int | None = Field(description="null if the pack is whole.")


class Lot(Sent):
    lot: str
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
async def import_orders(person: Operator, services: Parts, data: File, name: str = "the file") -> list[ImportResult]:
    """A pick list (CSV or xlsx), FHIR JSON or an HL7 message. Importing it again changes nothing."""
    return list(await services.in_turn(lambda: services.orders.import_bytes(data, name, person)))


@router.get("/check")
def get_check(person: Operator, services: Parts, order_id: OrderId) -> Check:
    """Where an order's check stands. A finished one is for pharmacists."""
    return Check.of(visible_check(services, order_id, person))


@router.post("/scans/photo", **TAKES_FILE)
async def scan_photo(
    person: Operator,
    services: Parts,
    data: File,
    order_id: OptionalOrderId = None,
    distinct: Distinct = False,
    key: Key = None,
) -> Scan:
    """Recognises and records each pack in a photo."""

    def scan() -> Scan:
        picture = decode_picture(data, "the file")
        return Scan.of(services.checks.add_photo(order_id, picture, person, distinct=distinct, key=key))

    return await services.in_turn(scan)


@router.post("/scans/code")
async def scan_code(
    person: Operator,
    services: Parts,
    sent: ScannedText,
    order_id: OptionalOrderId = None,
    distinct: Distinct = False,
    key: Key = None,
) -> Scan:
    """Takes the text of a barcode scanner."""

    def scan() -> Scan:
        number = sent.pack_number
        return Scan.of(
            services.checks.add_code(order_id, sent.text, person, pack_number=number, distinct=distinct, key=key)
        )

    return await services.in_turn(scan)


@router.post("/scans/hand")
def add_by_hand(person: Operator, services: Parts, sent: Naming, order_id: OrderId, key: Key = None) -> Scan:
    """Adds a pack that neither camera nor scanner can judge, on the caller's word."""
    return Scan.of(services.checks.add_by_hand(order_id, person=person, key=key, **sent.model_dump()))


@router.post("/packs/{number}/resolve")
def resolve(person: Operator, services: Parts, number: int, sent: Naming, order_id: OrderId, key: Key = None) -> Check:
    """Says what a pack is. Only a pharmacist may overrule print or a code that was read as different."""
    return Check.of(services.checks.resolve(order_id, number, person=person, key=key, **sent.model_dump()))


@router.post("/packs/{number}/take-out")
def take_out(
    person: Operator, services: Parts, number: int, sent: Reasoned, order_id: OrderId, key: Key = None
) -> Check:
    """Says that a pack was taken out, or that a gap was looked into."""
    return Check.of(services.checks.take_out(order_id, number, person, sent.reason, key=key))


@router.post("/packs/{number}/count")
def count(person: Operator, services: Parts, number: int, sent: Count, order_id: OrderId, key: Key = None) -> Check:
    """Gives the units in a cut sheet or an opened carton."""
    return Check.of(services.checks.count(order_id, number, sent.units, person, key=key))


@router.post("/packs/{number}/lot")
def give_lot(person: Operator, services: Parts, number: int, sent: Lot, order_id: OrderId, key: Key = None) -> Check:
    """Gives a lot that no code told."""
    return Check.of(services.checks.give_lot(order_id, number, sent.lot, person, expiry=sent.expiry, key=key))


@router.post("/check/acknowledge")
def acknowledge(
    person: Operator, services: Parts, order_id: OrderId, product_id: str | None = None, key: Key = None
) -> Check:
    """Says that packs which might be one pack shown again are separate."""
    return Check.of(services.checks.acknowledge(order_id, person, product_id, key=key))


@router.post("/check/undo")
def undo(person: Operator, services: Parts, sent: Undo, order_id: OrderId, key: Key = None) -> Check:
    """Takes back a step. On a finished check, which needs a pharmacist, that reopens it."""
    return Check.of(services.checks.undo(order_id, person, sent.reason, sent.step, key=key))


@router.post("/check/finish")
def finish(person: Operator, services: Parts, order_id: OrderId, key: Key = None) -> Check:
    """Seals a complete check. It is refused while a pack in view has no verdict."""
    return Check.of(services.desk.finish(order_id, person, key))
