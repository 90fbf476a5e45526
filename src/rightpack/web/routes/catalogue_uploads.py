"""Uploading a catalogue list with its photos."""

from typing import Annotated

from fastapi import APIRouter, Query

from rightpack.station.catalogue.list_columns import Header
from rightpack.station.catalogue.list_upload import UploadStatus
from rightpack.web.access import PHARMACISTS, Pharmacist
from rightpack.web.bodies import TAKES_FILE, File
from rightpack.web.services import Parts

router = APIRouter(prefix="/api/imports", tags=["Catalogue"], dependencies=[PHARMACISTS])
FilePath = Annotated[str, Query(max_length=1000, description="Within the import's folder, such as photos/a.jpg.")]
Add = Annotated[bool, Query(description="Let no new photo or code replace an earlier one.")]


@router.post("")
def begin_import(person: Pharmacist, services: Parts) -> UploadStatus:
    """Opens an empty folder for a list and its photos."""
    return services.uploads.begin(person)


@router.put("/{import_id}/files", status_code=204, **TAKES_FILE)
def upload_file(services: Parts, import_id: str, path: FilePath, data: File) -> None:
    """Puts the list, or one photo, into that folder."""
    services.uploads.add_file(import_id, path, data)


@router.get("/{import_id}/columns")
def get_columns(services: Parts, import_id: str, path: FilePath) -> list[Header]:
    """The headers of the list at this path, and the column that each is read as."""
    return services.uploads.headers(import_id, path)


@router.put("/{import_id}/columns", status_code=204)
def match_columns(person: Pharmacist, services: Parts, import_id: str, path: FilePath, columns: dict[str, str]) -> None:
    """Gives headers their columns, or "" to be ignored. This holds for every later list with the same headers."""
    services.uploads.match_columns(import_id, path, columns, person)


@router.post("/{import_id}/preview", status_code=202)
def preview_import(
    person: Pharmacist, services: Parts, import_id: str, path: FilePath, add: Add = False
) -> UploadStatus:
    """Starts a dry run, after which the list can be enrolled."""
    return services.uploads.enrol(import_id, path, person, add, dry_run=True)


@router.post("/{import_id}/enrol", status_code=202)
def enrol_import(person: Pharmacist, services: Parts, import_id: str, path: FilePath, add: Add = False) -> UploadStatus:
    """Starts to enrol the list at this path, as `rightpack enroll` does."""
    return services.uploads.enrol(import_id, path, person, add)


@router.get("/latest")
def get_import(services: Parts) -> UploadStatus | None:
    """The progress of the latest import, and in the end its report."""
    return services.uploads.latest
