"""Bends a picture onto its reference: no pack is quite flat, and no lens quite true."""

import math
from dataclasses import replace

import cv2
import numpy as np

from rightpack.domain.catalogue import Kind
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.describe.strokes import bend, best_shift, moved, places_of, strokes
from rightpack.recognition.match.align.mesh import mesh_moves
from rightpack.recognition.match.align.placement import Placement
from rightpack.recognition.match.align.table import shows_table, table_around
from rightpack.recognition.settings import BENDING
from rightpack.recognition.threads import computed_once

LINEAR_FROM = 0.95  # pixels of the picture for each of the view. From here on the quicker sampling is sharp enough


class Overlay:
    """A window of a reference's view, and the same part of the picture. Places are in pixels of that window."""

    def __init__(
        self,
        placement: Placement,
        picture: Picture,
        sheet: Array | None = None,
        window: tuple[slice, slice] | None = None,
        whole: "Overlay | None" = None,
    ) -> None:
        """`sheet` is a blister's own outline in the picture. `window` is in rows and columns, at multiples of 8."""
        self._whole = whole
        self.placement, self.picture, self.sheet = placement, picture, sheet
        self.face = placement.face
        self.window = window or (slice(0, self.face.size_px[1]), slice(0, self.face.size_px[0]))
        rows, columns = self.window
        self.size_px = columns.stop - columns.start, rows.stop - rows.start
        self.to_photo = self.face.to_photo @ geometry.shift(columns.start, rows.start)
        self.from_photo = geometry.shift(-columns.start, -rows.start) @ self.face.from_photo
        self.to_picture = placement.to_picture @ self.to_photo

    def part(self, window: tuple[slice, slice], placement: Placement | None = None) -> "Overlay":
        """Another window on the same pack, perhaps at another repeat of its print."""
        return Overlay(placement or self.placement, self.picture, self.sheet, window, self._whole or self)

    def in_register(self) -> "Overlay":
        """Moved to where its print fits best, since the step to another repeat is known only to a pixel or two."""
        step = 2 * best_shift(self.known_strokes * self.shared, self._flat_strokes)
        to_picture = self.to_picture @ geometry.shift(*step) @ self.from_photo
        return self.part(self.window, replace(self.placement, to_picture=to_picture))

    def in_picture(self, points: Array) -> Array:
        """Where `seen` has those points from. `to_picture` leaves the bend out."""
        return geometry.project(self.to_picture, points + self._moves_at(points))

    def in_seen(self, points: Array) -> Array:
        """Where `seen` shows those points of the picture."""
        unbent = bent = geometry.project(np.linalg.inv(self.to_picture), points)
        for _ in range(3):
            bent = unbent - self._moves_at(bent)
        return bent

    def _moves_at(self, points: Array) -> Array:
        if self.placement.flat:
            return np.zeros_like(points)
        xs, ys = np.clip(points / 2, 0, np.subtract(geometry.sides_px(self._bend), 1)).astype(int).T
        return np.asarray(2 * self._bend[ys, xs])

    @property
    def known(self) -> Picture:
        return self.face.view[self.window]

    @computed_once
    def seen(self) -> Picture:
        if self.placement.flat:
            sharp = geometry.area(self.placement.outline) < LINEAR_FROM**2 * math.prod(self.face.size_px)
            return geometry.cut(self.picture, self.to_picture, *self.size_px, sharp=sharp)
        source, to_source = geometry.coarse_enough(self.picture, self.to_picture, *self.size_px)
        places = cv2.perspectiveTransform(places_of(self._bend), to_source @ geometry.zoom(2))
        # At the rim the enlarged places repeat, which is within the view's margin.
        return cv2.remap(
            source, cv2.resize(places, self.size_px), None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )

    @computed_once
    def seen_on_sheet(self) -> Picture:
        """As `seen`, but a sheet goes on as its reference does. No two are cut alike, and an edge looks like print."""
        if self.sheet is None or not self.shared.any():
            return self.seen
        ours, theirs = (np.array(cv2.mean(each[::4, ::4], self.shared[::2, ::2])) for each in (self.known, self.seen))
        beyond = cv2.transform(self.known, np.diag((theirs + 1) / (ours + 1))[:3, :3])
        on_sheet = cv2.resize(
            cv2.blur(cv2.dilate(self.shared, np.ones((2, 2), np.uint8)).astype(np.float32), (3, 3)), self.size_px
        )
        return cv2.blendLinear(self.seen, beyond, on_sheet, 1 - on_sheet)

    @property
    def known_strokes(self) -> Array:
        """At half scale, as are `seen_strokes` and `shared`."""
        return self._windowed(self.face.strokes)

    def _windowed(self, plane: Array) -> Array:
        rows, columns = self.window
        return plane[rows.start // 2 : rows.stop // 2, columns.start // 2 : columns.stop // 2]

    @computed_once
    def seen_strokes(self) -> Array:
        # A pack that was placed by its own four corners lies flat enough to be ranked as it is.
        return self.bent_strokes if self.placement.support else self._flat_strokes

    @computed_once
    def bent_strokes(self) -> Array:
        return self._flat_strokes if self.placement.flat else moved(self._flat_strokes, self._bend)

    @computed_once
    def shared(self) -> Array:
        """1 where the reference's face, the picture and the sheet all are."""
        in_picture = [
            self.placement.outline,
            geometry.frame_of(self.picture),
            *([] if self.sheet is None else [self.sheet]),
        ]
        common = geometry.project(np.linalg.inv(self.to_picture @ geometry.zoom(2)), geometry.common(in_picture))
        shared = geometry.filled([common], self.known_strokes.shape)
        if self.table is not None:  # a cut piece may have any shape
            table = shows_table(self.half_seen, self._windowed(self.face.half_view), self.table)
            shared[cv2.morphologyEx(table, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0] = 0
        return cv2.erode(shared, np.ones((5, 5), np.uint8))

    @computed_once
    def table(self) -> Array | None:
        """The colour around a sheet, if that is plain and stands out from the foil."""
        if self._whole:
            return self._whole.table
        return None if self.sheet is None else table_around(self.picture, self.sheet)

    @computed_once
    def half_seen(self) -> Picture:
        """The picture at half scale, before any bending."""
        return geometry.cut(self.picture, self.to_picture @ geometry.zoom(2), *geometry.sides_px(self.known_strokes))

    @computed_once
    def _flat_strokes(self) -> Array:
        return strokes(self.half_seen)

    @computed_once
    def _bend(self) -> Array:
        known, seen, shared = self.known_strokes, self._flat_strokes, self.shared & self._windowed(self.face.steady)
        if self.face.survey.kind is not Kind.BLISTER:
            return bend(known, seen, shared, BENDING.card_span_px / 2, BENDING.card_reach_px / 2)
        mesh = mesh_moves(known, seen, shared)
        creases = bend(known, moved(seen, mesh), shared, BENDING.foil_span_px / 2, BENDING.foil_reach_px / 2)
        return np.asarray(creases + moved(mesh, creases))
