"""Examples cut from real photos of one pack, unchanged or with some print retouched."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, retouch
from training.comparator.artwork import ink_on, log_uniform, stray_word
from training.comparator.camera import compressed, photographed
from training.comparator.pair import (
    CHANGED,
    COVERED,
    ILLEGIBLE,
    INNER,
    RECOLOURED,
    SIDE_PX,
    UNKNOWN,
    Pair,
    alike,
    blank_labels,
    cell_peaks,
    grown,
    mark,
)
from training.comparator.visibility import LEAST_CLARITY, clarity
from training.comparator.wear import XS, YS, blotches, laid

# Each edit of a line, and how often it is made.
EDITS = {
    retouch.with_letters_moved: 10,
    retouch.with_letters_mirrored: 1,
    retouch.with_letters_erased: 2,
    retouch.with_point: 3.5,
    retouch.with_accent: 2,
    retouch.with_rule: 3.5,
}


@dataclass(frozen=True, slots=True)
class Album:
    """Aligned views of one face."""

    views: list[Picture]
    shared: list[Array]  # for each view, 1 where it shows the face
    lines: Array  # N x 4 x 2: boxes around its print

    def save(self, path: Path) -> None:
        best = [cv2.IMWRITE_JPEG_QUALITY, 96, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
        views = [cv2.imencode(".jpg", each[..., ::-1], best)[1] for each in self.views]
        np.savez_compressed(path, *views, shared=self.shared, lines=self.lines)

    @classmethod
    def load(cls, path: Path) -> "Album":
        with np.load(path) as file:
            shared = list(file["shared"])
            views = [cv2.imdecode(file[f"arr_{at}"], cv2.IMREAD_COLOR)[..., ::-1].copy() for at in range(len(shared))]
            return cls(views, shared, file["lines"])


def any_patch(albums: Sequence[Album], rng: random.Random) -> Array:
    """Real artwork to draw on, enlarged so that its own print is never too small. Float32, from 0 to 1."""
    view = rng.choice(rng.choice(albums).views)
    centre = [rng.uniform(0.15, 0.85) * side for side in geometry.sides_px(view)]
    to_view = _around(centre, rng.uniform(0, 7), rng.uniform(0.25, 0.6))
    return geometry.cut(view, to_view, SIDE_PX, SIDE_PX)[..., rng.sample(range(3), 3)].astype(np.float32, "C") / 235


def real_pair(albums: Sequence[Album], rng: random.Random) -> Pair:
    album = rng.choices(albums, [min(len(each.views), 6) - 1 for each in albums])[0]
    chosen = rng.sample(range(len(album.views)), 2)
    line = rng.choice(album.lines) if len(album.lines) and rng.random() < 0.7 else None
    zoom = log_uniform(rng, 0.7, 1.35)
    if line is None:
        centre, radians = [rng.uniform(20, side - 20) for side in geometry.sides_px(album.views[0])], rng.uniform(0, 7)
    else:
        along = rng.random()
        centre = along * line[[0, 3]].mean(axis=0) + (1 - along) * line[[1, 2]].mean(axis=0)
        centre, radians = centre + [rng.uniform(-12, 12) for _ in range(2)], geometry.heading(line)
        zoom = max(zoom, geometry.sides(line)[1] / 70)
    to_view = _around(centre, radians, zoom)
    views = [geometry.cut(album.views[at], to_view, SIDE_PX, SIDE_PX, sharp=True) for at in chosen]
    on_face = cv2.warpPerspective(
        album.shared[chosen[0]] & album.shared[chosen[1]], to_view, (SIDE_PX, SIDE_PX), flags=cv2.WARP_INVERSE_MAP
    )
    if rng.random() < (0.25 if line is None else 0.05):
        views.append(_overprinted(rng, views[1]))
    elif line is not None and geometry.sides(line)[1] / zoom > 13 and rng.random() < 0.8:
        views += _retouched(rng, views[1], geometry.project(np.linalg.inv(to_view), line))
    order, negative = rng.sample(range(3), 3) if rng.random() < 0.5 else [0, 1, 2], 255 * (rng.random() < 0.15)
    tinted = [np.ascontiguousarray(view[..., order]) ^ np.uint8(negative) for view in views]
    known, (unchanged, *edited) = _taken_again(rng, tinted[0]), alike(rng, _taken_again, tinted[1:])
    labels, changes = blank_labels()
    for changed in edited:
        step = cell_peaks(cv2.GaussianBlur(cv2.absdiff(*views[1:]).max(axis=2).astype(np.float32), (0, 0), 1))
        touched = step > 0.15 * step.max()
        sure = (step > 0.5 * step.max()) & (clarity(known, unchanged, changed) > LEAST_CLARITY)
        mark(labels, CHANGED, sure, touched)
        labels[RECOLOURED][grown(touched, 2)] = UNKNOWN
        changes[sure & INNER] = 1
    labels[ILLEGIBLE] = UNKNOWN
    labels[COVERED][grown(cell_peaks(views[1].min(axis=2)) > 245, 1)] = UNKNOWN
    off_face = cell_peaks(1 - on_face) > 0
    labels[:, off_face], changes[off_face] = UNKNOWN, 0
    return Pair(known, edited[0] if edited else unchanged, labels, changes)


def _around(centre: Sequence[float], radians: float, zoom: float) -> Array:
    to_middle = geometry.shift(-SIDE_PX / 2, -SIDE_PX / 2)
    return geometry.shift(*centre) @ geometry.turn(radians) @ np.diag([zoom, zoom, 1]) @ to_middle


def _taken_again(rng: random.Random, view: Picture) -> Picture:
    """Hides the seams of an edit, and keeps the network from learning the few photos by heart."""
    if (chance := rng.random()) < 0.25:
        return photographed(rng, view.astype(np.float32) / 230, 0.15, 0.6).picture
    if chance < 0.5:
        return compressed(view, ".jpg", cv2.IMWRITE_JPEG_QUALITY, rng.randint(70, 95))
    xs, ys = (each + rng.uniform(0, 0.4) * blotches(rng, 3) for each in (XS, YS))
    return cv2.remap(view, xs, ys, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def _overprinted(rng: random.Random, view: Picture) -> Picture:
    cover = cv2.GaussianBlur(stray_word(rng).covers[0], (0, 0), rng.uniform(0.6, 1.3)) * rng.uniform(0.55, 1)
    scene = view.astype(np.float32) / 255
    return cv2.convertScaleAbs(laid(scene, cover, ink_on(rng, scene.mean(axis=(0, 1)))), alpha=255)


def _retouched(rng: random.Random, view: Picture, line: Array) -> list[Picture]:
    """The view with one edit in that line, if one can be made."""
    (left, top), (right, bottom) = np.clip([line.min(axis=0), line.max(axis=0)], 0, SIDE_PX).astype(int)
    box, edit = np.s_[top:bottom, left:right], rng.choices(list(EDITS), list(EDITS.values()))[0]
    if min(right - left, bottom - top) < 8 or (edited := edit(view[box], rng)) is None:
        return []
    changed = view.copy()
    changed[box] = edited
    return [changed]
