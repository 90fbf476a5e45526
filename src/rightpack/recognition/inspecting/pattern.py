"""A reference's line of print, cut out at one height with room around it."""

from functools import cached_property

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture, Quad
from rightpack.imaging import geometry, ranks
from rightpack.recognition.reading.reader import Reading, ink_direction, read_line

HEIGHT = 24
BESIDE = 34  # kept on each side of a line: room for a space and the start of a suffix
NEAR = 13  # the part of that in which a next character would begin
ABOVE = 7
MAX_WIDTH = 900
BAND = slice(ABOVE + 3, ABOVE + HEIGHT - 3)  # a box's top and bottom hold parts of the neighbouring lines


def line_frame(corners: Quad | Array) -> tuple[Array, int, int]:
    """The matrix from a line's patch to the picture that has the line, and the patch's width and height."""
    width, height = geometry.sides(corners)
    length = min(max(round(width * HEIGHT / max(height, 1)), 8), MAX_WIDTH)
    return (
        geometry.onto(corners, length, HEIGHT) @ geometry.shift(-BESIDE, -ABOVE),
        length + 2 * BESIDE,
        HEIGHT + 2 * ABOVE,
    )


class Pattern:
    """A reference's line with its surroundings."""

    def __init__(self, patch: Picture, to_photo: Array, on_pack: Array | None = None, exact: bool = True) -> None:
        """`on_pack` is the pack's outline in the patch, and `exact` says whether it can be trusted."""
        self.exact = exact
        self.patch = patch
        self.to_photo = to_photo
        self._on_pack = on_pack
        self.height, self.width = patch.shape[:2]
        self.core = BAND, slice(BESIDE, self.width - BESIDE)
        self._direction = ink_direction(patch[self.core].astype(np.float32))[None]
        self.ink = self.ink_of(patch)
        strokes = np.abs(self.ink[self.core])
        usual = max(ranks.quantile(strokes, 0.95), 1.0)
        peaks = strokes.max(axis=0)
        # For each column: a pale "2.5 mg" after a black name must be held to its own contrast.
        self.contrast = (0.8 * cv2.dilate(peaks[None], np.ones((1, 15), np.uint8))[0]).clip(0.45 * usual, usual)
        inked = np.flatnonzero(peaks > 0.4 * usual)
        self.ink_span = (
            (BESIDE + int(inked[0]), BESIDE + int(inked[-1])) if len(inked) else (BESIDE, self.width - BESIDE)
        )

    def ink_of(self, patch: Picture, half_size: bool = False) -> Array:
        """The strokes of a patch in this line's ink, without the ground that they stand on."""
        plane = cv2.transform(patch.astype(np.float32), self._direction)
        if half_size:
            return plane - cv2.blur(plane, (5, 5))
        return cv2.GaussianBlur(plane, (5, 5), 0.9) - cv2.blur(plane, (11, 11))

    def marks_of(self, patch: Picture) -> Array:
        """Upright strokes of any colour in the line's band, as a share of the line's own."""
        colours = cv2.GaussianBlur(patch[BAND.start - 2 : BAND.stop + 2], (5, 5), 0.9)[2:-2]
        steps = geometry.strongest_channel(cv2.absdiff(colours[:, 2:], colours[:, :-2]))
        strokes = cv2.blur(cv2.copyMakeBorder(steps, 0, 0, 1, 1, cv2.BORDER_REPLICATE).astype(np.float32), (1, 5))
        return strokes / max(ranks.quantile(strokes[:, self.core[1]], 0.95), 4)

    def box(self, beside: float = 0) -> Array:
        return geometry.rectangle(self.width - 2 * (BESIDE - beside), HEIGHT, BESIDE - beside, ABOVE)

    @cached_property
    def wide_reading(self) -> Reading:
        return read_line(self.patch, self.box(BESIDE))

    @cached_property
    def marks(self) -> Array:
        return self.marks_of(self.patch)

    @cached_property
    def on_pack(self) -> Array:
        """For each column, whether it is clear of the pack's edge."""
        if self._on_pack is None:
            return np.ones(self.width, bool)
        return self.columns_within(self._on_pack, 5 + 0.015 * max(geometry.sides(self._on_pack)))

    def columns_within(self, outline: Array, slack_px: float) -> Array:
        """For each column, whether its middle lies that far inside an outline that is given in the patch."""
        left, right = geometry.span_at(outline, self.height / 2)
        columns = np.arange(self.width)
        return (columns >= left + slack_px) & (columns <= right - slack_px)
