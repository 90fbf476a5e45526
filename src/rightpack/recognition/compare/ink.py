"""Ink that one view has and the other lacks. It is measured in plain grey levels, so it rests on no network."""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.networks import CELL_PX
from rightpack.recognition.settings import INK, LEGIBILITY


@dataclass(frozen=True, slots=True)
class Tones:
    """In grey levels, for each cell."""

    contrast: Array  # of its strokes
    palest: Array
    darkest: Array
    half_grey: Array  # the view itself, at half scale

    @classmethod
    def of(cls, view: Picture) -> "Tones":
        small = cv2.resize(view, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        grey, around = geometry.grey(small), np.ones((5, 5), np.uint8)
        palest, darkest = (each(grey, around)[1::2, 1::2].astype(np.float32) for each in (cv2.dilate, cv2.erode))
        return cls(stroke_contrast(small), palest, darkest, grey)


def stroke_contrast(half_view: Array) -> Array:
    """For each cell, in the channel that has most."""
    strokes = cv2.absdiff(half_view, cv2.blur(half_view, (5, 5)))
    strokes = geometry.strongest_channel(strokes) if strokes.ndim == 3 else strokes
    return np.ascontiguousarray(cv2.boxFilter(strokes, cv2.CV_32F, (5, 5))[1::2, 1::2])


def unmatched_ink(known: Tones, seen: Tones, printed: Array, on_foil: bool) -> tuple[Array, Array]:
    """The cells of bold strokes where the other view is blank, and those of print that is only a ghost on the pack."""
    bold = printed & (known.contrast > INK.bold_levels)
    if not bold.any():
        return bold, bold
    light, kept = seen.palest / (known.palest + 1), seen.contrast / (known.contrast + 0.01)
    light /= (exposure := max(ranks.quantile(light[bold], 0.5), 0.01))
    brighter, burnt = light > INK.glare_gain, seen.palest > LEGIBILITY.burnt_level
    # A pale stroke may be a gleam, which is for the comparator to tell from print.
    is_dark = seen.darkest < INK.dark_share * exposure * known.darkest
    added = _alone(seen, known, bold, on_foil) & (~cells.grown(brighter, 1) | (is_dark & (not on_foil)))
    gone = _alone(known, seen, bold, on_foil) & ~brighter & ~burnt & ~cells.grown(light < 1 / INK.glare_gain, 1)
    faded = bold & ~brighter & ~burnt & (kept < INK.faded_share * ranks.quantile(kept[bold], 0.5))
    return cells.holding(added | gone, 2, 2), faded & (not on_foil)  # foil's contrast changes with every crease


def added_to_foil(known: Tones, seen: Tones, printed: Array) -> Array:
    """The cells of bold strokes where the reference has only faint ones, such as a pocket's rim.

    A crease makes those too, so this is only for a sheet whose many repeats outvote one.
    """
    if not (bold := printed & (known.contrast > INK.bold_levels)).any():
        return bold
    ours, theirs = (each.contrast / max(ranks.quantile(each.contrast[bold], 0.5), 1) for each in (known, seen))
    nearby = cv2.dilate(ours, np.ones((3, 3), np.uint8))
    return cells.holding((theirs > INK.lone_share) & (nearby < INK.rim_share * theirs), 2, 2)


def sharpness_kept(known: Picture, seen: Picture) -> Array:
    """For each cell, how much of the reference's finest detail the picture keeps, beside its coarser strokes."""
    shares = []
    for view in (known, seen):
        grey = geometry.grey(view).astype(np.float32)
        fine, middle, coarse = (cv2.GaussianBlur(grey, (0, 0), each) for each in (0.9, 1.8, 4))
        detail, strokes = (
            cv2.blur(cv2.absdiff(*pair), (25, 25))[2::CELL_PX, 2::CELL_PX]
            for pair in ((fine, middle), (middle, coarse))
        )
        shares.append(detail / (strokes + 0.3))
    return np.asarray(shares[1] / (shares[0] + 0.01))


def _alone(view: Tones, other: Tones, bold: Array, on_foil: bool) -> Array:
    blank = INK.knurling_gain * ranks.quantile(other.contrast, 0.3) if on_foil else 0
    least = max(INK.bold_levels, INK.lone_share * ranks.quantile(view.contrast[bold], 0.5), 2.5 * blank)
    return np.asarray((view.contrast > least) & ~cells.grown(other.contrast > max(INK.blank_levels, blank), 2))
