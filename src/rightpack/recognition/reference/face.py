"""A reference, ready to be compared."""

from functools import lru_cache

import numpy as np

from rightpack.domain.catalogue import Area, AreaRole, Reference, Survey
from rightpack.domain.picture import Array, Picture, Quad
from rightpack.imaging import geometry
from rightpack.imaging.cylinder import Cylinder
from rightpack.recognition.describe.strokes import strokes
from rightpack.recognition.locate.outline import fills_frame
from rightpack.recognition.reference.features import Features
from rightpack.recognition.reference.label import on_label
from rightpack.recognition.text import batch
from rightpack.recognition.threads import computed_once

VIEWS_IN_MEMORY = 24
SAME_STEP_PX = 14
MOST_FOLLOWED = 120
_KEYPOINT_BYTES = 30_000  # of a usual face


class Face:
    """The survey gives places in pixels of the photo. The face is compared as its `view`, which is straightened.

    Of a round container, "the photo" means its unrolled photo, everywhere but in `in_real_photo`.
    """

    def __init__(self, reference: Reference, survey: Survey, features: Features) -> None:
        self.reference = reference
        self.survey = on_label(survey)
        self.cylinder = Cylinder.of_silhouette(survey.container) if survey.container else None
        self.features = features
        self.outline = features.edges
        self.to_photo = features.view_to_photo
        self.from_photo = np.linalg.inv(self.to_photo)

    @property
    def view(self) -> Picture:
        return _decoded(self)

    @property
    def half_view(self) -> Picture:
        return _decoded_half(self)

    @computed_once
    def size_px(self) -> tuple[int, int]:
        """Of the view, in whose middle the face lies."""
        width, height = np.round(2 * geometry.project(self.from_photo, self.outline).mean(axis=0)).astype(int).tolist()
        return width, height

    @property
    def grown_bytes(self) -> int:
        """About what it holds once it has been laid on a picture."""
        jpeg_bytes = self.features.view_jpeg.nbytes + self.features.half_view_jpeg.nbytes
        return jpeg_bytes + _KEYPOINT_BYTES + self.size_px[0] * self.size_px[1]

    @computed_once
    def strokes(self) -> Array:
        """Of the half view. A stock label has none: it lies elsewhere on each pack, and would mislead."""
        found = strokes(self.half_view)
        return np.asarray(found * (1 - geometry.filled(self._stock_labels, found.shape)))

    @property
    def _stock_labels(self) -> list[Array]:
        return [geometry.grown(geometry.project(self.from_photo, each) / 2, 3, 3) for each in self.survey.stock_labels]

    @computed_once
    def batch_lines(self) -> list[Area]:
        """Lot, expiry, serial and price, as far as a label marks them."""
        labelled = batch.batch_lines([(self.in_view(area), area.text) for area in self.survey.areas])
        return [area for area, varies in zip(self.survey.areas, labelled, strict=True) if varies]

    @computed_once
    def steady(self) -> Array:
        """0 in `strokes` at a lot, date or stock label. Those vary, and would pull the print beside them."""
        boxes = [geometry.grown(self.in_view(area) / 2, 4, 2) for area in self.batch_lines]
        return np.asarray(1 - geometry.filled([*boxes, *self._stock_labels], self.strokes.shape))

    @computed_once
    def corners(self) -> Array:
        """N x 2 places in `strokes` that are easy to follow into a picture."""
        columns, rows = self.features.corners.astype(int).T
        return np.asarray(self.features.corners[self.steady[rows, columns] > 0][:MOST_FOLLOWED])

    @property
    def repeats(self) -> bool:
        """Whether its print is endless, as on most sheets."""
        return len(self.features.repeat_steps) > 1

    @computed_once
    def far_steps(self) -> Array:
        """The steps of its endless print, and the sums of two, which reach beyond the reference's own edge."""
        steps = self.features.repeat_steps
        steps = np.concatenate([steps, (steps[1:, None] + steps[None, 1:9]).reshape(-1, 2)])
        places = steps @ np.array([1, 1j], np.complex64)
        return np.asarray(steps[~np.tril(np.abs(places[:, None] - places) < SAME_STEP_PX, -1).any(axis=1)])

    @computed_once
    def is_artwork(self) -> bool:
        return fills_frame(self.outline, self.features.photo_frame)

    @property
    def middle(self) -> Array:
        """The half of each side that is nearly flat, even on a round container."""
        return geometry.grown(self.outline, *(-0.25 * side for side in geometry.sides(self.outline)))

    def in_real_photo(self, corners: Array | Quad) -> Quad:
        return geometry.as_quad(self.cylinder.in_picture(corners) if self.cylinder else np.asarray(corners))

    def lines(self, *roles: AreaRole) -> list[Area]:
        return [area for area in self.survey.areas if area.role in roles]

    def in_view(self, area: Area) -> Array:
        return geometry.project(self.from_photo, area.corners)


@lru_cache(VIEWS_IN_MEMORY)
def _decoded(face: Face) -> Picture:
    """Kept apart from its face, since it is larger than all the rest and few candidates need it twice."""
    return face.features.view()


@lru_cache(VIEWS_IN_MEMORY)
def _decoded_half(face: Face) -> Picture:
    return face.features.half_view()
