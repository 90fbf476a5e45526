"""Runs the comparators, which tell changed print from light and wear, and the screen, which says where to look.

docs/contributing/comparator.md is their model card.
"""

import functools
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.recognition.settings import COMPARATOR, MARGINS
from rightpack.recognition.threads import computed_once, open_model

WEIGHTS = [Path(__file__).with_name(f"{name}.onnx") for name in ("screen", "quick_comparator", "close_comparator")]
CELL_PX = 4
BLOCK_PX = 8  # the screen's unit; the sides of a view are multiples of it
OUTPUTS = "changed", "recoloured", "covered", "pen", "illegible"
SCREENED = -9.0  # the margins of a cell that the comparator was spared
Fold = Callable[[Array], Array]
"""For a mask over the cells of a sheet, the share of each cell's repeats that it holds."""


@dataclass(frozen=True, slots=True, eq=False)
class Differences:
    """The comparator's margins, one float32 plane of cells for each of OUTPUTS. A cell is in doubt from 0 on."""

    planes: Array

    @property
    def changed(self) -> Array:
        """A glyph or shape is another, added or gone."""
        return np.asarray(self.planes[0])

    @property
    def recoloured(self) -> Array:
        """The same print has another ink."""
        return np.asarray(self.planes[1])

    @property
    def covered(self) -> Array:
        """A sticker, band, finger or glare hides the reference's print or ground."""
        return np.asarray(self.planes[2])

    @property
    def pen(self) -> Array:
        return np.asarray(self.planes[3])

    @property
    def covers(self) -> Array:
        """That anything lies on the print: a cover or a pen mark."""
        return np.asarray(np.maximum(self.covered, self.pen))

    @property
    def near_cover(self) -> Array:
        """The cells so close to a possible cover that their print may look changed by it."""
        return cv2.dilate((self.covers > MARGINS.consult).view(np.uint8), np.ones((5, 5), np.uint8)) > 0

    @property
    def illegible(self) -> Array:
        """One of the views shows its print too poorly for a change to be seen."""
        return np.asarray(self.planes[4])


def screened_in(known: Picture, seen: Picture, fold: Fold | None = None) -> Array:
    """The cells of two aligned views that the screen could not clear."""
    return _suspect(screen_logits(known, seen), _networks()[0], COMPARATOR.lost_by_screen, fold)


def screen_logits(known: Picture, seen: Picture) -> Array:
    return np.asarray(_networks()[0].run(known, seen)[0].repeat(2, axis=0).repeat(2, axis=1))


def differences(known: Picture, seen: Picture, wanted: Array, fold: Fold | None = None) -> Differences:
    """Of two aligned views, in the wanted cells and those next to them. All other cells are SCREENED.

    The quick comparator sees them all. The close one, which takes five times as long, decides on changed print
    wherever the quick one is not sure.
    """
    _, quick, close = _networks()
    found = quick_differences(known, seen, wanted)
    sure = cv2.dilate((found.changed >= COMPARATOR.sure_margin).view(np.uint8), np.ones((7, 7), np.uint8))
    unsure = wanted & (sure == 0) & _suspect(found.changed + quick.limits[0], quick, COMPARATOR.lost_by_quick, fold)
    if unsure.any():
        closer = _margins(close, known, seen, unsure, COMPARATOR.close_context_px)[0]
        np.copyto(found.changed, closer, where=(closer > SCREENED) & (sure == 0))
    return found


def _suspect(logits: Array, network: "_Network", lost_share: float, fold: Fold | None) -> Array:
    """The cells that go on to the next network.

    A look-alike differs in every repeat of its print, so on a sheet a faint suspicion counts only if
    most repeats share it.
    """
    faint = network.logit_at("lost", lost_share)
    suspect = ~(logits < faint)
    if fold is None:
        return np.asarray(suspect)
    return np.asarray(
        suspect & ((fold(suspect) >= 0.5) | ~(logits < network.logit_at("lost", COMPARATOR.lost_in_one_repeat)))
    )


def quick_differences(known: Picture, seen: Picture, wanted: Array) -> Differences:
    return Differences(_margins(_networks()[1], known, seen, wanted, COMPARATOR.context_px))


def load_models() -> None:
    _networks()


class _Network:
    def __init__(self, weights: Path) -> None:
        self._model = open_model(weights)
        self._validation = json.loads(self._model.get_modelmeta().custom_metadata_map["validation"])

    def run(self, known: Picture, seen: Picture) -> Array:
        inputs = {"known": np.ascontiguousarray(known)[None], "seen": np.ascontiguousarray(seen)[None]}
        return np.asarray(self._model.run(None, inputs)[0][0])

    def logit_at(self, table: str, share: float) -> float:
        """From the validation that ended its training."""
        return float(np.interp(np.log(share), np.log(self._validation["shares"]), self._validation[table]))

    @computed_once
    def limits(self) -> Array:
        """Of a comparator: one for each of OUTPUTS."""
        limits = [self.logit_at(f"{name}_alarms", getattr(COMPARATOR, f"{name}_alarms")) for name in OUTPUTS]
        return np.array(limits, np.float32)


@functools.cache
def _networks() -> list[_Network]:
    return [_Network(each) for each in WEIGHTS]


def _margins(comparator: _Network, known: Picture, seen: Picture, wanted: Array, context_px: int) -> Array:
    planes = np.full((len(OUTPUTS), *wanted.shape), SCREENED, np.float32)
    for rows, columns in _windows(wanted, context_px):
        pixels = np.s_[rows.start * CELL_PX : rows.stop * CELL_PX, columns.start * CELL_PX : columns.stop * CELL_PX]
        margins = comparator.run(known[pixels], seen[pixels]) - comparator.limits[:, None, None]
        margins[np.isnan(margins)] = np.inf
        # At a window's rim the network lacks its context.
        trim = context_px // CELL_PX - 1
        (top, bottom), (left, right) = (
            (trim * (span.start > 0), span.stop - span.start - trim * (span.stop < side))
            for span, side in zip((rows, columns), wanted.shape, strict=True)
        )
        target = planes[:, rows, columns][:, top:bottom, left:right]
        np.maximum(target, margins[:, top:bottom, left:right].clip(SCREENED + 1), out=target)
    return planes


def _windows(wanted: Array, context_px: int) -> list[tuple[slice, slice]]:
    """Rows and columns of cells, around each group of wanted ones."""
    blocks = cv2.resize(wanted.astype(np.uint8) * 255, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    reach = 2 * context_px // BLOCK_PX + 1
    groups = cv2.findContours(
        cv2.dilate(blocks, np.ones((reach, reach), np.uint8)), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    boxes = [cv2.boundingRect(each) for each in groups[0]]
    if sum(width * height for _, _, width, height in boxes) > COMPARATOR.whole_share * blocks.size:
        boxes = [cv2.boundingRect(np.concatenate(groups[0]))]
    return [(slice(2 * y, 2 * (y + height)), slice(2 * x, 2 * (x + width))) for x, y, width, height in boxes]
