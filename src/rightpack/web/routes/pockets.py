"""The pockets of a sheet's reference, by which its cut pieces are counted."""

from fastapi import APIRouter
from pydantic import Field, FiniteFloat

from rightpack.recognition.blister.layout import GridChoice, SheetLayout
from rightpack.station.catalogue.pockets import confirm_pockets, pockets_of, withdraw_pockets
from rightpack.web.access import OPERATORS, Pharmacist
from rightpack.web.bodies import Sent
from rightpack.web.services import Parts

router = APIRouter(prefix="/api", tags=["Catalogue"], dependencies=[OPERATORS])


class ChosenGrid(Sent):
    columns: int = Field(description="How many stand side by side along the top of the layout's outline.")
    rows: int
    tab_ends_at: tuple[FiniteFloat, FiniteFloat] | None = Field(
        None, description="A point in the photo. The tab reaches to it from the nearest side; a corner means no tab."
    )

    def as_choice(self) -> GridChoice:
        return GridChoice(self.columns, self.rows, self.tab_ends_at)


class ConfirmedGrid(Sent):
    grid: ChosenGrid | None = Field(None, description="Without it, the layout is confirmed as it is.")
    revision: int | None = Field(None, description="The reference's, as it was shown. If it has changed, 409.")


@router.get("/references/{reference_id}/pockets")
def get_pockets(services: Parts, reference_id: int) -> SheetLayout:
    """As a pharmacist confirmed them, or else as they are proposed from the photo."""
    return pockets_of(services.store, reference_id)


@router.post("/references/{reference_id}/pockets/preview")
def preview_pockets(services: Parts, reference_id: int, sent: ChosenGrid) -> SheetLayout:
    """The layout that a correction would give. Nothing is changed."""
    return pockets_of(services.store, reference_id, sent.as_choice())


@router.put("/references/{reference_id}/pockets")
def put_pockets(person: Pharmacist, services: Parts, reference_id: int, sent: ConfirmedGrid) -> SheetLayout:
    """Confirms them, so that cut pieces are counted with no question."""
    choice = sent.grid.as_choice() if sent.grid else None
    return confirm_pockets(services.store, reference_id, person, choice, sent.revision)


@router.delete("/references/{reference_id}/pockets")
def delete_pockets(person: Pharmacist, services: Parts, reference_id: int) -> SheetLayout:
    """Withdraws the confirmation."""
    return withdraw_pockets(services.store, reference_id, person)
