"""Faces that are given as text, and stations that judge them with no reader."""

from dataclasses import replace

import numpy as np

from rightpack.domain.catalogue import AreaRole, Kind
from rightpack.domain.codes import ProductCode
from rightpack.imaging import geometry
from rightpack.imaging.clean import clean_photo
from rightpack.recognition.reference.roles import cast
from rightpack.recognition.reference.survey import as_area
from rightpack.recognition.text.lines import Line
from rightpack.recognition.text.reader import Reading
from tests.catalogues import noise_photo
from tests.stations import examine_plainly


def reading(text, unsure=()):
    certainties = tuple(0.5 if at in unsure else 0.99 for at in range(len(text)))
    return Reading(text, certainties, tuple(np.linspace(0, 1, len(text))))


def face(*texts):
    """Lines one below the other, each a little smaller than the last. A ? makes the letter before it hard to read."""
    lines = []
    for row, marked in enumerate(texts):
        unsure = [at - 1 - marked[:at].count("?") for at, character in enumerate(marked) if character == "?"]
        text = marked.replace("?", "")
        lines.append(Line(geometry.rectangle(len(text) * 20, 60 - 5 * row, 0, 70 * row), reading(text, unsure)))
    return lines


class Photos:
    """An examiner that knows what each of its photos shows."""

    def __init__(self):
        self._shown = {}
        self.read = 0

    def of(self, *texts, barcode=None, counts=(), kind=None, data=None):
        data = data or noise_photo((texts, barcode, len(self._shown))).data
        self._shown[clean_photo(data, "").sha256] = texts, barcode, counts, kind
        return data

    def __call__(self, job):
        surveyed = examine_plainly(job)
        if job.survey or surveyed.photo.sha256 not in self._shown:
            return replace(surveyed, survey=job.survey or surveyed.survey)
        self.read += 1
        texts, barcode, counts, kind = self._shown[surveyed.photo.sha256]
        survey = replace(
            surveyed.survey,
            kind=job.kind or kind or Kind.CARTON,
            areas=tuple(as_area(line, AreaRole.OTHER) for line in face(*texts)),
            judgement=cast(face(*texts), job.product_name, Kind.CARTON, job.printed_name).judgement,
            barcodes=(ProductCode("gtin", barcode.zfill(14)),) if barcode else (),
            pack_counts=counts,
        )
        return replace(surveyed, survey=survey)
