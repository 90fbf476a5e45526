"""What bars a pack whatever its order says: recalled lots, and the minimum shelf life."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from rightpack.orders.recalls import RecallState
from rightpack.station.orders.recalls import ListedRecall, RecallImport, Recalls
from rightpack.station.orders.trace import PastCheck
from rightpack.station.reports.trace_report import trace_csv, trace_page
from rightpack.web.access import PHARMACISTS, Pharmacist
from rightpack.web.bodies import TAKES_FILE, File, Sent, printable
from rightpack.web.services import Parts

router = APIRouter(prefix="/api", tags=["Recalls"], dependencies=[PHARMACISTS])
_EXACT = "Each entry is one lot as it is printed, however it looks."


class _Csv(Response):
    media_type = "text/csv"


class RecallPage(BaseModel):
    total: int = Field(description="How many match, on all pages.")
    unclear: int = Field(
        description="How many of those hold back every pack, as their lot may be a range, list or word."
    )
    recalls: list[ListedRecall]


class NewRecall(Sent):
    product_id: str
    lots: str = Field(max_length=10_000, description="With commas between them, or * for every lot.")
    reason: str
    exact: bool = Field(False, description=_EXACT)


class SettledLots(Sent):
    lots: str | None = Field(None, max_length=100_000, description="With commas between them. Default: those proposed.")
    exact: bool = Field(False, description=_EXACT)


class Closing(Sent):
    reason: str
    withdraw: bool = Field(False, description="Lift it, so that its packs pass again.")


class ShelfLife(Sent):
    days: int = Field(strict=True, description="How long a pack must still keep.")


@router.get("/recalls")
def list_recalls(
    services: Parts,
    search: Annotated[str, Query(max_length=512, description="A product, lot or reason, or a pack's scan.")] = "",
    state: RecallState | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0)] = 0,
    scanner: Annotated[str | None, Query(max_length=200, description="The one that typed `search`.")] = None,
) -> RecallPage:
    """Those whose lot is unclear come first, and then the newest."""
    found = Recalls(services.store).search(search, state, scanner)
    unclear = sum(each.unclear for each in found)
    return RecallPage(total=len(found), unclear=unclear, recalls=list(found[offset : offset + limit]))


@router.post("/recalls")
def add_recall(person: Pharmacist, services: Parts, sent: NewRecall) -> RecallImport:
    """Bars lots of one product, and lists the checks that held them."""
    return Recalls(services.store).add(person=person, **dict(sent))


@router.post("/recalls/import", **TAKES_FILE)
def import_recalls(
    person: Pharmacist,
    services: Parts,
    data: File,
    name: str = "the file",
    exact: Annotated[bool, Query(description=_EXACT)] = False,
) -> RecallImport:
    """Bars the lots in a list. Look at `refused`, and at the products that are `held` for those rows."""
    return Recalls(services.store).import_bytes(data, name, person, exact=exact)


@router.get("/recalls/{recall_id}/trace")
def trace_recall(services: Parts, recall_id: int) -> list[PastCheck]:
    """Every check that held the recall's lot, or may have held it."""
    return list(Recalls(services.store).past_checks(recall_id))


@router.get("/recalls/{recall_id}/trace/report", response_class=HTMLResponse)
def print_trace(services: Parts, recall_id: int) -> Response:
    """The same, as a page to print."""
    recalls = Recalls(services.store)
    return printable(trace_page(recalls.get(recall_id), recalls.past_checks(recall_id)))


@router.get("/recalls/{recall_id}/trace/export", response_class=_Csv)
def export_trace(services: Parts, recall_id: int) -> Response:
    """The same, as CSV."""
    headers = {"Content-Disposition": f'attachment; filename="recall-{recall_id}.csv"'}
    return _Csv(trace_csv(Recalls(services.store).past_checks(recall_id)), headers=headers)


@router.post("/recalls/{recall_id}/settle")
def settle_recall(person: Pharmacist, services: Parts, recall_id: int, sent: SettledLots) -> RecallImport:
    """Replaces a recall whose lot is unclear with one for each lot that it means."""
    return Recalls(services.store).settle(recall_id, person, sent.lots, exact=sent.exact)


@router.post("/recalls/{recall_id}/confirm-lot", status_code=204)
def confirm_recalled_lot(person: Pharmacist, services: Parts, recall_id: int) -> None:
    """Says that an unclear lot is one lot, just as it is printed on the pack."""
    Recalls(services.store).confirm_lot(recall_id, person)


@router.post("/recalls/{recall_id}/close", status_code=204)
def close_recall(person: Pharmacist, services: Parts, recall_id: int, sent: Closing) -> None:
    """Stops asking for the lot of every pack. What was recalled stays barred, unless the recall is withdrawn."""
    Recalls(services.store).close(recall_id, person, sent.reason, withdraw=sent.withdraw)


@router.get("/shelf-life")
def get_shelf_life(services: Parts) -> ShelfLife:
    """The minimum shelf life."""
    return ShelfLife(days=services.orders.shelf_life_days())


@router.put("/shelf-life")
def set_shelf_life(person: Pharmacist, services: Parts, sent: ShelfLife) -> ShelfLife:
    """Sets the minimum shelf life, for every station of the store."""
    services.orders.set_shelf_life_days(sent.days, person)
    return sent
