"""Uploading a catalogue list with its photos."""

from typing import Annotated

from fastapi import APIRouter, Query

from rightpack.station.list_upload import UploadStatus
from rightpack.web.access import PHARMACISTS, Pharmacist
from rightpack.web.bodies import TAKES_FILE, File
from rightpack.web.services import Parts

router = APIRouter(prefix="/api/imports", tags=["Catalogue"], dependencies=[PHARMACISTS])
FilePath = Annotated[str, Query(max_length=1000, description="Within the import's folder, such as photos/a.jpg.")]


@router.post("")
def begin_import(person: Pharmacist, services: Parts) -> UploadStatus:
    """Opens an empty folder for a list and its photos."""
    return services.uploads.begin(person)


@router.put("/{import_id}/files", status_code=204, **TAKES_FILE)
def upload_file(services: Parts, import_id: str, path: FilePath, data: File) -> None:
    """Puts the list, or one photo, into that folder."""
    services.uploads.add_file(import_id, path, data)


@router.post("/{import_id}/enrol", status_code=202)
def enrol_import(person: Pharmacist, services: Parts, import_id: str, path: FilePath) -> UploadStatus:
    """Starts to enrol the list at this path, as `rightpack enroll` does."""
    return services.uploads.enrol(import_id, path, person)


@router.get("/latest")
def get_import(services: Parts) -> UploadStatus | None:
    """The progress of the latest import, and in the end its report."""
    return services.uploads.latest
