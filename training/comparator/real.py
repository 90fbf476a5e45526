"""Examples cut from real photos of one pack, unchanged or with a letter retouched."""

import random
import zlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Picture
from rightpack.evaluation.enrolment import enrol_set
from rightpack.evaluation.queries import read_queries
from rightpack.imaging import geometry, retouch
from rightpack.imaging.read import read_picture
from rightpack.recognition.search.scene import Search
from rightpack.recognition.shortlist.shelf import Shelf
from rightpack.recognition.stopwatch import Stopwatch
from rightpack.store.store import Store
from training.comparator.artwork import log_uniform
from training.comparator.camera import bent_onto, photographed
from training.comparator.pair import (
    CHANGED,
    ILLEGIBLE,
    RECOLOURED,
    SIDE_PX,
    UNKNOWN,
    Pair,
    blank_labels,
    cell_peaks,
    grown,
    mark,
)

MIN_LIKENESS = 0.7


def is_for_training(product_id: str) -> bool:
    """Half of the products. The figures are measured on the others."""
    return zlib.crc32(product_id.encode()) % 2 == 0


@dataclass(frozen=True, slots=True)
class Album:
    """Aligned views of one face."""

    views: list[Picture]
    shared: list[Array]  # for each view, 1 where it shows the face
    lines: list[Array]  # boxes around its print


def albums_of(test_set: Path, store_folder: Path) -> list[Album]:
    if not store_folder.exists():
        enrol_set(test_set, store_folder)
    albums: dict[int, Album] = {}
    with Store(str(store_folder)) as store, (shelf := Shelf(store.catalogue, store.cache_dir)).up_to_date():
        for query in read_queries(test_set):
            if len(query.product_ids) != 1 or not is_for_training(query.product_ids[0]):
                continue
            for sighted in Search(read_picture(query.image), shelf, Stopwatch(), lambda _: None, lambda _: None).run():
                for fit in sighted.fits[:1]:
                    face = fit.face
                    if face.reference.product_id == query.product_ids[0] and fit.likeness > MIN_LIKENESS:
                        shared = cv2.erode(cv2.resize(fit.overlay.shared, face.size_px), np.ones((9, 9), np.uint8))
                        lines = [face.in_view(area) for area in face.lines(*AreaRole) if len(area.text) > 2]
                        album = albums.setdefault(face.reference.id, Album([face.view], [np.ones_like(shared)], lines))
                        album.views.append(fit.overlay.seen)
                        album.shared.append(shared)
    return list(albums.values())


def real_pair(albums: list[Album], rng: random.Random) -> Pair:
    album = rng.choices(albums, [min(len(each.views), 6) for each in albums])[0]
    chosen = rng.sample(range(len(album.views)), 2)
    line = rng.choice(album.lines) if album.lines and rng.random() < 0.7 else None
    zoom = log_uniform(rng, 0.7, 1.4)
    if line is None:
        centre, radians = [rng.uniform(20, side - 20) for side in geometry.sides_px(album.views[0])], 0.0
    else:
        along = rng.random()
        centre, radians = (
            along * line[[0, 3]].mean(axis=0) + (1 - along) * line[[1, 2]].mean(axis=0),
            geometry.heading(line),
        )
        zoom = max(zoom, geometry.sides(line)[1] / 70)
    to_view = geometry.shift(*centre) @ geometry.turn(radians) @ np.diag([zoom, zoom, 1]) @ geometry.shift(-48, -48)
    views = [geometry.cut(album.views[at], to_view, SIDE_PX, SIDE_PX, sharp=True) for at in chosen]
    on_face = cv2.warpPerspective(
        album.shared[chosen[0]] & album.shared[chosen[1]], to_view, (SIDE_PX, SIDE_PX), flags=cv2.WARP_INVERSE_MAP
    )
    labels, changes = blank_labels()
    if line is not None and geometry.sides(line)[1] / zoom > 14 and rng.random() < 0.75:
        _retouch(rng, views, geometry.project(np.linalg.inv(to_view), line), labels, changes)
    if rng.random() < 0.5:
        views[1] = bent_onto(*views)
    labels[ILLEGIBLE] = UNKNOWN
    off_face = cell_peaks(1 - on_face) > 0
    labels[:, off_face], changes[off_face] = UNKNOWN, 0
    order = rng.sample(range(3), 3) if rng.random() < 0.5 else [0, 1, 2]
    views = [np.ascontiguousarray(view[..., order]) for view in views]
    views = [
        photographed(rng, view.astype(np.float32) / 230, 0.15, 0.6).picture if rng.random() < 0.3 else view
        for view in views
    ]
    return Pair(views[0], views[1], labels, changes)


def _retouch(rng: random.Random, views: list[Picture], line: Array, labels: Array, changes: Array) -> None:
    (left, top), (right, bottom) = np.clip([line.min(axis=0), line.max(axis=0)], 0, SIDE_PX).astype(int)
    box, side = np.s_[top:bottom, left:right], rng.randrange(2)
    if min(right - left, bottom - top) < 8:
        return
    edit = rng.choice((retouch.with_letters_moved,) * 5 + (retouch.with_letters_erased,))
    before = views[side].copy()
    if (edited := edit(before[box], rng, rng.choice((1, 1, 2)))) is None:
        return
    views[side][box] = edited
    step = cv2.GaussianBlur(cv2.absdiff(before, views[side]).max(axis=2).astype(np.float32), (0, 0), 1)
    touched, sure = cell_peaks(step) > 0.15 * step.max(), cell_peaks(step) > 0.6 * step.max()
    mark(labels, CHANGED, sure, touched)
    labels[RECOLOURED][grown(touched, 2)] = UNKNOWN
    changes[sure] = 1
    changes[[0, 1, -2, -1]] = changes[:, [0, 1, -2, -1]] = 0  # too near the rim to be required
