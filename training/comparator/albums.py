"""Aligns a test set's photos of each face, as recognition does."""

import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from rightpack.domain.catalogue import AreaRole
from rightpack.evaluation.enrolment import enrol_set
from rightpack.evaluation.queries import read_queries
from rightpack.imaging.read import read_picture
from rightpack.recognition.match.scene import Search
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.stopwatch import Stopwatch
from rightpack.store.store import Store
from training.comparator.real import Album

MIN_LIKENESS = 0.7


def is_for_training(product_id: str) -> bool:
    return zlib.crc32(product_id.encode()) % 2 == 0


def save_albums(test_set: Path, folder: Path) -> None:
    albums: dict[int, Album] = {}
    with TemporaryDirectory() as scratch:
        enrol_set(test_set, Path(scratch))
        with Store(scratch) as store, (shelf := Shelf(store.catalogue, store.cache_dir)).up_to_date():
            for query in read_queries(test_set):
                if len(query.product_ids) != 1 or not is_for_training(query.product_ids[0]):
                    continue
                for sighted in Search(read_picture(query.image), shelf, Stopwatch()).run():
                    for fit in sighted.fits[:1]:
                        face = fit.face
                        if face.reference.product_id == query.product_ids[0] and fit.likeness > MIN_LIKENESS:
                            shared = cv2.erode(
                                cv2.resize(fit.overlay.shared, face.size_px), np.ones((13, 13), np.uint8)
                            )
                            lines = np.array(
                                [face.in_view(area) for area in face.lines(*AreaRole) if len(area.text) > 2]
                            )
                            album = albums.setdefault(
                                face.reference.id, Album([face.view], [np.ones_like(shared)], lines)
                            )
                            album.views.append(fit.overlay.seen)
                            album.shared.append(shared)
    folder.mkdir(parents=True)
    for reference_id, album in albums.items():
        album.save(folder / f"{reference_id:05}.npz")
