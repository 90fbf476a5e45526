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
from rightpack.recognition.compare.windows import Window, windows_around
from rightpack.recognition.model import Model
from rightpack.recognition.settings import COMPARATOR, MARGINS
from rightpack.recognition.threads import computed_once, on_all_cores

WEIGHTS = [Path(__file__).with_name(f"{name}.onnx") for name in ("screen", "quick_comparator", "close_comparator")]
CELL_PX = 4
BLOCK_PX = 8  # the screen's unit; the sides of a view are multiples of it
OUTPUTS = "changed", "recoloured", "covered", "pen", "illegible"
SCREENED = -9.0  # the margins of a cell that the comparator was spared
SHARED_FROM_CELLS = 1500  # less is not worth waking another core for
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

    The quick comparator sees them all, and the close one decides on changed print wherever that is not sure.
    """
    return looked_at_closely(quick_differences(known, seen, wanted), known, seen, wanted, fold)


def looked_at_closely(
    found: Differences, known: Picture, seen: Picture, wanted: Array, fold: Fold | None = None
) -> Differences:
    """The quick comparator's margins, in which the close one's have replaced the unsure ones."""
    quick = _networks()[1]
    sure = cv2.dilate((found.changed >= COMPARATOR.sure_margin).view(np.uint8), np.ones((7, 7), np.uint8))
    unsure = wanted & (sure == 0) & _suspect(found.changed + quick.limits[0], quick, COMPARATOR.lost_by_quick, fold)
    if unsure.any():
        closer = _close_margins(known, seen, unsure)
        # The two seldom miss the same change, so the quick one keeps half a vote where it suspects more.
        both = np.maximum(closer, (closer + found.changed) / 2)
        np.copyto(found.changed, both, where=(closer > SCREENED) & (sure == 0))
    return found


def _close_margins(known: Picture, seen: Picture, wanted: Array) -> Array:
    """Of changed print. Near its limit the network is noisy, so there it looks again, swapped and upside down."""

    def look(first: Picture, second: Picture, where: Array) -> Array:
        return np.asarray(_margins(_networks()[2], first, second, where, COMPARATOR.close_context_px)[0])

    margins = look(known, seen, wanted)
    if (near := (margins > COMPARATOR.look_again_from) & (margins < COMPARATOR.sure_margin)).any():
        turned = look(*(np.ascontiguousarray(each[::-1, ::-1]) for each in (known, seen, near)))[::-1, ::-1]
        margins[near] = np.mean([each[near] for each in (margins, look(seen, known, near), turned)], axis=0)
    return margins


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
        self._model = Model(weights, one_thread=True)  # its windows are too small to share, and go to the cores whole
        self._validation = json.loads(self._model.metadata["validation"])

    def run(self, known: Picture, seen: Picture) -> Array:
        return np.asarray(
            self._model.run(known=np.ascontiguousarray(known)[None], seen=np.ascontiguousarray(seen)[None])[0]
        )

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
    windows = windows_around(wanted, context_px // CELL_PX)

    def logits_in(window: Window) -> Array:
        rows, columns = (slice(each.start * CELL_PX, each.stop * CELL_PX) for each in window)
        return comparator.run(known[rows, columns], seen[rows, columns])

    is_much = sum(wanted[each].size for each in windows) > SHARED_FROM_CELLS
    results = on_all_cores(logits_in, windows) if is_much else map(logits_in, windows)
    for (rows, columns), logits in zip(windows, results, strict=True):
        margins = logits - comparator.limits[:, None, None]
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
