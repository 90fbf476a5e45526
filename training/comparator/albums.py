"""Aligns a test set's photos of each face, as recognition does."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array
from rightpack.evaluation.enrolment import enrol_set
from rightpack.evaluation.queries import read_queries
from rightpack.imaging.read import read_picture
from rightpack.recognition.compare.ink import Tones, unmatched_ink
from rightpack.recognition.compare.networks import CELL_PX
from rightpack.recognition.compare.parts import parts_of
from rightpack.recognition.locate.inventory import Inventory
from rightpack.recognition.match.fit import Fit
from rightpack.recognition.match.scene import Search
from rightpack.recognition.match.shortlist.shelf import Shelf
from rightpack.recognition.stopwatch import Stopwatch
from rightpack.store.store import Store
from training.comparator.real import Album

MIN_LIKENESS = 0.7
MOST_STRAY_CELLS = 8


def is_for_training(product_id: str) -> bool:
    return zlib.crc32(product_id.encode()) % 2 == 0


def save_albums(test_set: Path, folder: Path) -> None:
    albums: dict[int, Album] = {}
    for fit in _true_fits(test_set):
        face = fit.face
        shared = cv2.erode(cv2.resize(fit.overlay.shared, face.size_px), np.ones((13, 13), np.uint8))
        if not _has_stray_ink(fit, shared):
            lines = np.array([face.in_view(area) for area in face.lines(*AreaRole) if len(area.text) > 2])
            album = albums.setdefault(face.reference.id, Album([face.view], [np.ones_like(shared)], lines))
            album.views.append(fit.overlay.seen)
            album.shared.append(shared & cv2.resize(parts_of(face).own.view(np.uint8), face.size_px))
    folder.mkdir(parents=True)
    for reference_id, album in albums.items():
        album.save(folder / f"{reference_id:05}.npz")


def _true_fits(test_set: Path) -> Iterator[Fit]:
    """Of each pack of a product that is for training."""
    with TemporaryDirectory() as scratch:
        enrol_set(test_set, Path(scratch))
        with Store(scratch) as store, (shelf := Shelf(store.catalogue, store.cache_dir)).up_to_date():
            for query in read_queries(test_set):
                wanted, picture = set(filter(is_for_training, query.product_ids)), read_picture(query.image)
                for sighted in Search(picture, shelf, Stopwatch()).run(Inventory(picture)) if wanted else ():
                    for fit in sighted.fits[:1]:
                        if fit.face.reference.product_id in wanted and fit.likeness > MIN_LIKENESS:
                            yield fit


def _has_stray_ink(fit: Fit, shared: Array) -> bool:
    """Such as a stamp. To call that pair the same would teach the networks to overlook added print."""
    parts = parts_of(fit.face)
    lone, _ = unmatched_ink(Tones.of(fit.face.view), Tones.of(fit.overlay.seen), parts.printed, parts.on_foil)
    return np.count_nonzero(lone & parts.inner & (shared[::CELL_PX, ::CELL_PX] > 0)) > MOST_STRAY_CELLS
