"""The pictures of recorded packs, and the packs that belong to no order."""

from typing import Annotated

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from rightpack.checking.view import PackInCheck
from rightpack.imaging.read import encode_jpeg
from rightpack.station.reports.check_json import CheckedPackJson
from rightpack.station.reports.lost_photos import lost_photos
from rightpack.station.reports.pack_pictures import evidence_of, pack_cutting, pack_thumbnail
from rightpack.store.record import photo_words
from rightpack.web.access import OPERATORS, Operator, visible_check
from rightpack.web.bodies import Jpeg, OptionalOrderId, data_url
from rightpack.web.services import Parts

router = APIRouter(prefix="/api/packs", tags=["Packs"], dependencies=[OPERATORS])


class Pictures(BaseModel):
    """JPEGs as data URLs. Each is null if there is nothing to show."""

    seen: str | None
    enrolled: str | None = Field(description="The first candidate's reference, the same way up.")
    seen_close: str | None = Field(description="The print that decided, enlarged.")
    enrolled_close: str | None
    expiry_close: str | None = Field(description="Its printed expiry, enlarged.")
    lot_close: str | None = Field(description="Its printed lot, enlarged.")


class EvidenceJson(Pictures):
    lost_photo: str | None = Field(description="Why the pack's photo can no longer be shown.")
    quoting: list[str] = Field(
        description="The findings that quote the photo, with the words that are masked elsewhere."
    )


def _find(person: Operator, services: Parts, number: int, order_id: OptionalOrderId = None) -> PackInCheck:
    if order_id is not None:
        undone = visible_check(services, order_id, person).undone_packs
        if found := next((pack for pack in undone if pack.number == number), None):
            return found
    return services.workstation.pack(order_id, number)


Found = Annotated[PackInCheck, Depends(_find)]


@router.get("")
def recent_packs(services: Parts) -> list[CheckedPackJson]:
    """This station's latest packs that belong to no order, oldest first."""
    return [CheckedPackJson.of(pack) for pack in services.workstation.recent()]


@router.delete("/{number}", status_code=204)
def dismiss_pack(services: Parts, number: int) -> None:
    """Takes a pack off that list. Its record stays."""
    services.workstation.dismiss(number)


@router.get("/{number}/evidence")
def get_evidence(services: Parts, pack: Found) -> EvidenceJson:
    """The pack beside its reference."""
    found = evidence_of(services.store.catalogue, pack)
    pictures = {name: data_url(getattr(found, name)) for name in Pictures.model_fields}
    lost = lost_photos(services.store, [pack.photo_sha256] if pack.photo_sha256 else [])
    with services.store.read() as connection:
        quoting = photo_words.load(connection, pack.photo_sha256, pack.pack)
    return EvidenceJson(**pictures, quoting=quoting, lost_photo=next(iter(lost.values()), None))


@router.get("/{number}/thumbnail", response_class=Jpeg)
def get_pack_thumbnail(services: Parts, pack: Found) -> Jpeg:
    """The pack, small and straightened."""
    return Jpeg(encode_jpeg(pack_thumbnail(services.store.catalogue, pack), 80))


@router.get("/{number}/cutting", response_class=Jpeg)
def get_pack_cutting(services: Parts, pack: Found) -> Jpeg:
    """The part of its photo that shows this pack, at full size, to enrol it from."""
    return Jpeg(encode_jpeg(pack_cutting(services.store.catalogue, pack), 97))
