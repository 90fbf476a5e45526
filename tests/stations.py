"""A station with no real recognition: it knows a picture only if the very same one is enrolled."""

import csv
from functools import partial

import numpy as np

from rightpack import Station
from rightpack.domain.catalogue import Area, AreaRole, Kind, Survey
from rightpack.domain.results import Candidate, Pack, Recognition, Verdict
from rightpack.imaging.clean import clean_photo
from rightpack.imaging.read import decode_picture
from rightpack.store.catalogue.drafts import SurveyedPhoto
from rightpack.store.record import audit
from tests.catalogues import AGREES, OUTLINE, noise_photo


def examine_plainly(job):
    """A photo of one colour shows no pack, until it is marked."""
    picture = decode_picture(job.data, job.file_name)
    photo = clean_photo(job.data, job.file_name)
    survey = Survey(
        version=1,
        kind=job.kind or Kind.CARTON,
        outline=OUTLINE,
        areas=job.marks or (Area(OUTLINE, AreaRole.NAME, job.product_name),),
        problem=None if job.marks or picture.std() > 1 else "no pack in the photo",
        marked_by=job.marked_by if job.marks else None,
        size_mm=job.size_mm or (job.calibration and (64 / job.calibration.px_per_mm, 48 / job.calibration.px_per_mm)),
        judgement=AGREES,
    )
    return SurveyedPhoto(photo, survey, job.marks, (photo.sha256, picture[0].tobytes()))


class SamePictureRecogniser:
    def __init__(self, catalogue):
        self.catalogue = catalogue

    def recognise(self, picture):
        for each in self.catalogue.references():
            usable = each.active and each.photo_sha256 and not each.problem
            if usable and np.array_equal(decode_picture(self.catalogue.photo(each.photo_sha256), ""), picture):
                candidates = (Candidate(each.product_id, 1.0, each.id),)
                return Recognition((Pack(Verdict.CONFIRMED, each.product_id, "same", candidates, OUTLINE, each.kind),))
        return Recognition((Pack(Verdict.UNKNOWN, None, "resembles nothing enrolled", (), OUTLINE),))

    def refresh(self):
        pass

    def warm_up(self):
        pass


def plain_station(store, examine=examine_plainly):
    return Station(store, recogniser=SamePictureRecogniser(store.catalogue), examine=examine)


def named(station, image):
    return station.identify(image).packs[0].product_id


def entries(store):
    with store.read() as connection:
        return list(audit.search(connection, audit.EntryFilter()))


def use_plain_stations(monkeypatch):
    """For commands, which make their own Station."""
    monkeypatch.setattr(Station, "recogniser", property(lambda self: SamePictureRecogniser(self.store.catalogue)))
    monkeypatch.setattr("rightpack.station.station.Station", partial(Station, examine=examine_plainly))


def write_list(folder, rows, header=("product_id", "name", "image")):
    """Each .jpg that a row names is made too, unless it is there or is called missing."""
    folder.mkdir(parents=True, exist_ok=True)
    for row in rows:
        if row[2].endswith(".jpg") and "missing" not in row[2] and not (folder / row[2]).exists():
            (folder / row[2]).write_bytes(noise_photo(row[2]).data)
    with (folder / "catalog.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return folder / "catalog.csv"
