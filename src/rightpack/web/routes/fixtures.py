"""What belongs to this station's rig, and is no item."""

from fastapi import APIRouter
from pydantic import BaseModel

from rightpack.imaging.read import decode_picture
from rightpack.store.rigs.fixtures import load_empty_rig
from rightpack.web.access import PHARMACISTS, Pharmacist
from rightpack.web.bodies import TAKES_FILE, File
from rightpack.web.services import Parts

router = APIRouter(prefix="/api/station/fixtures", tags=["Station"], dependencies=[PHARMACISTS])


class Fixtures(BaseModel):
    rig: str
    marked: bool


@router.get("")
def get_fixtures(services: Parts) -> Fixtures:
    """Whether this station's rig has marked fixtures."""
    with services.store.read() as connection:
        return Fixtures(rig=services.station.rig, marked=load_empty_rig(connection, services.station.rig) is not None)


@router.put("", status_code=204, **TAKES_FILE)
async def mark_fixtures(person: Pharmacist, services: Parts, data: File) -> None:
    """Takes a picture of the rig with no medicine on it, such as `/api/station/picture`. It replaces the last one."""
    await services.in_turn(lambda: services.station.mark_fixtures(decode_picture(data, "the file"), by=person))


@router.delete("", status_code=204)
def remove_fixtures(person: Pharmacist, services: Parts) -> None:
    """The rig's fixtures are reported as items again."""
    services.station.remove_fixtures(by=person)
